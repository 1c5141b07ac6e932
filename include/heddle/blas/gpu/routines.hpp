// The BLAS on a context's chunk of matrices.
#pragma once

#include <heddle/blas/detail/trsm.hpp>
#include <heddle/blas/gpu/context.hpp>
#include <heddle/blas/gpu/staged.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// Of an empty batch, it only loads the kernel.
template <simt::GpuSpace Space, Scalar S>
void gemm(const Queue<Space>& queue, const Batch<S>& batch, Region region) {
  const StagedGemm<S> kernel{batch, region};
  queue.launch(kernel.blocks(), kernel.shape(queue.device().warp_size), kernel);
}

/// C = alpha A B + beta C, where C is m x n.
template <simt::GpuSpace Space, Scalar S>
void gemm(const Context<Space>& context, int m, int n, int k, StridedBatch<S> a, StridedBatch<S> b,
          StridedBatch<S> c, const GemmForm& form = {}) {
  const Index count = context.is_dry() || (form.beta == 1 && k == 0) ? 0 : context.batch;
  gemm(*context.queue, Batch<S>{product_of(m, n, k, a, b, c, form), count, a.step, b.step, c.step},
       form.region);
}

template <Scalar S>
struct TrsmColumn {
  int n;
  Triangular<S> t;
  StridedBatch<S> x;

  HEDDLE_SIMT void operator()(Index b, int j, int) const {
    t.substitute(b, n, 1, x[b].from(0, j),
                 [&](int i, const S& sum) { return t.divisor(b, i)(sum); });
  }
};

/// The step of trsm, with a thread for each column of X.
template <simt::GpuSpace Space, Scalar S>
void trsm_block(const Context<Space>& context, int n, int columns, const Triangular<S>& t,
                StridedBatch<S> x) {
  context.each(columns, 1, TrsmColumn<S>{n, t, x});
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
