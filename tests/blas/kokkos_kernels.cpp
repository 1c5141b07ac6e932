#include <catch2/matchers/catch_matchers_string.hpp>

#include <heddle/backends/kokkos_kernels/gemm.hpp>

#include "blas/cases.hpp"

using Catch::Matchers::ContainsSubstring;
using Space = Kokkos::DefaultExecutionSpace;

template <class S>
using Theirs = blas::Gemm<Space, S, heddle::any_size, blas::KokkosKernels>;

TEST_CASE("Kokkos Kernels' routines are candidates, and right in every layout") {
  const heddle::SettingsScope quick{{heddle::settings::tune_rounds, 1}};
  CHECK_THAT(Theirs<double>(Space{}, {9, 7, 5, 3}).describe(),
             ContainsSubstring("KOKKOS_BLAS: ") && ContainsSubstring("algorithm=BLOCKED): ") &&
                 ContainsSubstring("algorithm=UNBLOCKED): ") && !ContainsSubstring("dropped"));
  for (const blas::Extents& extents : {blas::Extents{9, 7, 5, 1}, {9, 7, 5, 3}, {1, 40, 3, 1}}) {
    const Theirs<double> plan(Space{}, extents, {.search = false});
    CHECK(plan.choice().name.starts_with(extents.batch == 1 ? "KOKKOS_BLAS" : "KOKKOS_BATCHED"));
    check_gemm_on<double>(Space{}, extents, 40, plan);
  }
  using Z = Kokkos::complex<double>;
  check_plan<Theirs<Z>, Z>(Space{}, {9, 7, 5, 2}, 100);
}
