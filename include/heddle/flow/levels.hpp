// A coarse cell and its eight children.
#pragma once

#include <heddle/flow/values.hpp>

namespace heddle::flow {

/// The children of a cell under limited slopes. Their mean is the cell's own state.
template <simd::Lanes V>
class Children {
 public:
  /// below[d] and above[d] are two jumps between neighbours along axis d. The slopes are dropped
  /// if a child would have under half of the cell's density, or under a quarter of its density
  /// times pressure.
  HEDDLE_INLINE Children(const State<V>& q, const Triple<State<V>>& below,
                         const Triple<State<V>>& above)
      : q_(q) {
    using namespace detail;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) {
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) {
        const V a = below[d][v], b = above[d][v];
        slope_[d][v] = simd::max(simd::min(a, b), simd::min(simd::max(a, b), V(0)));
      }
    }
    const V volume = V(1) / q[0], floor = product(V(0.25f), warmth(q, volume));
    V margin = V(1);
    HEDDLE_UNROLL
    for (int n = 0; n < 8; ++n) {
      const State<V> child = (*this)[n];
      margin = simd::min(margin,
                         simd::min(mad(V(-0.5f), q[0], child[0]), warmth(child, volume) - floor));
    }
    HEDDLE_UNROLL
    for (int n = 0; n < 3 * variables; ++n) {
      V& slope = slope_[n / variables][n % variables];
      slope = select(margin > V(0), slope, V(0));
    }
  }

  /// Bit d of the number is the child's side along axis d.
  HEDDLE_INLINE State<V> operator[](int n) const {
    State<V> child = q_;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) {
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v)
        child[v] = detail::mad(V(n >> d & 1 ? 0.25f : -0.25f), slope_[d][v], child[v]);
    }
    return child;
  }

 private:
  /// rho p / (gamma - 1), times a volume, which keeps it in range in any units.
  HEDDLE_INLINE static V warmth(const State<V>& q, const V& volume) {
    using namespace detail;
    const Triple<V> m{q[1], q[2], q[3]}, u{m[0] * volume, m[1] * volume, m[2] * volume};
    return mad(q[0] * volume, q[4], product(V(-0.5f), dot(u, m)));
  }

  State<V> q_;
  Triple<State<V>> slope_;
};

}  // namespace heddle::flow
