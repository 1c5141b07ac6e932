// The small arrays of the flow formulas, and their arithmetic.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/core/values.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::flow {

using heddle::detail::Triple;
using heddle::detail::Values;

inline constexpr int variables = 5;

/// Density, the three momenta and total energy, each for a unit of volume; or their fluxes.
template <simd::Lanes V>
using State = Values<V, variables>;

namespace detail {

using simd::Lanes;
using simd::NumberOf;
using simd::select;

// No plain product below is an operand of a plain sum. So a compiler finds nothing to fuse, and a
// formula gives the same bits wherever it is inlined, on a number or in any lane of a pack.

template <Lanes V>
HEDDLE_INLINE V mad(const std::type_identity_t<V>& a, const V& b,
                    const std::type_identity_t<V>& c) {
  return simd::mul_add(a, b, c);
}

/// A product that may go into a sum.
template <Lanes V>
HEDDLE_INLINE V product(const std::type_identity_t<V>& a, const V& b) {
  return simd::mul_add(a, b, V(0));
}

template <Lanes V>
HEDDLE_INLINE V constant(double value) {
  return V(static_cast<NumberOf<V>>(value));
}

template <Lanes V>
HEDDLE_INLINE V dot(const Triple<V>& a, const Triple<V>& b) {
  return mad(a[2], b[2], mad(a[1], b[1], a[0] * b[0]));
}

/// The axis that follows `axis` cyclically by this many steps, from 0 to 2.
HEDDLE_INLINE constexpr int after(int axis, int steps) {
  return axis + steps < 3 ? axis + steps : axis + steps - 3;
}

/// Without indexing at run time, which would push a GPU's registers out to memory.
template <std::semiregular T>
HEDDLE_INLINE Triple<T> turned(const Triple<T>& x, int axis) {
  if (axis == 0) return x;
  return axis == 1 ? Triple<T>{x[1], x[2], x[0]} : Triple<T>{x[2], x[0], x[1]};
}

}  // namespace detail

/// The state in the frame whose x is `axis`, with the other axes following cyclically.
template <simd::Lanes V>
HEDDLE_INLINE State<V> turned(const State<V>& q, int axis) {
  const Triple<V> m = detail::turned(Triple<V>{q[1], q[2], q[3]}, axis);
  return {q[0], m[0], m[1], m[2], q[4]};
}

/// The inverse of `turned`.
template <simd::Lanes V>
HEDDLE_INLINE State<V> turned_back(const State<V>& q, int axis) {
  return turned(q, axis == 0 ? 0 : 3 - axis);
}

}  // namespace heddle::flow
