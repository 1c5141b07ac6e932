// Cracks, hanging nodes and overlaps are refused, and thin walls and near misses are not.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/mesh/connectivity.hpp>

#include "block.hpp"
#include "support/errors.hpp"

using namespace mesh_test;

namespace {

/// Boxes of elements that share no vertex with each other.
struct Bricks {
  std::function<Point(Point)> map;
  std::vector<Point> vertices = {};
  std::vector<std::array<std::int64_t, 8>> cells = {};

  Bricks& add(Point lower, Point upper, int n = 1) {
    const std::int64_t first = std::ssize(vertices), side = n + 1;
    for (std::int64_t at = 0; at < side * side * side; ++at) {
      const std::array index{at % side, at / side % side, at / side / side};
      Point p;
      for (int a = 0; a < 3; ++a)
        p[a] = std::lerp(lower[a], upper[a], static_cast<double>(index[a]) / n);
      vertices.push_back(map(p));
      if (std::ranges::max(index) == n) continue;
      const std::int64_t v = first + at, up = side * side;
      cells.push_back(
          {v, v + 1, v + side + 1, v + side, v + up, v + up + 1, v + up + side + 1, v + up + side});
    }
    return *this;
  }

  Mesh mesh(const std::vector<heddle::mesh::BoundaryFace>& labels = {}) const {
    return heddle::mesh::from_connectivity(vertices, cells, labels);
  }
};

/// A unit cube at any scale, place and slant.
Bricks cube(int n = 1) {
  const auto [scale, thin, away] = GENERATE(
      table<double, double, double>({{1, 1, 0}, {1e-9, 1, 0}, {1e7, 1, 1e4}, {1, 1e-3, 0}}));
  const auto map = [=](Point p) { return scale * askew({p.x + away, p.y, thin * p.z}); };
  return Bricks{map}.add({0, 0, 0}, {1, 1, 1}, n);
}

}  // namespace

TEST_CASE("a crack is refused, unless it is a labelled wall") {
  const Bricks two = cube().add({1, 0, 0}, {2, 1, 1});
  CHECK_ERROR(two.mesh(), "elements 0 and 1 have a face in common, but not its nodes; merge");
  CHECK(two.mesh({{0, 1, 7, "baffle"}, {1, 0, 7, "baffle"}}).boundary().size() == 12);
  CHECK(two.mesh({{1, 0, 7, ""}}).boundary().size() == 12);
  CHECK_ERROR(two.mesh({{0, 0, 7, ""}}), "have a face in common");
  CHECK_ERROR(two.mesh({{2, 0, 7, ""}}), "a label is on face 0 of element 2, which does not exist");
}

TEST_CASE("hanging nodes are refused") {
  const Bricks one = cube();
  CHECK_ERROR(Bricks(one).add({1, 0, 0}, {2, 1, 1}, 2).mesh(), "as at a hanging node");
  CHECK_ERROR(Bricks(one).add({0.1, 0.1, 1}, {0.15, 0.15, 2}).mesh(), "as at a hanging node");
  CHECK_ERROR(Bricks(one).add({1, 0.5, 0}, {2, 1.5, 1}).mesh(), "as at a hanging node");
  CHECK(Bricks(one).add({1, 0, 0}, {2, 1, 1}, 2).mesh({{0, 1, 7, ""}}).elements() == 9);
}

TEST_CASE("overlaps are refused, with or without labels") {
  const Bricks grid = cube(3);
  for (const auto& [lower, upper] : {std::array<Point, 2>{{{0.5, 0, 0}, {1.5, 1, 1}}},
                                     {{{0, 0, 0}, {1, 1, 1}}},
                                     {{{0.4, 0.4, 0.4}, {0.45, 0.45, 0.45}}},
                                     {{{0.9, 0.9, 0.9}, {2, 2, 2}}}}) {
    const Bricks both = Bricks(grid).add(lower, upper);
    std::vector<heddle::mesh::BoundaryFace> all(6UL * 28);
    for (int n = 0; n < 6 * 28; ++n) all[n] = {n / 6, n % 6, 1, ""};
    CHECK_ERROR(both.mesh(all), "overlap; if they belong to two volumes");
    CHECK_ERROR(both.mesh(), "27");
  }
}

TEST_CASE("parts that are near, or meet at an edge, are no fault") {
  const Bricks grid = cube(2);
  CHECK(Bricks(grid).add({1.01, 0, 0}, {2, 1, 1}, 3).mesh().elements() == 35);
  CHECK(Bricks(grid).add({1, 1, 0}, {2, 2, 1}).mesh().elements() == 9);
}

TEST_CASE("a curved ring may close up to a narrow gap, and no further") {
  const auto ring = [](double turns, bool labelled) {
    return load(gmsh_file({{2, 5, 1}, {}, sector(2 * pi * turns), 3},
                          {.nodes = 64, .quadrilaterals = labelled}));
  };
  CHECK(ring(0.998, false).elements() == 10);
  CHECK(ring(1, true).elements() == 10);
  CHECK_ERROR(ring(1, false), "have a face in common");
  CHECK_ERROR(ring(1.05, true), "overlap");
}
