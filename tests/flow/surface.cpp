#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <concepts>
#include <initializer_list>
#include <numbers>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include <heddle/flow/surface.hpp>

#include "support/errors.hpp"

namespace {

using heddle::detail::Triple;
using heddle::flow::Surface;
using Vertex = Triple<double>;

struct Cuboid {
  Vertex lower = {0, 0, 0}, upper = {1, 1, 1};

  double operator()(const Vertex& x) const {
    Vertex q;
    for (int d = 0; d < 3; ++d) q[d] = std::max(lower[d] - x[d], x[d] - upper[d]);
    const double most = std::ranges::max(q.at);
    return most <= 0 ? -most
                     : -std::hypot(std::max(q[0], 0.0), std::max(q[1], 0.0), std::max(q[2], 0.0));
  }
};

/// Triangles with vertices of their own, wound at random.
struct Soup {
  std::vector<Vertex> vertices;
  std::vector<Triple<int>> triangles;
  std::mt19937 random{1};

  Soup(std::initializer_list<Cuboid> cuboids = {}) {
    for (const Cuboid& cuboid : cuboids) add(cuboid);
  }

  void add(const Vertex& a, const Vertex& b, const Vertex& c) {
    const int n = static_cast<int>(vertices.size());
    vertices.insert(vertices.end(), {a, b, c});
    triangles.push_back({n, n + 1, n + 2});
    std::ranges::shuffle(triangles.back().at, random);
  }

  template <std::invocable<int, int> At>
  void add_sheet(int rows, int columns, const At& at) {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        add(at(i, j), at(i + 1, j), at(i + 1, j + 1));
        add(at(i, j), at(i, j + 1), at(i + 1, j + 1));
      }
    }
  }

  void add(const Cuboid& cuboid, int cuts = 1) {
    for (int face = 0; face < 6; ++face) {
      add_sheet(cuts, cuts, [&](int i, int j) {
        const int steps[3] = {face % 2 * cuts, i, j};
        Vertex x;
        for (int n = 0; n < 3; ++n) {
          const int d = (face / 2 + n) % 3;
          x[d] = std::lerp(cuboid.lower[d], cuboid.upper[d], 1.0 * steps[n] / cuts);
        }
        return x;
      });
    }
  }

  Surface surface() const { return {vertices, triangles, "hull"}; }
};

Vertex turned(const Vertex& x) {
  return {(2 * x[0] - x[1] + 2 * x[2]) / 3, (2 * x[0] + 2 * x[1] - x[2]) / 3,
          (-x[0] + 2 * x[1] + 2 * x[2]) / 3};
}

/// The largest error on a grid over [-1, 4]^3 with a spacing of 1/4.
template <std::invocable<Vertex> Found, std::invocable<Vertex> Truth>
double grid_error(const Found& found, const Truth& truth) {
  double worst = 0;
  for (int n = 0; n < 21 * 21 * 21; ++n) {
    const int i = n % 21, j = n / 21 % 21, k = n / 441;
    const Vertex x = {i / 4.0 - 1, j / 4.0 - 1, k / 4.0 - 1};
    const double error = std::abs(found(x) - truth(x));
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

}  // namespace

TEST_CASE("a surface is exact on grid lines through its vertices and edges") {
  const Cuboid cuboid{{0, 0, 0}, {1, 2, 3}};
  Soup soup;
  soup.add(cuboid, GENERATE(1, 3, 4));
  const Surface surface = soup.surface();
  CHECK(grid_error(surface, cuboid) < 1e-14);
  CHECK(surface.lower() == cuboid.lower);
  CHECK(surface.upper() == cuboid.upper);
  CHECK(std::isnan(surface({0, NAN, 0})));
  for (auto& triangle : soup.triangles) std::ranges::shuffle(triangle.at, soup.random);
  std::ranges::shuffle(soup.triangles, soup.random);
  CHECK(grid_error(surface, soup.surface()) == 0);
}

TEST_CASE("a surface depends on neither units nor origin") {
  const double unit = GENERATE(1e-120, 1e-6, 1.0, 1e120), origin = GENERATE(0.0, 1e6);
  const auto moved = [&](const Vertex& x) {
    Vertex y = turned(x);
    for (double& c : y.at) c = unit * (c + origin);
    return y;
  };
  const Cuboid cuboid{{0, 0, 0}, {1, 2, 3}};
  Soup soup{cuboid};
  for (Vertex& x : soup.vertices) x = moved(x);
  const Surface surface = soup.surface();
  CHECK(grid_error([&](const Vertex& x) { return surface(moved(x)) / unit; }, cuboid) <
        1e-14 * (1 + origin));
}

TEST_CASE("a thin plate keeps its inside, also when its seams are open") {
  const double noise = GENERATE(0.0, 1e-7, 2e-6);
  const Cuboid plate{{0, 0, 0}, {1, 1, 1e-4}};
  Soup soup;
  soup.add(plate, 4);
  std::uniform_real_distribution<double> any(-1, 1);
  for (Vertex& x : soup.vertices) {
    x = turned(x);
    for (double& c : x.at) c += noise * any(soup.random);
  }
  const Surface surface = soup.surface();
  const auto flat = [](const Vertex& x) { return Vertex{x[0] / 3, x[1] / 3, x[2] * 1e-4}; };
  CHECK(grid_error([&](const Vertex& x) { return surface(turned(flat(x))); },
                   [&](const Vertex& x) { return plate(flat(x)); }) < 1e-14 + 2 * noise);
}

TEST_CASE("a surface has the right sign around sharp edges") {
  // The tetrahedron x, y, z > 0 and x / 3 + y / 3 + 1000 z < 1.
  const Surface blade({{0, 0, 0}, {3, 0, 0}, {0, 3, 0}, {0, 0, 1e-3}},
                      {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}});
  const auto sign = [](double depth) { return std::abs(depth) < 1e-12 ? 0 : depth > 0 ? 1 : -1; };
  CHECK(grid_error([&](const Vertex& x) { return sign(blade({x[0], x[1], x[2] / 3000})); },
                   [&](const Vertex& x) {
                     return sign(std::min({x[0], x[1], x[2], 3 - x[0] - x[1] - x[2]}));
                   }) == 0);
}

