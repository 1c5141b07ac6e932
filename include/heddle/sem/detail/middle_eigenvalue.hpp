#pragma once

#include <heddle/sem/detail/tensor.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::sem::detail {

/// The largest magnitude among the entries, or 1 if all are zero.
template <Lanes V>
HEDDLE_INLINE V scale_of(const Tensor<V>& a) {
  V largest(0);
  HEDDLE_UNROLL
  for (int n = 0; n < 9; ++n) largest = simd::max(simd::abs(a[n / 3][n % 3]), largest);
  return simd::select(largest > V(1e-35F), largest, V(1));
}

/// The squared Frobenius norm of a symmetric matrix with this diagonal and these other entries.
template <Lanes V>
HEDDLE_INLINE V squared_norm(const Triple<V>& diagonal, const Triple<V>& off) {
  return mul_add(V(2), dot(off, off), dot(diagonal, diagonal));
}

/// The middle eigenvalue of a symmetric matrix whose entries are at most of order 1, with an
/// absolute error of a few machine epsilons.
///
/// The cubic's closed form loses half the digits at a double eigenvalue, as in any rigid rotation.
/// So only the isolated eigenvalue x comes from the cubic. Removing it from the matrix leaves one
/// whose norm gives the distance between the other two.
template <Lanes V>
HEDDLE_INLINE V middle_eigenvalue(const Tensor<V>& a) {
  using T = simd::NumberOf<V>;
  const V mean = (a[0][0] + a[1][1] + a[2][2]) * V(T(1) / 3);
  Triple<V> d{{a[0][0] - mean, a[1][1] - mean, a[2][2] - mean}};
  Triple<V> o{{a[0][1], a[0][2], a[1][2]}};

  // b = (a - mean) / radius has the eigenvalues 2 cos(phi + 2 pi k / 3).
  const V radius = simd::sqrt(squared_norm(d, o) * V(T(1) / 6));
  const V inverse = simd::select(radius > V(1e-18F), V(1) / simd::max(V(1e-18F), radius), V(0));
  d = d * inverse;
  o = o * inverse;
  const Tensor<V> b = Tensor<V>::symmetric(d[0], d[1], d[2], o[0], o[1], o[2]);
  const V determinant = dot(b[0], cross(b[1], b[2]));
  const V sign = simd::select(determinant < V(0), V(-1), V(1));

  // The root of x^3 - 3 x = |det b| in [sqrt 3, 2]. Chebyshev's interpolant of degree 9 is within
  // 6e-10 of it, so one step of Newton's method does for a double. It is summed as a tree, since
  // the length of this function's chain of results is what sets its speed.

  const V size = sign * determinant;
  const V t = size - V(1);
  const V t2 = t * t;
  const V t4 = t2 * t2;
  const auto pair = [&](double low, double high) HEDDLE_LAMBDA_INLINE {
    return mul_add(V(static_cast<T>(high)), t, V(static_cast<T>(low)));
  };
  const V first =
      mul_add(pair(-0.01286280913, 0.00221330445), t2, pair(1.87938524119, 0.13164361465));
  const V second =
      mul_add(pair(-0.00002717248, 0.00000712786), t2, pair(-0.00046743994, 0.0001098721));
  V x = mul_add(mul_add(pair(-0.00000241544, 0.00000067702), t4, second), t4, first);
  if constexpr (sizeof(T) == 8)
    x -= mul_add(mul_add(x, x, V(-3)), x, -size) / mul_add(V(3) * x, x, V(-3));
  x *= sign;

  // m = b + x/2 - (3 x / 2) P, where P = (b^2 + x b + x^2 - 3) / (3 x^2 - 3) projects on x's
  // vector.
  const V square = -x / mul_add(V(2) * x, x, V(-2));
  const V linear = mul_add(square, x, V(1));
  const V shift = mul_add(square, mul_add(x, x, V(-3)), x * V(0.5F));
  HEDDLE_UNROLL
  for (int n = 0; n < 3; ++n) {
    d.at[n] = mul_add(square, dot(b[n], b[n]), mul_add(linear, d[n], shift));
    o.at[n] = mul_add(square, dot(b[n / 2], b[n == 0 ? 1 : 2]), linear * o[n]);
  }
  const V half_gap = simd::sqrt(squared_norm(d, o) * V(0.5F));
  return mul_add(radius, mul_add(sign, half_gap, x * V(-0.5F)), mean);
}

}  // namespace heddle::sem::detail
