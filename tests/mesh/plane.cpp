#include <cmath>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/mesh.hpp>

#include "block.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/thread_communicator.hpp"

using namespace mesh_test;

namespace {

Block plane_block(int nx, int ny, bool periodic_x, bool periodic_y,
                  std::function<Point(Point)> map) {
  return {{nx, ny, 1}, {periodic_x, periodic_y, true}, std::move(map), 5, 2};
}

/// The block from z = 0 to the mesh's thickness.
Block as_slab(Block block, const Mesh& mesh) {
  block.map = [map = block.map, thickness = mesh.thickness()](Point u) {
    return Point{map(u).x, map(u).y, thickness * u.z};
  };
  return block;
}

std::vector<std::string> plane_files(const Block& block) {
  return {re2_file(block, {1, true}),
          re2_file(block, {4}),
          rea_file(block),
          nmsh_file(block),
          nmsh_file(block, {}, true),
          gmsh_file(block, {.version = 2, .nodes = 4}),
          gmsh_file(block, {.binary = true, .nodes = 4}),
          gmsh_file(block, {.nodes = 4, .quadrilaterals = false, .revised = true})};
}

void check_slab(const Mesh& mesh, const Block& block, double tolerance) {
  CHECK(mesh.dimension() == 2);
  CHECK(distance(mesh, as_slab(block, mesh), 2) < tolerance);
  CHECK(numbered_like(mesh, block, 4, Periodic::joined));
  CHECK(numbered_like(mesh, block, 4, Periodic::apart));
  CHECK(largest_periodic_gap(mesh, 3) < tolerance);
  CHECK(mesh.periodic_maps().back().translation == Point{0, 0, mesh.thickness()});
  for (const auto& map : mesh.periodic_maps()) CHECK(map.rotation[2] == Point{0, 0, 1});
}

double area(const Mesh& mesh) { return volume(mesh) / mesh.thickness(); }

}  // namespace

TEST_CASE("a plane mesh of any format is a slab, with any period") {
  const int nx = GENERATE(1, 2, 3);
  const bool periodic_x = GENERATE(false, true);
  const bool periodic_y = GENERATE(false, true);
  const Block block = plane_block(nx, 2, periodic_x, periodic_y, [](Point u) {
    return Point{3 * u.x + u.y, 2 * u.y - 5, 7 + u.z};
  });
  for (const std::string& file : plane_files(block)) {
    CAPTURE(nx, periodic_x, periodic_y, file.substr(0, 20));
    const Mesh mesh = load(file);
    check_slab(mesh, block, 1e-5);
    CHECK(std::abs(mesh.thickness() - std::sqrt(3.0 / nx)) < 1e-5);
    CHECK(std::ssize(mesh.boundary()) == (periodic_x ? 0 : 4) + (periodic_y ? 0 : 2 * nx));
  }
}

TEST_CASE("a plane sector is periodic by a rotation about z") {
  const double angle = GENERATE(0.1, pi / 2, pi, 4.0);
  const int nx = GENERATE(1, 3);
  const Block block = plane_block(nx, 5, false, true, sector(angle));
  for (const std::string& file : plane_files(block)) {
    CAPTURE(angle, nx, file.substr(0, 20));
    const Mesh mesh = load(file);
    check_slab(mesh, block, 1e-5);
    REQUIRE(mesh.periodic_maps().size() == 2);
    CHECK(std::abs(mesh.periodic_maps()[0].rotation[0].x - std::cos(angle)) < 1e-5);
    CHECK(!mesh.periodic_frames(3).empty());
  }
}

TEST_CASE("a slab's thickness scales with the units, and ignores the origin") {
  for (const double scale : {1e-9, 1.0, 1e12}) {
    // The areas are 1 and 16.
    const Block block = plane_block(2, 1, false, false, [&](Point u) {
      return scale * Point{1000 + (u.x == 1 ? 17 : 2 * u.x), u.y - 300, u.z};
    });
    CHECK(std::abs(load(re2_file(block)).thickness() / scale - 2) < 1e-10);
  }
  CHECK((load(re2_file({})).dimension() == 3 && load(re2_file({})).thickness() == 0));
}

TEST_CASE("the parts of a slab are slabs") {
  const Mesh whole = load(re2_file(plane_block(2, 1, false, true, sector(0.5))));
  CHECK(whole.subset({}).thickness() == whole.thickness());
  ThreadCommunicator::run(3, [&](const ThreadCommunicator& comm) {
    const Mesh part = heddle::mesh::distribute(comm, [&] { return Mesh(whole); });
    CHECK((part.dimension() == 2 && part.thickness() == whole.thickness()));
  });
}

