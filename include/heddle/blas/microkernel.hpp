// Microkernels: gemm on one tile of packed panels, and packm. They need no Kokkos, and meet the
// contract of reference.hpp.
#pragma once

#include <string_view>
#include <utility>

#include <heddle/blas/cpu/merge.hpp>
#include <heddle/blas/cpu/packed.hpp>
#include <heddle/blas/cpu/packm.hpp>
#include <heddle/blas/cpu/widen.hpp>
#include <heddle/blas/instruction_sets.hpp>

namespace heddle::blas {

/// The side of a tile that its vectors run along. C is best contiguous in that direction.
enum class Along { m, n };

/// `Vectors` registers along one side. Along the other, `Scalars` numbers, or for outer products
/// that many vectors.
template <int Vectors, int Scalars, Along Side = Along::m>
struct Tile {
  static constexpr TileSize size{Vectors, Scalars};
  static constexpr Along along = Side;
};

template <class S>
concept TileShape = requires {
  { S::size } -> std::convertible_to<TileSize>;
  { S::along } -> std::convertible_to<Along>;
};

namespace detail {

constexpr TileSize default_size(const IsaTraits& isa, int scalar_bytes) {
  return scalar_bytes == 4 ? isa.f32 : isa.f64;
}

}  // namespace detail

template <MicrokernelIsa Isa, Real T, Along Side = Along::m>
using DefaultTile = Tile<detail::default_size(Isa::traits, sizeof(T)).vectors,
                         detail::default_size(Isa::traits, sizeof(T)).scalars, Side>;

/// A Microkernel as a value, to be chosen at run time.
template <Real T>
struct AnyMicrokernel {
  std::string_view isa;
  std::string_view operation;
  TileSize size;
  Along along;
  int unroll;
  int distance;
  int mr;
  int nr;
  void (*packm)(Index m, Index k, T kappa, Strided<const T> a, Panels<T> to);
  detail::TileFunctions<T> tile;  ///< @private

  /// The same code, with its vectors along the given side.
  AnyMicrokernel turned(Along side) const {
    AnyMicrokernel kernel = *this;
    if (std::exchange(kernel.along, side) != side) std::swap(kernel.mr, kernel.nr);
    return kernel;
  }

  void gemm(int m, int n, Index k, T alpha, const T* a, const T* b, T beta, Strided<T> c) const {
    if (along == Along::m) {
      tile.any(tile, m, n, k, alpha, a, b, beta, c);
    } else {
      tile.any(tile, n, m, k, alpha, b, a, beta, c.transposed());
    }
  }
};

/// `Distance` is how many multiply-adds each load is issued before its first use. With 0, the
/// compiler places the loads.
template <Available Isa, Real T, TileShape Shape = DefaultTile<Isa, T>,
          TileOperation Operation = DefaultOperation<Isa>, int Unroll = Isa::traits.unroll,
          int Distance = 0>
class Microkernel {
  static_assert(detail::has_operation<Operation, typename Isa::Operations>,
                "Heddle: this instruction set does not have this tile operation");
  static_assert(Operation::traits.registers(Shape::size) <= Isa::traits.registers,
                "Heddle: this tile needs more registers than the instruction set has");
  static_assert(!detail::unsupported_reason(Isa::traits, Operation::traits, sizeof(T), Shape::size),
                "Heddle: this tile operation cannot fill a tile of this shape");
  static_assert(Unroll >= 1 && Unroll <= 64, "Heddle: the unroll must be from 1 to 64");
  static_assert(
      Distance >= 0 && Distance <= Operation::traits.longest_distance(Shape::size),
      "Heddle: the distance must be from 0 to a step's multiply-adds, and 0 for outer products");

  using Packed = detail::PackedTile<Isa, T, Operation, Shape::size.vectors, Shape::size.scalars,
                                    Unroll, Distance>;

 public:
  using Scalar = T;

  /// The tile's rows and columns. With scalable vectors they are known only at run time.
  static int mr() { return Shape::along == Along::m ? Packed::length() : Packed::count(); }
  static int nr() { return Shape::along == Along::m ? Packed::count() : Packed::length(); }

  static void gemm(int m, int n, Index k, T alpha, const T* a, const T* b, T beta, Strided<T> c) {
    any().gemm(m, n, k, alpha, a, b, beta, c);
  }

  static void packm(Index m, Index k, T kappa, Strided<const T> a, Panels<T> to) {
    any().packm(m, k, kappa, a, to);
  }

  /// Widens floats, so that their products are exact and their sums are in double.
  static void packm(Index m, Index k, T kappa, Strided<const float> a, Panels<T> to)
    requires std::same_as<T, double>
  {
    detail::packm_widening(any().packm, m, k, kappa, a, to);
  }

  static AnyMicrokernel<T> any() {
    return {.isa = Isa::traits.name,
            .operation = Operation::traits.name,
            .size = Shape::size,
            .along = Shape::along,
            .unroll = Unroll,
            .distance = Distance,
            .mr = mr(),
            .nr = nr(),
            .packm = detail::packm<detail::Outside<detail::Vectors<Isa, T>>, T>,
            .tile = {Packed::length(), Packed::count(), Operation::traits.outer, Packed::whole,
                     detail::any_tile<Isa, T>}};
  }
};

}  // namespace heddle::blas
