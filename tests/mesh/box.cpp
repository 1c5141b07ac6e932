#include <limits>
#include <numeric>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include <heddle/mesh/box.hpp>
#include <heddle/mesh/connectivity.hpp>

#include "block.hpp"
#include "support/errors.hpp"

using namespace mesh_test;
using heddle::mesh::box;
using heddle::mesh::BoxOptions;

TEST_CASE("a plain box is affine to rounding, with labelled sides") {
  const Mesh mesh = box({.elements = {3, 4, 5}, .lower = {-1, 10, 0.1}, .upper = {2, 10.7, 0.3}});
  const auto map = [](Point u) { return Point{3 * u.x - 1, 10 + 0.7 * u.y, 0.1 + 0.2 * u.z}; };
  CHECK(distance(mesh, {.size = {3, 4, 5}, .map = map}, 7) < 4e-15);
  CHECK(census(mesh.boundary()) ==
        Census{{"1 x-", 20}, {"2 x+", 20}, {"3 y-", 15}, {"4 y+", 15}, {"5 z-", 12}, {"6 z+", 12}});
  for (const auto& face : mesh.boundary()) CHECK(face.label == face.face + 1);
  CHECK(mesh.element_label(59) == 60);
}

TEST_CASE("a deformed box keeps its volume, and stays valid and conforming") {
  for (const std::int64_t n : {1, 2, 3, 7}) {
    for (const double deformation : {0.05, 0.15, -0.15}) {
      for (const int lx : {2, 3, 4, 7}) {
        for (const bool curved : {true, false}) {
          CAPTURE(n, deformation, lx, curved);
          const Mesh mesh =
              box({{n, n, n}, {0, 0, 0}, {1, 2, 3}, {true, false, true}, deformation, curved});
          const std::vector<double> mass = masses(mesh, lx);
          CHECK(*std::min_element(mass.begin(), mass.end()) > 0);
          CHECK(std::abs(volume(mesh, lx) - 6) < 1e-13);
          CHECK(largest_gap(mesh, lx) < 1e-14);
          CHECK(largest_periodic_gap(mesh, lx) < 1e-14);
        }
      }
    }
  }
}

TEST_CASE("a box's deformation moves every point or the corners only") {
  BoxOptions options{.elements = {2, 2, 2}, .deformation = 0.1};
  const std::vector<Point> curved = points(box(options), 3);
  options.curved = false;
  const std::vector<Point> straight = points(box(options), 3);
  CHECK(norm(curved[26] - Point{0.6, 0.42, 0.56}) < 1e-15);
  CHECK(norm(straight[26] - curved[26]) < 1e-15);
  CHECK(norm(straight[13] - (straight[0] + straight[26]) / 2) > 0.01);
  CHECK(norm(straight[25] - (straight[24] + straight[26]) / 2) < 1e-15);
  CHECK(norm(curved[25] - straight[25]) > 0.01);
}

TEST_CASE("a box is numbered right with any periodicity, however few its elements") {
  for (const std::array<int, 3> n : {std::array{1, 1, 1}, {2, 2, 2}, {1, 2, 3}, {4, 3, 1}}) {
    for (int axes = 0; axes < 8; ++axes) {
      const std::array periodic{(axes & 1) != 0, (axes & 2) != 0, (axes & 4) != 0};
      const Mesh mesh = box({.elements = {n[0], n[1], n[2]}, .periodic = periodic});
      for (const int lx : {2, 3, 5}) {
        CAPTURE(n, axes, lx);
        CHECK(numbered_like(mesh, {n, periodic}, lx, Periodic::joined));
        CHECK(numbered_like(mesh, {n, periodic}, lx, Periodic::apart));
      }
      CHECK(std::ssize(mesh.boundary()) + 2 * std::ssize(mesh.periodic()) ==
            2 * (n[0] * n[1] + n[1] * n[2] + n[0] * n[2]));
    }
  }
}

