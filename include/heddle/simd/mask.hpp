#pragma once

#include <heddle/simd/detail/storage.hpp>

/// Defines `Result operator op(Operand, Operand)`: on whole vectors, or else lane by lane, each
/// lane's result multiplied by `unit`.
#define HEDDLE_DETAIL_LANEWISE(Result, op, Operand, unit)                          \
  friend HEDDLE_INLINE Result operator op(const Operand& a, const Operand& b) {    \
    Result result;                                                                 \
    if constexpr (detail::is_vector<N>) {                                          \
      result.raw = a.raw op b.raw;                                                 \
    } else {                                                                       \
      for (int i = 0; i < N; ++i) result.raw[i] = (unit) * (a.raw[i] op b.raw[i]); \
    }                                                                              \
    return result;                                                                 \
  }

namespace heddle::simd {

/// One truth value for each lane of a Pack<T, N>.
template <Real T, int N, InstructionSet Isa = Native>
struct Mask {
  typename detail::Storage<detail::MaskLane<T>, N>::Type raw;

  /// True in lanes 0 to n - 1.
  HEDDLE_INLINE static Mask first(int n) {
    Mask mask{};
    for (int i = 0; i < N; ++i) mask.raw[i] = i < n ? -1 : 0;
    return mask;
  }

  HEDDLE_INLINE bool operator[](int lane) const { return raw[lane] != 0; }

  HEDDLE_DETAIL_LANEWISE(Mask, &, Mask, 1)
  HEDDLE_DETAIL_LANEWISE(Mask, |, Mask, 1)
  HEDDLE_DETAIL_LANEWISE(Mask, ^, Mask, 1)
  HEDDLE_INLINE Mask operator!() const { return *this ^ first(N); }
};

template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE bool any(const Mask<T, N, Isa>& mask) {
  if constexpr (detail::is_vector<N> && requires { Isa::any(mask.raw); }) {
    return Isa::any(mask.raw);
  } else {
    detail::MaskLane<T> bits = 0;
    for (int i = 0; i < N; ++i) bits |= mask.raw[i];
    return bits != 0;
  }
}

template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE bool all(const Mask<T, N, Isa>& mask) {
  return !any(!mask);
}

/// The first lane that is true, or N.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE int first_true(const Mask<T, N, Isa>& mask) {
  if constexpr (detail::is_vector<N> && requires { Isa::words(mask.raw); }) {
    constexpr int words = sizeof(T) / 4;
    return __builtin_ctz(Isa::words(mask.raw) | 1U << N * words) / words;
  } else {
    int lane = 0;
    while (lane < N && !mask[lane]) ++lane;
    return lane;
  }
}

}  // namespace heddle::simd
