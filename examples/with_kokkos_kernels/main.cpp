// Heddle and Kokkos Kernels inside one kernel: for each matrix A, Heddle forms the normal equations
// of min |A x - b|, and Kokkos Kernels solves them. Then the two race in a plan.
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_LU_Serial_Impl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_Trsv_Serial_Impl.hpp>
#include <iostream>

#include <heddle/backends/kokkos_kernels/gemm.hpp>
#include <heddle/blas.hpp>

namespace blas = heddle::blas;
namespace kk = KokkosBatched;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int batch = 1000, points = 9, terms = 3;
  const Kokkos::View<double* [points][terms]> all_a("a", batch);
  const Kokkos::View<double* [terms][terms]> all_normal("normal", batch);
  const Kokkos::View<double* [points]> all_b("b", batch);
  const Kokkos::View<double* [terms]> all_x("x", batch);

  double error = 0;
  Kokkos::parallel_reduce(
      batch,
      KOKKOS_LAMBDA(int n, double& worst) {
        const auto a = Kokkos::subview(all_a, n, Kokkos::ALL, Kokkos::ALL);
        const auto normal = Kokkos::subview(all_normal, n, Kokkos::ALL, Kokkos::ALL);
        const auto b = Kokkos::subview(all_b, n, Kokkos::ALL);
        const auto x = Kokkos::subview(all_x, n, Kokkos::ALL);
        for (int i = 0; i < points; ++i) {  // samples of the parabola 1 + 2 t + n t^2
          const double t = 0.25 * i - 1;
          a(i, 0) = 1, a(i, 1) = t, a(i, 2) = t * t;
          b(i) = 1 + 2 * t + n * t * t;
        }

        blas::SerialGemm<heddle::Op::transpose>::invoke(1.0, a, a, 0.0, normal);
        blas::SerialGemv<heddle::Op::transpose>::invoke(1.0, a, b, 0.0, x);

        using Plain = kk::Trans::NoTranspose;
        using Simple = kk::Algo::Trsv::Unblocked;
        kk::SerialLU<kk::Algo::LU::Unblocked>::invoke(normal);
        kk::SerialTrsv<kk::Uplo::Lower, Plain, kk::Diag::Unit, Simple>::invoke(1.0, normal, x);
        kk::SerialTrsv<kk::Uplo::Upper, Plain, kk::Diag::NonUnit, Simple>::invoke(1.0, normal, x);

        const double off =
            heddle::simd::abs(x(0) - 1) + heddle::simd::abs(x(1) - 2) + heddle::simd::abs(x(2) - n);
        if (!(off <= worst)) worst = off;
      },
      Kokkos::Max<double>(error));
  std::cout << "the fitted coefficients are off by at most " << error << '\n';

  using Space = Kokkos::DefaultExecutionSpace;
  using Both = heddle::OneOf<heddle::Auto, blas::KokkosKernels>;
  std::cout << blas::Gemm<Space, double, 8, Both>(Space{}, {8, 8, 8, 200}).describe();
  return error < 1e-9 ? 0 : 1;
}
