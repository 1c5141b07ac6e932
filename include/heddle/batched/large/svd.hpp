// The singular value and polar decompositions of one large matrix.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/tasks.hpp>
#include <heddle/batched/large/divide.hpp>
#include <heddle/batched/large/reductions.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Negates an orthogonal matrix's last column if its determinant is negative, and returns that
/// sign.
template <Real T>
T make_rotation(Work<T> work, Index n, Strided<T> q) {
  const Strided<T> r = work.template matrix<T>(n, n);
  T* const tau = work.template take<T>(n);
  copy(n, n, q, r);
  factorise_qr(work, n, n, r, tau);
  T sign = 1;
  for (Index j = 0; j < n; ++j) sign = (r(j, j) < 0) != (tau[j] != 0) ? -sign : sign;
  scale(n, sign, &q(0, n - 1));
  return sign;
}

/// R = U V^H and S = V diag(s) V^H. It overwrites U.
template <Scalar S>
void write_polar(Work<RealOf<S>> work, Index n, Strided<S> u, const RealOf<S>* s, Strided<S> v,
                 Strided<S> rotation, Strided<S> stretch) {
  const Strided<S> product = work.template matrix<S>(n, n);
  work.gemm(n, n, n, 1, u, v.transposed(), 0, product, {.b = true});
  copy(n, n, product, rotation);
  copy(n, n, v, u);
  for (Index j = 0; j < n; ++j) scale(n, S(s[j]), &u(0, j));
  work.gemm(n, n, n, 1, u, v.transposed(), 0, product, {.b = true});
  mirror(n, product);
  copy(n, n, product, stretch);
}

/// Matrix `at` of the task. After a fault, its results are left to the caller.
template <bool = false, Scalar S>
Status solve_large(Work<RealOf<S>> work, const SvdTask<S>& task, Index at) {
  using T = RealOf<S>;
  const int m = task.shape.m, n = task.shape.n, columns = task.shape.columns;
  Faults<T> faults;
  const Scaled<S> given = load(work, m, n, task.a[at], false, faults);
  if (faults.at(0) != Status::ok) return faults.at(0);
  const bool bidiagonal = Grading<false, S>{m, n, nullptr}.is_band(given.a, 1, 0);
  const auto grading = sort_if_graded<false>(work, m, n, given.a);
  T* const d = work.template take<T>(2 * n);
  S* const tau = work.template take<S>(3 * n);  // of Q, of P, and of the first step

  const bool tall = m >= tall_from(n);
  const Index rows = tall ? n : m;
  const Strided<S> a = tall ? work.template zeros<S>(n, n) : given.a;
  if (tall) {
    factorise_qr(work, m, n, given.a, tau + 2 * n);
    copy(n, n, given.a.transposed(), a.transposed(), false, Part::lower);
  }
  reduce_to_bidiagonal(work, rows, n, a, d, d + n, tau, tau + n);
  d[2 * n - 1] = 0;
  // Only such input defines its small values to more digits than divide and conquer finds.
  const bool whole = (grading || bidiagonal) && condition_of(Band<T>{d, d + n, n}) > T(100) * T(n);
  Divide<T, true> solved(work, n, d, d + n, columns > 0, faults, whole);
  if (whole) solved.sharpen(work, faults);
  for (int j = 0; j < n; ++j) d[j] = given.scaling.undo(solved.values[solved.order[j]]);
  faults.note(!(d[0] <= largest<T>), Status::overflow);

  if (columns > 0) {
    const Index width = work.knobs.ormqr_block_size;
    const Strided<S> u = work.template zeros<S>(m, columns), v = work.template matrix<S>(n, n);
    gather_columns(n, n, solved.u, solved.order, u);
    gather_columns(n, n, solved.v, solved.order, v);
    for (int j = n; j < columns; ++j) u(j, j) = S(1);
    multiply_by_q<S>(work, {rows, n, a, tau}, false, tall ? n : columns, u, width);
    if (tall) multiply_by_q<S>(work, {m, n, given.a, tau + 2 * n}, false, columns, u, width);
    multiply_by_q<S>(work, {n - 1, n - 1, a.transposed().from(1, 0), tau + n, true}, false, n,
                     v.from(1, 0), width);
    if (grading)
      grading->restore_left(OneThread{}, columns, u), grading->restore_right(OneThread{}, v);
    if constexpr (!ComplexEntry<S>) {
      if (task.shape.proper) d[n - 1] *= make_rotation(work, n, u) * make_rotation(work, n, v);
    }
    if (task.polar) {
      write_polar(work, n, u, d, v, task.u[at], task.v[at]);
      return faults.at(0);
    }
    copy(m, columns, u, task.u[at]);
    copy(n, n, v, task.v[at], true);
  }
  copy<T>(n, 1, {d, 1, 0}, task.s[at]);
  return faults.at(0);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