TEST_CASE("a faceted sphere agrees with the formula and with brute force, on two threads") {
  constexpr int rows = 24;
  constexpr double step = std::numbers::pi / rows;
  Soup soup;  // whose seam and poles close only up to rounding
  soup.add_sheet(rows, 2 * rows, [&](int i, int j) {
    const double r = 2 * std::sin(i * step);
    return Vertex{r * std::cos(j * step), r * std::sin(j * step), 2 * std::cos(i * step)};
  });
  const Surface surface = soup.surface();
  const auto sphere = [](const Vertex& x) { return 2 - std::hypot(x[0], x[1], x[2]); };
  double other = 0;
  std::thread thread([&, surface] { other = grid_error(surface, sphere); });
  const double error = grid_error(surface, sphere);
  thread.join();
  CHECK(error < 0.5 * step * step);
  CHECK(other == error);

  std::uniform_real_distribution<double> any(-3, 3);
  for (int n = 0; n < 50; ++n) {
    const Vertex x = {any(soup.random), any(soup.random), any(soup.random)};
    double least = INFINITY;
    for (const auto& t : soup.triangles) {
      const auto& v = soup.vertices;
      if (v[t[0]] == v[t[1]] || v[t[1]] == v[t[2]] || v[t[2]] == v[t[0]]) continue;
      const heddle::flow::detail::facets::Facet facet(v[t[0]], v[t[1]], v[t[2]], 0);
      least = std::min(least, facet.squared_distance(x));
    }
    CHECK(std::abs(std::abs(surface(x)) - std::sqrt(least)) < 1e-13);
  }
}

TEST_CASE("a surface copes with slivers, collapsed triangles and signed zeros") {
  Soup soup{Cuboid{}};
  // The first triangle is cut at the middle of an edge, and a sliver fills the slit.
  const Vertex a = soup.vertices[0], b = soup.vertices[1], c = soup.vertices[2];
  const Vertex middle = {std::midpoint(a[0], b[0]), std::midpoint(a[1], b[1]), a[2]};
  soup.triangles.erase(soup.triangles.begin());
  soup.add(a, middle, c);
  soup.add(middle, b, c);
  soup.add(a, middle, b);
  soup.add(a, a, {9, 9, 9});
  soup.vertices[3] = {-0.0, -0.0, -0.0};
  CHECK(grid_error(soup.surface(), Cuboid{}) < 1e-14);
  CHECK(soup.surface().upper() == Vertex{1, 1, 1});
}

TEST_CASE("shells are separate bodies, cavities and islands") {
  const Cuboid body{{0, 0, 0}, {3, 3, 3}}, cavity{{0.5, 0.5, 0.5}, {2.5, 2.5, 2.5}},
      island{{1, 1, 1}, {2, 2, 2}}, apart{{3.25, 0, 0}, {4, 3, 3}};
  CHECK(grid_error(Soup{island, body, apart, cavity}.surface(), [&](const Vertex& x) {
          return std::max({std::min(body(x), -cavity(x)), island(x), apart(x)});
        }) < 1e-14);
}

