#include "flow/support.hpp"

using Shape = flow::Solid::Shape;

TEST_CASE("a solid knows its distance, and the boxes that it meets") {
  const flow::Solid sphere{
      .centre = {1, 1, 1}, .radius = 2, .velocity = {1, 0, 0}, .period = {0, 10, 0}};
  CHECK(sphere.distance({1, 4, 5}, 0) == -3);
  CHECK(sphere.distance({3, 21, 2}, 2) == 1);
  const flow::Solid circle{Shape::circle, {0, 0, 0}, 1, {}, 1},
      rectangle{Shape::rectangle, {0, 0, 0}, 0, {2, 6}, 1};
  CHECK(circle.distance({3, 99, 4}, 0) == -4);
  CHECK(rectangle.distance({0.5, 99, 0}, 0) == 0.5);
  CHECK(rectangle.distance({0, 99, 4}, 0) == -1);
  CHECK(rectangle.distance({-4, 99, 7}, 0) == -5);
  CHECK(circle.crosses({-9, 5, -9}, {9, 6, 9}, 0));
  CHECK((circle.touches({0, 5, 0}, {0.5, 9, 0.5}, 0) &&
         !circle.crosses({0, 5, 0}, {0.5, 9, 0.5}, 0)));
  CHECK(!circle.touches({0.8, 0, 0.8}, {2, 1, 2}, 0));
}

TEMPLATE_TEST_CASE("sweeps carry the state along the normals", "", Host, Gpu) {
  // A wall at x = 0.5, on cells that are far from cubes.
  const auto grid = grid_of<TestType>(uniform({{8, 3, 2}}));
  const flow::Immersed<TestType, double> wall(grid,
                                              {{Shape::rectangle, {10.5, 0, 0}, 0, {20, 99}}});
  const auto q = field_from(
      grid, [](const Point& x) { return x[0] < 0.5 ? State{1, x[1], 0, 0, 5} : State{}; }, 1);
  wall.sweep(q);
  // Had a cell read its neighbour's new state, the second would have changed too.
  CHECK(error_of(grid, q, [](const Point& x) {
          const double part = x[0] < 0.5 ? 1 : x[0] < 0.625 ? 0.9 : 0;
          return State{part, part * x[1], 0, 0, 5 * part};
        }) < 1e-15);

  const auto fine = grid_of<TestType>(uniform({{48, 24, 1}, {false, false, true}}));
  const flow::Immersed<TestType, double> circle(fine, {{Shape::circle, {0.5, 0.5, 0}, 0.4}});
  const auto radius = [](const Point& x) { return std::hypot(x[0] - 0.5, x[1] - 0.5); };
  const Formula rays = [&](const Point& x) {
    return State{(x[0] - 0.5) / radius(x), (x[1] - 0.5) / radius(x)};
  };
  const auto around =
      field_from(fine, [&](const Point& x) { return radius(x) > 0.4 ? rays(x) : State{}; }, 1);
  for (int sweep = 0; sweep < 40; ++sweep) circle.sweep(around);
  const Copy found(around, fine.shape());
  for_each_cell(fine, 0, [&](int b, const Triple<int>& c, const Point& x) {
    if (radius(x) > 0.3) CHECK(distance(found.state(b, c), rays(x)) < 0.05);
  });
}

TEMPLATE_TEST_CASE("each solid mirrors the gas against its own moving wall", "", Host, Gpu) {
  const auto grid = grid_of<TestType>(uniform({{8, 8, 4}}, {3, 1, 1}));
  const Point u{0.3, 0.2, -0.1};
  // At time 1, a sphere is at x = 0.2, and a slip wall at y = 0.8.
  const flow::Solid sphere{.centre = {-0.8, 0.4, 0.5}, .radius = 0.2, .velocity = {1, 0, 0}};
  flow::Immersed<TestType, double> solids(
      grid, {sphere, {Shape::rectangle, {0, 12.3, 0}, 0, {99, 20}, 2, {0.7, -1.5, 0}, true}});
  const Formula gas = [&](const Point&) { return flow::conserved(air, 2.0, u, 3.0); };
  const auto q = field_from(grid, gas);
  solids.mirror(q);
  CHECK(error_of(grid, q, gas) == 0);

  solids.move_to(1);
  solids.mirror(q);
  CHECK(error_of(grid, q, [&](const Point& x) {
          const bool in_sphere = std::hypot(x[0] - 0.2, x[1] - 0.4, x[2] - 0.5) < 0.2;
          return flow::conserved(air, 2.0,
                                 in_sphere    ? Point{1.7, -0.2, 0.1}
                                 : x[1] > 0.8 ? Point{0.3, -3.2, -0.1}
                                              : u,
                                 3.0);
        }) < 1e-13);
  solids.mirror(q);
  CHECK(error_of(grid, q, gas) < 1e-13);
  CHECK_ERROR((flow::Immersed<TestType, double>(grid, {sphere, {}})),
              "solid 1 must have a positive radius");
}
