// Blocked reductions of a padded matrix to tridiagonal, bidiagonal and band form. `de` is n x 2,
// and gets the diagonal and what is beside it.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/geqrf.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Executor X, Scalar S>
Panel<S> first_panel(X& exec, int m, int n, int width, StridedBatch<S> a,
                     StridedBatch<RealOf<S>> de, StridedBatch<S> tau) {
  width = std::min(width, n);
  const StridedBatch<S> left = exec.template padded<S>(m, 2 * width);
  const StridedBatch<S> right = exec.template padded<S>(n, 2 * width);
  return {m, n, 0, width, a, de, tau, left, right, exec.template take<S>(2 * width + 1)};
}

template <Scalar S>
void next_panel(Panel<S>& panel) {
  const int width = panel.end - panel.first;
  panel.first = panel.end;
  panel.end = std::min(panel.n, panel.end + width);
}

/// A = Q T Q^H in place, as LAPACK's sytrd leaves the lower triangle.
template <Executor X, Scalar S>
void sytrd(X exec, int n, StridedBatch<S> a, StridedBatch<RealOf<S>> de, StridedBatch<S> tau) {
  Panel<S> panel = first_panel(exec, n, n, exec.knobs.sytrd_block_size, a, de, tau);
  while (latrd(exec, panel) < n) {  // it returns the column that it has reached
    her2k(exec, panel);
    next_panel(panel);
  }
}

/// A = Q B P^H in place for m >= n, as LAPACK's gebrd leaves it. `tau` has a column for Q and one
/// for P.
template <Executor X, Scalar S>
void gebrd(X exec, int m, int n, StridedBatch<S> a, StridedBatch<RealOf<S>> de,
           StridedBatch<S> tau) {
  for (Panel<S> p = first_panel(exec, m, n, exec.knobs.gebrd_block_size, a, de, tau);;
       next_panel(p)) {
    labrd(exec, p);
    if (p.end == n) return;
    gemm(exec, m - p.end, n - p.end, 2 * (p.end - p.first), p.left.from(p.end, 0),
         p.right.from(p.end, 0).transposed(), a.from(p.end, p.end),
         {.alpha = -1, .beta = 1, .conjugate_b = true});
  }
}

/// A = Q B Q^H, where B has `width` subdiagonals (Bischof, Lang and Sun, 2000). A has both
/// triangles. B's lower one takes its place, and below that are Q's n - width reflectors.
template <Executor X, Scalar S>
void sy2sb(X exec, int n, int width, StridedBatch<S> a, StridedBatch<S> tau) {
  if (n <= width) return;
  const StridedBatch<S> v = exec.template take<S>(n, 3 * width);  // V, W and V again
  const StridedBatch<S> y = exec.template take<S>(n, width);
  const StridedBatch<S> core = exec.template take<S>(width, width);
  for (int j = 0; j + width < n; j += width) {
    const int m = n - j - width, k = std::min(width, m);
    const StridedBatch<S> below = a.from(j + width, j), rest = below.from(0, width);
    const StridedBatch<S> w = v.from(0, k);
    geqrf(exec, m, width, below, tau.from(j, 0));
    larft(exec, Reflectors<S>{m, k, below, tau.from(j, 0), k}, v, y);
    gemm(exec, m, k, m, rest, y, w, {});
    gemm(exec, k, k, m, y.transposed(), w, core, {.conjugate_a = true});
    gemm(exec, m, k, k, v, core, w, {.alpha = -0.5, .beta = 1});
    copy(exec, m, k, v, v.from(0, 2 * k), {});
    gemm(exec, m, m, 2 * k, v, w.transposed(), rest,
         {.alpha = -1, .beta = 1, .conjugate_b = true, .region = Region::hermitian});
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
