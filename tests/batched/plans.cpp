// Batches, layouts, threads, statuses, workspace and wrong arguments.
#include <array>
#include <atomic>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>
#include <thread>

#include "batched/support.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

using Catch::Matchers::ContainsSubstring;

namespace {

template <class S>
HostView<S***> random_batch(Index count, Index m, Index n) {
  auto samples = Samples::of<S>();
  const HostView<S***> a("a", count, m, n);
  for (Index b = 0; b < count; ++b)
    (m == n ? samples.random(n, n).hermitian() : samples.random(m, n)).copy_to(a, b);
  return a;
}

template <class View>
auto part(const View& view, Index first, Index end) {
  return Kokkos::subview(view, Kokkos::pair<Index, Index>(first, end), Kokkos::ALL, Kokkos::ALL);
}

}  // namespace

TEMPLATE_TEST_CASE("a matrix's bits depend on neither its neighbours nor its place", "",
                   EACH_SCALAR) {
  auto samples = Samples::of<TestType>();
  for (const Index n : {2, 3, 4, 5, 7, 20, 90}) {
    auto all = samples.families(n, n, true);
    all[5].a(n - 1, 0) = std::numeric_limits<double>::quiet_NaN();
    all[18].a(0, 0) = -std::numeric_limits<double>::infinity();
    const auto a = batch_of<TestType>(all), mass = batch_of<TestType>(samples.positive_definite(n));
    const auto b = Kokkos::subview(mass, 0, Kokkos::ALL, Kokkos::ALL);
    // With these borders given, the route does not depend on the length of the batch.
    const heddle::Settings lanes{{settings::tune_eigh_lanes_up_to, 32},
                                 {settings::tune_svd_lanes_up_to, 32}};
    const heddle::SettingsScope scope(lanes);
    const auto eigh = heddle::eigh(a), general = heddle::eigh(a, b);
    const auto svd = heddle::svd(a);
    for (Index k = 0; k < std::ssize(all); ++k) {
      CAPTURE(n, all[k].name);
      const auto one = batch_of<TestType>(all[k].a);
      const Status status = k == 5 || k == 18 ? Status::not_finite : Status::ok;
      CHECK((eigh.status(k) == status && general.status(k) == status && svd.status(k) == status));
      if (status != Status::ok) {
        for (const auto& x : std::array{eigh.v, general.v, svd.u, svd.vh})
          CHECK(all_nan(Dense::of(x, k)));
        for (const auto& x : std::array{eigh.w, general.w, svd.s})
          CHECK((std::isnan(x(k, 0)) && std::isnan(x(k, n - 1))));
        continue;
      }
      const auto eigh_alone = heddle::eigh(one);
      const auto svd_alone = heddle::svd(one);
      CHECK(values_of(eigh_alone.w, 0) == values_of(eigh.w, k));
      CHECK(same_bits(Dense::of(eigh_alone.v, 0), Dense::of(eigh.v, k)));
      CHECK(same_bits(Dense::of(heddle::eigh(one, b).v, 0), Dense::of(general.v, k)));
      CHECK(values_of(svd_alone.s, 0) == values_of(svd.s, k));
      CHECK(same_bits(Dense::of(svd_alone.u, 0), Dense::of(svd.u, k)));
      CHECK(same_bits(Dense::of(svd_alone.vh, 0), Dense::of(svd.vh, k)));
    }
  }
}

TEMPLATE_TEST_CASE("threads that share one large matrix give one thread's bits", "", double,
                   Kokkos::complex<float>) {
  const auto a = random_batch<TestType>(1, 530, 530);
  const auto [w, v, status] = heddle::eigh(Host{}, a);
  const Dense z = Dense::of(v, 0);
  check_ratios(ratios(Dense::of(a, 0), z, values_of(w, 0), z.adjoint(), precision_of<TestType>()));
  CHECK(same_bits(Dense::of(heddle::eigh(OneThread{}, a).v, 0), z));
  const auto svd = heddle::svd(Host{}, a);
  check_ratios(ratios(Dense::of(a, 0), Dense::of(svd.u, 0), values_of(svd.s, 0),
                      Dense::of(svd.vh, 0), precision_of<TestType>()));
  CHECK(same_bits(Dense::of(heddle::svd(OneThread{}, a).u, 0), Dense::of(svd.u, 0)));
}

