#include <heddle/flow.hpp>

#include "interface/support.hpp"

namespace interface::of_flow {

using namespace heddle::flow;
namespace flow = heddle::flow;

static_assert(heddle::Policy<heddle::OneOf<AlongI<>, Faces<128>>> && flow::variables == 5 &&
              reach(max_order) == 5);
static_assert(max_blocks >= 1 << 26 && max_side >= 1 << 20 && max_ghosts >= 16 &&
              max_block_cells >= 1 << 30 && max_level >= 18);

constexpr Gas gas{.gamma = 2, .constant = 1, .viscosity = 0, .conductivity = 0};
/// Density 1, velocity 1 along x, and pressure 2, so that sound has the speed 2.
const State<double> uniform = conserved(gas, 1.0, Triple<double>{1, 0, 0}, 2.0);

TEST_CASE("the formulas at a point") {
  const Cell<double> cell = cell_of(gas, uniform);
  CHECK((cell.q == uniform && cell.velocity.at[0] == 1 && cell.pressure == 2 && cell.sound == 2 &&
         cell.root_density == 1));
  CHECK((is_physical(cell) && !gas.diffuses() && turned_back(turned(uniform, 1), 1) == uniform));
  using enum Quantity;
  std::vector<double> values;
  for (const Quantity quantity :
       {mass, momentum_x, momentum_y, momentum_z, energy, density, velocity_x, velocity_y,
        velocity_z, gamma, temperature, pressure, enthalpy, sound})
    values.push_back(value_of(gas, cell, quantity));
  CHECK(values == std::vector<double>{1, 1, 0, 0, 2.5, 1, 1, 0, 0, 2, 2, 2, 4.5, 2});
  CHECK(step_rate(gas, cell, {2, 2, 2}, {false, true, true}) == 3);

  const Values<double, 4> line{0, 1, 2, 3};
  CHECK(weno<3>(line.at) == near(1.5));
  const Roe roe(gas, cell, cell);
  CHECK(roe.density() * roe.slowness() == near(cell.q[0] / cell.sound));
  const FaceFlux<double> face =
      convective_flux<1, 0>(gas, [&](int) { return cell; }, Watch{.fields = 1, .threshold = 0.9});
  CHECK((face.flux[1] == near(3) && face.excess <= 0));
  CHECK(roe.expand(roe.project_flux(cell, roe.project(uniform)))[1] == near(3));
  CHECK(
      diffusive_flux<0>(gas, [&](int, int, int) { return cell; }, Triple<double>{1, 1, 1})[1] == 0);
  CHECK(Children<double>(uniform, {}, {})[7] == uniform);
}

/// One block of 4^3 cells in the unit cube, with the uniform state.
struct Block {
  Domain domain{.block = BlockShape{.cells = {4, 4, 4}, .flat = {}},
                .lower = {0, 0, 0},
                .upper = {1, 1, 1},
                .roots = {1, 1, 1},
                .periodic = {false, true, true}};
  Leaf root{.level = 0, .at = {0, 0, 0}};
  Octree tree{domain, {root}};
  Grid<Host, double> grid{Host(), domain.block, tree.placements()};
  Grid<Host, double>::Field q = grid.make_field(1);

