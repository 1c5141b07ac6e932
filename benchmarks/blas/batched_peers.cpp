// The libraries for small products, each with its sizes fixed at compile time or by its JIT.
#include "blas/common.hpp"

#ifdef HEDDLE_BENCH_LIBXSMM
#include <libxsmm.h>
#endif
#ifdef HEDDLE_BENCH_EIGEN
#include <Eigen/Core>
#endif
#ifdef HEDDLE_BENCH_KOKKOS_KERNELS
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Serial_Impl.hpp>
#endif

namespace bench {
namespace {

/// Calls one(a, b, c) on each matrix.
template <std::invocable<const double*, const double*, double*> One>
BatchCall each(int n, One one) {
  return [=](Index count, const double* a, const double* b, double* c) {
    for (Index at = 0; at < count * n * n; at += n * n) one(a + at, b + at, c + at);
  };
}

template <std::invocable<std::integral_constant<int, 4>> Make>
BatchCalls at_size(int n, const Make& make) {
  return n == 4    ? make(std::integral_constant<int, 4>{})
         : n == 8  ? make(std::integral_constant<int, 8>{})
         : n == 16 ? make(std::integral_constant<int, 16>{})
                   : make(std::integral_constant<int, 32>{});
}

}  // namespace

BatchCalls libxsmm_calls([[maybe_unused]] int n) {
#ifdef HEDDLE_BENCH_LIBXSMM
  constexpr auto type = LIBXSMM_DATATYPE_F64;
  const auto shape = libxsmm_create_gemm_shape(n, n, n, n, n, n, type, type, type, type);
  const auto kernel = libxsmm_dispatch_gemm(shape, 0, LIBXSMM_GEMM_PREFETCH_NONE);
  if (!kernel) return {};
  return {{concat("JIT for ", libxsmm_get_target_arch()),
           [=](Index count, const double* a, const double* b, double* c) {
             libxsmm_gemm_param arguments{};
             for (Index at = 0; at < count * n * n; at += n * n) {
               arguments.a.primary = const_cast<double*>(a + at);
               arguments.b.primary = const_cast<double*>(b + at);
               arguments.c.primary = c + at;
               kernel(&arguments);
             }
           }}};
#else
  return {};
#endif
}

BatchCalls eigen_calls([[maybe_unused]] int n) {
#ifdef HEDDLE_BENCH_EIGEN
  return at_size(n, [n](auto size) -> BatchCalls {
    using Matrix = Eigen::Matrix<double, decltype(size)::value, decltype(size)::value>;
    using In = Eigen::Map<const Matrix, Eigen::Aligned64>;
    using Out = Eigen::Map<Matrix, Eigen::Aligned64>;
    return {{"product", each(n, [](const double* a, const double* b,
                                   double* c) { Out(c).noalias() += In(a) * In(b); })},
            {"lazyProduct", each(n, [](const double* a, const double* b, double* c) {
               Out(c).noalias() += In(a).lazyProduct(In(b));
             })}};
  });
#else
  return {};
#endif
}

BatchCalls kokkos_kernels_calls([[maybe_unused]] int n) {
#ifdef HEDDLE_BENCH_KOKKOS_KERNELS
  return at_size(n, [n](auto size) -> BatchCalls {
    constexpr int side = decltype(size)::value;
    const auto with = [n]<class Algorithm>(Algorithm) {
      return each(n, [](const double* a, const double* b, double* c) {
        using In = Kokkos::View<const double[side][side], Kokkos::LayoutRight, Kokkos::HostSpace,
                                Kokkos::MemoryUnmanaged>;
        using Out = Kokkos::View<double[side][side], Kokkos::LayoutRight, Kokkos::HostSpace,
                                 Kokkos::MemoryUnmanaged>;
        using Plain = KokkosBatched::Trans::NoTranspose;
        // Its loops suit rows, so it gets the transposed product.
        KokkosBatched::SerialGemm<Plain, Plain, Algorithm>::invoke(1.0, In(b), In(a), 1.0, Out(c));
      });
    };
    return {{"SerialGemm, Blocked", with(KokkosBatched::Algo::Gemm::Blocked{})},
            {"SerialGemm, Unblocked", with(KokkosBatched::Algo::Gemm::Unblocked{})}};
  });
#else
  return {};
#endif
}

}  // namespace bench
