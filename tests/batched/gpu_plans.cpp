// Batches, chunks, layouts, statuses and knobs on the GPU.
#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>

#include "batched/support.hpp"

namespace {

template <class S>
std::vector<Sample> random_samples(Index count, Index m, Index n) {
  auto samples = Samples::of<S>();
  std::vector<Sample> all(count);
  for (Sample& each : all)
    each.a = m == n ? samples.random(n, n).hermitian() : samples.random(m, n);
  return all;
}

}  // namespace

TEMPLATE_TEST_CASE(
    "on a GPU, a matrix's bits depend on neither its neighbours, its chunk nor its layout", "",
    EACH_SCALAR) {
  using S = TestType;
  const Gpu gpu = EACH_GPU();
  const heddle::Settings chunks{{settings::gpu_workspace_mib, 1}};
  for (const auto& [n, count] : {std::pair<Index, Index>{3, 300}, {7, 70}, {34, 35}}) {
    CAPTURE(n);
    auto all = random_samples<S>(count, n, n);
    all[1].a(n - 1, 0) = std::numeric_limits<double>::quiet_NaN();
    all[count - 2].a(0, 0) = -std::numeric_limits<double>::infinity();
    const auto a = batch_of<S, Kokkos::LayoutLeft>(all);
    const auto mass = batch_of<S>(Samples::of<S>().positive_definite(n));
    const auto b = Kokkos::subview(mass, 0, Kokkos::ALL, Kokkos::ALL);
    const auto eigh = heddle::eigh(gpu, a, b, {.settings = chunks});
    const auto svd = heddle::svd(gpu, a, {.settings = chunks});
    for (Index k = 0; k < count; ++k) {
      CAPTURE(k);
      const Status status = k == 1 || k == count - 2 ? Status::not_finite : Status::ok;
      CHECK((eigh.status(k) == status && svd.status(k) == status));
      if (status != Status::ok) {
        for (const auto& x : std::array{eigh.v, svd.u, svd.vh}) CHECK(all_nan(Dense::of(x, k)));
        CHECK((std::isnan(eigh.w(k, 0)) && std::isnan(svd.s(k, n - 1))));
      } else if (k % (count / 3) == 2 || k == count - 1) {
        const auto one = batch_of<S>(all[k].a);
        const auto eigh_alone = heddle::eigh(gpu, one, b);
        const auto svd_alone = heddle::svd(gpu, one);
        CHECK(values_of(eigh_alone.w, 0) == values_of(eigh.w, k));
        CHECK(same_bits(Dense::of(eigh_alone.v, 0), Dense::of(eigh.v, k)));
        CHECK(values_of(svd_alone.s, 0) == values_of(svd.s, k));
        CHECK(same_bits(Dense::of(svd_alone.u, 0), Dense::of(svd.u, k)));
        CHECK(same_bits(Dense::of(svd_alone.vh, 0), Dense::of(svd.vh, k)));
      }
    }
  }
}

TEST_CASE("on a GPU, a B that is not positive definite, and values past the range, are statuses") {
  const Gpu gpu = EACH_GPU();
  for (const Index n : {3, 9, 37}) {
    CAPTURE(n);
    const auto a = batch_of<double>(random_samples<double>(4, n, n));
    std::vector<Sample> masses(4, {"", Dense::identity(n)});
    masses[0].a(n - 1, n - 1) = 0, masses[2].a(1, 0) = 2, masses[3].a(1, 1) = std::nan("");
    const auto [w, v, status] = heddle::eigh(gpu, a, batch_of<double>(masses));
    CHECK(std::vector(status.data(), status.data() + 4) ==
          std::vector{Status::not_positive_definite, Status::ok, Status::not_positive_definite,
                      Status::not_finite});
    CHECK((all_nan(Dense::of(v, 0)) && all_nan(Dense::of(v, 2))));
    check_values(values_of(w, 1), values_of(heddle::eigh(gpu, a).w, 1), n, precision_of<double>());

    Kokkos::deep_copy(a, std::numeric_limits<double>::max());
    const auto eigh = heddle::eigh(gpu, a, {.first = 0, .count = 1});
    CHECK((eigh.status(0) == Status::overflow && all_nan(Dense::of(eigh.v, 0))));
    CHECK(heddle::polar(gpu, a).status(0) == Status::overflow);
  }
}

