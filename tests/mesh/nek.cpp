#include <catch2/catch_test_macros.hpp>

#include "block.hpp"
#include "support/errors.hpp"

using namespace mesh_test;

namespace {

/// Checks the numbering, and that the expected number of maps joins the points with one id.
void check_periodic(const Mesh& mesh, const Block& block, double tolerance) {
  CHECK(numbered_like(mesh, block, 4, Periodic::joined));
  CHECK(numbered_like(mesh, block, 4, Periodic::apart));
  CHECK(std::ssize(mesh.periodic_maps()) == std::ranges::count(block.periodic, true));
  CHECK(largest_periodic_gap(mesh, 4) < tolerance);
}

}  // namespace

TEST_CASE("re2 files of every version and byte order are read") {
  const Block block{{3, 2, 2}, {false, true, false}, askew, 1};
  for (const int version : {1, 2, 3, 4}) {
    for (const bool swapped : {false, true}) {
      CAPTURE(version, swapped);
      const int sections = version == 3 ? 1 : 2;
      const Mesh mesh = load(re2_file(block, {version, swapped, sections}));
      const double tolerance = version == 1 ? 2e-6 : 1e-14;
      CHECK(distance(mesh, block, 4) < tolerance);
      check_periodic(mesh, block, tolerance);
      CHECK(mesh.periodic_maps()[0].is_translation());
      CHECK(mesh.periodic().size() == 6);
      CHECK(census(mesh.boundary()) ==
            Census{{"1 EXO", 4}, {"2 EXO", 4}, {"5 EXO", 6}, {"6 EXO", 6}});
      for (const auto& f : mesh.labels()) {
        CHECK(f.label ==
              (f.section == 0 ? block.side(static_cast<int>(f.element), f.face) + 1 : 0));
      }
      CHECK(std::ssize(mesh.labels()) == 20 * sections);
      CHECK(mesh.interfaces().empty());
      CHECK(mesh.element_label(11) == 12);
    }
  }
}

TEST_CASE("nmsh files of either byte order are read") {
  const Block block{{3, 2, 2}, {false, true, false}, askew, 2};
  for (const bool swapped : {false, true}) {
    const Mesh mesh = load(nmsh_file(block, {}, swapped) + "surplus", ".NMSH");
    CHECK(distance(mesh, block, 4) < 1e-14);
    check_periodic(mesh, block, 1e-14);
    CHECK(census(mesh.boundary()) == Census{{"0 wall", 4}, {"2 ", 4}, {"5 ", 6}, {"6 ", 6}});
    CHECK(mesh.element_label(1) == 997);
  }
}

TEST_CASE("translations are found with turned elements and short periods") {
  const auto sheared = [](Point u) { return askew({u.x + 0.4 * u.y, u.y - 0.3 * u.z, u.z}); };
  for (const std::array<int, 3> size : {std::array{1, 1, 1}, {2, 2, 2}, {1, 1, 5}, {3, 2, 1}}) {
    for (unsigned seed = 0; seed < 8; ++seed) {
      CAPTURE(size, seed);
      Block block{.size = size, .periodic = {true, true, true}, .seed = seed};
      if (seed % 2 == 1) block.map = sheared;
      check_periodic(load(re2_file(block)), block, 1e-14);
      check_periodic(load(nmsh_file(block)), block, 1e-14);
    }
  }
}

TEST_CASE("rotations are found from periodic faces") {
  for (const double angle : {0.01, 0.5, pi / 2, 2.5, pi, 4.0}) {
    for (const int across : {1, 2}) {
      for (unsigned seed = 0; seed < 6; ++seed) {
        CAPTURE(angle, across, seed);
        const Block block{{across, angle > 2 ? 4 : across, across},
                          {false, true, seed % 2 == 0},
                          [&](Point u) { return askew(sector(angle)(u)); },
                          seed};
        check_periodic(load(re2_file(block)), block, 1e-13);
        check_periodic(load(re2_file(block, {.version = 1})), block, 1e-5);
      }
    }
  }
}

