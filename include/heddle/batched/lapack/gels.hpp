// Least squares by QR, and by the SVD of R where its rank is in doubt.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/gesdd.hpp>
#include <heddle/batched/lapack/linear_task.hpp>
#include <heddle/batched/small/rank.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Scalar S>
struct SetProbes {
  int k;
  StridedBatch<S> z;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const { z[b](i, j) = S(probe(k, i, j)); }
};

template <Scalar S>
struct FindCondition {
  int k;
  StridedBatch<S> r, z;
  StridedBatch<Condition<RealOf<S>>> parts;

  HEDDLE_SIMT void operator()(Index b, int i, int) const {
    parts[b](i, 0) = Condition<RealOf<S>>::of(k, i, r[b], z[b]);
  }
};

/// The rank is k, or -1 while it is in doubt.
template <Real T>
struct JudgeRank {
  LinearJob job;
  StridedBatch<Condition<T>> parts;
  States<T> states;
  StridedBatch<int> rank;

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    Condition<T> all;
    for (int i = 0; i < job.shorter(); ++i) all.add(parts[b](i, 0));
    const bool doubtful = all.is_doubtful(job) && !states[b].data->faults.where();
    rank[b](0, 0) = doubtful ? -1 : job.shorter();
  }
};

/// Of k falling singular values, those above this count.
template <Real T>
HEDDLE_INLINE T floor_of(const LinearJob& job, Strided<T> values) {
  return max(values(0, 0) * job.cutoff<T>(), T(negligible<T>));
}

template <Scalar S>
struct DivideByValues {
  LinearJob job;
  StridedBatch<RealOf<S>> values;
  StridedBatch<S> y;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    const RealOf<S> value = values[b](i, 0);
    y[b](i, j) = value > floor_of(job, values[b]) ? y[b](i, j) * (1 / value) : S(0);
  }
};

/// Where the rank is in doubt, a part of `to` becomes that of `from`, or of the identity.
template <Scalar S>
struct ReplaceDoubtful {
  StridedBatch<int> rank;
  StridedBatch<S> from, to;
  Diagonals part = {};

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    if (rank[b](0, 0) >= 0 || !part.contain(i, j)) return;
    to[b](i, j) = from.data ? from[b](i, j) : S(i == j ? 1 : 0);
  }
};

template <Real T>
struct CountRank {
  LinearJob job;
  StridedBatch<T> values;
  StridedBatch<Status> solved;
  States<T> states;
  StridedBatch<int> rank;

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    int& count = rank[b](0, 0);
    if (count >= 0) return;
    states[b].data->faults.note(solved[b](0, 0) != Status::ok, Status::no_convergence);
    count = 0;
    while (count < job.shorter() && values[b](count, 0) > floor_of(job, values[b])) ++count;
  }
};

/// Where the rank is in doubt, X = T^+ X for the triangle T, which then becomes the identity.
template <Executor X, Scalar S>
void solve_by_svd(X exec, const LinearJob& job, const Triangular<S>& t, StridedBatch<int> rank,
                  StridedBatch<S> x) {
  using T = RealOf<S>;
  const int k = job.shorter(), columns = job.columns;
  const StridedBatch<S> u = exec.template zeros<S>(k, k), v = exec.template take<S>(k, k);
  const StridedBatch<T> values = exec.template take<T>(k);
  const StridedBatch<Status> solved = exec.template take<Status>(1);
  copy(exec, k, k, t.a, u, {.conjugate = t.conjugate, .part = t.part()});
  gesdd(exec, SvdTask<S>{exec.batch, {k, k, k}, false, u, values, u, v, solved});
  const StridedBatch<S> y = exec.template take<S>(k, columns),
                        z = exec.template take<S>(k, columns);
  gemm(exec, k, columns, k, u.transposed(), x, y, {.conjugate_a = true});
  exec.each(k, columns, DivideByValues<S>{job, values, y});
  gemm(exec, k, columns, k, v, y, z, {.conjugate_a = true});
  exec.each(k, columns, ReplaceDoubtful<S>{rank, z, x});
  exec.each(k, k, ReplaceDoubtful<S>{rank, {}, t.a, t.part()});
  exec.each(1, 1, CountRank<T>{job, values, solved, exec.states, rank});
}

/// Undoes what the scalings of A and B do to X.
template <Scalar S>
struct UnscaleSolution {
  StridedBatch<S> x;
  States<S> states;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    using Known = State<RealOf<S>>;
    const auto& scaling = states[b].data->scaling;
    x[b](i, j) = by_parts(
        [&](RealOf<S> part) { return scaling[Known::of_b].undo_over(part, scaling[Known::of_a]); },
        x[b](i, j));
  }
};

template <Real T>
struct ReportRank {
  States<T> states;
  StridedBatch<int> rank, to;

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    to[b](0, 0) = states[b].data->faults.where() ? 0 : rank[b](0, 0);
  }
};

/// A tall A is Q R, and X = R^+ Q^H B. A wide one is R^H Q^H, and X = Q (R^H)^+ B.
template <Executor X, Scalar S>
void gels(X exec, const LinearTask<S>& task) {
  using T = RealOf<S>;
  const LinearJob& job = task.job;
  const int k = job.shorter(), rows = job.longer(), columns = job.columns;
  const bool wide = job.m < job.n;
  start(exec);
  const StridedBatch<S> a = load(exec, rows, k, wide ? task.a.transposed() : task.a, wide);
  const StridedBatch<S> x = exec.template zeros<S>(rows, columns), tau = exec.template take<S>(k);
  exec.each(job.identity ? job.m : 0, columns, Laset<S>{x, 1});
  if (!job.identity) copy(exec, job.m, columns, task.b, x, {});
  normalise(exec, rows, columns, x, State<T>::of_b);
  geqrf(exec, rows, k, a, tau);
  const Reflectors<S> q{rows, k, a, tau, exec.knobs.ormqr_block_size};
  if (!wide) ormqr(exec, q, Apply::adjoint, columns, x);

  const Triangular<S> r{a, true}, t = wide ? r.adjoint() : r;
  const int probes = std::min(k, most_probes);
  const StridedBatch<S> z = exec.template take<S>(k, probes);
  const auto parts = exec.template take<Condition<T>>(k);
  const StridedBatch<int> rank = exec.template take<int>(1);
  exec.each(k, probes, SetProbes<S>{k, z});
  trsm(exec, k, probes, r, z);
  exec.each(k, 1, FindCondition<S>{k, a, z, parts});
  exec.each(1, 1, JudgeRank<T>{job, parts, exec.states, rank});
  const bool doubtful = k > 0 && (X::on_gpu || exec.is_dry() || rank(0, 0) < 0);
  bool solved = false;
  if constexpr (!X::on_gpu) {
    const int found = doubtful ? solve_if_rank_is_clear(exec, job, t, x) : -1;
    solved = found >= 0 && !exec.is_dry();
    if (solved) rank(0, 0) = found;
  }
  if (doubtful && !solved) solve_by_svd(exec, job, t, rank, x);
  if (!solved) trsm(exec, k, columns, t, x);
  if (wide) ormqr(exec, q, Apply::plain, columns, x);
  exec.each(job.n, columns, UnscaleSolution<S>{x, exec.states});
  check_finite(exec, job.n, columns, x, {}, Status::overflow);
  store(exec, job.n, columns, x, task.x);
  exec.each(1, 1, ReportRank<T>{exec.states, rank, task.integers});
  report(exec, task.status);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
