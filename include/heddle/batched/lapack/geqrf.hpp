// The QR factorisation by Householder's reflectors.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/auxiliary.hpp>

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

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
