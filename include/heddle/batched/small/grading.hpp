// Sorting by size, as in Cox and Higham (1998). Reflectors keep the small values of a graded matrix
// only if its large rows and columns come first.
#pragma once

#include <heddle/batched/small/scaling.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Such a matrix may be a band, whose entries fix even its least singular value to all digits.
template <Entry E>
HEDDLE_INLINE MaskOf<RealOf<E>> has_empty_corner(int m, int n, Strided<E> a) {
  return min(square(a(m - 1, 0)), square(a(0, n - 1))) == RealOf<E>(0);
}

/// Sorts a scaled m x n matrix, m >= n, in the lanes where it is graded. A Hermitian one needs both
/// triangles. `pivots` has space for `size` of P, which must hold m exactly.
template <bool Hermitian, Entry E, Lanes P = RealOf<E>>
struct Grading {
  using V = RealOf<E>;
  int m, n;
  P* pivots;  ///< row or column k was swapped with this one

  HEDDLE_INLINE static constexpr int size(int rows, int columns) {
    return Hermitian ? columns : rows + columns;
  }

  /// Where a column, or one of the first n rows, stays far below the largest entry. Threads may
  /// share them.
  HEDDLE_INLINE MaskOf<V> is_graded(Strided<E> a, int first = 0, int step = 1) const {
    const V small(far_below);
    V least = small;
    for (int j = first; j < n; j += step) {
      least = min(least, largest_in(m, a.from(0, j), small));
      if constexpr (!Hermitian) least = min(least, largest_in(n, a.from(j, 0).transposed(), small));
    }
    return least < small;
  }

  /// The same of one row or column.
  HEDDLE_INLINE MaskOf<V> is_small(Strided<E> line) const {
    return largest_in(n, line, V(far_below)) < V(far_below);
  }

  /// Where there is nothing further than this from the diagonal.
  HEDDLE_FUNCTION MaskOf<V> is_band(Strided<E> a, int above, int below) const {
    MaxAbs<V> outside;
    if (m - 1 > below) outside.update(a(m - 1, 0));
    for (int j = 0; j < n && any(outside.most == V(0)); ++j) {
      for (int i = 0; i < j - above; ++i) outside.update(a(i, j));
      for (int i = j + below + 1; i < m; ++i) outside.update(a(i, j));
    }
    return outside.most == V(0);
  }

  template <Team T>
  HEDDLE_FUNCTION void sort(const T& team, Strided<E> a, const MaskOf<V>& lanes) const {
    if (m == n) isolate_penalties(team, a, lanes);
    if constexpr (Hermitian) {
      share(team, 0, n, [&](int j) { pivots[j] = abs(real(a(j, j))); });
    } else {
      const V all(largest<V>);
      share(team, 0, m, [&](int i) { pivots[i] = largest_in(n, a.from(i, 0).transposed(), all); });
      share(team, 0, n, [&](int j) { of_columns()[j] = largest_in(m, a.from(0, j), all); });
    }
    team.barrier();
    if (team.rank() == 0) choose_pivots(a, lanes);
    team.barrier();
    swap<false>(team, pivots, n, a);
    swap<false>(team, of_columns(), m, a.transposed());
  }

  /// Gives `count` eigenvectors or left vectors their rows back.
  template <Team T>
  HEDDLE_INLINE void restore_left(const T& team, int count, Strided<E> u) const {
    swap<true>(team, pivots, count, u);
  }

  template <Team T>
  HEDDLE_INLINE void restore_right(const T& team, Strided<E> v) const {
    swap<true>(team, of_columns(), n, v);
  }

 private:
  static constexpr float far_below = scaled_size / 32;

  HEDDLE_INLINE P* of_columns() const { return Hermitian ? pivots : pivots + m; }

  HEDDLE_INLINE static P number(int i) { return P(static_cast<NumberOf<P>>(i)); }

