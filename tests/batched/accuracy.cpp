// Every route against LAPACK's ratios and known spectra. Each batch mixes all the families.
#include <array>
#include <limits>

#include "batched/support.hpp"

namespace {

using heddle::Factors;
using heddle::Job;
using heddle::Triangle;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// NaN in all that must not be read.
std::vector<Sample> only(Triangle triangle, std::vector<Sample> samples) {
  for (Sample& sample : samples) {
    for (Index j = 0; j < sample.a.n; ++j) {
      sample.a(j, j).imag(not_a_number);
      for (Index i = 0; i < j; ++i)
        (triangle == Triangle::lower ? sample.a(i, j) : sample.a(j, i)) = not_a_number;
    }
  }
  return samples;
}

std::vector<double> rising(std::vector<double> values) {
  std::ranges::reverse(values);
  return values;
}

}  // namespace

TEMPLATE_TEST_CASE("eigh passes LAPACK's tests on every route", "", EACH_SCALAR) {
  constexpr Precision precision = precision_of<TestType>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 33, 47, 56, 65, 110}) {
    if (too_slow(n, n)) continue;
    const auto all = samples.families(n, n, true);
    const Triangle triangle = n % 3 == 0 ? Triangle::upper : Triangle::lower;
    const auto a = batch_of<TestType>(only(triangle, all)), whole = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(true)) {
      const auto [w, v, status] =
          heddle::eigh(space, a, {.triangle = triangle, .settings = route.settings});
      const auto alone = heddle::eigh(
          space, a, {.job = Job::values, .triangle = triangle, .settings = route.settings});
      CHECK(alone.v.size() == 0);
      for (Index b = 0; b < std::ssize(all); ++b) {
        CAPTURE(n, route.name, all[b].name);
        REQUIRE(status(b) == Status::ok);
        REQUIRE(alone.status(b) == Status::ok);
        const auto values = values_of(w, b);
        const Dense z = Dense::of(v, b);
        CHECK(std::ranges::is_sorted(values));
        check_ratios(ratios(Dense::of(whole, b), z, values, z.adjoint(), precision));
        check_values(values_of(alone.w, b), values, 1, precision);
        if (!all[b].values.empty()) check_values(values, all[b].values, n, precision);
      }
    }
  }
}

TEMPLATE_TEST_CASE("a range of eigenpairs is that part of them all", "", EACH_SCALAR) {
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {3, 9, 40}) {
    const auto a = batch_of<TestType>(samples.random(n, n).hermitian());
    for (const NamedRoute& route : routes(true)) {
      const auto all = values_of(heddle::eigh(space, a, {.settings = route.settings}).w, 0);
      for (const auto& [first, count] :
           {std::pair<Index, Index>{0, 1}, {1, n - 2}, {n - 1, 1}, {n, 0}}) {
        CAPTURE(n, route.name, first, count);
        const auto [w, v, status] =
            heddle::eigh(space, a, {.first = first, .count = count, .settings = route.settings});
        CHECK(status(0) == Status::ok);
        std::vector<double> mixed = all;
        std::ranges::copy(values_of(w, 0), mixed.begin() + first);
        check_values(mixed, all, 1, precision_of<TestType>());
        check_ratios(pair_ratios(Dense::of(a, 0), Dense::identity(n), values_of(w, 0),
                                 Dense::of(v, 0), precision_of<TestType>()));
      }
    }
  }
}

TEMPLATE_TEST_CASE("the generalised problem has B-orthonormal vectors", "", EACH_SCALAR) {
  constexpr Precision precision = precision_of<TestType>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {1, 2, 3, 7, 18, 37, 70}) {
    if (too_slow(n, n)) continue;
    const auto all = samples.families(n, n, true);
    const Dense mass = samples.positive_definite(n);
    std::vector<Sample> masses;
    for (const Sample& sample : all) {  // of about A's size, so that no value overflows
      const int exponent =
          std::ilogb(std::max(sample.a.norm(), precision.least_normal / precision.ulp));
      masses.push_back({"", mass.scaled(exponent - static_cast<int>(masses.size() % 7))});
    }
    const Triangle triangle = n % 2 == 0 ? Triangle::upper : Triangle::lower;
    const auto a = batch_of<TestType>(all), b = batch_of<TestType>(masses);
    for (const NamedRoute& route : routes(true)) {
      const auto [w, v, status] = heddle::eigh(space, batch_of<TestType>(only(triangle, all)),
                                               batch_of<TestType>(only(triangle, masses)),
                                               {.triangle = triangle, .settings = route.settings});
      const auto last = heddle::eigh(
          space, a, b, {.job = Job::values, .first = n / 2, .settings = route.settings});
      for (Index k = 0; k < std::ssize(all); ++k) {
        CAPTURE(n, route.name, all[k].name);
        REQUIRE(status(k) == Status::ok);
        auto values = values_of(w, k), some = values;
        CHECK(std::ranges::is_sorted(values));
        check_ratios(
            pair_ratios(Dense::of(a, k), Dense::of(b, k), values, Dense::of(v, k), precision));
        std::ranges::copy(values_of(last.w, k), some.begin() + n / 2);
        check_values(some, values, n, precision);
      }
    }
  }
}

