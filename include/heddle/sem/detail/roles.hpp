// A point's role, as the sign of a number. Of a free point's copies, one is its owner and is
// positive, and the others are negative. All copies of a prescribed point are zero. So one array
// masks, counts each point once, and may hold a weight too.
#pragma once

#include <cstdint>

#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/detail/tensor.hpp>

namespace heddle::sem::detail {

template <Lanes V>
HEDDLE_INLINE V if_free(const V& role, const V& value) {
  return simd::select(role == V(0), V(0), value);
}

template <Lanes V>
HEDDLE_INLINE V if_owned(const V& role, const V& value) {
  return simd::select(role > V(0), value, V(0));
}

struct NumberPoints {
  double first;
  double* ids;

  KOKKOS_FUNCTION double own(std::int64_t p) const { return first + static_cast<double>(p); }
  KOKKOS_FUNCTION void operator()(std::int64_t p) const { ids[p] = own(p); }
};

struct MarkOwners {
  NumberPoints numbers;
  std::int64_t points;
  int components;
  float* role;

  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    for (int c = 0; c < components; ++c)
      role[c * points + p] = numbers.ids[p] == numbers.own(p) ? 1 : -1;
  }
};

/// Collective. Fills `role` for so many fields, with no point prescribed. Returns an id for each
/// point, from its owner's rank and position. A double holds those exactly.
template <ExecutionSpace Space, comm::Communicator Comm, simd::InstructionSet Isa>
Array<Space, double> find_owners(const comm::GatherScatter<Space, Comm, Isa>& gs, int components,
                                 float* role) {
  const auto ids = comm::together(gs.communicator(), [&] {
    return uninitialised<double>(gs.space(), "heddle::sem ids", gs.points());
  });
  const NumberPoints numbers{1 + 0x1p32 * gs.communicator().rank(), ids.data()};
  launch("heddle::ids", gs.space(), gs.points(), numbers);
  assemble(gs, ids.data(), 1, comm::Op::min);
  launch("heddle::owners", gs.space(), gs.points(),
         MarkOwners{numbers, gs.points(), components, role});
  gs.space().fence();
  return ids;
}

}  // namespace heddle::sem::detail