TEST_CASE("a GPU takes empty matrices and batches") {
  const Gpu gpu = EACH_GPU();
  CHECK(heddle::eigh(gpu, HostView<double***>("a", 3, 0, 0)).status(2) == Status::ok);
  CHECK(heddle::eigh(gpu, HostView<double***>("a", 0, 80, 80)).v.extent(1) == 80);
  CHECK(heddle::polar(gpu, HostView<double***>("a", 3, 0, 0)).status(2) == Status::ok);
  const auto wide =
      heddle::svd(gpu, HostView<double***>("a", 2, 0, 3), {.factors = heddle::Factors::full});
  CHECK(wide.status(1) == Status::ok);
  CHECK(same_bits(Dense::of(wide.vh, 1), Dense::identity(3)));
}

TEST_CASE("a GPU plan solves smaller matrices in place, and tells its route") {
  const Gpu gpu = EACH_GPU();
  const batched::Syev<Gpu, double> syev(gpu, 70, 3);
  CHECK_THAT(syev.describe(), Catch::Matchers::ContainsSubstring(simt::device_of(gpu).architecture +
                                                                 ": blocked reduction"));
  for (const Index n : {1, 4, 20, 33, 70}) {
    const auto all = random_samples<double>(3, n, n);
    const auto a = batch_of<double>(all);
    const HostView<double**> w("w", 3, n);
    const HostView<Status*> status("status", 3);
    syev(a, w, status);
    gpu.fence();
    const Dense z = Dense::of(a, 2);
    check_ratios(ratios(all[2].a, z, values_of(w, 2), z.adjoint(), precision_of<double>()));
  }
}

TEMPLATE_TEST_CASE("larger matrices are solved on a GPU, with any knobs", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const Gpu gpu = EACH_GPU();
  std::mt19937 random(sizeof(S) + heddle::Complex<S> + simt::device_of(gpu).warp_size);
  const auto some = [&](int least, int most) {
    return least - 1 +
           static_cast<int>(
               std::pow(most - least + 2, std::uniform_real_distribution<double>()(random)));
  };
  for (int round = 0; round < 6; ++round) {
    const heddle::Settings forced{
        {settings::tune_eigh_warp_up_to, 0},
        {settings::tune_svd_warp_up_to, 0},
        {settings::tune_two_stage_from, round % 2 * 999},
        {settings::tune_ormqr_block_size, some(3, 256)},
        {settings::tune_gebrd_block_size, some(1, 256)},
        {settings::tune_sytrd_block_size, some(1, 256)},
        {settings::tune_sytrd_fuse_panel_update, some(0, 1)},
        {settings::tune_latrd_wg_hint, 64 << some(0, 3)},
        {settings::tune_sy2sb_bandwidth, some(2, 128)},
        {settings::tune_sy2sb_ormqr_nb, some(3, 256)},
        {settings::tune_sb2st_back_tile, 1 << some(0, 3)},
        {settings::tune_sb2st_back_subs, 4 << some(0, 2)},
        {settings::tune_stedc_recursion_threshold, some(4, 256)},
        {settings::tune_stedc_merge_variant, round % 3 == 0 ? "fused" : "fused_cta"},
        {settings::tune_stedc_threads_per_root, 1 << some(0, 5)},
        {settings::tune_stedc_wg_multiplier, some(1, 8)}};
    const heddle::Settings knobs = round == 0 ? heddle::Settings{} : forced;
    const Index n = round == 0 ? (emulated ? 131 : 531) : some(40, 110), m = some(33, 200);
    CAPTURE(round, m, n);
    const auto a = batch_of<S>(random_samples<S>(1, n, n)),
               x = batch_of<S>(random_samples<S>(1, m, n));
    const auto b = batch_of<S>(Samples::of<S>().positive_definite(n));
    const auto eigh = heddle::eigh(gpu, a, b, {.settings = knobs});
    check_ratios(pair_ratios(Dense::of(a, 0), Dense::of(b, 0), values_of(eigh.w, 0),
                             Dense::of(eigh.v, 0), precision));
    const auto svd = heddle::svd(gpu, x, {.factors = heddle::Factors::full, .settings = knobs});
    check_ratios(ratios(Dense::of(x, 0), Dense::of(svd.u, 0), values_of(svd.s, 0),
                        Dense::of(svd.vh, 0), precision));
  }
}

