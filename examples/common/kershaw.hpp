// The Kershaw mesh of CEED's solver benchmarks (Kolev and others, 2021).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <heddle/mesh/connectivity.hpp>

namespace examples {

/// n^3 trilinear elements on [-1/2, 1/2]^3, for a multiple n of 6. They are cubes at eps = 1, and
/// ever more stretched and sheared as eps falls to 0.
inline heddle::mesh::Mesh kershaw(std::int64_t n, double eps) {
  const auto right = [=](double y) { return y <= 0.5 ? (2 - eps) * y : 1 + eps * (y - 1); };
  const auto moved = [&](double x, double y) {
    constexpr std::array<double, 8> ramp{0, 0, 1, 0.5, 0, 1, 1, 1};
    const auto layer = static_cast<std::size_t>(6 * x);
    const double s = std::lerp(ramp[layer], ramp[layer + 1], 6 * x - static_cast<double>(layer));
    return std::lerp(1 - right(1 - y), right(y), s) - 0.5;
  };
  const std::int64_t row = n + 1;
  const std::int64_t plane = row * row;
  const auto fraction = [=](std::int64_t i) {
    return static_cast<double>(i) / static_cast<double>(n);
  };
  std::vector<heddle::mesh::Point> vertices;
  std::vector<std::array<std::int64_t, 8>> hexahedra;
  for (std::int64_t v = 0; v < plane * row; ++v) {
    const std::array at{v % row, v / row % row, v / plane};
    const double x = fraction(at[0]);
    vertices.push_back({x - 0.5, moved(x, fraction(at[1])), moved(x, fraction(at[2]))});
    if (at[0] == n || at[1] == n || at[2] == n) continue;
    const std::int64_t up = v + plane;
    hexahedra.push_back({v, v + 1, v + row + 1, v + row, up, up + 1, up + row + 1, up + row});
  }
  return heddle::mesh::from_connectivity(vertices, hexahedra);
}

}  // namespace examples