TEST_CASE("a subset keeps ids, coordinates, labels and boundary") {
  const Mesh whole =
      box({.elements = {2, 3, 4}, .periodic = {true, false, false}, .deformation = 0.1});
  const auto ids = whole.global_ids(4);
  const auto positions = points(whole, 4);
  std::vector<std::int64_t> order(24);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::minstd_rand(1));
  for (const std::size_t count : {0, 1, 13, 24}) {
    const auto chosen = std::span(order).first(count);
    const Mesh part = whole.subset(chosen);
    REQUIRE(part.elements() == std::ssize(chosen));
    CHECK(part.unique_points(4) == whole.unique_points(4));
    CHECK(part.periodic_maps().size() == 1);
    std::vector<std::int64_t> expected_ids;
    std::vector<Point> expected_points;
    std::vector<heddle::mesh::BoundaryFace> boundary;
    std::size_t pairs = 0;
    for (std::int64_t n = 0; n < part.elements(); ++n) {
      CHECK(part.element_label(n) == chosen[n] + 1);
      for (std::int64_t p = 64 * chosen[n]; p < 64 * chosen[n] + 64; ++p) {
        expected_ids.push_back(ids[p]);
        expected_points.push_back(positions[p]);
      }
      for (const auto& face : whole.boundary()) {
        if (face.element == chosen[n]) boundary.emplace_back(face).element = n;
      }
      if (chosen[n] % 2 == 0) pairs += std::count(chosen.begin(), chosen.end(), chosen[n] + 1);
    }
    CHECK((part.global_ids(4) == expected_ids));
    CHECK((points(part, 4) == expected_points));
    CHECK(std::ranges::equal(part.boundary(), boundary));
    CHECK(part.periodic().size() == pairs);
    CHECK(largest_periodic_gap(part, 4) < 1e-15);
  }
}

TEST_CASE("a mesh is built from the user's connectivity") {
  std::vector<Point> vertices(12);
  for (int n = 0; n < 12; ++n) vertices[n] = {1.0 * (n % 3), n % 6 < 3 ? 0.0 : 1, n < 6 ? 0.0 : 1};
  std::vector<std::array<std::int64_t, 8>> cells{{0, 1, 4, 3, 6, 7, 10, 9},
                                                 {1, 2, 5, 4, 7, 8, 11, 10}};
  const auto build = [&] { return heddle::mesh::from_connectivity(vertices, cells); };
  CHECK(numbered_like(build(), {.size = {2, 1, 1}}, 4, Periodic::joined));
  CHECK(census(build().boundary()) == Census{{"0 ", 10}});

  cells[1] = cells[0];
  CHECK_ERROR(build(), "element 1 overlaps");
  cells[1] = {7, 8, 11, 10, 1, 2, 5, 4};
  CHECK_ERROR(build(), "element 1 is inverted");
  cells[1][3] = 12;
  CHECK_ERROR(build(), "element 1 refers to vertex 12");
  cells.clear();
  CHECK_ERROR(build(), "no hexahedra");
}

TEST_CASE("wrong arguments are refused") {
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  CHECK_ERROR(box({.elements = {1, 0, 1}}), "at least 1 element along y");
  CHECK_ERROR(box({.elements = {huge, huge, 2}}), "may have 100000000 elements");
  CHECK_ERROR(box({.lower = {0, 0, 1}}), "lower < upper along z");
  CHECK_ERROR(box({.upper = {HUGE_VAL, 1, 1}}), "finite bounds");
  CHECK_ERROR(box({.deformation = std::nan("")}), "deformation must be");
  const Mesh mesh = box();
  CHECK_ERROR(mesh.global_ids(1), "lx must be from 2 to 256, not 1");
  CHECK_ERROR(mesh.unique_points(100000), "lx must be");
  CHECK_ERROR(mesh.element_label(1), "below 1, not 1");
  CHECK_ERROR(mesh.subset(std::array<std::int64_t, 1>{-1}), "not -1");
  CHECK_ERROR(mesh.subset(std::array<std::int64_t, 2>{0, 0}), "twice");
  std::array<double, 7> few{};
  CHECK_ERROR(mesh.coordinates(0, std::array{-1.0, 1.0}, few, few, few), "8 values each, not 7");
}

TEST_CASE("a mesh just past a limit is refused") {
  namespace mesh = heddle::mesh;
  CHECK_ERROR(mesh::box({.elements = {17, 5882353, 1}}), "100000000 elements, not 100000001");
  CHECK_ERROR(mesh::box().global_ids(257), "256");
  CHECK_ERROR(mesh::box({.upper = {1.01e50, 1, 1}}), "1e+50");
}