  Block() {
    for (int v = 0; v < flow::variables; ++v)
      Kokkos::deep_copy(Kokkos::subview(q, 0, v, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL),
                        uniform[v]);
  }
};

TEST_CASE_METHOD(Block, "blocks and their places") {
  const BlockShape& shape = grid.shape();
  CHECK((shape.size() == 64 && shape.cell(5)[1] == 1 && shape.ghosts(0, 2) == 2 &&
         shape.extents(2)[2] == 8));
  const Placement place = placement(domain, root.child(7));
  CHECK((place.origin[0] == 0.5 && place.spacing[0] == 0.125 && place.volume() == 1.0 / 512));
  CHECK((place.corner({1, 0, 0})[0] == 0.625 && place.centre({0, 0, 0})[0] == 0.5625));
  CHECK((tree.domain() == domain && tree.leaves()[0] == root.child(3).parent() &&
         tree.size() == grid.blocks()));
  CHECK((tree.ranks() == 1 && tree.first(1) == 1 && tree.owner(0) == 0 &&
         tree.find(root) == tree.locate({0, 0, 0})));
  grid.space().fence();
  CHECK((tree.placement(0).spacing == grid.placement(0).spacing &&
         grid.device_placements()->spacing[0] == 0.25));
}

TEST_CASE_METHOD(Block, "kernels on fields") {
  const Grid<Host, double>::Input in = q;
  const auto more = grid.make_field(0, auxiliary_variables), other = grid.make_field();
  auxiliaries(grid, gas, in, Grid<Host, double>::Output(more));
  copy(grid, q, other);
  conserved(grid, gas, other, other);
  grid.space().fence();
  CHECK((more(0, 8, 0, 0, 0) == 2 && other(0, 4, 0, 0, 0) == 3));
  regrid(grid, tree, tree, q, other);

  Totals sum = gather(heddle::comm::SingleProcess(), tree, totals(grid, gas, other))[0];
  sum += Totals(sum);
  CHECK((sum.integrals[0] == 2 && sum.kinetic_energy == 1 && sum.min_density == sum.max_density &&
         sum.min_pressure == 2));
  CHECK((time_steps(grid, gas, q)[0] == near(1.0 / 56) && sums_of_squares(grid, q)[0][0] == 64));
  CHECK(steepness(grid, gas, q, Quantity::pressure)[0] == 0);
  CHECK(sample(grid, q, {Probe{.block = 0, .point = {0.5, 0.5, 0.5}}})[0] == uniform);
}

TEST_CASE_METHOD(Block, "a step of a uniform flow") {
  using Kind = Boundary::Kind;
  using Alone = heddle::comm::SingleProcess;
  const Boundaries sides{Boundary{.kind = Kind::inflow, .state = uniform},
                         Boundary{Kind::extrapolation}, Boundary{Kind::wall}};
  const Ghosts<Host, double> ghosts(
      grid, tree, {},
      GhostOptions<Alone>{
          .depth = 1, .diagonal = 1, .boundaries = sides, .only = {}, .exchange = {}});
  const Ghosts<Host, double>::List& inner = ghosts.inner();
  CHECK((inner.size() == 1 && ghosts.outer().size() == 0 && ghosts.transport() == "none"));

  const Scheme scheme{.gas = gas,
                      .order = 1,
                      .reduced_orders = {},
                      .watch = {},
                      .solid_reach = 0,
                      .solid_order = 1};
  const Residual<Host, double, 1, heddle::Reference> residual(grid, scheme);
  CHECK(residual.describe() == residual.choice().describe());
  const Reflux<Host, double> reflux(grid, tree);
  const auto fluxes = grid.make_sides(), orders = grid.make_field(0, 3);
  const Stepper<Host, double> step(grid, RungeKutta::order2);
  step(q, 0.01, [&](const Stepper<Host, double>::Field& rates, int, double) {
    ghosts.start(q);
    ghosts.finish(q);
    residual(q, rates,
             ResidualOptions<Host, double>{
                 .solid = {}, .sides = fluxes, .orders = orders, .blocks = inner});
    reflux(fluxes, rates);
  });
  ghosts(q);
  grid.space().fence();
  CHECK((q(0, 4, 1, 1, 1) == near(step.initial()(0, 4, 0, 0, 0)) && orders(0, 0, 0, 0, 0) == 1 &&
         step.stages() == 2));
  for (const auto method :
       {RungeKutta::order1, RungeKutta::order3, RungeKutta::ssp22, RungeKutta::ssp33})
    CHECK(Stepper<Host, double>::field_count(method) <
          Stepper<Host, double>::field_count(RungeKutta::ssp54));
}

TEST_CASE_METHOD(Block, "a solid") {
  using Shape = Solid::Shape;
  static_assert(Shape::circle != Shape::rectangle);
  const Solid ball{.shape = Shape::sphere,
                   .centre = {0.5, 0.5, 0.5},
                   .radius = 0.3,
                   .edges = {0, 0},
                   .axis = 2,
                   .velocity = {0, 0, 0},
                   .slip = false,
                   .period = {0, 0, 0}};
  CHECK((ball.offset({1, 0, 0}, 0)[0] == 0.5 && ball.distance(ball.centre, 0) == 0.3));
  CHECK(
      (ball.touches(domain.lower, domain.upper, 0) && ball.crosses(domain.lower, domain.upper, 0)));
  CHECK(touches({&ball, 1}, domain.block, grid.placement(0), 0));
  Immersed<Host, double> walls(grid, {ball});
  walls.move_to(1);
  walls.sweep(q);
  walls.mirror(q);
  grid.space().fence();
  CHECK((walls.distance()(0, 0, 2, 2, 2) > 0 && q(0, 1, 2, 2, 2) == near(-1)));
}

TEST_CASE("a simulation") {
  using Kind = Boundary::Kind;
  const Gas gas{.viscosity = 1e-3, .reference_temperature = 1, .sutherland_temperature = 0.4};
  const State<double> rest = conserved(gas, 1.0, {0, 0, 0}, 1.0);
  const Surface wedge({{0.3, 0.3, -9}, {0.9, 0.3, 1}, {0.3, 0.9, 1}, {0.3, 0.3, 1}},
                      {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}});
  const Setup<Host, double> setup{
      .domain = {.block = {{8, 8, 1}, {false, false, true}}},
      .level = 0,
      .scheme =
          {.gas = gas, .order = 1, .weights = Weights::z, .central = 0, .shock_threshold = 0.1},
      .method = RungeKutta::order1,
      .cfl = 1,
      .initial = OnHost{[=](Point) { return rest; }},
      .boundaries = {{{.kind = Kind::far_field, .state = rest},
                      {.kind = Kind::outlet, .pressure = 1},
                      {.kind = Kind::no_slip, .velocity = {0, 0, 0}, .temperature = 1}}},
      .sides = {},
      .source = BodyForce{.acceleration = {0, 0, 0}, .force = {0, 0, 0}},
      .bodies = {{.solid = {.hollow = false, .spin = {0, 0, 0}, .temperature = 1},
                  .distance = wedge}},
      .wall = Wall::cut_cells,
      .sweeps = 2,
      .adaptation = {.markers = {}, .max_level = 0, .interval = 5},
      .space = Host()};
  static_assert(
      Marker{.quantity = Quantity::density, .tolerance = 1, .body = 0, .fine = 0, .coarse = 1}
          .body == 0);
  using Run = Simulation<Host, double, FixedForest<>, 1>;
  Run run(setup);
  run.step(run.time_step());
  run.run(0.1);
  const Load load = run.loads().at(0);
  CHECK(std::abs(load.force[0]) + std::abs(load.torque[2]) + std::abs(load.heat) < 1e-12);
  CHECK((run.totals().volume < 1 && run.sample({{0.1, 0.1, 0.5}})[0][0] == near(1) &&
         run.fraction()[0] == 1));
  CHECK((Run(setup, run.saved()).state() == run.state() && !run.saved_before_failure()));
  CHECK((run.steps() > 1 && run.time() == 0.1 && run.q().extent_int(0) == run.grid().blocks() &&
         run.tree().size() == 1));
}

}  // namespace interface::of_flow
