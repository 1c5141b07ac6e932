#include "flow/support.hpp"

namespace {

double square(double x) { return x * x; }

/// Jiang and Shu's, as it is printed, with the power 3.
double textbook_weno5(const double* v, double epsilon = 1e-6) {
  const double values[] = {(2 * v[0] - 7 * v[1] + 11 * v[2]) / 6, (-v[1] + 5 * v[2] + 2 * v[3]) / 6,
                           (2 * v[2] + 5 * v[3] - v[4]) / 6};
  const double betas[] = {
      13. / 12 * square(v[0] - 2 * v[1] + v[2]) + square(v[0] - 4 * v[1] + 3 * v[2]) / 4,
      13. / 12 * square(v[1] - 2 * v[2] + v[3]) + square(v[1] - v[3]) / 4,
      13. / 12 * square(v[2] - 2 * v[3] + v[4]) + square(3 * v[2] - 4 * v[3] + v[4]) / 4};
  const double linear[] = {0.1, 0.6, 0.3};
  double above = 0, below = 0;
  for (int r = 0; r < 3; ++r) {
    const double weight = linear[r] / std::pow(epsilon + betas[r], 3);
    above += weight * values[r], below += weight;
  }
  return above / below;
}

/// Balsara and Shu's, whose indicators are printed as 240 times their value.
double textbook_weno7(const double* v) {
  const double values[] = {(-3 * v[0] + 13 * v[1] - 23 * v[2] + 25 * v[3]) / 12,
                           (v[1] - 5 * v[2] + 13 * v[3] + 3 * v[4]) / 12,
                           (-v[2] + 7 * v[3] + 7 * v[4] - v[5]) / 12,
                           (3 * v[3] + 13 * v[4] - 5 * v[5] + v[6]) / 12};
  const auto outer = [](double a, double b, double c, double d) {
    return a * (547 * a - 3882 * b + 4642 * c - 1854 * d) + b * (7043 * b - 17246 * c + 7042 * d) +
           c * (11003 * c - 9402 * d) + 2107 * d * d;
  };
  const auto inner = [](double a, double b, double c, double d) {
    return a * (267 * a - 1642 * b + 1602 * c - 494 * d) + b * (2843 * b - 5966 * c + 1922 * d) +
           c * (3443 * c - 2522 * d) + 547 * d * d;
  };
  const double betas[] = {outer(v[0], v[1], v[2], v[3]), inner(v[1], v[2], v[3], v[4]),
                          inner(v[5], v[4], v[3], v[2]), outer(v[6], v[5], v[4], v[3])};
  const double linear[] = {1, 12, 18, 4};
  double above = 0, below = 0;
  for (int r = 0; r < 4; ++r) {
    const double weight = linear[r] / std::pow(1e-6 + betas[r] / 240, 4);
    above += weight * values[r], below += weight;
  }
  return above / below;
}

/// The flux as the method is printed: with matrices, and Roe's average from the enthalpy.
State textbook_flux(const std::vector<State>& q) {
  const auto pressure = [](const State& s) { return euler_flux(s, 0)[1] - s[1] * s[1] / s[0]; };
  const auto mean = [&](auto f) {
    const double a = std::sqrt(q[2][0]), b = std::sqrt(q[3][0]);
    return (a * f(q[2]) / q[2][0] + b * f(q[3]) / q[3][0]) / (a + b);
  };
  const double u = mean([](State s) { return s[1]; }), v = mean([](State s) { return s[2]; }),
               w = mean([](State s) { return s[3]; });
  const double h = mean([&](State s) { return s[4] + pressure(s); }),
               k = (u * u + v * v + w * w) / 2;
  const double c = std::sqrt(0.4 * (h - k)), b = 0.4 / (c * c);
  const State left[] = {{(b * k + u / c) / 2, -(b * u + 1 / c) / 2, -b * v / 2, -b * w / 2, b / 2},
                        {1 - b * k, b * u, b * v, b * w, -b},
                        {(b * k - u / c) / 2, -(b * u - 1 / c) / 2, -b * v / 2, -b * w / 2, b / 2},
                        {-v, 0, 1, 0, 0},
                        {-w, 0, 0, 1, 0}};
  const State right[] = {{1, u - c, v, w, h - u * c},
                         {1, u, v, w, k},
                         {1, u + c, v, w, h + u * c},
                         {0, 0, 1, 0, v},
                         {0, 0, 0, 1, w}};
  const double signs[] = {-1, 0, 1, 0, 0};
  State flux{};
  for (int field = 0; field < 5; ++field) {
    double speed = 0, up[6]{}, down[6]{};
    for (const State& s : q)
      speed = std::max(speed,
                       std::abs(s[1] / s[0] + signs[field] * std::sqrt(1.4 * pressure(s) / s[0])));
    for (int n = 0; n < 6; ++n) {
      for (int m = 0; m < 5; ++m) {
        up[n] += left[field][m] * (euler_flux(q[n], 0)[m] + speed * q[n][m]) / 2;
        down[5 - n] += left[field][m] * (euler_flux(q[n], 0)[m] - speed * q[n][m]) / 2;
      }
    }
    const double epsilon = 1e-6 * q[2][0] * q[3][0] * std::pow(c, field < 3 ? 2 : 4);
    for (int m = 0; m < 5; ++m)
      flux[m] += right[field][m] * (textbook_weno5(up, epsilon) + textbook_weno5(down, epsilon));
  }
  return flux;
}

struct UsersKernel {
  const State* cells;
  State* fluxes;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
    const flow::Gas gas{.viscosity = 0.5};
    fluxes[0] = flow::convective_flux<5, 1>(gas, [&](int n) {
                  return flow::cell_of(gas, flow::turned_back(cells[3 + n], 1));
                }).flux;
    // v = 2 x + 3 y
    const auto sheared = [&](int i, int j, int) {
      return flow::cell_of(gas,
                           flow::conserved(gas, 1.0, Point{0, 2.0 * i + 3 * (j + 0.5), 0}, 1.0));
    };
    fluxes[1] = flow::diffusive_flux<1>(gas, sheared, Point{1, 1, 1});
  }
};

}  // namespace

