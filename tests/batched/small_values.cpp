// The small values of graded matrices, against Jacobi's method in long double, which finds them to
// all their digits.
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "batched/support.hpp"

namespace {

template <class S>
constexpr bool single = precision_of<S>().ulp > 1e-10;

using Long = std::complex<long double>;

/// Falling. For a positive definite matrix, they are its eigenvalues too.
std::vector<double> true_values(const Dense& given) {
  std::vector<std::vector<Long>> a(given.n);
  for (Index j = 0; j < given.n; ++j)
    a[j].assign(&given.entries[j * given.m], &given.entries[j * given.m] + given.m);
  const auto dot = [](const std::vector<Long>& x, const std::vector<Long>& y) {
    Long sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
    return sum;
  };
  for (bool turned = true; std::exchange(turned, false);) {
    for (Index p = 0; p < given.n; ++p) {
      for (Index q = p + 1; q < given.n; ++q) {
        const long double x = dot(a[p], a[p]).real(), y = dot(a[q], a[q]).real();
        const Long between = dot(a[p], a[q]);
        if (std::abs(between) <= 1e-17L * std::sqrt(x * y)) continue;
        const long double z = (y - x) / (2 * std::abs(between));
        const long double t = std::copysign(1.0L, z) / (std::abs(z) + std::hypot(1.0L, z)),
                          c = 1 / std::hypot(1.0L, t);
        const Long s = c * t * between / std::abs(between);
        for (Index i = 0; i < given.m; ++i) {
          const Long first = a[p][i];
          a[p][i] = c * first - std::conj(s) * a[q][i], a[q][i] = s * first + c * a[q][i];
        }
        turned = true;
      }
    }
  }
  std::vector<double> values(given.n);
  for (Index j = 0; j < given.n; ++j)
    values[j] = static_cast<double>(std::sqrt(dot(a[j], a[j]).real()));
  std::ranges::sort(values, std::greater());
  return values;
}

/// From 1 down over some decades: falling, rising and shuffled.
std::vector<std::vector<double>> gradings(Index n, double decades) {
  std::vector<double> falling(n);
  for (Index i = 0; i < n; ++i)
    falling[i] = std::pow(10, -decades * static_cast<double>(i) / static_cast<double>(n - 1));
  std::vector<double> shuffled = falling;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(n));
  return {falling, {falling.rbegin(), falling.rend()}, shuffled};
}

/// Second differences, with some values held by a penalty.
Dense penalised(Index n, double penalty, std::initializer_list<Index> held) {
  Dense a{n, n};
  for (Index i = 0; i < n; ++i) {
    a(i, i) = std::ranges::count(held, i) > 0 ? penalty : 2.5;
    if (i > 0) a(i, i - 1) = a(i - 1, i) = -1;
  }
  return a;
}

template <class S>
std::vector<Sample> definite(Index n, double decades, double penalty) {
  std::vector<Sample> all{{"penalties at the ends", penalised(n, penalty, {0, n - 1})},
                          {"a penalty in the middle", penalised(n, penalty, {n / 2})},
                          {"a penalty before the middle", penalised(n, penalty, {n / 2 - 1})}};
  const Dense b = Samples::of<S>().positive_definite(n);
  for (const auto& scales : gradings(n, decades / 2))
    all.push_back(
        {"covariance", b.times_diagonal(scales).adjoint().times_diagonal(scales).hermitian()});
  all.push_back({"not graded", b});
  return all;
}

template <class S>
void check_digits(const HostView<S***>& a, Index b, const std::vector<double>& found,
                  double loss = 1) {
  const std::vector<double> right = true_values(Dense::of(a, b));
  double worst = 0;
  for (std::size_t k = 0; k < right.size(); ++k) {
    if (const double error = std::abs(found.at(k) / right[k] - 1); !(error <= worst)) worst = error;
  }
  CHECK(worst / precision_of<S>().ulp / static_cast<double>(right.size()) <
        loss * (single<S> ? 100 : 1e4));
}

/// But for the manual's exceptions on the blocked route.
bool is_promised(const Sample& sample, const NamedRoute& route, Index m, Index n) {
  const bool blocked = route.name != std::string("shipped") || m * n > Index{32} * 32;
  if (!blocked || sample.name.find("penalt") != std::string::npos) return true;
  return !on_gpu && sample.name != "alternating units";
}

}  // namespace

