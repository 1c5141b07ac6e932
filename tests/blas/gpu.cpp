#include "support/gpu.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include "blas/cases.hpp"

namespace {

template <class S, class Policy>
void check_policy(const simt::Features& features) {
  using Problem = blas::experimental::Problem<Gpu, S, 0, 0, 0>;
  if constexpr (Policy::template supports<Problem>) {
    const Gpu gpu = gpu_with(features);
    for (const blas::Extents& extents : {blas::Extents{3, 2, 5, 9}, {35, 18, 6, 2}, {4, 4, 0, 1}}) {
      check_plan<blas::Gemm<Gpu, S, heddle::any_size, Policy>, S>(gpu, extents, 5);
    }
  } else {
    SKIP("this build is for another vendor");
  }
}

}  // namespace

TEST_CASE("gemm by a thread's own multiply-adds") {
  check_policy<double, blas::Fma<1>>({});
  check_policy<float, blas::Fma<4>>({});
  check_policy<Kokkos::complex<float>, blas::Fma<2>>({});
}

TEST_CASE("gemm from shared memory") {
  check_policy<float, blas::Staged>({});
  check_policy<double, blas::Staged>({.tensor_cores = true});
  check_policy<Kokkos::complex<double>, blas::Staged>({.matrix_cores = true});
}

TEST_CASE("an interleaved batch has a matrix in each lane") {
  const Gpu gpu = EACH_GPU();
  for (const blas::Extents& extents : {blas::Extents{3, 1, 4, 70}, {9, 10, 5, 33}})
    check_gemm_on<double>(gpu, extents, 4, blas::Gemm<Gpu, double>(gpu, extents, {.search = false}),
                          true);
}

TEST_CASE("gemm on tensor cores") {
  check_policy<double, blas::Dmma<1>>({.tensor_cores = true});
  check_policy<double, blas::Dmma<4>>({.tensor_cores = true});
  check_policy<Kokkos::complex<double>, blas::Dmma<2>>({.tensor_cores = true});
}

TEST_CASE("gemm on matrix cores") {
  check_policy<double, blas::Mfma<1, 4>>({.matrix_cores = true});
  check_policy<Kokkos::complex<double>, blas::Mfma<2, 4>>({.matrix_cores = true});
  check_policy<double, blas::Mfma<2>>({.matrix_cores = true});
  check_policy<float, blas::Mfma<1>>({.matrix_cores = true});
}

TEST_CASE("a GPU's search for gemm finds every candidate right, and the one-line call works") {
  const Gpu gpu = EACH_GPU();
  const blas::Extents extents{9, 9, 9, 2};
  const heddle::SettingsScope quick{{heddle::settings::tune_rounds, 1},
                                    {heddle::settings::tune_iters, 1}};
  const blas::Gemm<Gpu, double, 9> plan(gpu, extents);
  CHECK_THAT(plan.describe(), !Catch::Matchers::ContainsSubstring("dropped"));
  const simt::Features has = usable(gpu);
  CHECK(plan.choice().scores.size() == 4U + 3 * has.tensor_cores + 4 * has.matrix_cores);
  check_gemm_on<double>(gpu, extents, 5, plan);
  check_gemm_on<double>(gpu, {7, 20, 3, 3}, 4,
                        [&](const auto& a, const auto& b, const auto& c, const auto& options) {
                          heddle::gemm(gpu, a, b, c, options);
                        });
}

TEST_CASE("gemm of floats into doubles on a GPU") {
  for (const blas::Extents& extents : {blas::Extents{5, 7, 3, 9}, {40, 35, 9}}) {
    check_gemm_on<double, float>(Gpu{}, extents, 5,
                                 [](const auto&... all) { heddle::gemm(Gpu{}, all...); });
  }
}
