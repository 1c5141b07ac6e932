// QR of small matrices, and least squares on it. All threads of a team call `run`, which ends with
// a barrier.
#pragma once

#include <heddle/batched/small/slots.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Scales m x n entries with contiguous columns in place.
template <Team T, Entry E>
HEDDLE_FUNCTION Scaling<RealOf<E>> normalise_slot(const T& team, int m, int n, Strided<E> a,
                                                  Faults<RealOf<E>>& faults) {
  const MaxAbs<RealOf<E>> size = max_abs(n, m, a.transposed());
  faults.note(size.is_bad(), Status::not_finite);
  const Scaling<RealOf<E>> scaling(size);
  team.barrier();
  each_entry(team, n, m, {},
             [&](int j, int i) HEDDLE_LAMBDA_INLINE { a(i, j) = scaling.apply(a(i, j)); });
  return scaling;
}

/// The reflectors of the first k columns of m x n entries, with their leading ones. R's diagonal
/// goes to `beta`.
template <Team T, Entry E>
HEDDLE_FUNCTION void geqr2(const T& team, int m, int n, int k, Strided<E> a, E* tau,
                           RealOf<E>* beta) {
  for (int j = 0; j < k; ++j) {
    const Reflector<E> h = make_reflector(team, m - j, &a(j, j));
    if (team.rank() == 0) {
      tau[j] = h.tau;
      beta[j] = h.beta;
    }
    reflect(team, m - j, n - j - 1, &a(j, j), conj(h.tau), a.from(j, j + 1));
  }
}

/// X = Q X or Q^H X, for k reflectors of length m. With `form`, X is the identity.
template <Team T, Entry E>
HEDDLE_FUNCTION void orm2r(const T& team, int m, int k, Strided<E> a, const E* tau, bool adjoint,
                           bool form, int columns, Strided<E> x) {
  share(team, 0, k, [&](int j) { a(j, j) = E(RealOf<E>(1)); });
  team.barrier();
  for (int step = 0; step < k && columns > 0; ++step) {
    const int j = adjoint ? step : k - 1 - step, left = form ? j : 0;
    reflect(team, m - j, columns - left, &a(j, j), adjoint ? conj(tau[j]) : tau[j],
            x.from(j, left));
  }
}

/// Given reflectors are applied without a check, as LAPACK's ormqr applies them.
template <Entry E, Team T>
HEDDLE_INLINE Faults<RealOf<E>> run(const T& team, const Slots<Method::qr, E>& s) {
  using V = RealOf<E>;
  const LinearJob& job = s.job;
  const int m = s.m(), n = s.n(), k = s.k(), columns = job.columns;
  const Strided<E> a = s.a(), x = s.x();
  E* const tau = s.scalars().data;
  Faults<V> faults;
  Scaling<V> scaling{MaxAbs<V>{}};
  conjugate(team, job.conjugate_a, m, n, a, job.part(Method::qr));
  if (!job.factored) {
    scaling = normalise_slot(team, m, n, a, faults);
    geqr2(team, m, n, k, a, tau, s.reals());
  }
  if (job.identity) set_identity(team, columns, m, x.transposed());
  conjugate(team, job.conjugate_x, m, columns, x);
  orm2r(team, m, k, a, tau, job.adjoint, job.identity, columns, x);
  conjugate(team, job.conjugate_x, m, columns, x);
  if (job.factored) return faults;

  each_entry(team, n, k, job.clears ? Diagonals{} : Diagonals{0}, [&](int j, int i) {
    a(i, j) = i > j ? E(V(0)) : scaling.undo(i == j ? E(s.reals()[i]) : a(i, j));
  });
  if (job.clears) {
    each_entry(team, n, job.factor_rows - k, {}, [&](int j, int i) { a(k + i, j) = E(V(0)); });
  }
  faults.note(max_abs(n, k, a.transposed(), Diagonals{0}).is_bad(), Status::overflow);
  if (any(faults.where())) {
    fill_nan(team, m, n + columns, a, faults);
    fill_nan(team, k, 1, s.scalars(), faults);
  }
  team.barrier();
  return faults;
}

