// The reference kernels against mathematics.
#include "sem/support.hpp"

namespace {

using Matrix = std::array<std::array<double, 3>, 3>;

auto kinds() { return Catch::Generators::values({Kind::affine, Kind::trilinear, Kind::stored}); }

/// u_n = sum_m a[n][m] x_m + n.
template <class G>
auto linear_vector(const G& geometry, const Matrix& a, double offset = 1) {
  const auto row = [&](int n) {
    return sample(geometry, [&](double x, double y, double z) {
      return a[n][0] * x + a[n][1] * y + a[n][2] * z + n * offset;
    });
  };
  return std::array{row(0), row(1), row(2)};
}

/// Of S^2 + O^2, by Jacobi's method in extended precision.
double lambda2_of(const Matrix& g) {
  long double a[3][3] = {};
  for (int n = 0; n < 27; ++n) {
    const int i = n / 9, j = n / 3 % 3, k = n % 3;
    a[i][j] +=
        ((g[i][k] + g[k][i]) * (g[k][j] + g[j][k]) + (g[i][k] - g[k][i]) * (g[k][j] - g[j][k])) / 4;
  }
  for (int turn = 0; turn < 60; ++turn) {
    const int p = turn % 3, q = (turn + 1) % 3;
    if (a[p][q] == 0) continue;
    const long double angle = std::atan(2 * a[p][q] / (a[p][p] - a[q][q])) / 2;
    const auto rotate = [&](long double& x, long double& y) {
      std::tie(x, y) = std::pair(std::cos(angle) * x + std::sin(angle) * y,
                                 std::cos(angle) * y - std::sin(angle) * x);
    };
    for (auto& row : a) rotate(row[p], row[q]);
    for (int k = 0; k < 3; ++k) rotate(a[p][k], a[q][k]);
  }
  std::array values{a[0][0], a[1][1], a[2][2]};
  std::ranges::sort(values);
  return static_cast<double>(values[1]);
}

constexpr Matrix general{{{0.3, -1.2, 0.7}, {0.9, 0.4, -0.5}, {-0.6, 1.1, 0.2}}};
constexpr Matrix spin{{{0, -1.2, 0.7}, {1.2, 0, -0.5}, {-0.7, 0.5, 0}}};

}  // namespace

TEST_CASE("derivatives are exact on polynomials") {
  // A cubic in x, y and z has degree 3 along each direction of a straight element, and on a
  // curved one only linear functions are polynomials.
  const Kind kind = GENERATE(kinds());
  const double c = kind == Kind::stored ? 0 : 1;
  const Geometry geometry = skewed(kind, 4);
  const Field u = sample(geometry, [&](double x, double y, double z) {
    return x - 2 * y + 3 * z + c * (x * x * y + z * z * z);
  });
  const Vector gradient{
      sample(geometry, [&](double x, double y, double) { return 1 + 2 * c * x * y; }),
      sample(geometry, [&](double x, double, double) { return -2 + c * x * x; }),
      sample(geometry, [&](double, double, double z) { return 3 + 3 * c * z * z; })};

  const Field out = geometry.make_field(), expected = geometry.make_field();
  const Vector weak = random_vector(geometry, 1);
  reference<sem::Opgrad>(geometry)(u, weak);
  for (int m = 0; m < 3; ++m) {
    reference<sem::Dudxyz>(geometry)(u, out, static_cast<Axis>(m));
    CHECK(difference(out, gradient[m]) < 1e-12);
    reference<sem::Mass>(geometry)(gradient[m], expected);
    CHECK(difference(weak[m], expected) < 1e-12);
  }

  const Vector v = random_vector(geometry, 2);
  reference<sem::Conv1>(geometry)(v, u, out);
  for (std::size_t p = 0; p < out.size(); ++p) {
    expected.data()[p] = 0;
    for (int m = 0; m < 3; ++m) expected.data()[p] += v[m].data()[p] * gradient[m].data()[p];
  }
  CHECK(difference(out, expected) < 1e-12);
}

