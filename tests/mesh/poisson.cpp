// The manufactured solution and the output of heddle-poisson.

#include <cstring>
#include <fstream>
#include <heddle/backends/files/vtu.hpp>

#include <catch2/catch_test_macros.hpp>

#include "block.hpp"
#include "poisson/manufactured.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

using namespace mesh_test;

namespace {

/// Checks size, invariance and the source. `length` is the scale on which the solution varies.
void check_solution(const Mesh& mesh, double length, double tolerance = 1e-12) {
  const poisson::Manufactured exact(mesh);
  const auto u = [&](Point p) { return exact.solution(p.x, p.y, p.z); };
  const std::vector<Point> p = points(mesh, 4);
  double low = HUGE_VAL, high = -HUGE_VAL, source_error = 0, jump = 0;
  for (std::size_t n = 0; n < p.size(); n += 1 + p.size() / 500) {
    low = std::min(low, u(p[n]));
    high = std::max(high, u(p[n]));
    const double h = 1e-4 * length;
    double laplacian = 0;
    for (const Point step : {Point{h, 0, 0}, {0, h, 0}, {0, 0, h}}) {
      laplacian += (u(p[n] + step) - 2 * u(p[n]) + u(p[n] - step)) / (h * h);
    }
    source_error += std::abs(laplacian + exact.source(p[n].x, p[n].y, p[n].z)) / 500;
  }
  for (const auto& pair : mesh.periodic()) {
    for (const std::int64_t n : face_points(pair.element, pair.face, 4)) {
      jump = std::max(jump, std::abs(u(mesh.periodic_maps()[pair.map](p[n])) - u(p[n])));
    }
  }
  CHECK(high < 2);
  CHECK(high - low > 0.1);
  CHECK(source_error * length * length < 1e-4);
  CHECK(jump < tolerance);
}

/// Whether the solution changes along each of the block's directions.
bool varies_everywhere(const Block& block) {
  const poisson::Manufactured exact(load(re2_file(block)));
  const auto u = [&](Point q) {
    const Point p = block.map(q);
    return exact.solution(p.x, p.y, p.z);
  };
  const Point start{0.6, 0.4, 0.3};
  return std::ranges::all_of(
      std::array<Point, 3>{{{0.2, 0, 0}, {0, 0.2, 0}, {0, 0, 0.2}}},
      [&](Point step) { return std::abs(u(start + step) - u(start)) > 1e-4; });
}

}  // namespace

TEST_CASE("the manufactured solution fits any lattice, scale and place") {
  for (const double scale : {1e-6, 1.0, 1e5}) {
    for (int axes = 0; axes < 8; ++axes) {
      CAPTURE(scale, axes);
      const auto map = [&](Point u) {
        return scale * askew({u.x + 0.4 * u.y, u.y, 2 * u.z + u.x});
      };
      const Block block{{3, 3, 3}, {(axes & 1) != 0, (axes & 2) != 0, (axes & 4) != 0}, map, 1};
      check_solution(load(re2_file(block)), scale);
      CHECK(varies_everywhere(block));
    }
  }
}

TEST_CASE("the manufactured solution fits rotations and screws") {
  struct Case {
    double angle, inner, rise;
    bool varies;
  };
  for (const Case c : {Case{0.7, 1, 0, true},
                       {pi / 2, 0.01, 0, true},
                       {pi, 1, 0, true},
                       {0.7, 1, 0.5, true},
                       {0.7, 0.01, 0, false},
                       {4.4, 1, 0, false}}) {
    for (const bool axial : {false, true}) {
      CAPTURE(c.angle, c.inner, c.rise, axial);
      const Block block{{2, 6, 3},
                        {false, true, axial},
                        [&](Point u) { return askew(sector(c.angle, c.inner, c.rise)(u)); },
                        2};
      check_solution(load(re2_file(block)), 1);
      if (c.varies) CHECK(varies_everywhere(block));
    }
  }
}

TEST_CASE("the manufactured solution fits real meshes") {
  check_solution(load_file(test_mesh("eddy_inside.re2")), 0.1);
  check_solution(load_file(test_mesh("tgv512.nmsh")), 8);
  check_solution(load_file(test_mesh("periodic-torus-sector.msh")), 1, 1e-8);
}

TEST_CASE("dependent translations reduce to a lattice") {
  const auto hexagon = poisson::lattice_basis({{2, 0, 0}, {1, 3, 0}, {-1, 3, 0}});
  CHECK(hexagon.value_or(std::vector<Point>{}).size() == 2);
  const auto finer = poisson::lattice_basis({{3, 0, 0}, {2, 0, 0}}).value_or(std::vector<Point>{});
  REQUIRE(finer.size() == 1);
  CHECK(std::abs(norm(finer[0]) - 1) < 1e-14);
  CHECK(!poisson::lattice_basis({{1, 0, 0}, {std::sqrt(2.0), 0, 0}}));
}

TEST_CASE("a VTU file holds what its header promises") {
  std::vector<double> x(54), field(54, 2.5);
  const TemporaryFile file("", ".vtu");
  heddle::files::write_vtu(file.path, 3, x, x, x, {{"a<\"b\">&", field}});
  std::string text(std::filesystem::file_size(file.path), '\0');
  std::ifstream(file.path, std::ios::binary).read(text.data(), std::ssize(text));
  CHECK(text.find("NumberOfPoints=\"54\" NumberOfCells=\"16\"") != std::string::npos);
  const std::size_t array = text.find("a&lt;&quot;b&quot;&gt;&amp;");
  REQUIRE(array != std::string::npos);
  const std::size_t offset = std::stoul(text.substr(text.find("offset=", array) + 8));
  const char* data = &text.at(text.find("\n_") + 2 + offset);
  std::uint64_t bytes = 0;
  std::vector<double> stored(54);
  std::memcpy(&bytes, data, 8);
  REQUIRE(bytes == 8 * 54);
  std::memcpy(stored.data(), data + 8, bytes);
  CHECK((stored == field));

  CHECK_ERROR(heddle::files::write_vtu(file.path / "below", 3, x, x, x, {}), "cannot be written");
  CHECK_ERROR(heddle::files::write_vtu(file.path, 4, x, x, x, {}), "multiple of lx^3");
  CHECK_ERROR(heddle::files::write_vtu(file.path, 3, x, x, x, {{"u", {}}}),
              "u must hold 54 values");
}
