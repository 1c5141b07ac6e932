// The BLAS on a context's chunk of matrices.
#pragma once

#include <heddle/blas/detail/trsm.hpp>
#include <heddle/blas/gpu/context.hpp>
#include <heddle/blas/gpu/staged.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// C = alpha A B + beta C, where C is m x n.
template <simt::GpuSpace Space, Scalar S>
void gemm(const Context<Space>& context, int m, int n, int k, StridedBatch<S> a, StridedBatch<S> b,
          StridedBatch<S> c, const GemmForm& form = {}) {
  const StagedGemm<S> kernel{
      {product_of(m, n, k, a, b, c, form), context.batch, a.step, b.step, c.step}, form.region};
  context.launch(form.beta == 1 && k == 0 ? 0 : kernel.blocks(context.device().warp_size),
                 {kernel.max_threads, WarpTile<S>::bytes(context.warps_in(kernel.max_threads))},
                 kernel);
}

template <Scalar S>
struct TrsmRow {
  int n;
  StridedBatch<S> l, x;

  HEDDLE_SIMT void operator()(Index b, int i, int) const {
    team_trsm<ComplexEntry<S>, false>(OneThread{}, n, 1, l[b], x[b].from(i, 0).transposed());
  }
};

/// The step of trsm, with a thread for each row of X.
template <simt::GpuSpace Space, Scalar S>
void trsm_block(const Context<Space>& context, int m, int n, StridedBatch<S> l, StridedBatch<S> x) {
  context.each(m, 1, TrsmRow<S>{n, l, x});
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
