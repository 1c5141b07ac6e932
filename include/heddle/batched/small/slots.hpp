// The workspace of a linear solver for a small matrix, or for one in each lane.
#pragma once

#include <heddle/batched/small/lu.hpp>
#include <heddle/batched/small/rank.hpp>
#include <heddle/batched/small/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The most that slots may take: vectors on a CPU, and bytes on a GPU, which any device's block
/// has.
inline constexpr Index largest_slots = 1 << 15, largest_shared_slots = 40 << 10;

/// A caller fills `a` and `x`, and what comes with given factors. It then calls `run` and reads the
/// results. N is the order of a square matrix, if it is known.
template <Method M, Entry E, int N = 0>
struct Slots {
  using V = RealOf<E>;
  /// Reflectors need contiguous columns. Otherwise rows are, as in Kokkos's layout on a CPU.
  static constexpr bool by_columns = M == Method::qr || M == Method::least_squares;

  const LinearJob& job;
  V* work;

  /// In V, and a whole number of entries.
  HEDDLE_INLINE static constexpr Index size(int m, int n, int columns) {
    const Index k = lesser(m, n), rows = M == Method::least_squares ? m + n - k : m;
    Index all = 4 + 4 * k;
    if (!by_columns) return parts<E> * (all + rows * (padded(n) + padded(columns)));
    all += padded(static_cast<int>(rows)) * ((M == Method::qr ? n : k) + columns);
    if (M == Method::qr) return parts<E> * all;
    const int order = static_cast<int>(k);
    return parts<E> * (all + padded(order) * (columns + most_probes) +
                       SmallSvd<E, 0>::size({order, order, order}) / parts<E> + 1);
  }
  HEDDLE_INLINE static Index size(const LinearJob& job) { return size(job.m, job.n, job.columns); }

  HEDDLE_INLINE int m() const { return N > 0 ? N : job.m; }
  HEDDLE_INLINE int n() const { return N > 0 ? N : job.n; }
  HEDDLE_INLINE int k() const { return lesser(m(), n()); }
  HEDDLE_INLINE bool is_wide() const { return M == Method::least_squares && m() < n(); }

  /// A, and then its factors.
  HEDDLE_INLINE Strided<E> a() const {
    E* const first = entries(4 + 4 * k());
    if (!by_columns) return {first, padded(n()), 1};
    return is_wide() ? Strided<E>{first, padded(n()), 1} : Strided<E>{first, 1, padded(m())};
  }

  /// B, and then X. By columns, it goes on where A ends.
  HEDDLE_INLINE Strided<E> x() const {
    if (!by_columns) return {&a()(m(), 0), padded(job.columns), 1};
    return is_wide() ? a().transposed().from(0, m()) : a().from(0, n());
  }

  /// The reflectors' tau, or the determinant or its sign.
  HEDDLE_INLINE Strided<E> scalars() const { return {entries(2), 1, 0}; }
  HEDDLE_INLINE Strided<V> logarithm() const { return {work, 1, 0}; }
  /// The pivots' rows, or the rank.
  HEDDLE_INLINE Strided<V> integers() const { return {work + parts<E> * (3 + k()), 1, 0}; }

  /// For the routines: 2 k entries, and what least squares needs beyond X.
  HEDDLE_INLINE Divisor<E>* divisors() const {
    return reinterpret_cast<Divisor<E>*>(entries(4 + 2 * k()));
  }
  HEDDLE_INLINE V* reals() const { return integers().data; }
  HEDDLE_INLINE Strided<E> spare() const { return {&x()(0, job.columns), 1, padded(k())}; }
  HEDDLE_INLINE V* svd_work() const {
    return reinterpret_cast<V*>(&spare()(0, job.columns + most_probes));
  }

 private:
  /// Long lines are odd, so that they do not collide in the cache.
  HEDDLE_INLINE static constexpr Index padded(int length) {
    return length <= 8 ? length : length | 1;
  }
  HEDDLE_INLINE E* entries(Index first) const { return reinterpret_cast<E*>(work) + first; }
};

HEDDLE_BEGIN_CALLBACKS
/// Calls f(i, j) on a part of m x n entries, row by row.
template <int N = 0, Team T, std::invocable<int, int> F>
HEDDLE_INLINE void each_entry(const T& team, int m, int n, Diagonals part, const F& f) {
  share<N>(team, 0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
    const int end = part.lowest < -n ? n : lesser(n, i - part.lowest + 1);
    repeat<N>(part.highest < i ? i - part.highest : 0, end,
              [&](int j) HEDDLE_LAMBDA_INLINE { f(i, j); });
  });
  team.barrier();
}
HEDDLE_END_CALLBACKS

/// Each thread finds it. The rows have sums of their own, so that they overlap.
template <int N = 0, Entry E>
HEDDLE_INLINE MaxAbs<RealOf<E>> max_abs(int m, int n, Strided<E> a, Diagonals part = {}) {
  MaxAbs<RealOf<E>> all;
  repeat<N>(0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
    MaxAbs<RealOf<E>> row;
    const int end = part.lowest < -n ? n : lesser(n, i - part.lowest + 1);
    repeat<N>(part.highest < i ? i - part.highest : 0, end,
              [&](int j) HEDDLE_LAMBDA_INLINE { row.update(a(i, j)); });
    all.join(row);
  });
  return all;
}

/// Makes the results NaN in the lanes that have a fault.
template <Team T, Entry E>
HEDDLE_FUNCTION void fill_nan(const T& team, int m, int n, Strided<E> x,
                              const Faults<RealOf<E>>& faults) {
  const RealOf<E> mark = faults.mark();
  const E nan = by_parts([&](const RealOf<E>&) { return mark; }, E(mark));
  team.barrier();
  each_entry(team, m, n, {}, [&](int i, int j) { x(i, j) = select(faults.where(), nan, x(i, j)); });
}

template <Team T, Entry E>
HEDDLE_INLINE void conjugate(const T& team, bool wanted, int m, int n, Strided<E> x,
                             Diagonals part = {}) {
  if constexpr (ComplexEntry<E>) {
    if (wanted) each_entry(team, m, n, part, [&](int i, int j) { x(i, j) = conj(x(i, j)); });
  }
}

template <Team T, Entry E>
HEDDLE_INLINE void set_identity(const T& team, int m, int n, Strided<E> x) {
  each_entry(team, m, n, {},
             [&](int i, int j) HEDDLE_LAMBDA_INLINE { x(i, j) = E(RealOf<E>(i == j ? 1 : 0)); });
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
