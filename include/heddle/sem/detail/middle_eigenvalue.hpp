#pragma once

#include <heddle/sem/detail/tensor.hpp>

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
  const V mean = (a[0][0] + a[1][1] + a[2][2]) / V(3);
  Triple<V> d{{a[0][0] - mean, a[1][1] - mean, a[2][2] - mean}};
  Triple<V> o{{a[0][1], a[0][2], a[1][2]}};

  // b = (a - mean) / radius has the eigenvalues 2 cos(phi + 2 pi k / 3).
  const V radius = simd::sqrt(squared_norm(d, o) / V(6));
  const V inverse = simd::select(radius > V(1e-18F), V(1) / simd::max(V(1e-18F), radius), V(0));
  d = d * inverse;
  o = o * inverse;
  const Tensor<V> b = Tensor<V>::symmetric(d[0], d[1], d[2], o[0], o[1], o[2]);
  const V determinant = dot(b[0], cross(b[1], b[2]));
  const V sign = simd::select(determinant < V(0), V(-1), V(1));

  // The root of x^3 - 3 x = |det b| in [sqrt 3, 2]: a parabola is within 1e-3 of it.
  const V size = sign * determinant;
  V x = mul_add(mul_add(V(-0.0134F), size, V(0.1607F)), size, V(1.7321F));
  HEDDLE_UNROLL
  for (int step = 0; step < 3; ++step) {
    x -= mul_add(mul_add(x, x, V(-3)), x, -size) / mul_add(V(3) * x, x, V(-3));
  }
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
