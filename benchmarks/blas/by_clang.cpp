// Beside libheddle-netlib's source, this makes the library that shows Heddle under clang.
#include <heddle/backends/c/run.hpp>
#include <heddle/blas/cpu/fixed.hpp>

template <heddle::c::Scalar S>
const heddle::c::Kernels<S>& heddle::c::kernels() {
  static constexpr Kernels<S> only_gemm{.gemm = run_gemm<S>};
  return only_gemm;
}

namespace detail = heddle::blas::detail;

extern "C" [[gnu::visibility("default")]] void batched(heddle::blas::Index n,
                                                       heddle::blas::Index count, const double* a,
                                                       const double* b, double* c) {
  const detail::Batch<double> batch{
      {n, n, n, 1, {a, 1, n}, {b, 1, n}, 1, {c, 1, n}}, count, n * n, n * n, n * n};
  if (n == 4) detail::Fixed<double, 4, 4, 4>::run(batch, 0, count);
  if (n == 8) detail::Fixed<double, 8, 8, 8>::run(batch, 0, count);
  if (n == 16) detail::Fixed<double, 16, 16, 16>::run(batch, 0, count);
  if (n == 32) detail::Fixed<double, 32, 32, 32>::run(batch, 0, count);
}