TEST_CASE("Nek's plane curves run through the slab") {
  Block block = plane_block(1, 1, false, false, sector(1));
  block.seed = 0;
  const std::vector<Curve> arcs{{1, 2, 'C', {2}}, {1, 4, 'C', {-1}}};
  for (const std::string& file : {re2_file(block, {.curves = arcs}), nmsh_file(block, arcs),
                                  rea_file(block, {.curves = arcs})}) {
    const Mesh mesh = load(file);
    CHECK(distance(mesh, as_slab(block, mesh), 6) < 1e-6);
  }

  block.map = [](Point u) { return Point{u.x, u.y - u.x * (1 - u.x) * (1 - u.y), u.z}; };
  const Mesh mesh = load(re2_file(block, {.curves = {{1, 1, 'm', {0.5, -0.25, 99}}}}));
  CHECK(distance(mesh, as_slab(block, mesh), 6) < 1e-14);

  CHECK_ERROR(load(re2_file(block, {.curves = {{1, 1, 's', {}}}})), "only 'm' and 'C'");
  CHECK_ERROR(load(re2_file(block, {.curves = {{1, 5, 'm', {}}}})), "not from 1 to 4");
}

TEST_CASE("Gmsh's quadrilaterals hold polynomials of their degree, whichever way they go round") {
  const auto [nodes, degree] =
      GENERATE(table<int, int>({{4, 1}, {8, 2}, {9, 2}, {16, 3}, {25, 4}, {36, 5}}));
  const bool clockwise = GENERATE(false, true);
  const int version = GENERATE(2, 4);
  CAPTURE(nodes, clockwise, version);
  const Block block = plane_block(2, 3, false, false, [p = degree, full = nodes != 8](Point u) {
    const double mixed = full ? std::pow(u.x * u.y, p) : 0;
    return Point{u.x + std::pow(u.y, p) / 5, u.y + std::pow(u.x, p) / 7 + mixed / 9, u.z - 40};
  });
  const Mesh mesh =
      load(gmsh_file(block, {.version = version, .nodes = nodes, .clockwise = clockwise}));
  CHECK(distance(mesh, as_slab(block, mesh), 7) < 1e-13);
  CHECK(numbered_like(mesh, block, 4, Periodic::joined));
  CHECK(census(mesh.boundary()) == Census{{"1 cold wall", 3}, {"2 ", 3}, {"3 ", 2}, {"4 ", 2}});
  for (const auto& face : mesh.boundary())
    CHECK(face.label == 1 + block.side(static_cast<int>(face.element), face.face));
}

TEST_CASE("what is no plane mesh of quadrilaterals is refused") {
  const Block flat = plane_block(2, 2, false, false, [](Point u) { return u; });
  const Block dome =
      plane_block(1, 1, false, false, [](Point u) { return u + Point{0, 0, u.x * (1 - u.x)}; });
  CHECK_ERROR(load(gmsh_file(dome, {.nodes = 9})), "the mesh is a shell");
  const std::string text = gmsh_file(flat, {.version = 2, .nodes = 4});
  CHECK_ERROR(load(replaced_all(text, "$Elements\n17\n", "$Elements\n18\n1 2 0 5 7 9\n")),
              "triangles");
  const std::string solid = gmsh_file({});
  CHECK_ERROR(
      load(replaced_all(solid, "$Elements\n8 8", "$Elements\n0 0 0 0\n$EndElements\n$Comments\n") +
           "$EndComments\n"),
      "volumes but no hexahedra");

  const Block mirrored =
      plane_block(1, 1, false, false, [](Point u) { return Point{-u.x, u.y, u.z}; });
  CHECK_ERROR(load(re2_file(mirrored)), "element 1 is inverted");
  CHECK_ERROR(load(replaced_all(re2_file(flat), "EXO", "A  ")), "axisymmetric");
  CHECK_ERROR(load(replaced_all(rea_file(flat), "F IFAXIS", ".true. ifaxis")), "axisymmetric");
  CHECK(load(replaced_all(rea_file({}), "F IFAXIS", "T IFAXIS")).dimension() == 3);
}

TEST_CASE("a plane mesh must conform") {
  const auto squares = [](const std::string& second) {
    return load(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n" +
        second + "$EndNodes\n$Elements\n2\n1 3 0 1 2 3 4\n2 3 0 5 6 7 8\n$EndElements\n");
  };
  CHECK_ERROR(squares("5 1 0 0\n6 2 0 0\n7 2 1 0\n8 1 1 0\n"), "a face in common");
  CHECK_ERROR(squares("5 1 0 0\n6 2 0 0\n7 2 .5 0\n8 1 .5 0\n"), "hanging node");
  CHECK_ERROR(squares("5 .8 .1 0\n6 2 .1 0\n7 2 .9 0\n8 .8 .9 0\n"), "overlap");
}

TEST_CASE("real plane meshes have the known areas") {
  const Mesh kovasznay = load_file(test_mesh("kov_stokes.rea"));
  CHECK(std::abs(area(kovasznay) - 3) < 1e-13);
  CHECK(kovasznay.unique_points(4) == 7 * 12 * 3);  // 2 x 4 elements, periodic in y
  CHECK(census(kovasznay.boundary()) == Census{{"0 v", 8}});
  const Mesh low_mach = load_file(test_mesh("lowMach_test.re2"));
  CHECK((low_mach.elements() == 64 && std::abs(area(low_mach) - 2) < 1e-13));
}
