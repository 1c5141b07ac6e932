// The calls of gemm and of the solvers, on every route.
#include <heddle/blas.hpp>

#include "common/solvers.hpp"
#include "launches/support.hpp"

namespace {

namespace batched = heddle::batched;
using heddle::blas::Index;

template <class Data, class... Extents>
auto on_gpu(Extents... extents) {
  return Kokkos::View<Data, heddle::detail::DeviceOf<Gpu>>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "test"), extents...);
}

/// Each route's edges, a batch of more than one launch, and one of more than one chunk.
std::pair<Index, Index> each_order_and_batch() {
  return GENERATE(values<std::pair<Index, Index>>({{1, 7},
                                                   {2, 40'000'000},
                                                   {4, 1},
                                                   {5, 100'000},
                                                   {32, 999},
                                                   {33, 70'000},
                                                   {64, 5},
                                                   {65, 9000},
                                                   {129, 3},
                                                   {512, 2000},
                                                   {3000, 1}}));
}

}  // namespace

TEST_CASE("gemm launches a tuned kernel") {
  const auto [n, batch] = each_order_and_batch();
  const Gpu gpu = another_instance();
  const auto a = on_gpu<double***>(batch, n, n), c = on_gpu<double***>(batch, n, n);
  const heddle::blas::Gemm<Gpu, double> plan(gpu, {n, n, n, batch}, untimed);
  check_call("Gemm", "simt::gpu::run", [&] { plan(a, a, c); });
}

TEST_CASE("the solvers launch their kernels") {
  const auto [n, batch] = each_order_and_batch();
  const heddle::Settings route{{heddle::settings::tune_two_stage_from, GENERATE(0, 9999)}};
  CAPTURE(n, batch);
  const Gpu gpu = another_instance();
  const auto a = on_gpu<double***>(batch, n, n), u = on_gpu<double***>(batch, n, n),
             v = on_gpu<double***>(batch, n, n);
  const auto w = on_gpu<double**>(batch, n);
  const auto status = on_gpu<heddle::Status*>(batch);
  const auto check = [&](const char* name, const auto& plan, const auto&... views) {
    check_call(name, "batched::detail", [&] { plan(views..., status); });
  };
  check("Syev", batched::Syev<Gpu, double>(gpu, n, batch, {.settings = route}), a, w, v);
  check("Syev for values",
        batched::Syev<Gpu, double>(gpu, n, batch, {.job = heddle::Job::values, .settings = route}),
        a, w);
  check("Sygv", batched::Sygv<Gpu, double>(gpu, n, batch, {.settings = route}), a, u, w, v);
  check("Gesvd", batched::Gesvd<Gpu, double>(gpu, n, n, batch), a, u, w, v);
  check("Polar", batched::Polar<Gpu, double>(gpu, n, batch), a, u, v);
}

TEST_CASE("the SVD of tall and wide matrices launches its kernels") {
  const auto [m, n] = GENERATE(table<Index, Index>({{1'000'000, 3}, {50, 2000}, {1000, 1}}));
  const Index k = std::min(m, n);
  const auto a = on_gpu<double***>(5, m, n), u = on_gpu<double***>(5, m, k),
             vh = on_gpu<double***>(5, k, n);
  const auto s = on_gpu<double**>(5, k);
  const auto status = on_gpu<heddle::Status*>(5);
  const batched::Gesvd<Gpu, double> plan(Gpu(), m, n, 5);
  check_call("Gesvd", "batched::detail", [&] { plan(a, u, s, vh, status); });
}

TEST_CASE("the linear solvers launch their kernels") {
  const auto [n, batch] = each_order_and_batch();
  CAPTURE(n, batch);
  const Gpu gpu = another_instance();
  const auto a = on_gpu<double***>(batch, n, n), x = on_gpu<double***>(batch, n, n),
             r = on_gpu<double***>(batch, n, n);
  const auto rank = on_gpu<int*>(batch);
  const auto status = on_gpu<heddle::Status*>(batch);
  const auto check = [&](const char* name, const auto& plan, const auto&... views) {
    check_call(name, "batched::detail", [&] { plan(views..., status); });
  };
  check("Gesv", batched::Gesv<Gpu, double>(gpu, n, n, batch), a, r, x);
  check("Posv", batched::Posv<Gpu, double>(gpu, n, n, batch), a, r, x);
  check("Inverse", batched::Inverse<Gpu, double>(gpu, n, batch), a, x);
  check("Qr", batched::Qr<Gpu, double>(gpu, n, n, batch), a, x, r);
  check("Lstsq", batched::Lstsq<Gpu, double>(gpu, n, n, n, batch), a, r, x, rank);
  check("Trsm", batched::Trsm<Gpu, double>(gpu, n, n, batch), a, x);
}
