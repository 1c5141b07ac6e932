// flow::Simulation as a user's program calls it, in double on a GPU and in float on the host.
#include "flow/support.hpp"

namespace simulation_tests {

template <class Space, class T>
using Simulation = flow::Simulation<Space, T, flow::FixedForest<>, highest<Space>>;

struct OnGpu {
  using Space = Gpu;
  using T = double;
  static constexpr double rounding = 1e-13;
};

struct InFloat {
  using Space = Host;
  using T = float;
  static constexpr double rounding = 2e-5;
};

constexpr flow::Domain plane{.block = {{8, 8, 1}, {false, false, true}}};

// No functor here is empty, since a check of launches may take its padding for a pointer.

/// A wave of density that a stream carries, and whose mean a source raises.
struct Wave {
  double height = 0.1;

  KOKKOS_FUNCTION State operator()(const Point& x, double time) const {
    return flow::conserved({}, 1 + time + height * std::sin(x[0] + 2 * x[1] - 4 * time),
                           Point{2, 1, 0}, 1.0);
  }
};

struct Feed {
  double rate = 1;

  KOKKOS_FUNCTION State operator()(const Point&, double, const State& q) const {
    return flow::conserved({}, rate, Point{q[1] / q[0], q[2] / q[0], 0}, 0.0);
  }
};

struct Blast {
  double pressure = 5;

  KOKKOS_FUNCTION State operator()(const Point& x) const {
    return flow::conserved({}, 1.0, Point{0, 0, 0}, x[0] < 0.2 ? pressure : 1.0);
  }
};

/// Not a distance, though it changes its sign at an ellipse.
struct Ellipse {
  double middle = 0.55;