  /// Of a column's parts. It may stop at one that is `enough`.
  HEDDLE_INLINE static V largest_in(int length, Strided<E> x, const V& enough) {
    MaxAbs<V> norm;
    for (int i = 0; i < length; ++i) {
      norm.update(x(i, 0));
      if (Real<V> && any(norm.most >= enough)) break;
    }
    return norm.most;
  }

  /// A diagonal entry may be so large that its row and its column change no value by epsilon times
  /// itself. They are cleared, or reflectors and rotations would carry its rounding errors along
  /// them.
  template <Team T>
  HEDDLE_FUNCTION void isolate_penalties(const T& team, Strided<E> a,
                                         const MaskOf<V>& lanes) const {
    const auto size = [&](int i, int j) { return largest_in(1, a.from(i, j), V(0)); };
    share(team, 0, n, [&](int i) {
      const V rounding = size(i, i) * V(ulp<V>);
      MaskOf<V> alone = lanes;
      for (int j = 0; j < n && any(alone); ++j) {
        const V coupling = j == i ? V(0) : max(size(i, j), size(j, i));
        alone = alone & (coupling <= rounding) & (coupling * coupling <= rounding * size(j, j));
      }
      pivots[i] = select(alone, P(1), P(0));
    });
    team.barrier();
    share(team, 0, n, [&](int j) {
      for (int i = 0; i < n; ++i) {
        if (i != j) a(i, j) = select(pivots[i] + pivots[j] > P(0), E(V(0)), a(i, j));
      }
    });
    team.barrier();
  }

  /// A tridiagonal matrix is only ever reversed, which keeps it one: if it rises, or if that makes
  /// it upper bidiagonal.
  HEDDLE_FUNCTION void choose_pivots(Strided<E> a, const MaskOf<V>& lanes) const {
    MaskOf<V> stays = is_band(a, 1, m == n), turns = V(0) != V(0);
    if (m == n) turns = stays & (pivots[0] < pivots[n - 1]);
    if (!Hermitian && m == n) {
      const MaskOf<V> upper = is_band(a, 1, 0), lower = is_band(a, 0, 1);
      turns = (turns | lower) & !upper;
    }
    stays = stays | !lanes;
    turns = turns & lanes;
    select_largest(m, pivots, stays, turns);
    if (!Hermitian) select_largest(n, of_columns(), stays, turns);
  }

  /// The first n of the sizes become pivots.
  HEDDLE_FUNCTION void select_largest(int count, P* sizes, const MaskOf<V>& stays,
                                      const MaskOf<V>& turns) const {
    for (int i = 0; i < count; ++i)
      sizes[i] = select(turns, number(i), select(stays, P(0), sizes[i]));
    for (int k = 0; k < n; ++k) {
      P most = sizes[k], place = number(k);
      for (int i = k + 1; i < count; ++i) {
        place = select(sizes[i] > most, number(i), place);
        most = max(most, sizes[i]);
      }
      for (int at = 0; at < lanes_of<P>; ++at)
        simd::set_lane(sizes[static_cast<int>(lane(place, at))], at, lane(sizes[k], at));
      sizes[k] = place;
    }
  }

  /// Of the rows of `count` columns. A thread keeps to its own, so one barrier is enough.
  template <bool Backwards, Team T>
  HEDDLE_FUNCTION void swap(const T& team, const P* with, int count, Strided<E> x) const {
    const Strided<V> rows{reinterpret_cast<V*>(x.data), parts<E> * x.row_stride,
                          parts<E> * x.column_stride};
    for (int step = 0; step < n; ++step) {
      const int k = Backwards ? n - 1 - step : step;
      for (int at = 0; at < lanes_of<V>; ++at) {
        const int other = static_cast<int>(lane(with[k], at));
        if (other == k) continue;
        share(team, 0, count, [&](int j) {
          for (int part = 0; part < parts<E>; ++part) {
            V &first = (&rows(k, j))[part], &second = (&rows(other, j))[part];
            const NumberOf<V> held = lane(first, at);
            simd::set_lane(first, at, lane(second, at));
            simd::set_lane(second, at, held);
          }
        });
      }
    }
    team.barrier();
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
