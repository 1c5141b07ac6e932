// How the solver's parts use a gather-scatter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/declarations.hpp>
#include <heddle/sem/detail/strided_field.hpp>

namespace heddle::sem::detail {

/// Combines the copies in several fields that follow one another in a flat array.
template <ExecutionSpace Space, comm::Communicator Comm, simd::InstructionSet Isa, class T>
  requires std::is_arithmetic_v<T>
void assemble(const comm::GatherScatter<Space, Comm, Isa>& gs, T* data, std::int64_t components = 1,
              comm::Op op = comm::Op::add) {
  if (gs.has_negative_ids()) fail("gs must have no negative ids, since assembly needs every copy");
  using Fields = Kokkos::View<T**, Kokkos::LayoutRight, typename Space::memory_space>;
  gs(Fields(data, components, gs.points()), {.op = op});
}

/// How many fields of `points` points a vector holds; 0 if it cannot tell.
inline std::int64_t components_in(std::int64_t size, std::int64_t points, std::string_view name) {
  if (points == 0 ? size != 0 : size == 0 || size % points != 0) {
    fail(name, " must hold whole fields of ", points, " points, but holds ", size, " values");
  }
  return points == 0 ? 0 : size / points;
}

/// Collective. The number of components that all ranks give, but for those that give 0.
template <comm::Communicator Comm>
std::int64_t agree_on_components(const Comm& comm, std::int64_t own, std::string_view name) {
  const auto most =
      static_cast<std::int64_t>(comm::all_reduce(comm, static_cast<double>(own), comm::Op::max));
  comm::together(comm, [&] {
    if (own != 0 && own != most)
      fail(name, " must have ", most, " components, as on other ranks, but has ", own);
  });
  return std::max<std::int64_t>(most, 1);
}

}  // namespace heddle::sem::detail