TEST_CASE("Helmholtz gives the integral of h1 grad u . grad v + h2 u v") {
  const Geometry geometry(Space{}, cube(GENERATE(Kind::affine, Kind::trilinear)), 7);
  const Field u = sample(geometry, [](double x, double y, double) { return x * x * y; });
  const Field v = sample(geometry, [](double x, double y, double z) { return x * z + y; });
  const Field h1 = sample(geometry, [](double, double, double z) { return 1 + z; });
  const Field h2 = sample(geometry, [](double, double y, double) { return y; });
  const Field out = geometry.make_field();
  const auto helmholtz = reference<sem::Helmholtz>(geometry);

  // grad u . grad v = 2 x y z + x^2, and u v = x^3 y z + x^2 y^2.
  helmholtz(u, out, {.h1 = 2, .h2 = 3});
  CHECK(difference(dot(v, out), 2 * (1.0 / 4 + 1.0 / 3) + 3 * (1.0 / 16 + 1.0 / 9)) < 1e-13);
  helmholtz(u, out, {.h1 = h1, .h2 = h2});
  CHECK(difference(dot(v, out), 5.0 / 12 + 1.0 / 2 + 1.0 / 24 + 1.0 / 12) < 1e-13);
}

TEST_CASE("the vector and stress forms give their integrals on linear fields") {
  const Geometry geometry = skewed(GENERATE(kinds()), 5);
  const Matrix other{{{1, 0.5, 0}, {-0.25, 2, 0.75}, {1.5, 0, -1}}};
  const Vector u = linear_vector(geometry, general), v = linear_vector(geometry, other);
  double plain = 0, transposed = 0;
  for (int n = 0; n < 9; ++n) {
    plain += general[n / 3][n % 3] * other[n / 3][n % 3];
    transposed += general[n % 3][n / 3] * other[n / 3][n % 3];
  }
  const Vector out = random_vector(geometry, 1);
  reference<sem::VectorHelmholtz>(geometry)(u, out, {.h1 = 2});
  CHECK(difference(dot(v, out), 2 * plain) < 1e-11);
  const auto stress = reference<sem::StressHelmholtz>(geometry);
  stress(u, out, {.h1 = 2});
  CHECK(difference(dot(v, out), 2 * (plain + transposed)) < 1e-11);

  // A rigid motion has no stress, so only the mass term is left.
  const Vector rigid = linear_vector(geometry, spin);
  const Field expected = geometry.make_field();
  stress(rigid, out, {.h2 = 1});
  for (int n = 0; n < 3; ++n) {
    reference<sem::Mass>(geometry)(rigid[n], expected);
    CHECK(difference(out[n], expected) < 1e-11);
  }
}

TEST_CASE("the weak operators are symmetric, and cdtp is the transpose of opgrad") {
  const Geometry geometry = skewed(GENERATE(kinds()), GENERATE(3, 6));
  const Vector u = random_vector(geometry, 1), v = random_vector(geometry, 2);
  const Vector au = random_vector(geometry, 3), av = random_vector(geometry, 4);
  const Field h1 = random_field(geometry, 5, 1, 2), h2 = random_field(geometry, 6, 1, 2);
  const auto symmetric = [&](const auto& a) {
    a(u, au, {h1, h2});
    a(v, av, {h1, h2});
    CHECK(difference(dot(v, au), dot(u, av)) < 1e-11);
    CHECK(dot(u, au) > 0);
  };
  symmetric(reference<sem::StressHelmholtz>(geometry));
  symmetric(reference<sem::VectorHelmholtz>(geometry));
  reference<sem::Helmholtz>(geometry)(u[2], av[0], {h1, h2});
  CHECK(difference(av[0], au[2]) < 1e-14);

  reference<sem::Opgrad>(geometry)(u[0], au);
  for (int m = 0; m < 3; ++m) {
    reference<sem::Cdtp>(geometry)(v[m], av[m], static_cast<Axis>(m));
    CHECK(difference(dot(v[m], au[m]), dot(u[0], av[m])) < 1e-11);
  }
}

