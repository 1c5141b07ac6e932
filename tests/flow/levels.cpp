#include "flow/support.hpp"

namespace {

const Formula ramp = [](const Point& x) {
  return State{2 + x[0] - x[1] / 2, x[1] / 4, x[2] / 4 - x[0] / 8, 0.1, 9 + x[2]};
};

/// Three levels, which meet across faces, edges and corners.
flow::Octree three_levels(const flow::BlockShape& shape, bool periodic) {
  return refined(refined(uniform(shape, {3, 2, 2}, periodic), {0, 1, 3, 4, 6, 7, 9, 10}), {7});
}

}  // namespace

TEMPLATE_TEST_CASE("ghosts continue a linear field across levels", "", Host, Gpu) {
  const int depth = GENERATE(2, 3);
  const flow::Octree tree = three_levels({{8, 6, 10}}, false);
  const auto grid = grid_of<TestType>(tree);
  const auto q = field_from(grid, ramp, depth, 0);
  flow::Ghosts<TestType, double>(grid, tree, {}, {.depth = depth, .diagonal = depth})(q);
  // Beyond the domain, a ghost copies the last cell.
  const Copy found(q, grid.shape());
  double most = 0;
  for_each_cell(grid, depth, [&](int b, const Triple<int>& c, Point x) {
    for (int d = 0; d < 3; ++d)
      x[d] =
          std::clamp(x[d], grid.placement(b).spacing[d] / 2, 1 - grid.placement(b).spacing[d] / 2);
    most += distance(found.state(b, c), ramp(x)) > 1e-13 || std::isnan(found(b, c));
  });
  CHECK(most == 0);
}

TEMPLATE_TEST_CASE("ghosts wrap around, reflect and flow in", "", Host, Gpu) {
  using Kind = flow::Boundary::Kind;
  const flow::Octree tree(
      {.block = {{70, 40, 3}}, .roots = {1, 1, 2}, .periodic = {false, false, true}},
      {{0, {0, 0, 0}}, {0, {0, 0, 1}}});
  const auto grid = grid_of<TestType>(tree);
  const auto q = field_from(grid, ramp, 3, 0);
  const State inflow{1, 2, 3, 4, 50};
  flow::Ghosts<TestType, double>(grid, tree, {},
                                 {3, 3, {{{Kind::inflow, inflow}, {Kind::wall}, {Kind::wall}}}})(q);
  const Formula right = [&](Point x) {
    const bool high_wall = x[0] > 1, low_wall = x[1] < 0;
    State s = x[0] < 0 ? inflow
                       : ramp({high_wall ? 2 - x[0] : x[0], std::min(std::abs(x[1]), 1 - 0.5 / 40),
                               x[2] - std::floor(x[2])});
    s[1] *= high_wall ? -1 : 1, s[2] *= low_wall ? -1 : 1;
    return s;
  };
  CHECK(error_of(grid, q, right, 3) < 1e-13);
}

TEMPLATE_TEST_CASE("refluxing makes a residual conservative", "", Host, Gpu) {
  const flow::Octree tree = three_levels({{6, 8, 6}}, true);
  const auto grid = grid_of<TestType>(tree);
  const auto q = field_from(grid, rough(8), 3, 0), rates = grid.make_field(),
             sides = grid.make_sides();
  flow::Ghosts<TestType, double>(grid, tree)(q);
  flow::Residual<TestType, double, highest<TestType>,
                 std::conditional_t<std::same_as<TestType, Main>, heddle::Auto, heddle::Reference>>(
      grid, {{.viscosity = 0.01, .conductivity = 0.02}})(q, rates, {.sides = sides});
  CHECK(distance(integrals(grid, rates), {}) > 1e-3);
  flow::Reflux<TestType, double>(grid, tree)(sides, rates);
  CHECK(distance(integrals(grid, rates), {}) < 1e-13);
}

TEMPLATE_TEST_CASE("regridding keeps the integrals, and a linear field", "", Host, Gpu) {
  const flow::Octree roots = uniform({{18, 16, 20}}, {3, 1, 1}), before = refined(roots, {0}),
                     after = refined(roots, {2});
  const auto old = grid_of<TestType>(before), grid = grid_of<TestType>(after);
  const auto q = field_from(old, rough(9), 1, 0), moved = grid.make_field(2);
  flow::regrid(grid, before, after, q, moved);
  CHECK(distance(integrals(grid, moved), integrals(old, q)) < 1e-14);
  flow::regrid(grid, before, after, field_from(old, ramp), moved);
  CHECK(error_of(grid, moved, ramp) < 1e-13);
}

TEMPLATE_TEST_CASE("a plane is refined within itself", "", Host, Gpu) {
  flow::BlockShape shape{{6, 8, 6}};
  const int axis = GENERATE(0, 1, 2);
  shape.flat[axis] = true;
  shape.cells[axis] = 1;
  const flow::Octree roots = uniform(shape, {2, 2, 2}, true), tree = refined(roots, {0, 7});
  CHECK(tree.size() == 14);
  const auto old = grid_of<TestType>(roots), grid = grid_of<TestType>(tree);
  const auto q = grid.make_field(3), rates = grid.make_field(), sides = grid.make_sides();
  flow::regrid(grid, roots, tree, field_from(old, ramp), q);
  CHECK(error_of(grid, q, ramp) < 1e-13);
  flow::Ghosts<TestType, double>(grid, tree)(q);
  Residual<TestType>(grid, {}, {.search = false})(q, rates, {.sides = sides});
  flow::Reflux<TestType, double>(grid, tree)(sides, rates);
  CHECK(distance(integrals(grid, rates), {}) < 1e-13);
}

TEST_CASE("a faulty octree is refused") {
  const flow::Domain domain{{{6, 6, 6}}};
  std::vector<flow::Leaf> leaves = refined(uniform(domain.block), {0}).leaves();
  CHECK_ERROR(flow::Octree(domain, {{0, {1, 0, 0}}}), "leaf 0 is outside the domain");
  CHECK_ERROR(flow::Octree(domain, {leaves[0], leaves[0]}), "leaf 1 is listed twice");
  CHECK_ERROR(flow::Octree(domain, {leaves[0], {0, {}}}), "leaf 0 lies within another");
  CHECK_ERROR(flow::Octree(domain, {leaves[0]}), "leave a gap");
  CHECK_ERROR(flow::Octree(domain, leaves, {0, 9}), "first must rise");

  const auto ghosts = [](const flow::Octree& tree, int depth) {
    flow::Ghosts<Host, double>(grid_of<Host>(tree), tree, {}, {depth});
  };
  const flow::Octree two = refined(uniform(domain.block, {2, 1, 1}), {0});
  CHECK_ERROR(ghosts(refined(two, {1}), 3), "within one level");
  CHECK_ERROR(ghosts(two, 4), "a depth of 4 needs 8 cells along axis 0");
  CHECK_ERROR(ghosts(refined(uniform({{6, 7, 6}}, {2, 1, 1}), {0}), 3), "need even sides");
  CHECK_ERROR((flow::Ghosts<Host, double>(grid_of<Host>(uniform(domain.block)), two)),
              "this rank's 9 blocks");
}