TEST_CASE("a B that is not positive definite, and values past the range, are statuses") {
  for (const NamedRoute& route : routes(false)) {
    for (const Index n : {2, 3, 21}) {
      CAPTURE(route.name, n);
      const auto a = random_batch<double>(4, n, n);
      std::vector<Sample> masses(4, {"", Dense::identity(n)});
      masses[0].a(n - 1, n - 1) = 0, masses[2].a(1, 0) = 2, masses[3].a(1, 1) = std::nan("");
      const auto [w, v, status] =
          heddle::eigh(a, batch_of<double>(masses), {.settings = route.settings});
      CHECK(std::vector(status.data(), status.data() + 4) ==
            std::vector{Status::not_positive_definite, Status::ok, Status::not_positive_definite,
                        Status::not_finite});
      CHECK((all_nan(Dense::of(v, 0)) && all_nan(Dense::of(v, 2))));
      check_values(values_of(w, 1), values_of(heddle::eigh(a).w, 1), n, precision_of<double>());

      Kokkos::deep_copy(a, std::numeric_limits<double>::max());
      CHECK(heddle::eigh(a, {.settings = route.settings}).status(0) == Status::overflow);
      CHECK(heddle::svd(a, {.settings = route.settings}).status(0) == Status::overflow);
    }
  }
  CHECK(to_string(Status::not_positive_definite) == "not positive definite");
}

TEST_CASE("layouts, single matrices and std::complex give the same results") {
  using Z = Kokkos::complex<double>;
  for (const Index n : {3, 10, 70}) {
    const auto a = random_batch<Z>(5, n, n);
    const Dense right = Dense::of(heddle::eigh(a).v, 2), u = Dense::of(heddle::svd(a).u, 2);
    const HostView<Z***, Kokkos::LayoutLeft> left("left", 5, n, n);
    const HostView<Z***, Kokkos::LayoutStride> apart("apart",
                                                     Kokkos::LayoutStride(5, 2, n, 11 * n, n, 10));
    for (Index b = 0; b < 5; ++b)
      Dense::of(a, b).copy_to(left, b), Dense::of(a, b).copy_to(apart, b);
    const HostView<const std::complex<double>***> standard(
        reinterpret_cast<std::complex<double>*>(a.data()), 5, n, n);
    CHECK(same_bits(Dense::of(heddle::eigh(left).v, 2), right));
    CHECK(same_bits(Dense::of(heddle::eigh(apart).v, 2), right));
    CHECK(same_bits(Dense::of(heddle::eigh(standard).v, 2), right));
    CHECK(same_bits(Dense::of(heddle::svd(left).u, 2), u));

    const auto [w, v, status] = heddle::eigh(Kokkos::subview(a, 2, Kokkos::ALL, Kokkos::ALL));
    CHECK(status == Status::ok);
    CHECK(same_bits(Dense::of(HostView<Z***>(v.data(), 1, n, n), 0),
                    Dense::of(heddle::eigh(part(a, 2, 3)).v, 0)));
  }
}

TEST_CASE("empty matrices and batches are fine") {
  CHECK(heddle::eigh(HostView<double***>("a", 3, 0, 0)).status(2) == Status::ok);
  CHECK(heddle::eigh(HostView<double***>("a", 0, 80, 80)).v.extent(1) == 80);
  CHECK(heddle::polar(HostView<double***>("a", 3, 0, 0)).status(2) == Status::ok);
  CHECK(heddle::svd(HostView<double***>("a", 2, 4, 0)).u.size() == 0);
  const auto wide =
      heddle::svd(HostView<double***>("a", 2, 0, 3), {.factors = heddle::Factors::full});
  CHECK(wide.status(1) == Status::ok);
  CHECK(same_bits(Dense::of(wide.vh, 1), Dense::identity(3)));
}