TEST_CASE("a diagonal is what the operator gives on unit vectors") {
  const Geometry geometry = skewed(GENERATE(kinds()), 3);
  const Field h1 = random_field(geometry, 1, 1, 2);
  const auto helmholtz = reference<sem::Helmholtz>(geometry);
  const auto stress = reference<sem::StressHelmholtz>(geometry);
  const Field scalar_diagonal = geometry.make_field();
  const Vector stress_diagonal = random_vector(geometry, 2), out = random_vector(geometry, 3);
  helmholtz.diagonal(scalar_diagonal, {h1, 40});
  stress.diagonal(stress_diagonal, {h1, 40});
  reference<sem::VectorHelmholtz>(geometry).diagonal(out, {h1, 40});
  for (const Field& component : out) CHECK(difference(component, scalar_diagonal) == 0);

  const Vector unit{geometry.make_field(), geometry.make_field(), geometry.make_field()};
  for (int n = 0; n < 3 * 27; ++n) {
    const int c = n / 27, p = 5 * 27 + n % 27;
    unit[c].data()[p] = 1;
    stress(unit, out, {h1, 40});
    CHECK(difference(stress_diagonal[c].data()[p], out[c].data()[p]) < 1e-13);
    helmholtz(unit[c], out[0], {h1, 40});
    CHECK(difference(scalar_diagonal.data()[p], out[0].data()[p]) < 1e-13);
    unit[c].data()[p] = 0;
  }
}

TEST_CASE("derivatives and energies converge spectrally on a curved mesh") {
  double last_slope_error = 1, last_energy_error = 1;
  for (const int lx : {4, 7, 10, 13}) {
    const Geometry geometry(Space{}, cube(Kind::stored), lx);
    const Field u =
        sample(geometry, [](double x, double y, double z) { return std::exp(x + 2 * y - z); });
    const Field out = geometry.make_field();
    reference<sem::Dudxyz>(geometry)(u, out, Axis::x);
    const double slope_error = difference(out, u);
    reference<sem::Helmholtz>(geometry)(u, out);
    const double energy = 6 * (std::expm1(2) / 2) * (std::expm1(4) / 4) * (-std::expm1(-2) / 2);
    const double energy_error = difference(dot(u, out), energy);
    CHECK(slope_error < last_slope_error / 30);
    CHECK(energy_error < std::max(last_energy_error / 300, 1e-13));
    last_slope_error = slope_error;
    last_energy_error = energy_error;
  }
  CHECK(last_slope_error < 1e-8);
}

TEMPLATE_TEST_CASE("lambda2 keeps its digits, at double and triple eigenvalues too", "", float,
                   double) {
  std::vector<Matrix> gradients{general,
                                spin,
                                {},
                                {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                {{{1, 0, 0}, {0, 1, 0}, {0, 0, -2}}},
                                {{{0, 1, 0}, {0, 0, 0}, {0, 0, 0}}}};
  std::mt19937 engine(1);
  for (int n = 0; n < 60; ++n) {
    Matrix& g = gradients.emplace_back(spin);
    for (int k = 0; k < 9; ++k)
      g[k / 3][k % 3] += std::normal_distribution<>(0, std::pow(0.1, n % 12))(engine);
  }
  const auto geometry = skewed<TestType>(Kind::affine, 2, {1, 1, 1});
  const auto out = geometry.make_field();
  const auto lambda2 = reference<sem::Lambda2>(geometry);
  const double scale = GENERATE(1e-12, 1.0, 1e12);
  for (Matrix g : gradients) {
    const double expected = lambda2_of(g);
    for (int k = 0; k < 9; ++k) g[k / 3][k % 3] *= scale;
    lambda2(linear_vector(geometry, g, scale), out);
    CHECK(std::abs(out.data()[3] / scale / scale - expected) <
          100 * std::numeric_limits<TestType>::epsilon());
  }
}