TEST_CASE("WENO5 and WENO7 are the printed formulas") {
  std::mt19937 random(1);
  for (const double size : {1e-5, 1e-3, 1.0, 1e6}) {
    for (int trial = 0; trial < 50; ++trial) {
      double v[8];
      for (double& x : v) x = std::uniform_real_distribution<double>(-size, size)(random);
      CHECK(std::abs(flow::weno<5>(v) - textbook_weno5(v)) < 1e-11 * size);
      CHECK(std::abs(flow::weno<7>(v) - textbook_weno7(v)) < 1e-11 * size);
    }
  }
}

TEST_CASE("each reconstruction has its design order, and keeps to its side of a jump") {
  for_each_order([](auto constant) {
    constexpr int order = decltype(constant)::value, r = flow::reach(order);
    CAPTURE(order);
    const auto error = [&](double h) {
      double means[2 * r];
      for (int n = 0; n < 2 * r; ++n) means[n] = std::exp((n - r) * h) * std::expm1(h) / h;
      return std::abs(flow::weno<order>(means) - 1);
    };
    const double h = order < 7 ? 0.05 : 0.2;
    CHECK(std::log2(error(h) / error(h / 2)) > order - 0.3);

    for (const float height : {1.0F, 1e9F}) {
      float step[2 * r];
      for (int n = 0; n < 2 * r; ++n) step[n] = n < r ? 0 : height;
      CHECK(std::abs(flow::weno<order>(step)) < 1e-5 * height);
    }
  });
}

TEST_CASE("the eigenvectors are each other's inverse, and have Roe's property") {
  Formula next = rough(2);
  for (int trial = 0; trial < 20; ++trial) {
    const State a = next({}), b = next({}), x = next({});
    const auto low = flow::cell_of(air, a), high = flow::cell_of(air, b);
    const flow::Roe<double> roe(air, low, high);
    CHECK(distance(roe.expand(roe.project(x)), x) < 1e-13);
    CHECK(distance(roe.project_flux(low, roe.project(a)), roe.project(euler_flux(a, 0))) < 1e-13);
    for (int k = 0; k < 5; ++k) {
      State unit{};
      unit[k < 3 ? k : 1] = 1;
      const double speed = roe.expand(unit)[1];
      const double jump = roe.project(b)[k] - roe.project(a)[k];
      CHECK(std::abs(roe.project(euler_flux(b, 0))[k] - roe.project(euler_flux(a, 0))[k] -
                     speed * jump) < 1e-13);
    }
  }
}

