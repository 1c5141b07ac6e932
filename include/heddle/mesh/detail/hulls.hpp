// Which elements may touch: a tree of oriented boxes. Boxes along the axes would meet most of a
// thin, slanted mesh.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <heddle/mesh/detail/point_tree.hpp>
#include <heddle/mesh/detail/shapes.hpp>

namespace heddle::mesh::detail {

/// An element lies within `margin` of its corners' convex hull.
struct Hull {
  const Corners* corners;
  double margin = 0;

  explicit Hull(const Shape& shape) : corners(&shape.corners) {
    if (!shape.curvature) return;
    static constexpr std::array<double, 5> nodes{-1, -0.5, 0, 0.5, 1};
    std::array<double, 125> x, y, z;
    const Grid grid{nodes, x, y, z};
    shape.evaluate(grid);
    for (int at = 0; at < 125; ++at) {
      const Point q{nodes[at % 5], nodes[at / 5 % 5], nodes[at / 25]};
      margin = std::max(margin, 1.5 * norm(grid[at] - trilinear(shape.corners, q)));
    }
  }

  Point centre() const { return trilinear(*corners, {}); }
};

/// Three pairs of parallel planes, which follow the faces of one element.
class Slabs {
 public:
  Slabs() = default;

  /// Empty at first.
  explicit Slabs(const Corners& like) {
    std::array<Point, 3> edges;
    for (int c = 0; c < 8; ++c) {
      for (int a = 0; a < 3; ++a) edges[a] += (c >> a & 1 ? 1 : -1) * (like[c] - like[0]);
    }
    for (int a = 0; a < 3; ++a) {
      const Point normal = cross(edges[(a + 1) % 3], edges[(a + 2) % 3]);
      normals_[a][a] = 1;
      if (norm(normal) > 0) normals_[a] = unit(normal);
    }
  }

  Point heights(Point p) const {
    return {dot(normals_[0], p), dot(normals_[1], p), dot(normals_[2], p)};
  }

  void include(const Hull& hull) {
    const Bounds more = bounds_of(hull);
    bounds_.include(more.lower);
    bounds_.include(more.upper);
  }

  bool meet(const Hull& hull) const { return bounds_.meet(bounds_of(hull)); }
  bool hold(Point p) const { return bounds_.meet({heights(p), heights(p)}); }

 private:
  Bounds bounds_of(const Hull& hull) const {
    Bounds bounds;
    for (const Point& p : *hull.corners) bounds.include(heights(p));
    const Point margin = hull.margin * Point{1, 1, 1} + 1e-6 * (bounds.upper - bounds.lower);
    return {bounds.lower - margin, bounds.upper + margin};
  }

  std::array<Point, 3> normals_;
  Bounds bounds_;
};

class HullTree {
 public:
  /// The shapes must outlive it.
  explicit HullTree(std::span<const Shape> shapes)
      : hulls_(shapes.begin(), shapes.end()), order_(shapes.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::vector<Point> centres;
    centres.reserve(hulls_.size());
    for (const Hull& hull : hulls_) centres.push_back(hull.centre());
    split(0, 0, std::ssize(order_), centres);
  }

  const Hull& hull(std::int64_t element) const { return hulls_[element]; }

  /// Calls visit(element) for each that may meet the hull, and for some that are near.
  template <std::invocable<std::int64_t> Visit>
  void near(const Hull& hull, const Visit& visit) const {
    search(0, 0, std::ssize(order_), hull, visit);
  }

 private:
  static constexpr std::int64_t leaf_size = 8;

  void split(std::size_t node, std::int64_t begin, std::int64_t end,
             const std::vector<Point>& centres) {
    const auto own = std::span(order_).subspan(begin, end - begin);
    Slabs slabs(*hulls_[own[own.size() / 2]].corners);
    Bounds spread;
    for (const std::int64_t e : own) {
      slabs.include(hulls_[e]);
      spread.include(slabs.heights(centres[e]));
    }
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    nodes_[node] = slabs;
    if (end - begin <= leaf_size) return;
    const int axis = spread.longest_axis();
    const std::int64_t middle = (begin + end) / 2;
    std::ranges::nth_element(own, own.begin() + (middle - begin), {},
                             [&](std::int64_t e) { return slabs.heights(centres[e])[axis]; });
    split(2 * node + 1, begin, middle, centres);
    split(2 * node + 2, middle, end, centres);
  }

  template <std::invocable<std::int64_t> Visit>
  void search(std::size_t node, std::int64_t begin, std::int64_t end, const Hull& hull,
              const Visit& visit) const {
    if (!nodes_[node].meet(hull)) return;
    if (end - begin <= leaf_size) {
      std::for_each(order_.begin() + begin, order_.begin() + end, visit);
      return;
    }
    search(2 * node + 1, begin, (begin + end) / 2, hull, visit);
    search(2 * node + 2, (begin + end) / 2, end, hull, visit);
  }

  std::vector<Hull> hulls_;
  std::vector<std::int64_t> order_;
  std::vector<Slabs> nodes_;  // those below node n are 2 n + 1 and 2 n + 2
};

}  // namespace heddle::mesh::detail
