// Square systems of small matrices: by LU, by Cholesky, or triangular. All threads of a team call
// `run`, which ends with a barrier.
#pragma once

#include <heddle/batched/small/slots.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Calls solve(columns, x) on all of B, or where the order is known on each column in registers.
template <Method M, Entry E, int N, Team T, std::invocable<int, Strided<E>> Solve>
HEDDLE_INLINE void solve_columns(const T& team, const Slots<M, E, N>& s, Faults<RealOf<E>>& faults,
                                 const Solve& solve) {
  using V = RealOf<E>;
  const int n = s.n(), columns = s.job.columns;
  const Strided<E> x = s.x();
  MaxAbs<V> found;
  if constexpr (N > 0) {
    const bool identity = s.job.identity;
    for (int j = 0; j < columns; ++j) {
      E column[N];
      repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE {
        column[i] = identity ? E(V(i == j ? 1 : 0)) : x(i, j);
      });
      solve(1, Strided<E>{column, 1, 0});
      repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE { x(i, j) = column[i]; });
      found.join(max_abs<N>(1, N, Strided<E>{column, 0, 1}));
    }
  } else {
    if (s.job.identity) set_identity(team, n, columns, x);
    solve(columns, x);
    found = max_abs(n, columns, x);
  }
  faults.note(found.is_bad(), Status::overflow);
  if (any(faults.where())) fill_nan(team, n, columns, x, faults);
  team.barrier();
}

/// Notes input that is not finite, and undoes a conjugation of A.
template <Method M, Entry E, int N, Team T>
HEDDLE_INLINE Faults<RealOf<E>> check_input(const T& team, const Slots<M, E, N>& s,
                                            Diagonals part) {
  MaxAbs<RealOf<E>> given = max_abs<N>(s.m(), s.n(), s.a(), part);
  for (int j = 0; j < (s.job.identity ? 0 : s.job.columns); ++j)
    given.join(max_abs<N>(1, s.m(), s.x().from(0, j).transposed()));
  Faults<RealOf<E>> faults;
  faults.note(given.is_bad(), Status::not_finite);
  team.barrier();
  conjugate(team, s.job.conjugate_a, s.m(), s.n(), s.a(), part);
  return faults;
}

/// From U's diagonal. Where a plain product would leave the range, each lane scales its own.
template <Team T, Entry E>
HEDDLE_FUNCTION void find_determinant(const T& team, const Slots<Method::lu, E>& s,
                                      Faults<RealOf<E>>& faults) {
  using V = RealOf<E>;
  using S = decltype(lane_of(E(), 0));
  const auto pivot = [&](int k) {
    return select(s.integers()(k, 0) == as_lanes<V>(k), s.a()(k, k), -s.a()(k, k));
  };
  const bool logarithm = s.job.determinant == LinearJob::Determinant::logarithm;
  E product(V(1));
  MaskOf<V> plain = V(ComplexEntry<E> && logarithm ? 1 : 0) == V(0);
  for (int k = 0; k < s.n(); ++k) {
    product = product * pivot(k);
    const V so_far = abs1(product), least(least_square<V>), most(largest<V>);
    plain = plain & (so_far >= least) & (so_far <= most);
  }
  V size = abs1(product);
  if (logarithm) {
    product = E(select(real(product) < V(0), V(-1), V(1)));
    size = simd::from_lanes<V>([&](int at) { return std::log(lane(size, at)); });
  }
  if (any(!plain)) {
    Determinant<S> all[lanes_of<V>];
    for (int at = 0; at < lanes_of<V>; ++at) {
      for (int k = 0; k < s.n(); ++k) all[at].multiply(lane_of(pivot(k), at));
    }
    product = select(plain, product, blas::detail::gather<E>([&](int at) {
                       return logarithm ? all[at].sign() : all[at].value();
                     }));
    size = select(plain, size, simd::from_lanes<V>([&](int at) { return all[at].logarithm(); }));
  }
  MaxAbs<V> found;
  found.update(product);
  faults.note(found.is_bad(), Status::overflow);
  if (team.rank() == 0) {
    s.scalars()(0, 0) = by_parts([&](const V& part) { return part + faults.mark(); }, product);
    s.logarithm()(0, 0) = size + faults.mark();
  }
  team.barrier();
}

