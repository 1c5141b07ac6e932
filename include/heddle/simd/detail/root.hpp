// A square root together with its inverse, which is what rotations and reflectors need.
#pragma once

#include <heddle/simd/pack.hpp>

namespace heddle::simd::detail {

template <Lanes V>
struct Root {
  V value, inverse;
};

/// Of a positive normal number. Each part is within two units of its last place.
template <Real T>
HEDDLE_INLINE Root<T> root(T a) {
  const T value = sqrt(a);
  return {value, 1 / value};
}

/// An estimate y to 14 bits spares the divider: with e = 1 - a y^2, the inverse is y / sqrt(1 - e),
/// and the series of that is cut where its terms are far below a rounding.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Root<Pack<T, N, Isa>> root(const Pack<T, N, Isa>& a) {
  using V = Pack<T, N, Isa>;
  if constexpr (requires {
                  { Isa::estimate_inverse_root(a.raw) } -> std::same_as<typename V::Raw>;
                }) {
    V y = a;
    y.raw = Isa::estimate_inverse_root(a.raw);
    const V near = a * y, e = mul_add(-near, y, V(1));
    V series = mul_add(e, V(T(3) / 8), V(T(1) / 2));
    if constexpr (sizeof(T) == 8)
      series = mul_add(e * e, mul_add(e, V(T(35) / 128), V(T(5) / 16)), series);
    return {mul_add(near * e, series, near), mul_add(y * e, series, y)};
  } else {
    const V value = sqrt(a);
    return {value, V(1) / value};
  }
}

}  // namespace heddle::simd::detail
