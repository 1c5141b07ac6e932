// The plain product on any execution space, which all other kernels are checked against.
#pragma once

#include <heddle/blas/detail/product.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::blas::detail {

/// A thread for each entry of C. The region is not `hermitian`.
template <Scalar S>
struct ReferenceGemm {
  Batch<S> all;
  Region region = Region::all;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Index m = all.first.m, n = all.first.n, i = entry % m, j = entry / m % n;
    if (region != Region::all && i < j) return;
    const Product<S> p = all.at(entry / m / n);
    S sum(0);
    for (Index l = 0; l < p.k; ++l) sum = mul_add(p.read_a(i, l), p.read_b(l, j), sum);
    sum = p.result(i, j, sum);
    p.c(i, j) = region == Region::lower_hermitian && i == j ? S(real(sum)) : sum;
  }
};

template <ExecutionSpace Space, Scalar S>
void run_reference(const Space& space, const Batch<S>& batch) {
  heddle::detail::launch("heddle::gemm", space, batch.count * batch.first.m * batch.first.n,
                         ReferenceGemm<S>{batch.by_entries()});
}

}  // namespace heddle::blas::detail
