// The dense kernels. It is compiled for each instruction set and for HEDDLE_REAL as float and as
// double, and then keeps no symbol but HEDDLE_START.
#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/backends/c/lapack_drivers.hpp>
HEDDLE_END_PRECISE

namespace heddle::c {
namespace {

template <Scalar S>
constexpr Kernels<S> table{.eigen = run_eigen<S>,
                           .svd = run_spectral<false, SvdTask<S>>,
                           .linear = run_linear<S>,
                           .gemm = run_gemm<S>,
                           .syevd = lapack::xsyevd<S>,
                           .sygvd = lapack::xsygvd<S>,
                           .sytrd = lapack::xsytrd<S>,
                           .stedc = lapack::xstedc<S>,
                           .gebrd = lapack::xgebrd<S>,
                           .getrf = lapack::xgetrf<S>,
                           .getrs = lapack::xgetrs<S>,
                           .potrf = lapack::xpotrf<S>,
                           .potrs = lapack::xpotrs<S>};

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the name is a literal
constexpr Precision<HEDDLE_REAL> precision{simd::Native::name.data(), table<HEDDLE_REAL>,
                                           table<Cx<HEDDLE_REAL>>};

}  // namespace

extern "C" const void* HEDDLE_START(ProfileReader reader) {
  tune::detail::profile_reader = reader;
  return &precision;
}

}  // namespace heddle::c
