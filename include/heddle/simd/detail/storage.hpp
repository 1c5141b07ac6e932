#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <heddle/simd/scalar.hpp>

namespace heddle::simd::detail {

/// The integer that holds one lane of a comparison: all ones for true.
template <Real T>
using MaskLane = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// Whether N lanes are a vector of the compiler. It handles a vector of one lane badly.
template <int N>
constexpr bool is_vector = N > 1 && !device_pass;

/// N lanes of T, indexed by []. Both forms have one size and one alignment.
template <std::regular T, int N, bool = is_vector<N>>
struct Storage {
  struct alignas(N * sizeof(T)) Type {
    T lanes[N];
    HEDDLE_INLINE T& operator[](int lane) { return lanes[lane]; }
    HEDDLE_INLINE T operator[](int lane) const { return lanes[lane]; }
  };
};

template <std::regular T, int N>
struct Storage<T, N, true> {
  // A typedef, because g++ and nvcc drop the attribute from an alias.
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(N * sizeof(T)), aligned(alignof(T))));
};

}  // namespace heddle::simd::detail