  KOKKOS_FUNCTION double operator()(const Point& x) const {
    return 1 - std::sqrt((x[0] - middle) * (x[0] - middle) / 0.04 +
                         (x[1] - 0.47) * (x[1] - 0.47) / 0.09);
  }
};

template <class Way>
flow::Setup<typename Way::Space, typename Way::T> closed_box() {
  flow::Setup<typename Way::Space, typename Way::T> setup{
      .domain = plane,
      .level = 1,
      .scheme = {{.viscosity = 0.01, .conductivity = 0.02}},
      .initial = Blast{}};
  for (flow::Boundary& side : setup.boundaries.at) side.kind = flow::Boundary::Kind::wall;
  setup.bodies.push_back({.distance = Ellipse{}});
  return setup;
}

TEMPLATE_TEST_CASE("functions give the initial state, the sides and a source", "", OnGpu, InFloat) {
  using Space = typename TestType::Space;
  using T = typename TestType::T;
  const bool on_host = GENERATE(false, true);
  flow::Setup<Space, T> setup{.domain = plane, .level = 1, .source = Feed{}};
  setup.initial = on_host ? flow::StateFunction<Space, T>(flow::OnHost{Wave{}})
                          : flow::StateFunction<Space, T>(Wave{});
  for (int side = 0; side < 4; ++side) setup.sides.at(side) = setup.initial;
  Simulation<Space, T> run(setup);
  int hooks = 0;
  run.run(0.05, [&](const auto& now) { CHECK(now.steps() == ++hooks); });
  CHECK((run.time() == 0.05 && hooks > 3));
  CHECK(error_of(run.grid(), run.q(), [](const Point& x) { return Wave{}(x, 0.05); }) < 5e-5);
  CHECK(distance(run.sample({{0.5, 0.5, 0}})[0], Wave{}({0.5, 0.5, 0}, 0.05)) < 3e-3);
  run.run(9, [](const auto&) { return false; });
  CHECK(run.steps() == hooks + 1);
}

TEMPLATE_TEST_CASE("a body from a function keeps the gas, whether it rests or moves", "", OnGpu,
                   InFloat) {
  auto setup = closed_box<TestType>();
  const double speed = GENERATE(0.0, 0.8);
  setup.bodies[0].solid.velocity = {speed, speed / 2, 0};
  Simulation<typename TestType::Space, typename TestType::T> run(setup);
  const flow::Totals before = run.totals();
  CHECK(std::abs(before.volume - (1 - pi * 0.06)) < 4e-3);
  for (int step = 0; step < 12; ++step) run.step();
  const flow::Saved saved = run.saved();
  for (int step = 0; step < 4; ++step) run.step();
  const flow::Totals after = run.totals();
  CHECK(std::abs(after.integrals[0] / before.integrals[0] - 1) < TestType::rounding);
  if (speed == 0)
    CHECK(std::abs(after.integrals[4] / before.integrals[4] - 1) < TestType::rounding);
  CHECK(run.loads().at(0).force[0] * (speed - 0.4) < 0);

  Simulation<typename TestType::Space, typename TestType::T> again(setup, saved);
  for (int step = 0; step < 4; ++step) again.step();
  CHECK((again.state() == run.state()));
}

TEST_CASE("a cut cell has the volume, the centroid and the wall of its polyhedron") {
  // The gas is the corner x / 0.9 + y / 0.6 + z / 0.3 < 1, and then all but that.
  std::array<double, 8> depth{};
  for (int n = 0; n < 8; ++n) depth.at(n) = (n & 1) / 0.9 + (n >> 1 & 1) / 0.6 + (n >> 2) / 0.3 - 1;
  const flow::detail::Cut corner = flow::detail::cut_of({depth});
  for (double& value : depth) value = -value;
  const flow::detail::Cut rest = flow::detail::cut_of({depth});
  const Point edges{0.9, 0.6, 0.3};
  CHECK(std::abs(corner.volume - 0.027) + std::abs(rest.volume - 0.973) < 1e-14);
  for (int d = 0; d < 3; ++d) {
    CHECK(std::abs(corner.centroid[d] - edges[d] / 4) + std::abs(corner.wall[d] - edges[d] / 3) <
          1e-14);
    CHECK(std::abs(0.027 * corner.centroid[d] + 0.973 * rest.centroid[d] - 0.5) < 1e-14);
    CHECK(std::abs(corner.area()[d] - 0.081 / edges[d]) +
              std::abs(corner.area()[d] + rest.area()[d]) <
          1e-14);
  }
}

TEST_CASE("a simulation says what is wrong with its setup, or with its state") {
  using Run = Simulation<Host, float>;
  const auto with = [](const auto& change) {
    auto setup = closed_box<InFloat>();
    change(setup);
    Run(setup).step();
  };
  CHECK_ERROR(with([](auto& s) { s.initial = {}; }), "needs an initial state");
  CHECK_ERROR(with([](auto& s) { s.cfl = 0; }), "cfl must be positive");
  CHECK_ERROR(with([](auto& s) { s.adaptation.markers.resize(1); }), "need a forest that adapts");
  CHECK_ERROR(with([](auto& s) { s.sides[4] = Blast{}; }), "z_min has a function");
  CHECK_ERROR(with([](auto& s) { s.boundaries[1].kind = flow::Boundary::Kind::outlet; }),
              "x_max needs a positive pressure");
  CHECK_ERROR(with([](auto& s) { s.wall = flow::Wall::eikonal; }), "body 0 needs cut cells");
  CHECK_ERROR(with([](auto& s) { s.bodies[0].solid.spin[2] = 1; }), "must be round");
  CHECK_ERROR(with([](auto& s) { s.bodies[0] = flow::Body<Host>{flow::Solid{.radius = 9}}; }),
              "leave no gas");
  CHECK_ERROR(with([](auto& s) {
                s.boundaries[0] = {flow::Boundary::Kind::inflow,
                                   flow::conserved(air, 1.0, Point{0.3, 0, 0}, 1.0)};
                s.boundaries[1] = {};
              }),
              "make x_max an outlet");

  auto setup = closed_box<InFloat>();
  setup.bodies.clear();
  setup.cfl = 50;
  Run run(setup);
  const std::vector<double> start = run.state();
  CHECK_ERROR(run.sample({{2, 0.5, 0.5}}), "must be in the domain, but has x = 2");
  CHECK_THROWS_AS(run.step(), flow::Unphysical);
  const std::optional<flow::Saved> before = run.saved_before_failure();
  CHECK((before && before->q == start));
}

}  // namespace simulation_tests