TEMPLATE_TEST_CASE("eigh keeps the small values of graded matrices and of penalties", "",
                   EACH_SCALAR) {
  const auto space = EACH_SPACE();
  for (const Index n : {3, 4, 5, 9, 20, 37}) {
    const auto all = definite<TestType>(n, single<TestType> ? 9 : 30, 1e20);
    const auto a = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(false)) {
      const auto [w, v, status] = heddle::eigh(space, a, {.settings = route.settings});
      const auto alone =
          heddle::eigh(space, a, {.job = heddle::Job::values, .settings = route.settings});
      for (Index b = 0; b < std::ssize(all); ++b) {
        CAPTURE(n, route.name, b, all[b].name);
        for (std::vector<double> values : {values_of(w, b), values_of(alone.w, b)}) {
          std::ranges::reverse(values);
          if (is_promised(all[b], route, n, n)) check_digits(a, b, values);
        }
        const Dense vectors = Dense::of(v, b);
        check_ratios(examples::ratios(Dense::of(a, b), vectors, values_of(w, b), vectors.adjoint(),
                                      precision_of<TestType>()));
      }
    }
  }
}

TEMPLATE_TEST_CASE("svd keeps the small values of scaled rows and columns, and of penalties", "",
                   EACH_SCALAR) {
  const auto space = EACH_SPACE();
  auto samples = Samples::of<TestType>();
  for (const auto& [m, n] :
       {std::pair<Index, Index>{3, 3}, {5, 5}, {9, 9}, {13, 4}, {20, 20}, {60, 6}, {37, 37}}) {
    const double decades = single<TestType> ? 9 : 30;
    std::vector<Sample> all;
    if (m == n)
      all.push_back({"penalties", penalised(n, single<TestType> ? 1e9 : 1e20, {0, n / 2})});
    if (m == n && n < 30) {
      std::vector<double> units(n, 1);
      for (Index i = 1; i < n; i += 2) units[i] = single<TestType> ? 1e-4 : 1e-8;
      all.push_back({"alternating units",
                     penalised(n, 0, {}).times_diagonal(units).adjoint().times_diagonal(units)});
    }
    const Dense b = samples.unitary(m).block(0, 0, m, n) * samples.positive_definite(n);
    for (const auto& scales : gradings(n, decades)) {
      all.push_back({"scaled columns", b.times_diagonal(scales)});
      if (m == n) all.push_back({"scaled rows", b.times_diagonal(scales).adjoint()});
    }
    const auto a = batch_of<TestType>(all);
    for (const NamedRoute& route : routes(false)) {
      const auto [u, s, vh, status] = heddle::svd(space, a, {.settings = route.settings});
      for (Index at = 0; at < std::ssize(all); ++at) {
        CAPTURE(m, n, route.name, at, all[at].name);
        // Of these, LAPACK's gesvd keeps half of the digits, and sorting would keep none.
        const double loss = all[at].name != "alternating units" ? 1 : single<TestType> ? 1e2 : 1e4;
        if (is_promised(all[at], route, m, n)) check_digits(a, at, values_of(s, at), loss);
        check_ratios(examples::ratios(Dense::of(a, at), Dense::of(u, at), values_of(s, at),
                                      Dense::of(vh, at), precision_of<TestType>()));
      }
    }
  }
}

// The product of the values is that of the diagonal, and the least one decides it.
TEST_CASE("svd finds a bidiagonal matrix's values to all digits") {
  const auto space = EACH_SPACE();
  for (const Index n : {8, 30, 100}) {
    if (on_gpu && n > 30) continue;
    std::vector<std::vector<double>> diagonals = gradings(n, 40);
    diagonals.emplace_back(n, 1);
    for (const auto& d : diagonals) {
      Dense a{n, n};
      for (Index i = 0; i < n; ++i) {
        a(i, i) = d[i];
        if (i + 1 < n) a(i, i + 1) = 2.5 * std::min(d[i], d[i + 1]);
      }
      const auto [u, s, vh, status] = heddle::svd(space, batch_of<double>(a));
      double logarithm = 0;
      for (Index i = 0; i < n; ++i) logarithm += std::log(s(0, i)) - std::log(d[i]);
      CAPTURE(n, d[0], d[1]);
      CHECK(std::abs(logarithm) < 1e-11);
      check_ratios(examples::ratios(a, Dense::of(u, 0), values_of(s, 0), Dense::of(vh, 0),
                                    precision_of<double>()));
    }
  }
}
