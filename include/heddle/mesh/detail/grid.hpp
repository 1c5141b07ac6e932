#pragma once

#include <algorithm>
#include <array>
#include <span>

#include <heddle/mesh/detail/hexahedron.hpp>

namespace heddle::mesh::detail {

/// The point at q in [-1, 1] on a segment. Coordinates that both ends share come out exactly.
constexpr Point along(Point low, Point high, double q) {
  return q <= 0 ? low + (1 + q) / 2 * (high - low) : high + (1 - q) / 2 * (low - high);
}

/// The trilinear map at reference point q.
constexpr Point trilinear(const Corners& c, Point q) {
  const auto at_end = [&](int i) {
    return along(along(c[i], c[i + 4], q.z), along(c[i + 2], c[i + 6], q.z), q.y);
  };
  return along(at_end(0), at_end(1), q.x);
}

/// How far a node lies from its place in a straight element. The rounding errors of a mesh
/// generator count as zero, so that they do not make a straight element a curved one.
inline Point departure(const Corners& c, Point node, Point straight) {
  const double size = std::min({norm(c[1] - c[0]), norm(c[2] - c[0]), norm(c[4] - c[0])});
  const Point offset = node - straight;
  return norm(offset) <= 1e-10 * size + 2e-15 * norm(straight) ? Point{} : offset;
}

/// The linear weight that is 1 on one side of [-1, 1] and 0 on the other.
constexpr double fade(int side, double q) { return (side == 0 ? 1 - q : 1 + q) / 2; }

/// An element's coordinates at the tensor grid of some reference nodes, i fastest.
struct Grid {
  std::span<const double> nodes;
  std::span<double> x, y, z;

  int size() const { return static_cast<int>(nodes.size()); }
  int stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? size() : size() * size(); }
  Point operator[](int at) const { return {x[at], y[at], z[at]}; }

  void set(int at, Point p) const {
    x[at] = p.x;
    y[at] = p.y;
    z[at] = p.z;
  }
  void add(int at, Point p) const { set(at, (*this)[at] + p); }

  void fill_trilinear(const Corners& c) const {
    int at = 0;
    for (const double t : nodes) {
      const std::array<Point, 4> plane{along(c[0], c[4], t), along(c[1], c[5], t),
                                       along(c[2], c[6], t), along(c[3], c[7], t)};
      for (const double s : nodes) {
        const Point low = along(plane[0], plane[2], s);
        const Point high = along(plane[1], plane[3], s);
        for (const double r : nodes) set(at++, along(low, high, r));
      }
    }
  }
};

}  // namespace heddle::mesh::detail
