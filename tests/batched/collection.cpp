// The STCollection's tridiagonal and bidiagonal matrices, which have broken other solvers.
#include <fstream>

#include "batched/support.hpp"
#include "support/data.hpp"

namespace {

constexpr Index largest = sweeps || on_gpu ? 9999 : 700;

/// A host's threads would only be in each other's way.
template <class Space>
auto alone(const Space& space) {
  if constexpr (std::same_as<Space, Host>) {
    return OneThread{};
  } else {
    return space;
  }
}

/// Calls f(d, e, reference values), scaled into the range of a float if S is one.
template <class S, class F>
void each_matrix(bool bidiagonal, Index most, const F& f) {
  int seen = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test_data("stcollection"))) {
    auto path = entry.path();
    if (path.extension() != ".dat" || path.filename().string().starts_with("B_") != bidiagonal)
      continue;
    std::ifstream data(path), reference(path.replace_extension(".ref"));
    Index n = 0, row = 0;
    data >> n, reference >> n;
    std::vector<double> d(n), e(n), right(n);
    for (Index i = 0; i < n; ++i) data >> row >> d[i] >> e[i], reference >> right[i];
    CAPTURE(path.stem().string());
    REQUIRE((data && reference));
    if (n > (emulated ? 70 : most)) continue;
    const double scale = sizeof(S) == 4 ? std::max(std::abs(right[0]), std::abs(right.back())) : 1;
    Dense a{n, n};
    for (Index i = 0; i < n; ++i) {
      a(i, i) = d[i] / scale, right[i] /= scale;
      if (i + 1 < n) a(i, i + 1) = e[i] / scale, a(i + 1, i) = bidiagonal ? 0 : e[i] / scale;
    }
    f(batch_of<S>(a), right), ++seen;
  }
  CHECK(seen >= 10);
}

}  // namespace

TEMPLATE_TEST_CASE("eigh solves the STCollection", "", EACH_REAL) {
  const auto space = EACH_SPACE();
  each_matrix<TestType>(false, largest, [&](const auto& a, const std::vector<double>& right) {
    const Index n = std::ssize(right);
    for (const NamedRoute& route : routes(true)) {
      CAPTURE(route.name);
      const auto [w, v, status] = heddle::eigh(alone(space), a, {.settings = route.settings});
      REQUIRE(status(0) == Status::ok);
      const Dense z = Dense::of(v, 0);
      check_ratios(
          ratios(Dense::of(a, 0), z, values_of(w, 0), z.adjoint(), precision_of<TestType>()));
      check_values(values_of(w, 0), right, 1, precision_of<TestType>());
      if (n > 500) break;
      check_values(values_of(heddle::eigh(alone(space), a,
                                          {.job = heddle::Job::values, .settings = route.settings})
                                 .w,
                             0),
                   right, 1, precision_of<TestType>());
    }
  });
}

TEMPLATE_TEST_CASE("steqr solves the STCollection", "", EACH_REAL) {
  const auto space = EACH_SPACE();
  each_matrix<TestType>(false, 700, [&](const auto& a, const std::vector<double>& right) {
    const Index n = std::ssize(right);
    const HostView<TestType**> d("d", 1, n), e("e", 1, n - 1);
    for (Index i = 0; i < n; ++i) d(0, i) = a(0, i, i);
    for (Index i = 0; i + 1 < n; ++i) e(0, i) = a(0, i + 1, i);
    const HostView<TestType***> v("v", 1, n, n);
    REQUIRE(batched::steqr(space, d, e, v)(0) == Status::ok);
    const Dense z = Dense::of(v, 0);
    check_ratios(
        ratios(Dense::of(a, 0), z, values_of(d, 0), z.adjoint(), precision_of<TestType>()));
    check_values(values_of(d, 0), right, n, precision_of<TestType>());
  });
}

TEMPLATE_TEST_CASE("svd solves the STCollection", "", EACH_REAL) {
  const auto space = EACH_SPACE();
  for (const bool bidiagonal : {true, false}) {
    each_matrix<TestType>(bidiagonal, 340, [&](const auto& a, std::vector<double> right) {
      for (double& value : right) value = std::abs(value);
      std::ranges::sort(right, std::greater());
      for (const NamedRoute& route : routes(false)) {
        CAPTURE(route.name);
        const auto [u, s, vh, status] = heddle::svd(alone(space), a, {.settings = route.settings});
        REQUIRE(status(0) == Status::ok);
        check_ratios(ratios(Dense::of(a, 0), Dense::of(u, 0), values_of(s, 0), Dense::of(vh, 0),
                            precision_of<TestType>()));
        check_values(values_of(s, 0), right, 1, precision_of<TestType>());
      }
    });
  }
}
