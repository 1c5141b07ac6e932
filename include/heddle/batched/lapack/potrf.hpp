// The Cholesky factorisation, and the standard form of a generalised eigenproblem.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/auxiliary.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// B = L L^H in the lower triangle of a padded matrix, left-looking by blocks.
template <Executor X, Scalar S>
void potrf(const X& exec, int n, StridedBatch<S> b) {
  for (int j = 0; j < n; j += X::triangle_block) {
    const int count = std::min(X::triangle_block, n - j);
    gemm(exec, n - j, count, j, b.from(j, 0), b.from(j, 0).transposed(), b.from(j, j),
         {.alpha = -1, .beta = 1, .conjugate_b = true, .region = Region::lower});
    potf2(exec, n - j, count, b.from(j, j));
  }
}

/// A = L^-1 A L^-H, for a padded A with both triangles.
template <Executor X, Scalar S>
void sygst(X exec, int n, StridedBatch<S> l, StridedBatch<S> a) {
  const StridedBatch<S> half = exec.template padded<S>(n, n);
  copy(exec, n, n, a, half, {});
  trsm(exec, n, n, l, half);
  copy(exec, n, n, half.transposed(), a, {.conjugate = true, .part = lower_triangle});
  trsm(exec, n, n, l, a, Region::lower);
  mirror(exec, n, a);
}

/// Stores L^-H Z for `count` columns. That is trsm on Z's transpose, from its last row up.
template <Executor X, Scalar S>
void sygst_back(X exec, int n, int count, StridedBatch<S> l, StridedBatch<S> z,
                StridedBatch<S> to) {
  const StridedBatch<S> x = exec.template padded<S>(count, n);
  const StridedBatch<S> turned = reversed(n, count, x.transposed());
  copy(exec, n, count, z, turned, {});
  trsm(exec, count, n, reversed(n, n, l).transposed(), x);
  store(exec, n, count, turned, to);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
