// Small arrays for host and device code. It needs no Kokkos.
#pragma once

#include <concepts>

#include <heddle/core/annotations.hpp>

namespace heddle::detail {

/// As std::array, which device code cannot use.
template <std::semiregular T, int N>
struct Values {
  T at[N];

  HEDDLE_INLINE constexpr T& operator[](int n) { return at[n]; }
  HEDDLE_INLINE constexpr const T& operator[](int n) const { return at[n]; }
  bool operator==(const Values&) const = default;
};

/// One value for each of the axes x, y and z, which are numbered 0, 1 and 2.
template <std::semiregular T>
using Triple = Values<T, 3>;

}  // namespace heddle::detail