/// The frames must bring a vector field that the mesh's rotations keep to one value at each point.
void check_frames(const Mesh& mesh, const std::function<Point(Point)>& field) {
  const std::vector<Point> p = points(mesh, 4);
  const std::vector<std::int64_t> ids = mesh.global_ids(4);
  std::vector<Point> turned(p.size());
  std::ranges::transform(p, turned.begin(), field);
  for (const auto& [point, frame] : mesh.periodic_frames(4)) {
    const Point common = heddle::mesh::RigidMap{frame, {}}.rotate(turned[point]);
    CHECK(std::abs(norm(common) - norm(turned[point])) < 1e-12);
    turned[point] = common;
  }
  std::map<std::int64_t, Point> first;
  double gap = 0;
  for (std::size_t n = 0; n < p.size(); ++n)
    gap = std::max(gap, norm(first.try_emplace(ids[n], turned[n]).first->second - turned[n]));
  CHECK(gap < 1e-12);
}

TEST_CASE("frames turn vectors across a rotation") {
  const auto swirl = [](Point p) { return Point{p.x - p.y, p.x + p.y, 1}; };
  for (const int around : {1, 3}) {
    const Mesh ring = load(re2_file({{2, around, 2}, {false, true, true}, sector(0.9), 5}));
    check_frames(ring, swirl);
    check_frames(ring.subset(std::array<std::int64_t, 2>{3, 0}), swirl);
  }
  CHECK(heddle::mesh::box({.periodic = {true, true, true}}).periodic_frames(3).empty());
}

TEST_CASE("an edge on the axis of a rotation is joined to itself") {
  std::string file = re2_file({}, {.sections = 0});
  const std::array<double, 8> section{1, 1, 1, 1, 4};  // one record: face 1 meets face 4
  file.append(reinterpret_cast<const char*>(section.data()), sizeof section) += "P       ";
  const Mesh mesh = load(file);
  CHECK(mesh.unique_points(4) == 64 - 12);
  check_frames(mesh, [](Point p) { return Point{-p.y, p.x, 1}; });
  const auto on_axis = [](const auto& one) {
    return norm(one.frame[0]) + norm(one.frame[1]) < 1e-12;
  };
  CHECK(std::ranges::count_if(mesh.periodic_frames(4), on_axis) == 4);
  CHECK(largest_periodic_gap(mesh, 4) < 1e-15);
}

TEST_CASE("vertices are matched at any scale, place and grading") {
  struct Case {
    std::function<Point(Point)> map;
    double noise;
  };
  const auto layer = [](double u) { return std::expm1(18 * u) / std::expm1(18); };
  const std::vector<Case> cases{
      {askew, 5e-6},
      {[](Point u) { return 1e-20 * askew(u); }, 1e-26},
      {[](Point u) { return 1e20 * askew(u); }, 1e14},
      {[](Point u) { return askew(u) + Point{1e8, -1e7, 0}; }, 1e-7},
      {[](Point u) { return askew({u.x, u.y, 1e-6 * u.z}); }, 1e-12},
      {[&](Point u) { return askew({u.x, layer(u.y), u.z}); }, 1e-12},
      {[&](Point u) { return Point{layer(u.x), layer(u.y), layer(u.z)}; }, 1e-12}};
  for (std::size_t n = 0; n < cases.size(); ++n) {
    CAPTURE(n);
    const Block block{{4, 9, 3}, {true, true, true}, cases[n].map, 3};
    const Mesh mesh = load(re2_file(block, {.noise = cases[n].noise}));
    check_periodic(mesh, block, 10 * cases[n].noise);
    for (const auto& map : mesh.periodic_maps()) CHECK(map.is_translation());
  }
}

