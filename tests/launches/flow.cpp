// The calls of a step of the flow solver, on two levels and around a solid.
#include <heddle/flow.hpp>

#include "common/residual.hpp"
#include "launches/support.hpp"

namespace {

namespace flow = heddle::flow;

/// Two roots, of which the first is refined.
flow::Octree two_levels() {
  std::vector<flow::Leaf> leaves;
  leaves.reserve(9);
  for (int child = 0; child < 8; ++child) leaves.push_back(flow::Leaf{0, {0, 0, 0}}.child(child));
  leaves.push_back({0, {1, 0, 0}});
  return {{.block = {{12, 12, 12}}, .roots = {2, 1, 1}, .periodic = {false, true, true}}, leaves};
}

}  // namespace

TEST_CASE("a step of the flow launches its tuned kernels") {
  const int order = GENERATE(range(1, flow::max_order + 1));
  CAPTURE(order);
  const flow::Octree tree = two_levels();
  const flow::Grid<Gpu, double> grid(another_instance(), tree.domain().block, tree.placements());
  const auto q = grid.make_field(flow::reach(order)), rates = grid.make_field();
  const auto sides = grid.make_sides();

  const flow::Scheme scheme{.gas = {.viscosity = 1e-3, .conductivity = 1e-3}, .order = order};
  const flow::Residual<Gpu, double> residual(grid, scheme, untimed);
  const flow::Ghosts<Gpu, double> ghosts(grid, tree, {}, {.depth = flow::reach(order)});
  const flow::Reflux<Gpu, double> reflux(grid, tree);
  const flow::Stepper<Gpu, double> step(grid, flow::RungeKutta::ssp54);
  flow::Immersed<Gpu, double> walls(grid, {{.centre = {0.5, 0.5, 0.5}, .radius = 0.3}});

  check_call("Residual", "simt::gpu::run",
             [&] { residual(q, rates, {.solid = walls.distance(), .sides = sides}); });
  check_call("Ghosts", "heddle::flow", [&] { ghosts(q); });
  check_call("Reflux", "heddle::flow", [&] { reflux(sides, rates); });
  check_call("Stepper", "heddle::flow", [&] { step(q, 0.1, [](const auto&, int, double) {}); });
  check_call("Immersed::sweep", "heddle::flow", [&] { walls.sweep(q); });
  check_call("Immersed::mirror", "heddle::flow", [&] { walls.mirror(q); });
}
