// All the microkernels of an instruction set and a tile operation. Listing them compiles nothing.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include <heddle/blas/microkernel.hpp>

namespace heddle::blas {

namespace detail {

/// Calls visit(size) for each tile that fits, by rising vectors and then scalars.
template <std::invocable<TileSize> Visit>
constexpr void for_each_tile(const IsaTraits& isa, const OperationTraits& operation,
                             int scalar_bytes, const Visit& visit) {
  for (int vectors = 1; vectors <= isa.registers; ++vectors) {
    for (int scalars = 1; scalars <= isa.registers; ++scalars) {
      if (!unsupported_reason(isa, operation, scalar_bytes, {vectors, scalars}))
        visit({vectors, scalars});
    }
  }
}

template <MicrokernelIsa Isa, Real T, TileOperation Operation = DefaultOperation<Isa>>
inline constexpr auto fitting_tiles = [] {
  constexpr auto fill = [](TileSize* tiles) {
    std::size_t count = 0;
    for_each_tile(Isa::traits, Operation::traits, sizeof(T), [&](TileSize size) {
      if (tiles) tiles[count] = size;
      ++count;
    });
    return count;
  };
  std::array<TileSize, fill(nullptr)> tiles;
  fill(tiles.data());
  return tiles;
}();

}  // namespace detail

/// Compiles a kernel for each tile that fits the registers, to be chosen from at run time.
template <Available Isa, Real T, TileOperation Operation = DefaultOperation<Isa>,
          int Unroll = Isa::traits.unroll>
std::vector<AnyMicrokernel<T>> family(Along side = Along::m) {
  const auto kernel = [side]<std::size_t N>() {
    constexpr TileSize size = detail::fitting_tiles<Isa, T, Operation>[N];
    using Shape = Tile<size.vectors, size.scalars>;
    return Microkernel<Isa, T, Shape, Operation, Unroll>::any().turned(side);
  };
  return [&]<std::size_t... N>(std::index_sequence<N...>) {
    return std::vector { kernel.template operator()<N>()... };
  }(std::make_index_sequence<detail::fitting_tiles<Isa, T, Operation>.size()>{});
}

}  // namespace heddle::blas
