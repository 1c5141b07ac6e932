// Hints for the register allocator.
#pragma once

#include <heddle/simd/pack.hpp>

namespace heddle::simd::detail {

/// Holds the pack in a register at this point, in program order. Without it a compiler folds a
/// shared load into each of its uses, and reorders the multiply-adds of a register block.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE void keep(Pack<T, N, Isa>& a) {
  if constexpr (is_vector<N> && requires { Isa::keep(a.raw); }) Isa::keep(a.raw);
}

/// Hides where a pointer came from. A compiler would else load all of a small matrix before the
/// loop that uses it, and spill it.
template <Real T, InstructionSet Isa = Native>
HEDDLE_INLINE void forget(const T*& pointer) {
  if constexpr (!device_pass && requires { Isa::forget(pointer); }) Isa::forget(pointer);
}

/// mul_add, with the result in the register of `sum`. Left to themselves, compilers move a block
/// of sums around the registers, and spill some.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, N, Isa> accumulate(const Pack<T, N, Isa>& a, const Pack<T, N, Isa>& b,
                                         Pack<T, N, Isa> sum) {
  if constexpr (is_vector<N> && requires { Isa::accumulate(a.raw, b.raw, sum.raw); }) {
    Isa::accumulate(a.raw, b.raw, sum.raw);
    return sum;
  } else {
    return mul_add(a, b, sum);
  }
}

}  // namespace heddle::simd::detail