TEMPLATE_TEST_CASE("a block solves a matrix of up to 64 x 64 in its shared memory", "",
                   EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const Gpu gpu = EACH_SPACE();
  auto samples = Samples::of<S>();
  const Index largest = heddle::Complex<S> ? 36 : 48;  // which fits on every device
  for (const auto& [m, n] : {std::pair<Index, Index>{33, 33}, {largest, largest}, {150, 9}}) {
    CAPTURE(m, n);
    CHECK(batched::Gesvd<Gpu, S>(gpu, m, n, 2).choice().name == "QR_ITERATION");
    const auto a = batch_of<S>({{"", samples.random(m, n)}, {"", samples.random(m, n)}});
    a(0, 1, 0) = NAN;
    const auto [u, s, vh, status] = heddle::svd(gpu, a);
    CHECK((status(0) == Status::not_finite && status(1) == Status::ok));
    check_ratios(
        ratios(Dense::of(a, 1), Dense::of(u, 1), values_of(s, 1), Dense::of(vh, 1), precision));
    if (m != n) continue;
    const auto h = batch_of<S>(samples.random(n, n).hermitian()),
               b = batch_of<S>(samples.positive_definite(n));
    const auto pairs = heddle::eigh(gpu, h, b);
    check_ratios(pair_ratios(Dense::of(h, 0), Dense::of(b, 0), values_of(pairs.w, 0),
                             Dense::of(pairs.v, 0), precision));
  }
}

TEST_CASE("on a GPU, the threads that share a root change only its rounding") {
  const Gpu gpu = EACH_GPU();
  using Z = Kokkos::complex<double>;
  const auto a = batch_of<Z>(random_samples<Z>(1, 40, 40));
  const auto values = [&](int threads) {
    const heddle::Settings knobs{{settings::tune_stedc_threads_per_root, threads},
                                 {settings::tune_stedc_recursion_threshold, 8},
                                 {settings::tune_eigh_warp_up_to, 0}};
    return values_of(heddle::eigh(gpu, a, {.job = heddle::Job::values, .settings = knobs}).w, 0);
  };
  const auto alone = values(1), shared = values(32);
  check_values(alone, shared, 40, precision_of<Z>());
  CHECK(alone != shared);
}

TEST_CASE("on a GPU, a policy names the route") {
  const Gpu gpu = EACH_GPU();
  const batched::Polar<Gpu, float, batched::Jacobi> polar(gpu, 3, 1, {heddle::Signs::proper});
  CHECK(polar.choice().name == "JACOBI");
  for (const Index n : {1, 3}) {
    const Dense given = random_samples<float>(1, n, n)[0].a;
    const auto f = batch_of<float>(given), r = batch_of<float>(given), s = batch_of<float>(given);
    polar(f, r, s, HostView<Status*>("status", 1));
    gpu.fence();
    check_close(Dense::of(r, 0) * Dense::of(s, 0), Dense::of(f, 0), precision_of<float>());
    CHECK(determinant(Dense::of(r, 0)) > 0);
  }
}
