// Air at Mach 2 meets an ellipse whose nose is raised by 15 degrees.
#include <cmath>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <heddle/flow.hpp>

namespace flow = heddle::flow;
using Space = Kokkos::DefaultExecutionSpace;
using Simulation = flow::Simulation<Space, double, flow::FixedForest<>, 5>;

/// Positive inside the body, which is 1 long and 0.4 thick.
struct Ellipse {
  double cosine, sine;

  KOKKOS_FUNCTION double operator()(flow::Point x) const {
    const double along = (cosine * x[0] - sine * x[1]) / 0.5;
    const double across = (sine * x[0] + cosine * x[1]) / 0.2;
    return 0.2 * (1 - sqrt(along * along + across * across));
  }
};

flow::Setup<Space, double> describe_flow(const Ellipse& body) {
  flow::Setup<Space, double> setup{
      .domain = {.block = {.cells = {32, 32, 1}, .flat = {false, false, true}},
                 .lower = {-1, -1.5, 0},
                 .upper = {2, 1.5, 1},
                 .roots = {4, 4, 1}}};
  const auto stream = flow::conserved(setup.scheme.gas, 1.4, {2, 0, 0}, 1.0);
  setup.initial = KOKKOS_LAMBDA(flow::Point) { return stream; };
  setup.boundaries[0] = {.kind = flow::Boundary::Kind::inflow, .state = stream};
  setup.bodies.push_back({.distance = body});
  return setup;
}

void write_pressure(Simulation& simulation, const Ellipse& body, const char* path) {
  std::vector<flow::Point> points;
  for (int j = 0; j < 300; ++j) {
    for (int i = 0; i < 300; ++i) points.push_back({-0.995 + 0.01 * i, -1.495 + 0.01 * j, 0.5});
  }
  const auto states = simulation.sample(points);
  std::ofstream file(path);
  file << "x,y,z,p,phi\n";
  for (std::size_t n = 0; n < points.size(); ++n) {
    const double pressure = flow::cell_of(flow::Gas{}, states[n]).pressure;
    file << points[n][0] << ',' << points[n][1] << ",0," << pressure << ',' << body(points[n])
         << '\n';
  }
  if (!file.flush()) throw std::runtime_error("the pressure could not be written");
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double angle = 15 * std::numbers::pi / 180;
  const Ellipse body{std::cos(angle), std::sin(angle)};
  Simulation simulation(describe_flow(body));

  const double dynamic_pressure = 1.4 * 2 * 2 / 2;
  std::cout << "time  drag  lift\n" << std::fixed << std::setprecision(2);
  for (const double time : {1.0, 2.0, 3.0}) {
    simulation.run(time);
    const auto force = simulation.loads()[0].force;
    std::cout << time << "  " << force[0] / dynamic_pressure << "  " << force[1] / dynamic_pressure
              << '\n';
  }
  if (argc > 1) write_pressure(simulation, body, argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