TEMPLATE_TEST_CASE("svd passes LAPACK's tests on every route", "", EACH_SCALAR) {
  constexpr Precision precision = precision_of<TestType>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1},
                             {2, 2},
                             {3, 3},
                             {4, 4},
                             {5, 5},
                             {1, 6},
                             {7, 1},
                             {3, 2},
                             {2, 3},
                             {8, 8},
                             {16, 10},
                             {10, 17},
                             {33, 33},
                             {64, 64},
                             {65, 65},
                             {90, 12},
                             {20, 101},
                             {95, 90}}) {
    if (too_slow(m, n)) continue;
    const auto all = samples.families(m, n, false);
    const auto a = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(false)) {
      const auto alone =
          heddle::svd(space, a, {.factors = Factors::none, .settings = route.settings});
      for (const Factors factors : {Factors::thin, Factors::full}) {
        if (m == n && factors == Factors::full) continue;
        const auto [u, s, vh, status] =
            heddle::svd(space, a, {.factors = factors, .settings = route.settings});
        CHECK(static_cast<Index>(u.extent(2)) == (factors == Factors::full ? m : std::min(m, n)));
        CHECK(static_cast<Index>(vh.extent(1)) == (factors == Factors::full ? n : std::min(m, n)));
        for (Index b = 0; b < std::ssize(all); ++b) {
          CAPTURE(m, n, route.name, factors, all[b].name);
          REQUIRE(status(b) == Status::ok);
          REQUIRE(alone.status(b) == Status::ok);
          const auto values = values_of(s, b);
          CHECK((std::ranges::is_sorted(rising(values)) && values.back() >= 0));
          check_ratios(
              ratios(Dense::of(a, b), Dense::of(u, b), values, Dense::of(vh, b), precision));
          check_values(values_of(alone.s, b), values, 1, precision);
          if (!all[b].values.empty())
            check_values(rising(values), all[b].values, std::max(m, n), precision);
        }
      }
    }
  }
}

TEMPLATE_TEST_CASE("the polar factors are unitary and positive", "", EACH_SCALAR) {
  constexpr Precision precision = precision_of<TestType>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {1, 2, 3, 4, 9, 20}) {
    const auto all = samples.families(n, n, false);
    const auto f = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(false)) {
      const auto [r, s, status] = heddle::polar(space, f, {.settings = route.settings});
      const auto stretches = heddle::eigh(space, s, {.job = Job::values}).w;
      for (Index b = 0; b < std::ssize(all); ++b) {
        CAPTURE(n, route.name, all[b].name);
        REQUIRE(status(b) == Status::ok);
        const Dense rotation = Dense::of(r, b), stretch = Dense::of(s, b);
        check_close(rotation * stretch, Dense::of(f, b), precision);
        check_close(rotation.adjoint() * rotation, Dense::identity(n), precision);
        CHECK(stretch.entries == stretch.adjoint().entries);
        if (!all[b].values.empty())
          check_values(values_of(stretches, b), all[b].values, n, precision);
      }
    }
  }
}

TEMPLATE_TEST_CASE("proper signs give rotations, for singular and inverted matrices too", "",
                   EACH_REAL) {
  constexpr Precision precision = precision_of<TestType>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {1, 2, 3, 4, 5, 12}) {
    auto all = samples.families(n, n, false);
    const Index families = std::ssize(all);
    for (int more = 0; more < 20; ++more) all.push_back({"random", samples.random(n, n)});
    const auto a = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(false)) {
      const auto [u, s, vh, status] =
          heddle::svd(space, a, {.signs = heddle::Signs::proper, .settings = route.settings});
      const auto polar =
          heddle::polar(space, a, {.signs = heddle::Signs::proper, .settings = route.settings});
      for (Index b = 0; b < std::ssize(all); ++b) {
        CAPTURE(n, route.name, all[b].name);
        REQUIRE(status(b) == Status::ok);
        auto values = values_of(s, b);
        check_ratios(ratios(Dense::of(a, b), Dense::of(u, b), values, Dense::of(vh, b), precision));
        for (const auto& factor : std::array{u, vh, polar.r})
          CHECK(std::abs(determinant(Dense::of(factor, b)) - 1) < 1e-4);
        check_close(Dense::of(polar.r, b) * Dense::of(polar.s, b), Dense::of(a, b), precision);
        if (b >= families) CHECK(values.back() * determinant(Dense::of(a, b)) > 0);
        values.back() = std::abs(values.back());
        CHECK(std::ranges::is_sorted(rising(values)));
      }
    }
  }
}

TEMPLATE_TEST_CASE("values that are equal but for rounding do not stall the iterations", "",
                   EACH_REAL) {
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const Index n : {5, 8, 13}) {
    std::vector<Sample> all;
    std::vector<double> values(n);
    for (Index k = 0; k < n; ++k) values[k] = static_cast<double>(k % 3);
    for (int count = 0; count < (emulated ? 30 : 3000); ++count) {
      const Dense q = samples.unitary(n);
      all.push_back({"", q.times_diagonal(values) * q.adjoint()});
    }
    for (const NamedRoute& route : routes(false)) {
      const auto a = batch_of<TestType>(all);
      for (const auto& status :
           std::array{heddle::eigh(space, a, {.settings = route.settings}).status,
                      heddle::svd(space, a, {.settings = route.settings}).status}) {
        CHECK(std::count(status.data(), status.data() + status.size(), Status::ok) ==
              std::ssize(all));
      }
    }
  }
}
