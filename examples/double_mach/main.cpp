// Double Mach reflection (Woodward and Colella 1984): a Mach 10 shock meets a wall at 60 degrees.
// It prints the density at t = 0.2 as CSV. Its argument is the cells across the channel, over 30.
#include <heddle/flow.hpp>
#include <iostream>

namespace flow = heddle::flow;
using Space = Kokkos::DefaultExecutionSpace;
using State = flow::State<double>;

/// The shock as it would run without the wall, whose edge is at x = 1/6.
KOKKOS_INLINE_FUNCTION State incident(const flow::Point& x, double time) {
  constexpr double root3 = 1.7320508075688772;
  if (x[0] > 1.0 / 6 + (x[1] + 20 * time) / root3) return flow::conserved({}, 1.4, {0, 0, 0}, 1.0);
  return flow::conserved({}, 8.0, {4.125 * root3, -4.125, 0}, 116.5);
}

void run(int blocks) {
  flow::Setup<Space, double> setup{
      .domain = {.block = {.cells = {30, 30, 1}, .flat = {false, false, true}},
                 .upper = {4, 1, 1},
                 .roots = {4 * blocks, blocks, 1}},
      .scheme = {.weights = flow::Weights::z}};
  const auto shock = KOKKOS_LAMBDA(flow::Point x, double time) { return incident(x, time); };
  setup.initial = shock;
  setup.sides[0] = shock;  // x_min; x_max extrapolates
  setup.sides[3] = shock;  // y_max
  setup.sides[2] = KOKKOS_LAMBDA(flow::Point x, double time, State mirrored) {
    mirrored[2] = -mirrored[2];
    return x[0] < 1.0 / 6 ? incident(x, time) : mirrored;
  };

  flow::Simulation<Space, double, flow::FixedForest<>, 5> simulation(setup);
  simulation.run(0.2, [](const auto& now) {
    if (now.steps() % 200 == 0) std::cerr << "time " << now.time() << '\n';
  });

  const int rows = 30 * blocks;
  std::vector<flow::Point> points;
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < 4 * rows; ++i) points.push_back({(i + 0.5) / rows, (j + 0.5) / rows, 0.5});
  }
  const std::vector<State> states = simulation.sample(points);
  std::cout << "x,y,z,rho\n";
  for (std::size_t n = 0; n < points.size(); ++n)
    std::cout << points[n][0] << ',' << points[n][1] << ",0," << states[n][0] << '\n';
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  run(argc > 1 ? std::clamp(std::stoi(argv[1]), 1, 100) : 4);
} catch (const std::exception& error) {
  std::cerr << "heddle-double-mach: " << error.what() << '\n';
  return 1;
}
