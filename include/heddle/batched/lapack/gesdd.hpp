// The singular value and polar decompositions by a blocked reduction, and divide and conquer.
#pragma once

#include <heddle/batched/lapack/reductions.hpp>
#include <heddle/batched/lapack/spectrum.hpp>
#include <heddle/batched/lapack/tasks.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Gives q's last column and the last value the sign of the determinant of q, which is factorised
/// in r and tau.
template <Real T>
struct TurnLast {
  int n;
  StridedBatch<T> r, tau, q, values;

  HEDDLE_SIMT void operator()(Index b, int i, int) const {
    bool negative = false;
    for (int j = 0; j < n; ++j) negative ^= (r[b](j, j) < 0) != (tau[b](j, 0) != 0);
    if (!negative) return;
    q[b](i, n - 1) = -q[b](i, n - 1);
    if (i == 0) values[b](n - 1, 0) = -values[b](n - 1, 0);
  }
};

template <Executor X, Real T>
void make_proper(X exec, int n, StridedBatch<T> q, StridedBatch<T> values) {
  const StridedBatch<T> r = exec.template take<T>(n, n), tau = exec.template take<T>(n);
  copy(exec, n, n, q, r, {});
  geqrf(exec, n, n, r, tau);
  exec.each(n, 1, TurnLast<T>{n, r, tau, q, values});
}

/// R = U V^H and S = V diag(s) V^H. It overwrites U.
template <Executor X, Scalar S>
void store_polar(X exec, const SvdTask<S>& task, StridedBatch<S> u, StridedBatch<RealOf<S>> s,
                 StridedBatch<S> v) {
  const int n = task.shape.n;
  const StridedBatch<S> product = exec.template take<S>(n, n);
  gemm(exec, n, n, n, u, v.transposed(), product, {.conjugate_b = true});
  store(exec, n, n, product, task.u);
  store_hermitian_product(exec, n, v, s, u, product, task.v);
}

/// A tall matrix first shrinks to its R (Chan, 1982). If `careful`, a graded matrix keeps all the
/// digits that it would in a lane.
template <Executor X, Scalar S>
void gesdd(X exec, const SvdTask<S>& task, bool careful = false) {
  using T = RealOf<S>;
  const int m = task.shape.m, n = task.shape.n, columns = task.shape.columns;
  start(exec);
  const StridedBatch<S> given = load(exec, m, n, task.a);
  const auto sorted = sort_graded<false>(exec, m, n, given);
  const StridedBatch<T> de = exec.template take<T>(n, 2);
  const StridedBatch<S> tau = exec.template take<S>(n, 3);  // of Q, of P, and of the first step

  const bool tall = m >= tall_from(n);
  const int rows = tall ? n : m;
  const StridedBatch<S> a = tall ? exec.template zeros<S>(n, n) : given;
  if (tall) {
    geqrf(exec, m, n, given, tau.from(0, 2));
    copy(exec, n, n, given, a, {.part = upper_triangle});
  }
  gebrd(exec, rows, n, a, de, tau);
  const Solution<T> solved = stedc<true>(
      exec, n, de,
      {.vectors = columns > 0, .graded = sorted.graded, .careful = careful && sorted.delicate});

  if (columns > 0) {
    const int width = exec.knobs.ormqr_block_size;
    const StridedBatch<S> u = exec.template take<S>(m, columns), v = exec.template take<S>(n, n);
    gather(exec, m, columns, n, solved.u, solved.order, u, false);
    gather(exec, n, n, n, solved.v, solved.order, v, false);
    ormqr(exec, Reflectors<S>{rows, n, a, tau, width}, Apply::plain, tall ? n : columns, u);
    if (tall)
      ormqr(exec, Reflectors<S>{m, n, given, tau.from(0, 2), width}, Apply::plain, columns, u);
    ormqr(exec, Reflectors<S>{n - 1, n - 1, a.transposed().from(1, 0), tau.from(0, 1), width, true},
          Apply::plain, n, v.from(1, 0));
    sorted.restore(exec, columns, u, v);
    if constexpr (!ComplexEntry<S>) {
      if (task.shape.proper) {
        make_proper(exec, n, u, solved.values);
        make_proper(exec, n, v, solved.values);
      }
    }
    if (task.polar) {
      store_polar(exec, task, u, solved.values, v);
    } else {
      store(exec, m, columns, u, task.u);
      store(exec, n, n, v, task.v, true);
    }
  }
  store(exec, n, 1, solved.values, task.s);
  report(exec, task.status);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
