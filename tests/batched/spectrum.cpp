// Eigenpairs in an interval, a few eigenpairs, and functions of a matrix.
#include <numeric>

#include "batched/support.hpp"
#include "support/errors.hpp"

namespace {

using heddle::Interval;

/// With the values first, first + 1 and so on.
Dense counting_from(Samples& samples, Index n, double first) {
  std::vector<double> values(n);
  std::iota(values.begin(), values.end(), first);
  const Dense q = samples.unitary(n);
  return (q.times_diagonal(values) * q.adjoint()).hermitian();
}

struct Root {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return heddle::simd::sqrt(x);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("an interval picks each matrix's own pairs", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const NamedRoute& route : routes(false)) {
    for (const Index n : {4, 13, 90}) {
      if (too_slow(n, n)) continue;
      CAPTURE(route.name, n);
      const auto a = batch_of<S>({{"", counting_from(samples, n, 0)},
                                  {"", counting_from(samples, n, 3)},
                                  {"", counting_from(samples, n, 50)},
                                  {"", counting_from(samples, n, 0)}});
      a(3, 1, 0) = NAN;
      const auto [w, v, found, status] =
          heddle::eigh(space, a, Interval(0.5, 3.5), {.settings = route.settings});
      REQUIRE((w.extent(1) == 3 && v.extent(2) == 3));
      CHECK((found(0) == 3 && found(1) == 1 && found(2) == 0 && found(3) == 0));
      CHECK(
          (status(2) == Status::ok && status(3) == Status::not_finite && all_nan(Dense::of(v, 3))));
      check_values(values_of(w, 0), {1, 2, 3}, n * n, precision);
      check_values(values_of(w, 1), {3, 0, 0}, n * n, precision);
      check_ratios(pair_ratios(Dense::of(a, 0), Dense::identity(n), values_of(w, 0),
                               Dense::of(v, 0), precision));
      check_ratios(pair_ratios(Dense::of(a, 1), Dense::identity(n), {{w(1, 0)}},
                               Dense::of(v, 1).block(0, 0, n, 1), precision));
      CHECK(Dense::of(v, 1).block(0, 1, n, 2).norm() + Dense::of(v, 2).norm() == 0);

      // A plan with space for two, on a pencil whose values are half of those.
      const HostView<RealFor<S>**> two("two", 4, 2);
      const auto b =
          Kokkos::subview(batch_of<S>(Dense::identity(n).scaled(1)), 0, Kokkos::ALL, Kokkos::ALL);
      const batched::Sygv<TestSpace, S> plan(
          space, n, 4, {.job = heddle::Job::values, .count = 2, .settings = route.settings});
      plan(a, b, Interval(-HUGE_VAL, 1.25), two, {}, found, status);
      space.fence();
      CHECK((found(0) == 3 && found(1) == 0 && two(1, 0) == 0));
      check_values(values_of(two, 0), {0, 0.5}, n * n, precision);
    }
  }
}

TEST_CASE("an interval holds its upper end alone, and must be one") {
  const auto space = EACH_SPACE();
  const HostView<double**> a("a", 5, 5);
  for (int j = 0; j < 5; ++j) a(j, j) = 4 - j;
  const auto [w, v, found, status] = heddle::eigh(space, a, Interval(1, 3));
  CHECK((found == 2 && w.extent(0) == 2 && w(0) == 2 && w(1) == 3 && std::abs(v(1, 1)) == 1));
  CHECK(heddle::eigh(space, HostView<double**>("none", 0, 0), Interval(1, 3)).found == 0);
  CHECK_ERROR(heddle::eigh(space, a, Interval(3, 1)),
              "must not end before it starts, but is from 3 to 1");
  CHECK_ERROR(heddle::eigh(space, a, Interval(1, 3), {.first = 1}),
              "first must be 0 with an interval");
}

TEMPLATE_TEST_CASE("a few eigenpairs are as right as all of them", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  const Index n = emulated ? 18 : 130;
  const auto all = Samples::of<S>().families(n, n, true);
  const auto a = batch_of<S>(all);
  const heddle::Settings blocked{{settings::tune_eigh_lanes_up_to, 0}};
  const auto every = heddle::eigh(space, a, {.job = heddle::Job::values}).w;
  for (const Index first : {Index{0}, n / 2, n - 9}) {
    const auto [w, v, status] =
        heddle::eigh(space, a, {.first = first, .count = 9, .settings = blocked});
    for (Index at = 0; at < std::ssize(all); ++at) {
      CAPTURE(all[at].name, first);
      CHECK(status(at) == Status::ok);
      check_ratios(pair_ratios(Dense::of(a, at), Dense::identity(n), values_of(w, at),
                               Dense::of(v, at), precision));
      std::vector<double> mixed = values_of(every, at);
      std::ranges::copy(values_of(w, at), mixed.begin() + first);
      check_values(mixed, values_of(every, at), n, precision);
    }
  }
}

TEMPLATE_TEST_CASE("the square root of a matrix squares to it", "", EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const NamedRoute& route : routes(false)) {
    for (const Index n : {1, 3, 13, 70}) {
      if (too_slow(n, n)) continue;
      CAPTURE(route.name, n);
      const Dense given = samples.positive_definite(n);
      const auto a = batch_of<S>({{"", counting_from(samples, n, -1)}, {"", given}});
      for (Index i = 1; i < n; ++i) a(1, i, 0) = NAN;
      const heddle::FunmOptions options{heddle::Triangle::upper, route.settings};
      const auto [x, status] = heddle::funm(space, a, Root{}, options);
      CHECK((status(0) == Status::out_of_domain && all_nan(Dense::of(x, 0)) &&
             status(1) == Status::ok));
      const Dense root = Dense::of(x, 1);
      check_close(root * root, given, precision_of<S>());
      CHECK((root - root.adjoint()).norm() == 0);

      const batched::Funm<TestSpace, S, Root> plan(space, n + 30, 2, {}, options);
      plan(a, a, status);
      space.fence();
      check_close(Dense::of(a, 1), root, precision_of<S>());
    }
  }
}
