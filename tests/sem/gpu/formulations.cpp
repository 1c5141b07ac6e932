// Each formulation on each of its operators, at a few orders. The lane `emulated` sweeps the rest.
#include "sem/gpu/scope.hpp"

namespace {

using OneShapeEach =
    heddle::OneOf<sem::OneD<128>, sem::KStep<2>, sem::Dmma<4>, sem::DmmaTma<2>,
                  sem::DmmaTmaBatch<8>, sem::Mfma<2, sem::Tile::m16n16k4>, Reference>;

Kind each_kind() { return GENERATE(Kind::affine, Kind::trilinear, Kind::stored); }

/// Those of the scope's formulations that OneShapeEach has.
Tally one_each(Tally counts) {
  for (auto& entry : counts) entry.second = 1;
  return counts;
}

}  // namespace

TEST_CASE("every shape of Helmholtz agrees with the reference on a GPU") {
  const Gpu gpu = EACH_GPU();
  const auto check = gpu_comparison<double, 8, heddle::Auto>(gpu, each_kind(), 8);
  CHECK(tally(check.helmholtz()) == Scope<double>{gpu, 8}.helmholtz());
}

TEST_CASE("every operator agrees with the reference on a GPU") {
  const Gpu gpu = EACH_GPU();
  const Scope<double> scope{gpu, 8};
  const auto check = gpu_comparison<double, 8, OneShapeEach, sem::Stored>(gpu, Kind::stored, 8);
  Tally vector = one_each(scope.vector_helmholtz());
  vector["KSTEP"] = 3;  // which is what OneD means here
  CHECK(tally(check.vector_helmholtz()) == vector);
  CHECK(tally(check.opgrad()) == one_each(scope.first_order()));
  CHECK(tally(check.dudxyz()) == one_each(scope.first_order()));
  CHECK(tally(check.conv1()) == one_each(scope.first_order()));
  CHECK(tally(check.cdtp()) == one_each(scope.first_order()));
  CHECK(tally(check.stress()) == one_each(scope.any_gpu(12)));
  CHECK(tally(check.lambda2()) == one_each(scope.any_gpu(3)));
  CHECK(tally(check.curl()) == one_each(scope.any_gpu(3)));
  CHECK(tally(check.divergence()) == one_each(scope.any_gpu(3)));
  CHECK(tally(check.strain_rate()) == one_each(scope.any_gpu(3)));
  CHECK(tally(check.mass()) == one_each(scope.any_gpu(0)));
}

TEST_CASE("padded tiles and shared blocks agree with the reference on a GPU") {
  const Gpu gpu = EACH_GPU();
  const Kind kind = each_kind();
  using Wide = heddle::OneOf<sem::Dmma<8>, sem::Mfma<4>, sem::KStep<5>, Reference>;
  const auto doubles = gpu_comparison<double, 5, Wide>(gpu, kind, 5).helmholtz();
  const auto floats = gpu_comparison<float, 5, Wide>(gpu, kind, 5).cdtp();
  const simt::Features has = usable(gpu);
  CHECK(std::ssize(doubles) == 1 + has.tensor_cores + 2 * has.matrix_cores);
  CHECK(std::ssize(floats) == 1 + has.matrix_cores);
}

TEST_CASE("the generic kernel serves any order on a GPU") {
  const Gpu gpu = EACH_GPU();
  const int lx = GENERATE(3, 12);
  const auto check = gpu_comparison<float, any_size, heddle::Auto>(gpu, Kind::stored, lx);
  CHECK(tally(check.helmholtz()) == Tally{{"1D", lx == 3 ? 4 : 3}});
}