/// A singular matrix keeps its factors, with a zero for the pivot.
template <Entry E, int N, Team T>
HEDDLE_INLINE Faults<RealOf<E>> run(const T& team, const Slots<Method::lu, E, N>& s) {
  using V = RealOf<E>;
  const int m = s.m(), n = s.n(), order = s.k();
  const Strided<E> a = s.a();
  V* const rows = s.integers().data;
  Divisor<E>* const divisors = s.divisors();
  Faults<V> faults = check_input(team, s, {});
  MaskOf<V> singular = V(0) != V(0);
  if (s.job.factored) {
    for (int k = 0; k < order; ++k) {
      faults.note(rows[k] < as_lanes<V>(k), Status::out_of_domain);
      faults.note(rows[k] >= as_lanes<V>(m), Status::out_of_domain);
      singular = singular | (abs1(a(k, k)) == V(0));
    }
    team.barrier();
    share(team, 0, order, [&](int k) {
      rows[k] = select(faults.where(), as_lanes<V>(k), rows[k]);
      divisors[k] = Divisor<E>(a(k, k));
    });
    team.barrier();
  } else {
    getf2<N>(team, m, n, a,
             [&](int k, const RowIn<V>& row, const Divisor<E>& divisor) HEDDLE_LAMBDA_INLINE {
               rows[k] = static_cast<V>(row);
               divisors[k] = divisor;
             });
    // What overflows in a square matrix reaches its diagonal.
    const bool kept = s.job.factor_rows > 0;
    const Strided<E> diagonal{a.data, 0, a.row_stride + 1};
    faults.note((kept ? max_abs(m, n, a) : max_abs<N>(1, order, diagonal)).is_bad(),
                Status::overflow);
    if (s.job.determinant != LinearJob::Determinant::none) {
      find_determinant(team, Slots<Method::lu, E>{s.job, s.work}, faults);
      return faults;
    }
    repeat<N>(0, order, [&](int k) HEDDLE_LAMBDA_INLINE {
      const MaskOf<V> noise = is_noise<N>(k, a);
      singular = singular | noise;
      if (!kept) return;
      team.barrier();
      if (team.rank() == 0) a(k, k) = select(noise, E(V(0)), a(k, k));
    });
    if (kept && any(faults.where())) fill_nan(team, m, n, a, faults);
  }
  faults.note(singular, Status::singular);
  team.barrier();
  if (s.job.columns == 0) return faults;
  solve_columns(team, s, faults, [&](int columns, Strided<E> x) HEDDLE_LAMBDA_INLINE {
    repeat<N>(0, n - 1, [&](int k) HEDDLE_LAMBDA_INLINE {
      swap_rows<N>(team, k, static_cast<RowIn<V>>(rows[k]), n, columns, x);
    });
    team_trsm<false, N>(team, n, columns, a, false, x, Unchanged{});
    team_trsm<false, N>(team, n, columns, a, true, x,
                        [&](int i, const E& sum) HEDDLE_LAMBDA_INLINE { return divisors[i](sum); });
  });
  return faults;
}

/// Only a solve refuses a pivot that is rounding errors: the factor itself is still right.
template <Entry E, int N, Team T>
HEDDLE_INLINE Faults<RealOf<E>> run(const T& team, const Slots<Method::cholesky, E, N>& s) {
  using V = RealOf<E>;
  const int n = s.n();
  const Strided<E> l = s.a();
  if constexpr (ComplexEntry<E>) {
    share<N>(team, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE { l(j, j).im = V(0); });
    team.barrier();
  }
  Faults<V> faults = check_input(team, s, Diagonals{0});
  if (s.job.factored) {
    for (int j = 0; j < n; ++j) faults.note(!(real(l(j, j)) > V(0)), Status::not_positive_definite);
    team.barrier();
    share(team, 0, n, [&](int j) { l(j, j) = E(Divisor<V>(real(l(j, j)))(V(1))); });
    team.barrier();
  } else {
    potf2<N>(team, n, l, faults, s.job.factor_rows > 0 ? s.reals() : nullptr,
             s.job.columns > 0 ? pivot_noise<V> : 0);
  }
  if (s.job.columns > 0) {
    solve_columns(team, s, faults, [&](int columns, Strided<E> x) HEDDLE_LAMBDA_INLINE {
      solve_with_factor<false, N>(team, n, columns, l, false, x);
      solve_with_factor<true, N>(team, n, columns, l.transposed(), true, x);
    });
  }
  if (s.job.factor_rows > 0) {
    each_entry<N>(team, n, n, Diagonals{.highest = 0}, [&](int i, int j) HEDDLE_LAMBDA_INLINE {
      l(i, j) = E(i == j ? s.reals()[i] : V(0));
    });
    if (any(faults.where())) fill_nan(team, n, n, l, faults);
  }
  return faults;
}

template <Entry E, int N, Team T>
HEDDLE_INLINE Faults<RealOf<E>> run(const T& team, const Slots<Method::triangular, E, N>& s) {
  using V = RealOf<E>;
  const int n = s.n();
  const Strided<E> a = s.a();
  Divisor<E>* const divisors = s.divisors();
  Faults<V> faults = check_input(team, s, s.job.part(Method::triangular));
  for (int i = 0; i < n && !s.job.unit; ++i) faults.note(abs1(a(i, i)) == V(0), Status::singular);
  share(team, 0, n, [&](int i) { divisors[i] = Divisor<E>(s.job.unit ? E(V(1)) : a(i, i)); });
  team.barrier();
  solve_columns(team, s, faults, [&](int columns, Strided<E> x) HEDDLE_LAMBDA_INLINE {
    team_trsm<false, N>(team, n, columns, a, s.job.upper, x,
                        [&](int i, const E& sum) HEDDLE_LAMBDA_INLINE { return divisors[i](sum); });
  });
  return faults;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
