// Kokkos Kernels' routines as candidates of Gemm: OneOf<Auto, blas::KokkosKernels>.
#pragma once

#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Serial_Impl.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <algorithm>
#include <climits>
#include <optional>
#include <utility>

#include <heddle/blas/detail/reference_kernel.hpp>
#include <heddle/blas/problem.hpp>

namespace heddle::blas {
namespace detail {

template <Scalar S>
using InKokkos = std::conditional_t<Real<S>, S, Kokkos::complex<RealOf<S>>>;

/// A matrix as BLAS takes it, if it can: by columns, or as the transpose of such a one.
template <ExecutionSpace Space, std::destructible S>
auto as_columns(Strided<S> x, Index rows, Index columns, bool conjugate) {
  using Plain = InKokkos<std::remove_const_t<S>>;
  using Value = std::conditional_t<std::is_const_v<S>, const Plain, Plain>;
  using View = Kokkos::View<Value**, Kokkos::LayoutLeft, heddle::detail::DeviceOf<Space>,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  using Result = std::optional<std::pair<const char*, View>>;
  if (columns == 1 && !conjugate) x.column_stride = rows;
  const char* mode = "N";
  if (conjugate || x.row_stride != 1 || x.column_stride < rows) {
    mode = conjugate ? "C" : "T";
    x = x.transposed();
    std::swap(rows, columns);
  }
  if (x.row_stride != 1 || x.column_stride < rows) return Result();
  const View padded(reinterpret_cast<Value*>(x.data), x.column_stride, columns);
  return Result({mode, Kokkos::subview(padded, std::pair<Index, Index>(0, rows), Kokkos::ALL)});
}

/// KokkosBlas::gemm works on the default instance of the space. Other layouts get the reference.
template <ExecutionSpace Space, Scalar S>
void run_kokkos_blas(const Space& space, const Batch<S>& given) {
  const Batch<S> batch = given.oriented();
  space.fence();
  for (Index n = 0; n < batch.count; ++n) {
    const Product<S> p = batch.at(n);
    const auto a = as_columns<Space>(p.a, p.m, p.k, !Real<S> && p.conjugates.a);
    const auto b = as_columns<Space>(p.b, p.k, p.n, !Real<S> && p.conjugates.b);
    const auto c = as_columns<Space>(p.c, p.m, p.n, false);
    if (!a || !b || !c || *c->first != 'N' || p.only_scales()) return run_reference(space, batch);
    KokkosBlas::gemm(a->first, b->first, from_entry<InKokkos<S>>(p.alpha), a->second, b->second,
                     from_entry<InKokkos<S>>(p.beta), c->second);
  }
  Space{}.fence();
}

/// KokkosBatched::SerialGemm, a thread for each matrix.
template <Real T, std::default_initializable Algorithm>
struct SerialGemms {
  Batch<T> all;

  template <std::convertible_to<T> U>
  KOKKOS_FUNCTION static auto view(Strided<U> x, Index rows, Index columns) {
    return Kokkos::View<U**, Kokkos::LayoutStride, Kokkos::AnonymousSpace>(
        x.data, Kokkos::LayoutStride(rows, x.row_stride, columns, x.column_stride));
  }

  KOKKOS_FUNCTION void operator()(Index n) const {
    using Plain = KokkosBatched::Trans::NoTranspose;
    const Product<T> p = all.at(n);
    KokkosBatched::SerialGemm<Plain, Plain, Algorithm>::invoke(
        p.alpha, view(p.a, p.m, p.k), view(p.b, p.k, p.n), p.beta, view(p.c, p.m, p.n));
  }
};

}  // namespace detail

struct KokkosKernels {
  template <experimental::AnyProblem P>
  static constexpr bool supports =
      std::same_as<typename P::Space, typename P::Space::execution_space>;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    using S = typename P::Scalar;
    const auto add = [&](const tune::Candidate& candidate, const experimental::Kernel<S>& kernel) {
      offers.push_back({candidate, [kernel] { return kernel; }});
    };
    const typename P::Space space = problem.space;
    add({.formulation = "KOKKOS_BLAS", .preference = problem.extents.batch == 1},
        [space](const detail::Batch<S>& batch) { detail::run_kokkos_blas(space, batch); });
    if constexpr (Real<S>) {
      using Algorithms = KokkosBatched::Algo::Gemm;
      add({.formulation = "KOKKOS_BATCHED", .knobs = {{"algorithm", "BLOCKED"}}, .preference = 1},
          batched<S, Algorithms::Blocked>(space));
      add({.formulation = "KOKKOS_BATCHED", .knobs = {{"algorithm", "UNBLOCKED"}}},
          batched<S, Algorithms::Unblocked>(space));
    }
  }

 private:
  template <Real T, std::default_initializable Algorithm, ExecutionSpace Space>
  static experimental::Kernel<T> batched(const Space& space) {
    return [space](const detail::Batch<T>& batch) {
      detail::SerialGemms<T, Algorithm> body{batch};
      if (batch.first.only_scales()) body.all.first.k = 0;
      const detail::Product<T>& p = batch.first;
      const auto span = [](auto x, Index rows, Index columns) {
        return rows * x.row_stride + columns * x.column_stride;
      };
      // Kokkos Kernels' offsets within a matrix have 32 bits.
      if (std::max({span(p.a, p.m, p.k), span(p.b, p.k, p.n), span(p.c, p.m, p.n)}) > INT_MAX) {
        return detail::run_reference(space, batch);
      }
      heddle::detail::launch("heddle::gemm", space, batch.count, body);
    };
  }
};

}  // namespace heddle::blas
