#include <numbers>

#include <catch2/catch_test_macros.hpp>

#include "block.hpp"
#include "support/errors.hpp"

using namespace mesh_test;
using heddle::mesh::RigidMap;

namespace {

/// Both versions, as text and as binary in both byte orders.
std::vector<GmshOptions> encodings() {
  return {{2, false}, {2, true}, {2, true, true}, {4, false}, {4, true}, {4, true, true}};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

TEST_CASE("Gmsh hexahedra reproduce polynomials of their degree") {
  for (GmshOptions options : encodings()) {
    for (const int nodes : {8, 20, 27, 64}) {
      CAPTURE(options.version, options.binary, options.swapped, nodes);
      const auto map = [&](Point u) {
        const double all = std::pow(u.x * u.y * u.z, nodes == 64 ? 3 : nodes == 27 ? 2 : 1);
        const Point squares{u.y * u.y * u.z, u.z * u.z * u.x * u.y, u.x * u.x};
        return u + all * Point{0.05, 0.02, -0.03} + (nodes == 8 ? 0 : 0.1) * squares;
      };
      const Block block{{2, 1, 3}, {}, map, 4};
      options.nodes = nodes;
      options.parametric = nodes == 27;
      const Mesh mesh = load(gmsh_file(block, options));
      CHECK(distance(mesh, block, 6) < 1e-14);
      CHECK(numbered_like(mesh, block, 4, Periodic::joined));
      CHECK(mesh.element_label(2) == 994);
      CHECK(census(mesh.boundary()) ==
            Census{{"1 cold wall", 3}, {"2 ", 3}, {"3 ", 6}, {"4 ", 6}, {"5 ", 2}, {"6 ", 2}});
      for (const auto& f : mesh.boundary()) {
        CHECK(f.label == block.side(static_cast<int>(f.element), f.face) + 1);
      }
    }
  }
}

TEST_CASE("straight Gmsh hexahedra of high order are exactly trilinear") {
  const Block block{{2, 2, 1}, {}, askew, 5};
  for (const int nodes : {20, 27, 64}) {
    CHECK(
        (points(load(gmsh_file(block, {.nodes = nodes})), 5) == points(load(gmsh_file(block)), 5)));
  }
}

TEST_CASE("Gmsh periodicity is read from matrices, from nodes or from both") {
  const double c = std::cos(0.8), s = std::sin(0.8);
  const std::vector<RigidMap> affine{{.rotation = {{{c, -s, 0}, {s, c, 0}, {0, 0, 1}}}},
                                     {.translation = {0, 0, 1}}};
  for (GmshOptions options : encodings()) {
    for (int variant = 0; variant < 12; ++variant) {
      CAPTURE(options.version, options.binary, options.swapped, variant);
      const int n = variant < 6 ? 1 : 2;
      const Block block{{n, n, n}, {false, true, true}, sector(0.8), 6U + variant};
      options.quadrilaterals = variant % 2 == 0;
      options.affine = variant % 3 == 0 ? std::vector<RigidMap>{} : affine;
      options.list_copied_nodes = variant % 3 != 1;
      const Mesh mesh = load(gmsh_file(block, options));
      CHECK(numbered_like(mesh, block, 4, Periodic::joined));
      CHECK(mesh.periodic_maps().size() == 2);
      CHECK(largest_periodic_gap(mesh, 4) < 1e-14);
      CHECK(std::ssize(mesh.boundary()) == 2 * n * n);
    }
  }
}

TEST_CASE("a mirrored Gmsh surface is not periodic") {
  const RigidMap mirror{{{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {1, 0, 0}};
  CHECK(load(gmsh_file({.periodic = {true}}, {.affine = {mirror}})).boundary().size() == 6);
}

TEST_CASE("Gmsh text may be laid out in other ways") {
  const Block block{{2, 1, 1}, {true}, askew, 7};
  for (const int version : {2, 4}) {
    const std::string text = gmsh_file(block, {version});
    for (const std::string& variant :
         {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", " \n\n"),
          "\xEF\xBB\xBF" + text, "$Comments\nfirst\n$EndComments\n" + text,
          text.substr(0, text.size() - 1), text + "$NodeData\n1\n\"p\"\n$EndNodeData\n"}) {
      const Mesh mesh = load(variant, ".MSH");
      CHECK(numbered_like(mesh, block, 3, Periodic::joined));
      CHECK(distance(mesh, block, 3) < 1e-14);
      CHECK(mesh.labels()[0].name.find_first_of("\"\r") == std::string::npos);
    }
  }
}

TEST_CASE("a Gmsh surface inside the mesh is an interface, with all its groups") {
  const Block block{{2, 1, 1}};
  const auto tag = [&](double y, double z) {
    return ' ' + std::to_string(5 + 2 * block.node(0, {1, y, z}, 6));
  };
  const std::string corners = tag(-1, -1) + tag(1, -1) + tag(1, 1) + tag(-1, 1) + '\n';
  const Mesh mesh = load(replaced(gmsh_file(block, {2}), "$Elements\n15\n",
                                  "$Elements\n17\n1 3 2 8 20" + corners + "2 3 2 -9 20" + corners));
  CHECK(mesh.boundary().size() == 10);
  CHECK(census(mesh.interfaces()) == Census{{"8 ", 2}});
  CHECK(census(mesh.labels()).at("9 ") == 2);
}

TEST_CASE("unusable Gmsh files are refused") {
  const std::string text = gmsh_file({}, {2});
  const auto with_element = [&](const std::string& line) {
    return text.substr(0, text.find("$Elements")) + "$Elements\n1\n" + line + "\n$EndElements\n";
  };
  CHECK_ERROR(load(with_element("1 4 0 5 17 89 101")), "tetrahedra");
  CHECK_ERROR(load(with_element("1 6 0 5 17 89 101 5 5")), "prisms");
  CHECK_ERROR(load(with_element("1 93 0 5")), "Gmsh type 93");
  CHECK_ERROR(load(with_element("1 3 0 5 17 101 89")), "two-dimensional");
  CHECK_ERROR(load(with_element("7 5 0 5 17 89 101 1 2 3 4")), "element 7 refers to node 1,");
  CHECK_ERROR(load(replaced(text, "2.2 0 8", "4 0 8")), "format is 4,");
  CHECK_ERROR(load(replaced(text, "$Nodes\n8", "$Nodes\n4000000000000")), "too short");
  CHECK_ERROR(load(replaced(text, "$Nodes\n8", "$Nodes\n7")), "where $EndNodes belongs");
  CHECK_ERROR(load(replaced(text, "\n17 0 0 1", "\n17 0,0 0 1")),
              "line 21 has '0,0' where a number");
  CHECK_ERROR(load(replaced(text, "\n17 0 0 1", "\n17 nan 0 1")), "node 17 has a coordinate");
  CHECK_ERROR(load(replaced(text, "\n17 0 0 1", "\n5 0 0 1")), "node 5 is defined twice");
}

TEST_CASE("a Gmsh file may have 1000 periodic maps, and no more") {
  const auto with_shifts = [](int count) {
    std::string text = gmsh_file({}, {2}) + "$Periodic\n" + std::to_string(count) + '\n';
    for (int n = 1; n <= count; ++n)
      text += "2 12 11\nAffine 1 0 0 " + std::to_string(n) + " 0 1 0 0 0 0 1 0 0 0 0 1\n0\n";
    return text + "$EndPeriodic\n";
  };
  CHECK(load(with_shifts(1000)).boundary().size() == 4);
  CHECK_ERROR(load(with_shifts(1001)), "more than 1000 different rigid motions");
}

TEST_CASE("three elements close a ring, and two do not") {
  for (const int version : {2, 4}) {
    const auto ring = [&](int count) {
      return load(
          gmsh_file({{1, count, 1}, {false, true, false}, sector(2 * std::numbers::pi)},
                    {.version = version, .nodes = 27, .quadrilaterals = false, .closed = true}));
    };
    CHECK(ring(3).boundary().size() == 12);
    CHECK_ERROR(ring(2), "a ring takes at least three");
  }
}
