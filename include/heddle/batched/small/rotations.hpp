// Plane rotations, and the log that lets a few sweeps of them be applied together.
#pragma once

#include <heddle/batched/small/common.hpp>
#include <heddle/simd/detail/root.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// (x, y) becomes (c x + s y, c y - s x).
template <Lanes V>
struct Rotation {
  V c, s;

  template <Entry E>
  HEDDLE_INLINE void apply(E& x, E& y) const {
    const RealOf<E> cosine = c, sine = s;
    const E first = mul_add(x, cosine, y * sine);
    y = mul_add(x, -sine, y * cosine);
    x = first;
  }
};

/// The rotation that maps (f, g) to (r, 0), with f replaced by r. It is exactly the identity where
/// g is zero, which is how a lane stays idle.
template <Lanes V>
HEDDLE_INLINE Rotation<V> givens(V& f, const V& g) {
  const V squares = mul_add(f, f, g * g);
  const auto idle = (g == V(0)) | (squares <= V(least_square<V>));
  const auto [r, inverse] = simd::detail::root(max(squares, V(least_square<V>)));
  const Rotation<V> rotation{select(idle, V(1), f * inverse), select(idle, V(0), g * inverse)};
  f = select(idle, f, r);
  return rotation;
}

/// Sweeps of rotations of columns i and i + 1, for first <= i < end. Each sweep has n places, of
/// which the last holds its bounds.
template <Lanes V>
struct SweepLog {
  static constexpr int capacity = 8;
  Rotation<V>* rotations;
  int n;

  /// Its workspace, in V.
  HEDDLE_INLINE static constexpr int size(int order) { return 2 * capacity * order; }

  HEDDLE_INLINE Rotation<V>* begin(int sweep, int first, int end) const {
    Rotation<V>* const all = rotations + sweep * n;
    all[n - 1] = {V(static_cast<NumberOf<V>>(first)), V(static_cast<NumberOf<V>>(end))};
    return all;
  }
};

/// A matrix whose columns the rotations combine: real, with contiguous columns. A Row is V, or
/// several rows of one matrix.
template <Lanes Row>
struct Rows {
  Row* data = nullptr;
  int count = 0;
  Index ld = 0;
};

template <Entry E>
HEDDLE_INLINE Rows<RealOf<E>> rows_of(Strided<E> z, int m) {
  return {reinterpret_cast<RealOf<E>*>(z.data), parts<E> * m, parts<E> * z.column_stride};
}

/// A few rows go through all the sweeps while they are in the cache.
template <Team T, Lanes V, Lanes Row>
HEDDLE_FUNCTION void apply_sweeps(const T& team, SweepLog<V> log, int sweeps, Rows<Row> z) {
  share_blocks<Row, simd::lanes_of<Row> == 1 ? 4 : 8>(
      team, z.count, [&]<int C>(Count<C>, int row) HEDDLE_LAMBDA_INLINE {
        for (int sweep = 0; sweep < sweeps; ++sweep) {
          const Rotation<V>* const all = log.rotations + sweep * log.n;
          const int first = static_cast<int>(lane(all[log.n - 1].c, 0));
          const int end = static_cast<int>(lane(all[log.n - 1].s, 0));
          Row* at = z.data + row + first * z.ld;
          Row carried[C];
          HEDDLE_UNROLL
          for (int c = 0; c < C; ++c) carried[c] = at[c];
          for (int i = first; i < end; ++i, at += z.ld) {
            const Rotation<V> rotation = all[i];
            HEDDLE_UNROLL
            for (int c = 0; c < C; ++c) {
              Row next = at[z.ld + c];
              rotation.apply(carried[c], next);
              at[c] = carried[c];
              carried[c] = next;
            }
          }
          HEDDLE_UNROLL
          for (int c = 0; c < C; ++c) at[c] = carried[c];
        }
      });
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
