#include "flow/support.hpp"

TEMPLATE_TEST_CASE("the auxiliary variables are those of an ideal gas", "", Host, Gpu) {
  const flow::Gas gas{1.25, 2};
  const auto grid = grid_of<TestType>(uniform({{9, 2, 2}}, {1, 2, 1}));
  const auto q =
      field_from(grid, [](const Point& x) { return State{2 + x[0], 1, x[1], -2, 5}; }, 1);
  const auto out = grid.make_field(2, 9);
  flow::conserved(grid, gas, q, q);
  flow::auxiliaries(grid, gas, q, out);
  const Copy found(out, grid.shape());
  for_each_cell(grid, 1, [&](int b, const Triple<int>& c, const Point& x) {
    const double rho = 2 + x[0];
    const double right[] = {rho,
                            1,
                            x[1],
                            -2,
                            1.25,
                            2.5 / rho,
                            5,
                            25 / rho + (5 + x[1] * x[1]) / 2,
                            std::sqrt(6.25 / rho)};
    for (int v = 0; v < 9; ++v) CHECK(std::abs(found(b, c, v) - right[v]) < 1e-13);
  });
  CHECK(found(0, {-2, 0, 0}) == 0);
}

TEMPLATE_TEST_CASE("reductions give each block's sums and extremes", "", Host, Gpu) {
  const flow::Gas gas{.viscosity = 0.01};
  const auto grid = grid_of<TestType>(refined(uniform({{11, 4, 3}}, {2, 1, 1}), {1}));
  const auto q = field_from(grid, rough(7), 1);
  const auto solid = field_from(grid, [](const Point& x) { return State{x[1] - 0.7}; }, 0, 0, 1);
  const Copy given(q, grid.shape());
  struct Sums {
    double rate = 0, steepness = 0, mass = 0, kinetic = 0, squares = 0, least = 9, most = 0,
           pressure = 9;
  };
  std::vector<Sums> right(grid.blocks());
  for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point& x) {
    const State s = given.state(b, c);
    const flow::Placement& place = grid.placement(b);
    const double kinetic = (s[1] * s[1] + s[2] * s[2] + s[3] * s[3]) / s[0] / 2,
                 p = 0.4 * (s[4] - kinetic);
    double rate = 0, slope = 0;
    for (int d = 0; d < 3; ++d) {
      const double h = place.spacing[d] / 2;
      rate += (std::abs(s[1 + d] / s[0]) + std::sqrt(1.4 * p / s[0])) / h + 0.02 / (s[0] * h * h);
      Triple<int> up = c, down = c;
      ++up[d], --down[d];
      slope = std::hypot(slope, (given(b, up, 4) - given(b, down, 4)) / (4 * h));
    }
    Sums& r = right[b];
    r.rate = std::max(r.rate, rate), r.steepness = std::max(r.steepness, slope / s[4]),
    r.squares += s[2] * s[2];
    if (x[1] > 0.7) return;
    r.mass += s[0] * place.volume(), r.kinetic += kinetic * place.volume();
    r.least = std::min(r.least, s[0]), r.most = std::max(r.most, s[0]),
    r.pressure = std::min(r.pressure, p);
  });
  const auto steps = flow::time_steps(grid, gas, q),
             steepness = flow::steepness(grid, gas, q, flow::Quantity::energy);
  const auto totals = flow::totals(grid, gas, q, solid);
  const auto squares = flow::sums_of_squares(grid, q);
  for (int b = 0; b < grid.blocks(); ++b) {
    const Sums& r = right[b];
    const flow::Totals& t = totals[b];
    const std::pair<double, double> pairs[] = {
        {steps[b], 1 / r.rate},        {steepness[b], r.steepness}, {t.integrals[0], r.mass},
        {t.kinetic_energy, r.kinetic}, {squares[b][2], r.squares},  {t.min_density, r.least},
        {t.max_density, r.most},       {t.min_pressure, r.pressure}};
    for (const auto& [found, expected] : pairs) CHECK(std::abs(found / expected - 1) < 1e-11);
  }

  for (const double bad : {-1.0, double(NAN)}) {
    given(3, {2, 1, 1}, 4) = bad, given.store();
    const auto now = flow::time_steps(grid, gas, q);
    CHECK((now[3] == 0 && now[2] == steps[2]));
  }
}

