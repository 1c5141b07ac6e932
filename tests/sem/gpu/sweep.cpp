// Every GPU kernel at the order HEDDLE_TEST_LX: each operator, type, shape and kind of geometry.
#include "sem/gpu/scope.hpp"

#define HEDDLE_TEST_QUOTE(number) #number
#define HEDDLE_TEST_NAME(lx) \
  "every GPU kernel agrees with the reference at lx = " HEDDLE_TEST_QUOTE(lx)

TEMPLATE_TEST_CASE(HEDDLE_TEST_NAME(HEDDLE_TEST_LX), "", float, double) {
  constexpr int lx = HEDDLE_TEST_LX;
  const Gpu gpu = EACH_GPU();
  const Kind kind = GENERATE(Kind::affine, Kind::trilinear, Kind::stored);
  const Scope<TestType> scope{gpu, lx};
  const auto check = gpu_comparison<TestType, lx, heddle::Auto>(gpu, kind, lx);
  REQUIRE(check.kind() == (lx == 2 && kind == Kind::stored ? Kind::trilinear : kind));
  CHECK(tally(check.helmholtz()) == scope.helmholtz());
  CHECK(tally(check.vector_helmholtz()) == scope.vector_helmholtz());
  CHECK(tally(check.opgrad()) == scope.first_order());
  CHECK(tally(check.dudxyz()) == scope.first_order());
  CHECK(tally(check.conv1()) == scope.first_order());
  CHECK(tally(check.cdtp()) == scope.first_order(3));
  CHECK(tally(check.stress()) == scope.any_gpu(12, 9));
  CHECK(tally(check.lambda2()) == scope.any_gpu(3));
  CHECK(tally(check.curl()) == scope.any_gpu(3));
  CHECK(tally(check.mass()) == scope.any_gpu(0));
}
