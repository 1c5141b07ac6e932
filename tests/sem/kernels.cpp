#include "sem/kernels.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include "common/helmholtz.hpp"
#include "common/operators.hpp"
#include "simd/checks.hpp"

namespace {

Kind each_kind() { return GENERATE(Kind::affine, Kind::trilinear, Kind::stored); }

/// The specialised ones, and two of the generic kernel.
int each_order() { return GENERATE(range(2, sem::usual_sizes.last + 3)); }

}  // namespace

TEST_CASE("the Helmholtz kernels agree with the reference at every order") {
  const Kind kind = each_kind();
  KernelCheck<double, sem::usual_sizes, heddle::Auto>(kind, each_order()).helmholtz();
}

TEMPLATE_TEST_CASE("every operator's kernels agree with the reference", "", float, double) {
  const Kind kind = each_kind();
#ifdef HEDDLE_TEST_SWEEPS
  const KernelCheck<TestType, sem::usual_sizes, heddle::Auto> check(kind, each_order());
#else
  const KernelCheck<TestType, examples::common_lx, heddle::Auto> check(kind, examples::common_lx);
#endif
  if constexpr (std::same_as<TestType, float>) check.helmholtz();
  check.others();
}

TEST_CASE("the kernels agree with the reference on vectors of 512 bits") {
  using WideKernels = heddle::AutoFor<Wide>;
  const Kind kind = GENERATE(Kind::affine, Kind::stored);
  KernelCheck<float, heddle::Sizes{2, 3}, WideKernels>(kind, GENERATE(2, 3, 5)).helmholtz();
  KernelCheck<double, 6, WideKernels>(kind, 6).helmholtz();
}

TEST_CASE("the generic kernel serves small orders too") {
  const KernelCheck<double, any_size, heddle::Auto> check(Kind::stored,
                                                          GENERATE(2, 3, 4, 5, 8, 13));
  check.helmholtz();
  check.opgrad();
}
