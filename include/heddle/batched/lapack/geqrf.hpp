// The QR factorisation by Householder's reflectors.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/auxiliary.hpp>
#include <heddle/batched/lapack/linear_task.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A = Q R in place for an m x n matrix, as LAPACK's geqrf leaves it.
template <Executor X, Scalar S>
void geqrf(const X& exec, int m, int n, StridedBatch<S> a, StridedBatch<S> tau) {
  const int k = std::min(m, n), width = exec.knobs.ormqr_block_size;
  for (int j = 0; j < k; j += width) {
    const int count = std::min(width, k - j);
    geqr2(exec, m - j, count, a.from(j, j), tau.from(j, 0));
    if (j + count == n) break;
    ormqr(exec, Reflectors<S>{m - j, count, a.from(j, j), tau.from(j, 0), count}, Apply::adjoint,
          n - j - count, a.from(j, j + count));
  }
}

/// Given reflectors are applied without a check, as LAPACK's ormqr applies them.
template <Executor X, Scalar S>
void factor_or_apply_q(X exec, const LinearTask<S>& task) {
  const LinearJob& job = task.job;
  const int m = job.m, n = job.n, k = job.shorter(), columns = job.columns;
  start(exec);
  Reflectors<S> q{m, k, task.a, task.scalars, exec.knobs.ormqr_block_size, job.conjugate_a};
  if (!job.factored) {
    q.a = load(exec, m, n, task.a);
    q.tau = exec.template take<S>(k);
    geqrf(exec, m, n, q.a, q.tau);
    unscale(exec, k, n, q.a, upper_triangle);
  }
  if (columns > 0) {
    const bool there = !exec.is_dry() && task.x.row_stride == 1 && task.x.data != q.a.data;
    const StridedBatch<S> x = there ? task.x : exec.template take<S>(m, columns);
    exec.each(job.identity ? m : 0, columns, Laset<S>{x, 1});
    if (!job.identity) copy(exec, m, columns, task.b, x, {.conjugate = job.conjugate_x});
    ormqr(exec, q,
          job.identity  ? Apply::form
          : job.adjoint ? Apply::adjoint
                        : Apply::plain,
          columns, x);
    store(exec, m, columns, x, task.x, job.conjugate_x);
  }
  if (!job.factored) {
    if (job.clears) clear(exec, job.factor_rows, n, q.a, {1});
    copy(exec, job.factor_rows, n, q.a, task.factors, {.on_fault = task.on_fault});
    copy(exec, k, 1, q.tau, task.scalars, {.on_fault = task.on_fault});
  }
  report(exec, task.status);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
