// The Cholesky factorisation, systems with it, and the standard form of a generalised eigenproblem.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/trtrs.hpp>
#include <heddle/batched/small/cholesky.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// B = L L^H in the lower triangle of m x n entries of a padded matrix, which have had all earlier
/// updates. It halves the columns recursively. Entries above the diagonal may change.
template <Executor X, Scalar S>
void potrf(const X& exec, int m, int n, StridedBatch<S> b) {
  const GemmForm form{.alpha = -1, .beta = 1, .conjugate_b = true, .region = Region::lower};
  if (n <= X::triangle_block || exec.is_dry()) {
    if (exec.is_dry()) gemm(exec, 0, 0, 0, b, b, b, form);
    return potf2(exec, m, n, b);
  }
  const int half = first_half(n, X::triangle_block);
  potrf(exec, m, half, b);
  gemm(exec, m - half, n - half, half, b.from(half, 0), b.from(half, 0).transposed(),
       b.from(half, half), form);
  potrf(exec, m - half, n - half, b.from(half, half));
}

/// Notes a pivot of L that is nothing but the rounding errors of A's entry.
template <Scalar S>
struct CheckRoots {
  StridedBatch<S> a, l;
  States<S> states;

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    if (square(l[b](k, k)) <= pivot_noise<RealOf<S>> * real(a[b](k, k)))
      states[b].data->faults.note(true, Status::not_positive_definite);
  }
};

/// Only a solve refuses such a pivot: the factor itself is still right.
template <Executor X, Scalar S>
void posv(X exec, const LinearTask<S>& task) {
  const LinearJob& job = task.job;
  const int n = job.n;
  start(exec);
  Triangular<S> l{task.a};
  if (job.factored) {
    exec.each(n, 1, CheckDiagonal<S>{l.a, exec.states, Status::not_positive_definite});
  } else {
    l.a = exec.template padded<S>(n, n);
    copy(exec, n, n, task.a, l.a,
         {.conjugate = job.conjugate_a, .real_diagonal = true, .part = lower_triangle});
    check_finite(exec, n, n, l.a, lower_triangle, Status::not_finite);
    potrf(exec, n, n, l.a);
    exec.each(job.columns > 0 ? n : 0, 1, CheckRoots<S>{task.a, l.a, exec.states});
    if (job.clears) clear(exec, n, n, l.a, {.highest = -1});
    copy(exec, job.factor_rows, n, l.a, task.factors,
         {.part = job.factor_part(Method::cholesky), .on_fault = task.on_fault});
  }
  const StridedBatch<S> x = load_right_sides(exec, task);
  if (job.columns > 0) {
    job.identity ? invert_lower(exec, n, l, x) : trsm(exec, n, job.columns, l, x);
    trsm(exec, n, job.columns, l.adjoint(), x);
  }
  store_solution(exec, task, x, lower_triangle);
}

/// A = L^-1 A L^-H, for a padded A with both triangles. The second solve finds only the lower one.
template <Executor X, Scalar S>
void sygst(X exec, int n, StridedBatch<S> l, StridedBatch<S> a) {
  const Triangular<S> conjugate{l, false, false, true};
  const StridedBatch<S> half = exec.template take<S>(n, n);
  copy(exec, n, n, a, half, {});
  trsm(exec, n, n, conjugate, half.transposed());
  copy(exec, n, n, half.transposed(), a, {.conjugate = true, .part = lower_triangle});
  const int width = std::max(32, round_up(n / 8, 32));
  for (int j = 0; j < n; j += width) {
    const int count = std::min(width, n - j);
    gemm(exec, n - j, count, j, a.from(j, 0), l.from(j, 0).transposed(), a.from(j, j),
         {.alpha = -1, .beta = 1, .conjugate_b = true});
    trsm(exec, count, n - j, conjugate.from(j), a.from(j, j).transposed());
  }
  mirror(exec, n, a);
}

/// Stores L^-H Z for `count` columns. It overwrites Z.
template <Executor X, Scalar S>
void sygst_back(const X& exec, int n, int count, StridedBatch<S> l, StridedBatch<S> z,
                StridedBatch<S> to) {
  trsm(exec, n, count, Triangular<S>{l}.adjoint(), z);
  store(exec, n, count, z, to);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