TEST_CASE("a plan takes any smaller call, in place too, and allocates nothing") {
  const batched::Syev<Host, double> syev(Host{}, 140, 9);
  const batched::Sygv<Host, double> sygv(Host{}, 140, 9, {.count = 1});
  const batched::Gesvd<Host, double> gesvd(Host{}, 140, 70, 9, {.factors = heddle::Factors::none});
  for (const Index n : {1, 3, 20, 64, 65, 129, 140}) {
    const Index count = 1 + n % 9, columns = std::min<Index>(n + 5, 70);
    const auto a = random_batch<double>(count, n, n), again = random_batch<double>(count, n, n),
               tall = random_batch<double>(count, n, columns);
    const auto mass = batch_of<double>(Samples::of<double>().positive_definite(n));
    const auto b = Kokkos::subview(mass, 0, Kokkos::ALL, Kokkos::ALL);
    const auto right = heddle::eigh(a), general = heddle::eigh(a, b, {.count = 1});
    const HostView<double**> w("w", count, n), least("least", count, 1),
        s("s", count, std::min(n, columns));
    const HostView<Status*> status("status", count);

    static int allocations;
    allocations = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](auto, const char*, const void*, std::uint64_t) { ++allocations; });
    syev(a, w, status), sygv(again, b, least, status), gesvd(tall, s, status);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    CHECK(allocations == 0);

    CHECK(same_bits(Dense::of(a, count - 1), Dense::of(right.v, count - 1)));
    CHECK(same_bits(Dense::of(again, 0).block(0, 0, n, 1), Dense::of(general.v, 0)));
    check_values(values_of(s, 0), values_of(heddle::svd(tall).s, 0), 1, precision_of<double>());
  }
}

TEST_CASE("workspace grows with the threads, and not with the batch") {
  using Plan = batched::Syev<Host, double>;
  CHECK(Plan(Host{}, 100, 1000).describe() == Plan(Host{}, 100, 1'000'000'000).describe());
}

TEMPLATE_TEST_CASE("the workspace suffices for any sizes and knobs", "", EACH_SCALAR) {
  std::mt19937 random(3);
  const auto some = [&](int least, int most) {  // small ones are as likely as large ones
    return least +
           static_cast<int>(
               std::pow(most - least + 2, std::uniform_real_distribution<double>()(random))) -
           1;
  };
  for (int round = 0; round < 150; ++round) {
    const heddle::Settings knobs{{settings::tune_eigh_lanes_up_to, some(0, 80)},
                                 {settings::tune_svd_lanes_up_to, some(0, 80)},
                                 {settings::tune_eigh_values_lanes_up_to, some(0, 80)},
                                 {settings::tune_svd_values_lanes_up_to, some(0, 80)},
                                 {settings::tune_two_stage_from, some(0, 999)},
                                 {settings::tune_two_stage_values_from, some(0, 999)},
                                 {settings::tune_ormqr_block_size, some(1, 256)},
                                 {settings::tune_gebrd_block_size, some(1, 256)},
                                 {settings::tune_sytrd_block_size, some(1, 256)},
                                 {settings::tune_sy2sb_bandwidth, some(1, 256)},
                                 {settings::tune_sy2sb_ormqr_nb, some(1, 256)},
                                 {settings::tune_sb2st_back_tile, 1 << round % 4},
                                 {settings::tune_stedc_recursion_threshold, some(4, 256)}};
    const Index n = some(1, 160), m = round % 4 == 0 ? n : some(1, 400);
    CAPTURE(round, m, n);
    const auto a = random_batch<TestType>(1, n, n), x = random_batch<TestType>(1, m, n);
    const heddle::EighOptions options{.job = static_cast<heddle::Job>(random() % 2),
                                      .settings = knobs};
    check_values(values_of(heddle::eigh(a, options).w, 0),
                 values_of(heddle::eigh(a, batch_of<TestType>(Dense::identity(n)), options).w, 0),
                 n, precision_of<TestType>());
    check_values(values_of(heddle::svd(x, {.factors = static_cast<heddle::Factors>(round % 3),
                                           .settings = knobs})
                               .s,
                           0),
                 values_of(heddle::svd(x).s, 0), n, precision_of<TestType>());
    const auto signs =
        heddle::Complex<TestType> ? heddle::Signs::nonnegative : heddle::Signs::proper;
    CHECK(heddle::polar(a, {signs, knobs}).status(0) == Status::ok);
  }
}

TEST_CASE("a plan for no eigenpairs takes a null view of vectors") {
  const auto a = random_batch<double>(9, 30, 30);
  const HostView<Status*> status("status", 9);
  const batched::Syev<Host, double> plan(
      Host{}, 30, 9, {.count = 0, .settings = {{settings::tune_eigh_values_lanes_up_to, 0}}});
  double* const null = nullptr;
  Kokkos::deep_copy(status, Status::overflow);
  plan(a, HostView<double**>(null, 9, 0), HostView<double***>(null, 9, 30, 0), status);
  CHECK(std::count(status.data(), status.data() + 9, Status::ok) == 9);
}

TEST_CASE("a plan tells its route, and each knob's value and origin") {
  using Plan = batched::Syev<Host, float>;
  CHECK_THAT(Plan(Host{}, 3, 1).describe(),
             ContainsSubstring("Jacobi") && ContainsSubstring("(table)"));
  const Variable width("HEDDLE_TUNE_SYTRD_BLOCK_SIZE", "7"),
      lanes("HEDDLE_TUNE_EIGH_LANES_UP_TO", "9");
  CHECK_THAT(Plan(Host{}, 3, 1, {.settings = {{settings::tune_eigh_lanes_up_to, 2}}}).describe(),
             ContainsSubstring("blocked") &&
                 ContainsSubstring("SYTRD_BLOCK_SIZE = 7 (environment)") &&
                 ContainsSubstring("EIGH_LANES_UP_TO = 2 (code)"));
  CHECK_THAT(
      Plan(Host{}, 3, 1, {.settings = {{settings::tune_sytrd_block_size, " auto"}}}).describe(),
      !ContainsSubstring("= 7"));
  CHECK_ERROR(
      Plan(Host{}, 3, 1, {.settings = {{settings::tune_sytrd_block_size, "16x"}}}),
      "HEDDLE_TUNE_SYTRD_BLOCK_SIZE is \"16x\", but must be an integer from 1 to 256, or AUTO");
  CHECK_ERROR(Plan(Host{}, 3, 1, {.settings = {{settings::tune_sb2st_back_tile, 3}}}),
              "one of AUTO, 1, 2, 4, 8");
}

TEST_CASE("wrong arguments are named before anything is written") {
  const auto a = random_batch<double>(4, 3, 3), tall = random_batch<double>(4, 3, 2);
  const HostView<double**> w("w", 4, 3);
  const HostView<Status*> status("status", 4);
  const batched::Syev<Host, double> syev(Host{}, 3, 4),
      values(Host{}, 3, 4, {.job = heddle::Job::values});
  CHECK_ERROR(heddle::eigh(tall), "a must be square, but is 3 x 2");
  CHECK_ERROR(heddle::polar(tall), "f must be square");
  CHECK_ERROR(heddle::eigh(a, tall), "b must have extents (4, 3, 3), but has (4, 3, 2)");
  CHECK_ERROR(heddle::eigh(a, {.first = 4}), "first must be from 0 to 3, but is 4");
  CHECK_ERROR(heddle::eigh(a, {.first = 1, .count = 3}), "count must be from 0 to 2, but is 3");
  CHECK_ERROR(heddle::svd(tall, {.signs = heddle::Signs::proper}), "proper signs must be square");
  CHECK_ERROR(heddle::svd(a, {heddle::Factors::none, heddle::Signs::proper}), "need the factors");
  CHECK_ERROR(heddle::polar(random_batch<Kokkos::complex<float>>(1, 2, 2), {heddle::Signs::proper}),
              "need a real matrix");
  CHECK_ERROR(syev(random_batch<double>(4, 5, 5), w, status),
              "at most the plan's 3 x 3 in a batch of 4");
  CHECK_ERROR(syev(part(a, 0, 2), w, status), "w must have extents (2, 3), but has (4, 3)");
  CHECK_ERROR(syev(a, w, tall, status), "v must have extents (4, 3, 3)");
  CHECK_ERROR(syev(a, w, HostView<Status*>("status", 3)),
              "status must have extents (4), but has (3)");
  CHECK_ERROR(values(a, w, a, status), "the plan's job is values");
  CHECK_ERROR((batched::Gesvd<Host, double>(Host{}, 3, 3, 4)(a, w, status)), "u is needed");
  CHECK_ERROR((batched::Syev<Host, double>(Host{}, -1, 4)), "must have sides from 0 to 67108864");
  CHECK_ERROR((batched::Gesvd<Host, double>(Host{}, Index{1} << 40, 2, 4)),
              "must have sides from 0 to");
  CHECK(values_of(w, 0) == std::vector<double>(3));
  CHECK(same_bits(Dense::of(a, 3), Dense::of(random_batch<double>(4, 3, 3), 3)));
}

TEST_CASE("results may replace the input or lie beside it, but not overlap it") {
  using Range = std::pair<int, int>;
  const auto given = random_batch<double>(3, 4, 4);
  const HostView<double***> all("all", 3, 4, 9);
  const auto columns = [&](int first) {
    return Kokkos::subview(all, Kokkos::ALL, Kokkos::ALL, Range(first, first + 4));
  };
  const auto column = [&](int j) { return Kokkos::subview(all, Kokkos::ALL, Kokkos::ALL, j); };
  const HostView<Status*> status("status", 3);
  const batched::Syev<Host, double> syev(Host(), 4, 3);
  for (Index b = 0; b < 3; ++b) Dense::of(given, b).copy_to(columns(0), b);
  CHECK_ERROR(syev(columns(0), column(8), columns(3), status),
              "v must not share its memory with a");
  CHECK_ERROR(syev(columns(0), column(7), columns(4), status),
              "v must not share its memory with w");
  CHECK_ERROR(syev(columns(0), column(2), status), "w must not share its memory with a");
  const batched::Polar<Host, double> polar(Host(), 4, 3);
  CHECK_ERROR(polar(columns(0), columns(4), columns(5), status),
              "s must not share its memory with r");
  CHECK_ERROR(batched::geqrf(Host(), columns(0), column(1)), "must not share its memory with");
  for (const int first : {4, 0}) {
    syev(columns(0), column(8), columns(first), status);
    CHECK(values_of(column(8), 2) == values_of(heddle::eigh(given).w, 2));
  }
}

TEST_CASE("copies of a plan in several threads are right, or refuse") {
  const auto a = random_batch<double>(1, 90, 90);
  const batched::Syev<OneThread, double> plan(OneThread(), 90, 1);
  const std::vector<double> right = values_of(heddle::eigh(OneThread(), a).w, 0);
  std::atomic<int> solved = 0, wrong = 0;
  const auto work = [&, plan](const HostView<double**>& w, const HostView<double***>& v,
                              const HostView<Status*>& status) {
    for (int n = 0; n < 30; ++n) {
      try {
        plan(a, w, v, status);
        ++(values_of(w, 0) == right ? solved : wrong);
      } catch (const heddle::Error& error) {
        wrong += !std::string_view(error.what())
                      .starts_with("this plan or a copy of it is in another call");
      }
    }
  };
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads)
    thread = std::jthread(work, HostView<double**>("w", 1, 90), HostView<double***>("v", 1, 90, 90),
                          HostView<Status*>("status", 1));
  threads.clear();
  CHECK((solved > 0 && wrong == 0));
}