TEST_CASE("a user's kernel gets the printed fluxes") {
  Formula next = rough(3);
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<State> cells(6);
    for (State& q : cells) q = next({});
    const auto given = to_gpu(cells), fluxes = to_gpu(std::vector<State>(2));
    heddle::detail::launch("user", Gpu(), 1, UsersKernel{given.data(), fluxes.data()});
    const auto found = to_vector(fluxes);
    CHECK(distance(flow::turned(found[0], 1), textbook_flux(cells)) < 1e-11);
    CHECK(distance(found[1], {0, -0.5 * 2, -0.5 * 4, 0, 0}) < 1e-13);
  }
}

TEST_CASE("children keep their parent's mean, and stay physical") {
  Formula next = rough(4);
  for (const double steep : {0.1, 1.0, 30.0}) {
    for (int trial = 0; trial < 50; ++trial) {
      const State q = next({});
      Triple<State> jumps;
      for (State& jump : jumps.at) {
        const State other = next({});
        for (int v = 0; v < 5; ++v) jump[v] = steep * (other[v] - q[v]);
      }
      const flow::Children<double> children(q, jumps, jumps);
      State mean{};
      for (int n = 0; n < 8; ++n) {
        CHECK(flow::is_physical(flow::cell_of(air, children[n])));
        for (int v = 0; v < 5; ++v) mean[v] += children[n][v] / 8;
      }
      CHECK(distance(mean, q) < 1e-14);
      if (steep < 1) CHECK(std::abs(children[1][0] - children[0][0] - jumps[0][0] / 2) < 1e-15);
    }
  }
}

TEST_CASE("a state is physical if its density and pressure are positive and finite") {
  const auto physical = [](const State& q) { return flow::is_physical(flow::cell_of(air, q)); };
  CHECK(physical({1e-12, 0, 0, 0, 1e-12}));
  for (const State& q : std::vector<State>{{-1, 0, 0, 0, 1},
                                           {0, 0, 0, 0, 1},
                                           {1, 2, 0, 0, 1},
                                           {1, NAN, 0, 0, 1},
                                           {INFINITY, 0, 0, 0, 1},
                                           {1, 0, 0, 0, INFINITY}})
    CHECK(!physical(q));
}

TEST_CASE("an Euler step at a CFL number of 1 keeps any state physical") {
  std::mt19937 random(5);
  const auto decades = [&](double most) {
    return std::pow(10, std::uniform_real_distribution(-most, 0.0)(random));
  };
  for_each_order([&](auto constant) {
    constexpr int order = decltype(constant)::value, r = flow::reach(order);
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<flow::Cell<double>> cells;
      double speed = 0;
      for (int n = -r; n <= r; ++n) {
        const double density = decades(6), pressure = decades(trial % 2 ? 20 : 4);
        const Point u = trial % 2 ? Point{} : Point{decades(1) - 0.5, decades(1), 0};
        cells.push_back(flow::cell_of(air, flow::conserved(air, density, u, pressure)));
        speed = std::max(speed, std::abs(u[0]) + cells.back().sound);
      }
      const auto flux = [&](int face) {
        return flow::convective_flux<order, 0>(air, [&](int n) { return cells[r + face + n]; })
            .flux;
      };
      State next = cells[r].q;
      for (int v = 0; v < 5; ++v) next[v] += (flux(0)[v] - flux(1)[v]) / (2 * speed);
      CAPTURE(order, trial);
      CHECK(flow::is_physical(flow::cell_of(air, next)));
    }
  });
}

TEST_CASE("a float's flux does not depend on the units") {
  Formula next = rough(6);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<State> q(6);
    for (State& one : q) one = next({});
    const auto flux = [&](double density, double speed) {
      const double units[] = {density, density * speed, density * speed, density * speed,
                              density * speed * speed};
      const auto found = flow::convective_flux<5, 0>(air, [&](int n) {
        flow::State<float> x;
        for (int v = 0; v < 5; ++v) x[v] = static_cast<float>(q[3 + n][v] * units[v]);
        return flow::cell_of(air, x);
      });
      State plain;
      for (int v = 0; v < 5; ++v) plain[v] = found.flux[v] / units[v] / speed;
      return plain;
    };
    CHECK(distance(flux(1e-27, 1e5), flux(1, 1)) < 1e-4);
    CHECK(distance(flux(1e12, 1e7), flux(1, 1)) < 1e-4);
  }
}
