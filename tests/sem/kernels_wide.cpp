#include "sem/kernels.hpp"
#include "simd/checks.hpp"

using WideKernels = heddle::AutoFor<Wide>;

TEST_CASE("the kernels agree with the reference on vectors of 512 bits") {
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
