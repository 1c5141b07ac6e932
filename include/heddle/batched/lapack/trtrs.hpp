// Triangular systems, and how every square system starts and ends.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/auxiliary.hpp>
#include <heddle/batched/lapack/linear_task.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Notes a zero on the diagonal; or for `not_positive_definite`, what is not positive.
template <Scalar S>
struct CheckDiagonal {
  StridedBatch<S> a;
  States<S> states;
  Status fault;

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    const S x = a[b](k, k);
    if (!(abs1(x) <= largest<RealOf<S>>)) {
      states[b].data->faults.note(true, Status::not_finite);
    } else if (fault == Status::singular ? x == S(0) : real(x) <= 0) {
      states[b].data->faults.note(true, fault);
    }
  }
};

/// Whether routines can work on a caller's matrix where it lies. Run dry, they expect that they
/// cannot.
template <Executor X, Scalar S>
bool lies_well(const X& exec, StridedBatch<S> x) {
  return !exec.is_dry() && (x.row_stride == 1 || x.column_stride == 1);
}

/// B or the identity, where X is to be found.
template <Executor X, Scalar S>
StridedBatch<S> load_right_sides(X& exec, const LinearTask<S>& task) {
  const int n = task.job.n, columns = task.job.columns;
  const bool there =
      columns == 1 ? !exec.is_dry() && task.x.row_stride == 1 : lies_well(exec, task.x);
  const StridedBatch<S> x = there ? task.x : exec.template take<S>(n, columns);
  if (task.job.identity) {
    exec.each(n, columns, Laset<S>{x.row_stride == 1 ? x : x.transposed(), 1});
  } else if (columns > 0) {
    copy(exec, n, columns, task.b, x, {});
    check_finite(exec, n, columns, x, {}, Status::not_finite);
  }
  return x;
}

/// Gives the caller X and the statuses. Given factors are read only once: their `part` is checked
/// only if X is not finite.
template <Executor X, Scalar S>
void store_solution(const X& exec, const LinearTask<S>& task, StridedBatch<S> x, Diagonals part) {
  const int n = task.job.n, columns = task.job.columns;
  if (columns > 0 && may_not_be_finite(exec, n, columns, x)) {
    if (task.job.factored) check_finite(exec, n, n, task.a, part, Status::not_finite);
    check_finite(exec, n, columns, x, {}, Status::overflow);
  }
  store(exec, n, columns, x, task.x);
  report(exec, task.status);
}

/// X = L^-1 X for the identity, without work on the zeros above its diagonal.
template <Executor X, Scalar S>
void invert_lower(const X& exec, int n, const Triangular<S>& l, StridedBatch<S> x) {
  const int width = std::max(64, round_up(n / 6, 32));
  for (int j = 0; j < n; j += width)
    trsm(exec, n - j, std::min(width, n - j), l.from(j), x.from(j, j));
}

template <Executor X, Scalar S>
void trtrs(X exec, const LinearTask<S>& task) {
  const LinearJob& job = task.job;
  const Triangular<S> t{task.a, job.upper, job.unit, job.conjugate_a};
  start(exec);
  const StridedBatch<S> x = load_right_sides(exec, task);
  exec.each(job.unit ? 0 : job.n, 1, CheckDiagonal<S>{task.a, exec.states, Status::singular});
  trsm(exec, job.n, job.columns, t, x);
  store_solution(exec, task, x, t.part());
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