TEST_CASE("a midpoint bends each of the twelve edges") {
  const std::array<Point, 12> centres{{{0, -1, -1},
                                       {1, 0, -1},
                                       {0, 1, -1},
                                       {-1, 0, -1},
                                       {0, -1, 1},
                                       {1, 0, 1},
                                       {0, 1, 1},
                                       {-1, 0, 1},
                                       {-1, -1, 0},
                                       {1, -1, 0},
                                       {1, 1, 0},
                                       {-1, 1, 0}}};
  for (int edge = 0; edge < 12; ++edge) {
    CAPTURE(edge);
    const Point centre = centres[edge];
    const Block bent{.map = [&](Point u) {
      double weight = 1;
      for (int a = 0; a < 3; ++a) {
        weight *= centre[a] == 0 ? 4 * u[a] * (1 - u[a]) : centre[a] > 0 ? u[a] : 1 - u[a];
      }
      return u + weight * Point{0.05, -0.03, 0.08};
    }};
    const Point m = bent.position(0, centre);
    const std::vector<Curve> curves{{1, edge + 1, 'm', {m.x, m.y, m.z}}};
    CHECK(distance(load(re2_file({}, {.swapped = true, .curves = curves})), bent, 5) < 1e-15);
    CHECK(distance(load(nmsh_file({}, curves)), bent, 5) < 1e-15);
  }
}

TEST_CASE("arcs make an exact sector") {
  const Block radial{.map = sector(1.2)};
  const std::vector<Curve> curves{
      {1, 2, 'C', {2}}, {1, 6, 'C', {2}}, {1, 4, 'C', {-1}}, {1, 8, 'C', {-1}}};
  CHECK(distance(load(re2_file(radial, {.curves = curves})), radial, 6) < 2e-15);
  CHECK(distance(load(nmsh_file(radial, curves)), radial, 6) < 2e-15);

  const Block turned{.map = [](Point u) { return sector(1.2)({1 - u.y, u.x, u.z}); }};
  const std::vector<Curve> others{
      {1, 1, 'C', {2}}, {1, 5, 'C', {2}}, {1, 3, 'C', {-1}}, {1, 7, 'C', {-1}}};
  CHECK(distance(load(re2_file(turned, {.version = 1, .curves = others})), turned, 6) < 1e-6);
  CHECK_ERROR(load(re2_file(radial, {.curves = {{1, 2, 'C', {0.5}}}})),
              "no arc of radius 0.5 spans edge 2 of element 1");
}

TEST_CASE("spheres make an exact sixth of a shell") {
  const Point centre{1, 2, 3};
  const auto shell = [&](Point u) {
    return centre + (1 + u.z) * unit(Point{2 * u.x - 1, 2 * u.y - 1, 1});
  };
  constexpr std::array nek_face{4, 2, 1, 3, 5, 6};
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Block block{{2, 2, 1}, {}, shell, seed};
    Re2Options options;
    for (int n = 0; n < 24; ++n) {
      const int side = block.side(n / 6, n % 6);
      if (side >= 4)
        options.curves.push_back({n / 6 + 1, nek_face[n % 6], 's', {1, 2, 3, side - 3.0}});
    }
    const Mesh mesh = load(re2_file(block, options));
    CHECK(std::abs(volume(mesh, 12) - 4 * pi * 7 / 18) < 1e-11);
    CHECK(largest_gap(mesh, 5) < 1e-14);
    options.curves[0].parameters[3] = 5;
    CHECK_ERROR(load(re2_file(block, options)), "not on its sphere");
  }
}

TEST_CASE("two faces of an element lie on one sphere") {
  const Block cube{.map = [](Point u) { return 2 * u - Point{1, 1, 1}; }};
  const std::array<double, 5> sphere{0, 0, 0, std::sqrt(3.0)};
  const auto p =
      points(load(re2_file(cube, {.curves = {{1, 2, 's', sphere}, {1, 6, 's', sphere}}})), 5);
  for (const int face : {1, 5}) {
    for (const auto n : face_points(0, face, 5)) CHECK(std::abs(norm(p[n]) - sphere[3]) < 1e-14);
  }
}
