#include <numbers>
#include <sstream>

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

TEST_CASE("a mirrored Gmsh surface is not periodic, and a $Periodic must join something") {
  const RigidMap mirror{{{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {1, 0, 0}},
      up{.translation = {0, 1, 0}};
  CHECK(load(gmsh_file({.periodic = {true, true}}, {.affine = {mirror, up}})).boundary().size() ==
        4);
  CHECK_ERROR(load(gmsh_file({.periodic = {true}}, {.affine = {mirror}})),
              "joins no two outer faces");
}

TEST_CASE("Gmsh periodicity survives a scaling factor, which leaves the matrices alone") {
  for (GmshOptions options : encodings()) {
    for (const bool with_nodes : {true, false}) {
      const Block block{{2, 2, 2}, {true, false, true}, [](Point u) { return 1e-3 * u; }};
      options.affine = {{.translation = {1, 0, 0}}, {.translation = {0, 0, 1}}};
      options.list_copied_nodes = with_nodes;
      const Mesh mesh = load(gmsh_file(block, options));
      CHECK((mesh.periodic().size() == 8 && largest_periodic_gap(mesh, 3) < 1e-17));
    }
  }
}

TEST_CASE("periodic faces that miss each other are refused, in every format") {
  const auto sheared = [](double by) {
    const auto map = [by](Point u) { return u + Point{0, by * u.x * u.y * (1 - u.y), 0}; };
    return Block{{2, 4, 1}, {true, false, true}, map};
  };
  const GmshOptions shifts{.affine = {{.translation = {1, 0, 0}}, {.translation = {0, 0, 1}}}};
  CHECK(load(gmsh_file(sheared(1e-5), shifts)).periodic().size() == 12);
  CHECK(load(re2_file(sheared(1e-5))).periodic().size() == 12);
  CHECK_ERROR(load(gmsh_file(sheared(0.02), shifts)), "miss each other by 0.00");
  CHECK_ERROR(load(re2_file(sheared(0.02))), "miss each other by 0.00");
  CHECK_ERROR(load(nmsh_file(sheared(0.02))), "miss each other by 0.00");
  CHECK_ERROR(load(gmsh_file(sheared(0.6), shifts)), "periodic surfaces 12 and 11 do not match");
}

TEST_CASE("left-handed Gmsh elements are turned over, with their labels and their curves") {
  const auto right = [](Point u) { return u + Point{0.2 * u.y * u.y, 0, 0.1 * u.x * u.x}; };
  const auto left = [&](Point u) { return right({1 - u.x, u.y, u.z}); };
  for (const int nodes : {8, 20, 27, 64}) {
    const Mesh mesh = load(gmsh_file({{2, 3, 1}, {}, left, 9}, {.nodes = nodes})),
               like = load(gmsh_file({{2, 3, 1}, {}, right, 9}, {.nodes = nodes}));
    CHECK(std::abs(volume(mesh) - volume(like)) < 1e-13);
    CHECK(std::ranges::min(masses(mesh, 5)) > 0);
    CHECK((largest_gap(mesh, 5) < 1e-14 && mesh.unique_points(5) == like.unique_points(5)));
    CHECK(census(mesh.boundary()) == census(like.boundary()));
  }
}

TEST_CASE("Gmsh hexahedra of orders 4 and 5 reproduce polynomials of their degree") {
  // Each node's (i, j, k), as Gmsh 4.15's getElementProperties gives them.
  const std::map<int, std::string> orders{
      {4,
       "000 400 440 040 004 404 444 044 100 200 300 010 020 030 001 002 003 410 420 430 401 402 "
       "403 340 240 140 441 442 443 041 042 043 104 204 304 014 024 034 414 424 434 344 244 144 "
       "110 130 330 310 120 230 320 210 220 101 301 303 103 201 302 203 102 202 011 013 033 031 "
       "012 023 032 021 022 411 431 433 413 421 432 423 412 422 341 141 143 343 241 142 243 342 "
       "242 114 314 334 134 214 324 234 124 224 111 311 331 131 113 313 333 133 211 121 112 321 "
       "312 231 332 132 213 123 323 233 221 212 122 322 232 223 222"},
      {5,
       "000 500 550 050 005 505 555 055 100 200 300 400 010 020 030 040 001 002 003 004 510 520 "
       "530 540 501 502 503 504 450 350 250 150 551 552 553 554 051 052 053 054 105 205 305 405 "
       "015 025 035 045 515 525 535 545 455 355 255 155 110 140 440 410 120 130 240 340 430 420 "
       "310 210 220 230 330 320 101 401 404 104 201 301 402 403 304 204 103 102 202 302 303 203 "
       "011 014 044 041 012 013 024 034 043 042 031 021 022 023 033 032 511 541 544 514 521 531 "
       "542 543 534 524 513 512 522 532 533 523 451 151 154 454 351 251 152 153 254 354 453 452 "
       "352 252 253 353 115 415 445 145 215 315 425 435 345 245 135 125 225 325 335 235 111 411 "
       "441 141 114 414 444 144 211 311 121 131 112 113 421 431 412 413 341 241 442 443 142 143 "
       "214 314 124 134 424 434 344 244 221 231 331 321 212 312 313 213 122 123 133 132 422 432 "
       "433 423 342 242 243 343 224 324 334 234 222 322 332 232 223 323 333 233"}};
  for (const auto& [degree, places] : orders) {
    const auto map = [degree = degree](Point u) {
      return u + std::pow(u.x * u.y * u.z, degree) * Point{0.02, 0.01, -0.02} +
             0.05 * Point{std::pow(u.y, degree), u.x * u.z * u.z, u.x * u.x * u.x};
    };
    std::ostringstream nodes, element;
    nodes.precision(17);
    const std::size_t count = (places.size() + 1) / 4;
    for (std::size_t n = 0; n < count; ++n) {
      const auto digit = [&, degree = degree, &places = places](int a) {
        return (places[4 * n + a] - '0') / static_cast<double>(degree);
      };
      const Point p = map({digit(0), digit(1), digit(2)});
      nodes << n + 1 << ' ' << p.x << ' ' << p.y << ' ' << p.z << '\n';
      element << ' ' << n + 1;
    }
    const Mesh mesh = load(heddle::detail::concat(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n", count, '\n', nodes.str(),
        "$EndNodes\n$Elements\n1\n1 ", 89 + degree, " 0", element.str(), "\n$EndElements\n"));
    CHECK(distance(mesh, {.map = map}, 7) < 1e-14);
  }
}

TEST_CASE("a partition's ghost cells are no elements") {
  const std::string text = gmsh_file({{2, 1, 1}}, {.quadrilaterals = false});
  // The volume 13 holds the ghosts, and gets the second element.
  const std::string ghosts = "$PartitionedEntities\n2\n1\n13 1\n0 0 0 0\n$EndPartitionedEntities\n";
  const Mesh mesh = load(replaced(replaced(text, "\n$Nodes\n", '\n' + ghosts + "$Nodes\n"),
                                  "3 11 5 1 997", "3 13 5 1 997"));
  CHECK((mesh.elements() == 1 && mesh.element_label(0) == 1000));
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
  CHECK_ERROR(load(with_element("1 95 0 5")), "Gmsh type 95");
  CHECK_ERROR(load(with_element("1 3 0 5 17 101 89")), "no plane of constant z");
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