TEST_CASE("shells that touch or overlap act as their union") {
  const Cuboid first{{0, 0, 0}, {2, 2, 2}};
  const Cuboid second = GENERATE(Cuboid{{1, 1, 1}, {3, 3, 3}}, Cuboid{{1, 0, 0}, {3, 2, 2}},
                                 Cuboid{{0, 0, 0}, {3, 1, 2}}, Cuboid{{2, 2, 0}, {3, 3, 2}},
                                 Cuboid{{2, 0, 0}, {3, 2, 2}}, Cuboid{{1, 1, 1}, {1.5, 1.5, 2}});
  const bool turn = GENERATE(false, true);
  Soup soup{first, second};
  for (Vertex& x : soup.vertices) x = turn ? turned(x) : x;
  const Surface surface = soup.surface();
  // Inside only the sign counts, at points that lie on no buried face.
  const auto off = [](const Vertex& x) { return Vertex{x[0] + 0.1, x[1] + 0.1, x[2] + 0.1}; };
  const auto clip = [](double depth) { return depth > 0 ? 1 : depth; };
  CHECK(grid_error([&](const Vertex& x) { return clip(surface(turn ? turned(off(x)) : off(x))); },
                   [&](const Vertex& x) { return clip(std::max(first(off(x)), second(off(x)))); }) <
        1e-14);
}

TEST_CASE("a wall that two shells share is left out") {
  CHECK(grid_error(Soup{Cuboid{}, Cuboid{{1, 0, 0}, {2, 1, 1}}}.surface(),
                   Cuboid{{0, 0, 0}, {2, 1, 1}}) < 1e-14);
}

TEST_CASE("a bar with both ends in one body is no cavity") {
  const Surface surface =
      Soup{{{0, 0, 0}, {1, 1, 1}}, {{1, 0, 0}, {2, 1, 1}}, {{2, 0, 0}, {3, 1, 1}},
           {{0, 1, 0}, {1, 2, 1}}, {{2, 1, 0}, {3, 2, 1}}, {{0.5, 1.25, 0.25}, {2.5, 1.75, 0.75}}}
          .surface();
  CHECK(surface({1.5, 1.5, 0.5}) == 0.25);
  CHECK(surface({0.75, 1.5, 0.5}) == 0.25);
}

TEST_CASE("a surface refuses bad triangles") {
  Soup soup{Cuboid{}};
  SECTION("none") { CHECK_ERROR(Surface({}, {}), "the surface has no triangles"); }
  SECTION("too many") {
    soup.triangles.resize(Surface::max_triangles + 1);
    CHECK_ERROR(soup.surface(), "hull may have 10000000 triangles, but has 10000001");
  }
  SECTION("collapsed") {
    soup.triangles = {{0, 0, 1}};
    CHECK_ERROR(soup.surface(), "hull has no triangles but collapsed ones, as at (0, 0, 0)");
  }
  SECTION("indices") {
    soup.triangles[2] = {0, 36, 1};
    CHECK_ERROR(soup.surface(), "out of range: 36 for 36 vertices, in triangle 2 at (0, 0, 0)");
    soup.triangles[2] = {-1, -1, -1};
    CHECK_ERROR(soup.surface(), "hull has an index out of range: -1");
  }
  SECTION("not finite") {
    soup.vertices[5] = {1, INFINITY, 2};
    CHECK_ERROR(soup.surface(), "hull has a vertex that is not finite: number 5, at (1, inf, 2)");
  }
  SECTION("too large") {
    const Cuboid huge{{-1e308, 0, 0}, {1e308, 1, 1}};
    CHECK_ERROR(Soup{huge}.surface(), "hull must measure from 1e-150 to 1e150");
  }
  SECTION("open") {
    soup.triangles.erase(soup.triangles.begin());
    CHECK_ERROR(soup.surface(),
                "hull is not closed: 3 edges have an odd number of triangles, such as that from "
                "(0, 0, 0) to (0, 1, 0)");
  }
  SECTION("open at the rim of a thin plate") {
    Soup plate{{{0, 0, 0}, {1, 1, 1e-4}}};
    plate.triangles.erase(plate.triangles.begin());
    CHECK_ERROR(plate.surface(), "hull is not closed");
  }
  SECTION("twice") {
    soup.add(Cuboid{});
    soup.add(Cuboid{{2, 2, 2}, {3, 3, 3}});
    CHECK_ERROR(soup.surface(), "hull has a shell that holds each of its triangles twice, at (");
  }
}
