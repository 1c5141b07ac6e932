// Solves with a lower triangular L whose diagonal is real, as a Cholesky factor's is. It needs no
// Kokkos.
#pragma once

#include <algorithm>

#include <heddle/blas/detail/loops.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

/// Inside a kernel: X = L^-1 X by forward substitution, or with the conjugate of L. X has n rows.
/// If `Inverted`, L's diagonal holds its inverses.
template <bool Conjugate, bool Inverted = true, Team T, Entry E>
HEDDLE_FUNCTION void team_trsm(const T& team, int n, int columns, Strided<E> l, Strided<E> x) {
  share_blocks<E>(team, columns, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
    for (int i = 0; i < n; ++i) {
      E sums[C];
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) sums[c] = x(i, j + c);
      for (int k = 0; k < i; ++k) {
        const E factor = -conj<Conjugate>(l(i, k));
        HEDDLE_UNROLL
        for (int c = 0; c < C; ++c) sums[c] = mul_add(factor, x(k, j + c), sums[c]);
      }
      const RealOf<E> inverse = Inverted ? real(l(i, i)) : RealOf<E>(1) / real(l(i, i));
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) x(i, j + c) = sums[c] * inverse;
    }
  });
  team.barrier();
}

/// On a CPU's or a GPU's context: X = X L^-H for an m x n matrix from `padded`, or for its lower
/// triangle.
template <class Context, Scalar S>
  requires(Context::triangle_block > 0)
void trsm(const Context& context, int m, int n, StridedBatch<S> l, StridedBatch<S> x,
          Region region = Region::all) {
  for (int j = 0; j < n; j += Context::triangle_block) {
    const int count = std::min(Context::triangle_block, n - j), top = region == Region::all ? 0 : j;
    gemm(context, m - top, count, j, x.from(top, 0), l.from(j, 0).transposed(), x.from(top, j),
         {.alpha = -1, .beta = 1, .conjugate_b = true});
    trsm_block(context, m - top, count, l.from(j, j), x.from(top, j));
  }
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
