#include "sem/kernels.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include "common/helmholtz.hpp"
#include "common/operators.hpp"
#include "simd/checks.hpp"

namespace {

// nvcc loses a class as a template's argument that it has first met in another function.
using UsualComparison = Comparison<Geometry, sem::usual_sizes, heddle::Auto>;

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

TEST_CASE("rectangular elements take three contractions, and give what six do") {
  const int lx = GENERATE(range(2, sem::usual_sizes.last + 1));
  const Geometry geometry(Space{}, heddle::mesh::box({.elements = {3, 3, 2}, .upper = {1, 2, 5}}),
                          lx);
  const std::vector<Pin> pins{{{{heddle::settings::autotune, "RECTANGULAR"}}, "RECTANGULAR"}};
  const UsualComparison usual(geometry, pins);
  CHECK(usual.helmholtz().size() == 1);
  if (lx == examples::common_lx) {
    const Comparison<Geometry, examples::common_lx, heddle::Auto> common(geometry, pins);
    CHECK(common.vector_helmholtz().size() == 1);
  }
  const auto constant = sample(geometry, [](double, double, double) { return 0.7; });
  CHECK(largest(sem::helmholtz(geometry, constant)) == 0);
}

TEST_CASE("kernels for rectangular and trilinear elements follow a geometry that changes") {
  const auto [x, y, z] =
      coordinates(Geometry(Space{}, cube(GENERATE(Kind::affine, Kind::trilinear)), 5));
  Geometry geometry(Space{}, 5, x, y, z);
  const sem::Helmholtz<Space, double> plan(
      Space{}, geometry, {.search = false, .settings = {{heddle::settings::store_factors, "1"}}});
  CHECK_THAT(plan.choice().name, Catch::Matchers::ContainsSubstring(geometry.kind() == Kind::affine
                                                                        ? "RECTANGULAR"
                                                                        : "factors=STORED"));
  const Field u = random_field(geometry, 1), found = geometry.make_field(),
              expected = geometry.make_field();
  for (int change = 0; change < 3; ++change) {
    plan(u, found, {.h2 = 9});
    reference<sem::Helmholtz>(geometry)(u, expected, {.h2 = 9});
    CHECK(difference(found, expected) < 1e-13);
    for (std::size_t p = 0; p < x.size(); ++p)
      x.data()[p] += 0.2 * std::pow(y.data()[p], change + 1);
    geometry.refresh();
  }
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
