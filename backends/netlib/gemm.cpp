// The Fortran BLAS's sgemm_, dgemm_, cgemm_ and zgemm_, with 32-bit integers, on the calling
// thread.
#include <algorithm>

#include <heddle/backends/c/kernels.hpp>
#include <heddle/backends/netlib/fortran.hpp>

namespace {

namespace detail = heddle::blas::detail;
using heddle::netlib::detail::first_wrong;
using heddle::netlib::detail::is;

template <detail::Scalar S>
void gemm(const char* routine, char op_a, char op_b, int m, int n, int k, S alpha, const S* a,
          int lda, const S* b, int ldb, S beta, S* c, int ldc) noexcept {
  const bool plain_a = is(op_a, "N"), plain_b = is(op_b, "N");
  const int wrong = first_wrong(routine, {{1, !is(op_a, "NTC")},
                                          {2, !is(op_b, "NTC")},
                                          {3, m < 0},
                                          {4, n < 0},
                                          {5, k < 0},
                                          {8, lda < std::max(1, plain_a ? m : k)},
                                          {10, ldb < std::max(1, plain_b ? k : n)},
                                          {13, ldc < std::max(1, m)}});
  if (wrong != 0) return;
  const heddle::blas::Strided<const S> x{a, 1, lda}, y{b, 1, ldb};
  const detail::Product<S> p{m,
                             n,
                             k,
                             alpha,
                             plain_a ? x : x.transposed(),
                             plain_b ? y : y.transposed(),
                             beta,
                             {c, 1, ldc},
                             {is(op_a, "C"), is(op_b, "C")}};
  heddle::c::kernels<S>().gemm({}, {p, 1, 0, 0, 0});
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_GEMM(symbol, routine, S)                                                            \
  extern "C" [[gnu::visibility("default")]] void symbol(                                           \
      const char* op_a, const char* op_b, const int* m, const int* n, const int* k,                \
      const S* alpha, const S* a, const int* lda, const S* b, const int* ldb, const S* beta, S* c, \
      const int* ldc) {                                                                            \
    gemm<S>(routine, *op_a, *op_b, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);          \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_GEMM(sgemm_, "SGEMM ", float)
HEDDLE_GEMM(dgemm_, "DGEMM ", double)
HEDDLE_GEMM(cgemm_, "CGEMM ", detail::Cx<float>)
HEDDLE_GEMM(zgemm_, "ZGEMM ", detail::Cx<double>)