TEMPLATE_TEST_CASE("samples are exact for a trilinear field", "", Host, Gpu) {
  const flow::Octree tree = refined(uniform({{4, 2, 6}}, {2, 1, 1}), {0});
  const auto grid = grid_of<TestType>(tree);
  const Formula f = [](const Point& x) {
    return State{1, x[0], x[1] * x[2], x[0] * x[1] * x[2], x[2]};
  };
  std::vector<flow::Probe> probes;
  for (const Point& x : std::vector<Point>{
           {0, 0, 0}, {1, 1, 1}, {0.5, 0.5, 0.5}, {0.13, 0.77, 0.49}, {0.9, 0.01, 0.3}})
    probes.push_back({tree.locate(x), x});
  const auto found = flow::sample(grid, field_from(grid, f, 1), probes);
  for (std::size_t n = 0; n < probes.size(); ++n)
    CHECK(distance(found[n], f(probes[n].point)) < 1e-14);
  CHECK_ERROR(flow::sample(grid, grid.make_field(1), {{9, {}}}), "a block below 9");
}

TEMPLATE_TEST_CASE("each Runge-Kutta method has its design order", "", Host, Gpu) {
  using enum flow::RungeKutta;
  const auto grid = grid_of<TestType>(uniform({{5, 1, 1}}));
  // q' = -q^2 cos t
  const auto exact = [](double t) -> Formula {
    return [=](const Point& x) {
      State q;
      for (int v = 0; v < 5; ++v) q[v] = 1 / (1 + 0.1 * v + x[0] + std::sin(t));
      return q;
    };
  };
  const std::pair<flow::RungeKutta, int> methods[] = {{order1, 1}, {order2, 2}, {order3, 3},
                                                      {ssp22, 2},  {ssp33, 3},  {ssp54, 4}};
  for (const auto& entry : methods) {
    const flow::Stepper<TestType, double> stepper(grid, entry.first);
    const auto error = [&](int steps) {
      const auto q = field_from(grid, exact(0), 1);
      for (int n = 0; n < steps; ++n) {
        stepper(q, 1.0 / steps, [&](const auto& rates, int, double time) {
          const Copy now(q, grid.shape()), out(rates, grid.shape());
          for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point&) {
            for (int v = 0; v < 5; ++v)
              out(b, c, v) = -now(b, c, v) * now(b, c, v) * std::cos(1.0 * n / steps + time);
          });
          out.store();
        });
      }
      return error_of(grid, q, exact(1));
    };
    CAPTURE(entry.first);
    CHECK(std::abs(std::log2(error(80) / error(160)) - entry.second) < 0.1);
  }
}

TEST_CASE("the manual's step carries a wave along") {
  using Space = Main;
  const flow::Domain domain{.block = {{16, 16, 16}}, .periodic = {true, true, true}};
  const flow::Octree tree(domain, {{0, {0, 0, 0}}});
  const flow::Grid<Space, double> grid(Space{}, domain.block, tree.placements());
  const auto wave = [](double t) -> Formula {
    return [=](const Point& x) {
      return flow::conserved(air, 1 + 0.1 * std::sin(2 * pi * (x[1] - t)), Point{0, 1, 0}, 1.0);
    };
  };
  const auto q = field_from(grid, wave(0), 3, 0);

  const flow::Scheme scheme{.gas = {.viscosity = 1e-3}, .order = 5};
  const flow::Residual<Space, double> residual(grid, scheme);
  const flow::Ghosts<Space, double> ghosts(grid, tree);
  const flow::Stepper<Space, double> step(grid, flow::RungeKutta::order3);
  const double dt = 0.5 * std::ranges::min(flow::time_steps(grid, scheme.gas, q));
  step(q, dt, [&](const auto& rates, int, double) { ghosts(q), residual(q, rates); });
  CHECK(error_of(grid, q, wave(dt)) < 1e-5);
  CHECK(error_of(grid, q, wave(0)) > 1e-3);
}
