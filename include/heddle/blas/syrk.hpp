// The rank-k update of a triangle in one line. It returns when the result is ready.
#pragma once

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/cpu/syrk.hpp>
#include <heddle/blas/detail/reference_kernel.hpp>
#include <heddle/blas/detail/views.hpp>
#include <heddle/blas/gpu/routines.hpp>
#include <heddle/core/view_ref.hpp>

namespace heddle {

/// C = alpha op(A) op(A)^T + beta C, in one triangle of C. herk has the adjoint in place of the
/// transpose, and real factors.
template <RealOrComplex Factor>
struct SyrkOptions {
  Factor alpha = 1;
  Factor beta = 0;
  Op op = Op::none;
  Triangle triangle = Triangle::lower;
};

namespace blas::detail::inline HEDDLE_BUILD {

template <ExecutionSpace Space, RealOrComplex S, RealOrComplex Factor>
void syrk(const Space& space, const ViewRef<Space, const S>& a, const ViewRef<Space, S>& c,
          const SyrkOptions<Factor>& options, bool hermitian) {
  using Scalar = EntryFor<S>;
  const heddle::detail::ProfilingRegion region("blas", hermitian ? "herk" : "syrk");
  const bool conjugate = conjugates(options.op) != hermitian;
  const Op other = transposes(options.op) ? (conjugate ? Op::conjugate : Op::none)
                                          : (conjugate ? Op::conjugate_transpose : Op::transpose);
  Batch<Scalar> batch =
      batch_of(a, a, c, GemmOptions<S>{options.alpha, options.beta, options.op, other});
  if (options.triangle == Triangle::upper) batch = batch.transposed();
  if (c.size() == 0) return;
  if constexpr (heddle::detail::on_host<Space>) {
    cpu::syrk(heddle::detail::threads_of(space), batch, hermitian);
  } else {
    const Region part = hermitian ? Region::lower_hermitian : Region::lower;
    if (batch.first.only_scales()) batch.first.k = 0;
    if constexpr (gpu::simt::GpuSpace<Space>) {
      gpu::gemm(gpu::Queue<Space>(space), batch, part);
    } else {
      heddle::detail::launch("heddle::syrk", space, c.size(), ReferenceGemm<Scalar>{batch, part});
    }
    space.fence();
  }
}

}  // namespace blas::detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// op(A) is n x k, and C is n x n: matrices x(i, j) or batches x(b, i, j), in any layout. The other
/// triangle of C is neither read nor written.
template <ExecutionSpace Space, AnyView A, AnyView C>
void syrk(const Space& space, const A& a, const C& c,
          const SyrkOptions<detail::ScalarOf<C>>& options = {}) {
  blas::detail::syrk<Space, detail::ScalarOf<C>>(space, a, c, options, false);
}

/// The same with the adjoint. C's diagonal becomes real.
template <ExecutionSpace Space, AnyView A, AnyView C>
void herk(const Space& space, const A& a, const C& c,
          const SyrkOptions<blas::detail::RealOf<blas::detail::EntryFor<detail::ScalarOf<C>>>>&
              options = {}) {
  blas::detail::syrk<Space, detail::ScalarOf<C>>(space, a, c, options, true);
}

template <AnyView A, AnyView C>
void syrk(const A& a, const C& c, const SyrkOptions<detail::ScalarOf<C>>& options = {}) {
  heddle::syrk(typename C::execution_space{}, a, c, options);
}

template <AnyView A, AnyView C>
void herk(const A& a, const C& c,
          const SyrkOptions<blas::detail::RealOf<blas::detail::EntryFor<detail::ScalarOf<C>>>>&
              options = {}) {
  heddle::herk(typename C::execution_space{}, a, c, options);
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle
