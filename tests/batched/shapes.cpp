// The routes that a CPU takes by shape and by the length of the batch.
#include <catch2/catch_approx.hpp>

#include "batched/support.hpp"

namespace {

/// Row i is weights(i) times row i % n of the unitary q, so the singular values are known.
template <class Weights>
Dense of_weighted_rows(const Dense& q, Index m, const Weights& weights,
                       std::vector<double>& values) {
  Dense a(m, q.n);
  std::vector<long double> lengths(q.n);
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < q.n; ++j) a(i, j) = weights(i) * q(i % q.n, j);
    lengths[i % q.n] = std::hypot(lengths[i % q.n], static_cast<long double>(weights(i)));
  }
  values.assign(lengths.begin(), lengths.end());
  std::ranges::sort(values, std::greater<>());
  return a;
}

}  // namespace

TEST_CASE("Auto keeps a lone matrix out of the lanes, and a policy does not") {
  const auto name = [](const auto& plan) { return plan.choice().name; };
  CHECK(name(batched::Syev<Host, double>(Host(), 40, 64)) == "QR_ITERATION");
  CHECK(name(batched::Syev<Host, double>(Host(), 40, 1)) == "DIVIDE_AND_CONQUER");
  CHECK(name(batched::Gesvd<Host, double>(Host(), 40, 40, 1)) == "DIVIDE_AND_CONQUER");
  CHECK(name(batched::Gesv<Host, double>(Host(), 16, 1, 64)) == "UNBLOCKED");
  CHECK(name(batched::Gesv<Host, double>(Host(), 40, 1, 1)) == "BLOCKED");
  CHECK(name(batched::Gesv<Host, double, batched::Unblocked>(Host(), 40, 1, 1)) == "UNBLOCKED");
}

TEMPLATE_TEST_CASE("a lone matrix of each family is solved", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  for (const Index n : {8, 11, 14, 19, 33}) {
    for (const Sample& sample : Samples::of<S>().families(n, n, true)) {
      CAPTURE(n, sample.name);
      const auto a = batch_of<S>(sample.a);
      const Dense given = Dense::of(a, 0);
      const auto [w, v, status] = heddle::eigh(a);
      const Dense z = Dense::of(v, 0);
      check_ratios(ratios(given, z, values_of(w, 0), z.adjoint(), precision));
      check_values(values_of(heddle::eigh(a, {.job = heddle::Job::values}).w, 0), values_of(w, 0),
                   n, precision);
      const auto last = heddle::eigh(a, {.first = n - 2, .count = 2});
      check_ratios(pair_ratios(given, Dense::identity(n), values_of(last.w, 0),
                               Dense::of(last.v, 0), precision));
      const auto svd = heddle::svd(a);
      check_ratios(
          ratios(given, Dense::of(svd.u, 0), values_of(svd.s, 0), Dense::of(svd.vh, 0), precision));
      check_values(values_of(heddle::svd(a, {heddle::Factors::none}).s, 0), values_of(svd.s, 0), n,
                   precision);
    }
  }
}

TEST_CASE("the values of a diagonal matrix are exact") {
  const HostView<double**> a("a", 30, 30);
  for (int j = 0; j < 30; ++j) a(j, j) = 29 + j / 7.0;
  const auto w = heddle::eigh(a, {.job = heddle::Job::values}).w;
  const auto s = heddle::svd(a, {heddle::Factors::none}).s;
  for (int j = 0; j < 30; ++j) CHECK((w(j) == a(j, j) && s(29 - j) == a(j, j)));
}

TEMPLATE_TEST_CASE("a very tall or wide SVD keeps its small values, at any scale", "",
                   EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  auto samples = Samples::of<S>();
  const double most = std::numeric_limits<RealFor<S>>::max();
  const std::function<double(Index)> weights[] = {
      [](Index i) { return 1 + static_cast<double>(i % 5); },
      [](Index i) { return i == 1234 ? 1e8 : 1; },
      [](Index i) { return i < 2500 ? 0 : 1; },
      [](Index i) { return std::pow(0.1, std::floor(static_cast<double>(i) / 1000)); },
      [&](Index) { return most / 1000; },
      [&](Index) { return 1000 / most; }};
  for (const auto& [m, n] : {std::pair<Index, Index>{9001, 3}, {4100, 20}}) {
    const Dense q = samples.unitary(n);
    for (const auto& weight : weights) {
      CAPTURE(m, n, &weight - weights);
      std::vector<double> right;
      const auto a = batch_of<S>(of_weighted_rows(q, m, weight, right));
      const auto [u, s, vh, status] = heddle::svd(a);
      REQUIRE(status(0) == Status::ok);
      check_ratios(
          ratios(Dense::of(a, 0), Dense::of(u, 0), values_of(s, 0), Dense::of(vh, 0), precision));
      const auto wide =
          heddle::svd(batch_of<S>(Dense::of(a, 0).adjoint()), {heddle::Factors::none});
      for (Index k = 0; k < n; ++k) {
        CHECK(std::abs(s(0, k) / right[k] - 1) < 500 * precision.ulp);
        CHECK(std::abs(wide.s(0, k) / right[k] - 1) < 500 * precision.ulp);
      }
      CHECK(same_bits(Dense::of(heddle::svd(OneThread{}, a).u, 0), Dense::of(u, 0)));
      a(0, m - 1, 1) = NAN;
      const auto failed = heddle::svd(a);
      CHECK((failed.status(0) == Status::not_finite && all_nan(Dense::of(failed.u, 0))));
    }
  }
}

TEMPLATE_TEST_CASE("very tall and wide least squares find the shortest solution", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  auto samples = Samples::of<S>();
  for (const auto& [n, rank] : {std::pair<Index, Index>{4, 4}, {12, 12}, {12, 7}}) {
    CAPTURE(n, rank);
    const Dense tall = samples.random(7001, rank) * samples.unitary(n).block(0, 0, rank, n);
    for (const Dense& a : {tall, tall.adjoint()}) {
      const Dense right = a.adjoint() * samples.random(a.m, 2);
      const auto fit = heddle::lstsq(batch_of<S>(a), batch_of<S>(a * right));
      CHECK((fit.status(0) == Status::ok && fit.rank(0) == rank));
      CHECK((Dense::of(fit.x, 0) - right).norm() < 200 * precision.ulp * right.norm());
    }
  }
}

// An intercept beside one column for each group. The sums of its equal terms round alike.
TEMPLATE_TEST_CASE("a redundant column of a long design matrix is found", "", EACH_REAL) {
  for (const Index m : {90, 520, 770, 1030, 2000, 2050, 4090, 7000, 130'000}) {
    for (const Index groups : {2, 3, 5}) {
      CAPTURE(m, groups);
      const HostView<TestType***> tall("tall", m < 5000 ? 16 : 1, m, groups + 1);
      for (Index at = 0; at < static_cast<Index>(tall.extent(0)) * m; ++at)
        tall(at / m, at % m, 0) = tall(at / m, at % m, 1 + at % m % groups) = 1;
      const auto one = Kokkos::subview(tall, 0, Kokkos::ALL, Kokkos::ALL);
      CHECK(heddle::pinv(tall).rank(0) == groups);
      CHECK(heddle::pinv(one).rank == groups);
      CHECK(heddle::lstsq(one, Kokkos::subview(one, Kokkos::ALL, 0)).rank == groups);
    }
  }
}

TEST_CASE("a column that is too small for the type does not count towards the rank") {
  const auto a = batch_of<double>(
      Samples::of<double>().random(50, 3).times_diagonal(std::vector{1e-80, 1e80, 1e-80}));
  const auto b = batch_of<double>(Dense::of(a, 0).block(0, 1, 50, 1));
  const auto [x, rank, status] = heddle::lstsq(a, b);
  CHECK((rank(0) == 1 && x(0, 1, 0) == Catch::Approx(1) && std::abs(x(0, 0, 0)) < 1e-100));
}

TEMPLATE_TEST_CASE("intervals that meet inside a cluster share out all its pairs", "", EACH_REAL) {
  auto samples = Samples::of<TestType>();
  constexpr Index n = 66;
  std::vector<double> values(n);
  for (Index k = 0; k < n; ++k) values[k] = std::floor(static_cast<double>(k) / 5);
  for (int trial = 0; trial < 10; ++trial) {
    const Dense q = samples.unitary(n);
    const auto a = batch_of<TestType>((q.times_diagonal(values) * q.adjoint()).hermitian());
    CHECK(heddle::eigh(a, heddle::Interval(-HUGE_VAL, 0)).found(0) +
              heddle::eigh(a, heddle::Interval(0, HUGE_VAL)).found(0) ==
          n);
  }
}

TEST_CASE("the rank is that of the singular values, however near the cutoff they lie") {
  auto samples = Samples::of<double>();
  constexpr Index n = 40;
  for (const double ratio : {0.9, 0.5, 1e-4}) {
    std::vector<double> values(n);
    for (Index k = 0; k < n; ++k)
      values[k] = std::pow(ratio, std::max<double>(0, static_cast<double>(k - 9)));
    const Dense u = samples.unitary(n), v = samples.unitary(n);
    const auto a = batch_of<double>(u.times_diagonal(values) * v.adjoint());
    for (const double rcond : {0.7, 0.02, 3e-7}) {
      CAPTURE(ratio, rcond);
      const auto [x, rank, status] = heddle::pinv(a, {.rcond = rcond});
      CHECK(rank(0) == std::ranges::count_if(values, [&](double s) { return s > rcond; }));
      std::vector<double> inverses = values;
      for (double& s : inverses) s = s > rcond ? 1 / s : 0;
      const Dense right = v.times_diagonal(inverses) * u.adjoint();
      CHECK((Dense::of(x, 0) - right).norm() < 1e-13 / rcond * right.norm());
    }
  }
}

TEST_CASE("a plan for tall matrices has the memory for every smaller one") {
  const batched::Gesvd<Host, double> svd(Host(), 6000, 40, 1);
  const batched::Gesvd<Host, double> values(Host(), 6000, 40, 1, {heddle::Factors::none});
  const batched::Lstsq<Host, double> tall(Host(), 6000, 40, 30, 1), wide(Host(), 40, 6000, 30, 1);
  const HostView<Status*> status("status", 1);
  const HostView<int*> rank("rank", 1);
  auto samples = Samples::of<double>();
  for (const auto& [m, n] :
       {std::pair<Index, Index>{6000, 40}, {6000, 14}, {1100, 39}, {5999, 2}}) {
    const Dense given = samples.random(m, n);
    const auto a = batch_of<double>(given), u = batch_of<double>(given);
    const HostView<double***> vh("vh", 1, n, n), few("few", 1, n, 30), many("many", 1, m, 30);
    const HostView<double**> s("s", 1, n), alone("alone", 1, n);
    svd(a, u, s, vh, status);
    values(a, alone, status);
    CHECK(alone(0, n - 1) == Catch::Approx(s(0, n - 1)));
    tall(a, many, few, rank, status);
    CHECK(rank(0) == n);
    wide(batch_of<double>(given.adjoint()), few, many, rank, status);
    CHECK(rank(0) == n);
  }
}
