// The vocabulary of Pack on plain numbers, so that one formula serves both.
#pragma once

#include <cmath>
#include <concepts>

#include <heddle/simd/target.hpp>

namespace heddle {

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

namespace simd {

/// a b + c, rounded once where the hardware can.
template <Real T, InstructionSet Isa = Native>
HEDDLE_INLINE T mul_add(T a, T b, T c) {
  if constexpr (Isa::fused || detail::device_pass) {
    return std::fma(a, b, c);
  } else {
    return a * b + c;
  }
}

template <Real T>
HEDDLE_INLINE T sqrt(T a) {
  return std::sqrt(a);
}

template <Real T>
HEDDLE_INLINE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

HEDDLE_INLINE bool any(bool condition) { return condition; }
HEDDLE_INLINE bool all(bool condition) { return condition; }

/// Asks a CPU to bring this address into its cache. It may be outside any array.
HEDDLE_INLINE void prefetch([[maybe_unused]] const void* address) {
  HEDDLE_DETAIL_PREFETCH(address);
}

}  // namespace simd
}  // namespace heddle