/// In the `doubtful` lanes, X = T^+ X by the SVD of the k x k triangle T, which then becomes the
/// identity. Returns their rank.
template <Entry E, Team T>
HEDDLE_FUNCTION RealOf<E> solve_by_svd(const T& team, const Slots<Method::least_squares, E>& s,
                                       const MaskOf<RealOf<E>>& doubtful,
                                       Faults<RealOf<E>>& faults) {
  using V = RealOf<E>;
  const int k = s.k();
  const bool wide = s.is_wide();
  const Strided<E> t = s.a(), x = s.x(), y = s.spare();
  SmallSvd<E, 0> svd({k, k, k}, s.svd_work());
  svd.load(team, [&](int i, int j) {
    return wide ? (i < j ? E(V(0)) : conj(t(i, j))) : (i > j ? E(V(0)) : t(i, j));
  });
  SmallSvd<E, 0>::template solve<1>(team, &svd, 1);
  svd.finish(team);
  faults.note(doubtful & svd.faults().where(), Status::no_convergence);

  V floor(0), rank(0);
  for (int j = 0; j < k; ++j) floor = max(floor, svd.d()[j]);
  floor = max(floor * V(s.job.template cutoff<NumberOf<V>>()), V(negligible<V>));
  for (int j = 0; j < k; ++j) rank += select(svd.d()[j] > floor, V(1), V(0));
  share(team, 0, s.job.columns, [&](int c) {
    for (int j = 0; j < k; ++j) {
      E sum(V(0));
      for (int i = 0; i < k; ++i) sum = mul_add(conj(svd.u()(i, j)), x(i, c), sum);
      y(j, c) = sum * select(svd.d()[j] > floor, V(1) / max(svd.d()[j], floor), V(0));
    }
    for (int i = 0; i < k; ++i) {
      E sum(V(0));
      for (int j = 0; j < k; ++j) sum = mul_add(svd.v()(i, j), y(j, c), sum);
      x(i, c) = select(doubtful, sum, x(i, c));
    }
  });
  each_entry(team, k, k, wide ? Diagonals{0} : Diagonals{.highest = 0},
             [&](int i, int j) { t(i, j) = select(doubtful, E(V(i == j ? 1 : 0)), t(i, j)); });
  return rank;
}

/// A tall A is Q R, and X = R^+ Q^H B. A wide one is R^H Q^H, and X = Q (R^H)^+ B.
template <Entry E, Team T>
HEDDLE_INLINE Faults<RealOf<E>> run(const T& team, const Slots<Method::least_squares, E>& s) {
  using V = RealOf<E>;
  const int k = s.k(), rows = s.job.longer(), columns = s.job.columns;
  const bool wide = s.is_wide();
  const Strided<E> a = wide ? s.a().transposed() : s.a(), x = s.x(), z = s.spare();
  E* const tau = s.scalars().data;
  Faults<V> faults;
  conjugate(team, wide, rows, k, a);
  if (s.job.identity) set_identity(team, columns, s.m(), x.transposed());
  const Scaling<V> of_a = normalise_slot(team, rows, k, a, faults);
  const Scaling<V> of_b = normalise_slot(team, s.m(), columns, x, faults);
  geqr2(team, rows, wide ? k : k + columns, k, a, tau, s.reals());

  const auto divide = [&](int i, const E& sum)
                          HEDDLE_LAMBDA_INLINE { return sum * s.divisors()[i].boost; };
  const auto invert = [&] {
    share(team, 0, k, [&](int j) { s.divisors()[j].boost = Divisor<V>(real(a(j, j)))(V(1)); });
    team.barrier();
  };
  const int probes = lesser(k, most_probes);
  each_entry(team, k, probes, {}, [&](int i, int j) {
    z(i, j) = E(V(probe(k, i, j)));
    if (j == 0) a(i, i) = E(s.reals()[i]);
  });
  invert();
  team_trsm<false>(team, k, probes, a, true, z, divide);
  Condition<V> condition;
  for (int i = 0; i < k; ++i) condition.add(Condition<V>::of(k, i, a, z));
  const MaskOf<V> sound = !faults.where(), doubtful = condition.is_doubtful(s.job) & sound;
  V rank = as_lanes<V>(k);
  team.barrier();
  if (any(doubtful)) {
    rank = select(doubtful, solve_by_svd(team, s, doubtful, faults), rank);
    invert();
  }

  if (wide) {
    team_trsm<ComplexEntry<E>>(team, k, columns, a.transposed(), false, x, divide);
    each_entry(team, columns, rows - k, {}, [&](int j, int i) { x(k + i, j) = E(V(0)); });
    orm2r(team, rows, k, a, tau, false, false, columns, x);
  } else {
    team_trsm<false>(team, k, columns, a, true, x, divide);
  }
  each_entry(team, columns, s.n(), {}, [&](int j, int i) {
    x(i, j) = by_parts([&](const V& part) { return of_b.undo_over(part, of_a); }, x(i, j));
  });
  faults.note(max_abs(columns, s.n(), x.transposed()).is_bad(), Status::overflow);
  if (any(faults.where())) fill_nan(team, s.n(), columns, x, faults);
  if (team.rank() == 0) s.integers()(0, 0) = select(faults.where(), V(0), rank);
  team.barrier();
  return faults;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
