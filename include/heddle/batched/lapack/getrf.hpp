// LU with partial pivoting, and what is solved and found with it.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/trtrs.hpp>
#include <heddle/batched/small/lu.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// P A = L U for columns `first` to `end` of m rows, which have had all earlier updates. It halves
/// them recursively (Toledo, 1997). The columns must be contiguous.
template <Executor X, Scalar S>
void getrf_columns(const X& exec, int m, int first, int end, StridedBatch<S> a,
                   StridedBatch<int> pivots) {
  if (end - first <= X::pivot_block) return getf2(exec, first, m - first, end - first, a, pivots);
  const int half = first_half(end - first, X::pivot_block), middle = first + half;
  getrf_columns(exec, m, first, middle, a, pivots);
  laswp(exec, first, middle, pivots, end - middle, a.from(0, middle));
  trsm(exec, half, end - middle, Triangular<S>{a.from(first, first), false, true},
       a.from(first, middle));
  gemm(exec, m - middle, end - middle, half, a.from(middle, first), a.from(first, middle),
       a.from(middle, middle), {.alpha = -1, .beta = 1});
  getrf_columns(exec, m, middle, end, a, pivots);
  laswp(exec, middle, end, pivots, half, a.from(0, first));
}

/// In place, as LAPACK's getrf leaves an m x n matrix. The pivots' rows count from 0.
template <Executor X, Scalar S>
void getrf(const X& exec, int m, int n, StridedBatch<S> a, StridedBatch<int> pivots) {
  const int k = std::min(m, n);
  if (k > 0) getrf_columns(exec, m, 0, exec.is_dry() ? 1 : k, a, pivots);
  if (n == k && !exec.is_dry()) return;
  laswp(exec, 0, k, pivots, n - k, a.from(0, k));
  trsm(exec, k, n - k, Triangular<S>{a, false, true}, a.from(0, k));
}

/// Makes a pivot zero if it is nothing but rounding errors. The factors' largest entry rules that
/// out for most.
template <Scalar S>
struct FlushNoise {
  StridedBatch<S> lu;
  States<S> states;

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    using T = RealOf<S>;
    const T bound = pivot_noise<T> * states[b].data->largest_entry * static_cast<T>(4 * k);
    if (abs1(lu[b](k, k)) <= bound && is_noise(k, lu[b])) lu[b](k, k) = S(0);
  }
};

/// Copies given pivots, and replaces any that is no row below its own.
template <Real T>
struct CheckPivots {
  int n;
  StridedBatch<int> from, to;
  States<T> states;

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    const int row = from[b](k, 0);
    if (row < k || row >= n) states[b].data->faults.note(true, Status::out_of_domain);
    to[b](k, 0) = row < k || row >= n ? k : row;
  }
};

template <Scalar S>
struct FindDeterminant {
  int n;
  StridedBatch<S> lu;
  StridedBatch<int> pivots;
  States<S> states;
  StridedBatch<S> value;              ///< or the sign,
  StridedBatch<RealOf<S>> logarithm;  ///< unless this is null

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    Determinant<S> product;
    for (int k = 0; k < n; ++k) product.multiply(pivots[b](k, 0) == k ? lu[b](k, k) : -lu[b](k, k));
    const S found = logarithm.data ? product.sign() : product.value();
    Faults<RealOf<S>>& faults = states[b].data->faults;
    MaxAbs<RealOf<S>> size;
    size.update(found);
    faults.note(size.is_bad(), Status::overflow);
    value[b](0, 0) = by_parts([&](RealOf<S> part) { return part + faults.mark(); }, found);
    if (logarithm.data) logarithm[b](0, 0) = product.logarithm() + faults.mark();
  }
};

/// A singular matrix keeps its factors, with a zero for the pivot.
template <Executor X, Scalar S>
void gesv(X exec, const LinearTask<S>& task) {
  const LinearJob& job = task.job;
  const int m = job.m, n = job.n, k = job.shorter();
  start(exec);
  StridedBatch<int> pivots = exec.template take<int>(k);
  StridedBatch<S> lu = task.a;
  if (job.factored) {
    exec.each(k, 1, CheckPivots<RealOf<S>>{m, task.integers, pivots, exec.states});
  } else {
    if (task.integers.data) pivots = task.integers;
    lu = task.factors.row_stride == 1 ? task.factors : exec.template take<S>(m, n);
    copy(exec, m, n, task.a, lu, {});
    check_finite(exec, m, n, lu, {}, Status::not_finite);
    getrf(exec, m, n, lu, pivots);
    check_finite(exec, m, n, lu, {}, Status::overflow);
    if (job.determinant != LinearJob::Determinant::none) {
      exec.each(1, 1, FindDeterminant<S>{n, lu, pivots, exec.states, task.scalars, task.logarithm});
      return report(exec, task.status);
    }
    exec.each(k, 1, FlushNoise<S>{lu, exec.states});
    store(exec, job.factor_rows, n, lu, task.factors);
  }
  const StridedBatch<S> x = load_right_sides(exec, task);
  exec.each(k, 1, CheckDiagonal<S>{lu, exec.states, Status::singular});
  if (job.columns > 0) {
    if (job.identity) {  // A^-1 is U^-1 L^-1 P, and L^-1 is triangular
      invert_lower(exec, n, Triangular<S>{lu, false, true}, x);
    } else {
      laswp(exec, 0, n, pivots, job.columns, x);
      trsm(exec, n, job.columns, Triangular<S>{lu, false, true}, x);
    }
    trsm(exec, n, job.columns, Triangular<S>{lu, true}, x);
    if (job.identity) laswp(exec, n - 1, -1, pivots, n, x.transposed());
  }
  store_solution(exec, task, x, Diagonals{});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
