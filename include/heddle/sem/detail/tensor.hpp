#pragma once

#include <heddle/core/values.hpp>
#include <heddle/simd/pack.hpp>
#include <type_traits>

namespace heddle::sem::detail {

using heddle::detail::Triple;
using simd::Lanes;
using simd::mul_add;

/// A Triple is a vector in space, or a derivative along r, s and t.
template <Lanes V>
HEDDLE_INLINE Triple<V> operator*(const Triple<V>& a, const std::type_identity_t<V>& scale) {
  return {{scale * a[0], scale * a[1], scale * a[2]}};
}

template <Lanes V>
HEDDLE_INLINE V dot(const Triple<V>& a, const Triple<V>& b) {
  return mul_add(a[0], b[0], mul_add(a[1], b[1], a[2] * b[2]));
}

template <Lanes V>
HEDDLE_INLINE Triple<V> cross(const Triple<V>& a, const Triple<V>& b) {
  return {{mul_add(a[1], b[2], -(a[2] * b[1])), mul_add(a[2], b[0], -(a[0] * b[2])),
           mul_add(a[0], b[1], -(a[1] * b[0]))}};
}

/// A 3 x 3 matrix.
template <Lanes V>
struct Tensor {
  Triple<V> row[3];

  HEDDLE_INLINE const Triple<V>& operator[](int n) const { return row[n]; }
  HEDDLE_INLINE Triple<V> column(int m) const { return {{row[0][m], row[1][m], row[2][m]}}; }

  HEDDLE_INLINE Triple<V> times(const Triple<V>& x) const {
    return {{dot(row[0], x), dot(row[1], x), dot(row[2], x)}};
  }
  HEDDLE_INLINE Triple<V> transposed_times(const Triple<V>& x) const {
    return {{dot(column(0), x), dot(column(1), x), dot(column(2), x)}};
  }

  /// From its entries 11, 22, 33, 12, 13, 23.
  HEDDLE_INLINE static Tensor symmetric(const V& xx, const V& yy, const V& zz, const V& xy,
                                        const V& xz, const V& yz) {
    return {{{{xx, xy, xz}}, {{xy, yy, yz}}, {{xz, yz, zz}}}};
  }
};

}  // namespace heddle::sem::detail
