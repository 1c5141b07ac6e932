// Triangles in space, and a hierarchy of boxes around them. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include <heddle/core/values.hpp>

namespace heddle::flow::detail::facets {

using heddle::detail::Triple;
using Point = Triple<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline Point minus(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Point times(double s, const Point& a) { return {s * a[0], s * a[1], s * a[2]}; }
inline double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double squared(const Point& a) { return dot(a, a); }
inline double norm(const Point& a) { return std::hypot(a[0], a[1], a[2]); }
inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a d - b c with a small relative error, and so with the exact sign (Kahan's algorithm; see
/// Jeannerod, Louvet and Muller, 2013).
inline double determinant(double a, double b, double c, double d) {
  const double bc = b * c;
  return std::fma(a, d, -bc) + std::fma(-b, c, bc);
}

struct Box {
  Point lower = {infinity, infinity, infinity}, upper = {-infinity, -infinity, -infinity};

  void add(const Point& x) {
    for (int d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], x[d]);
      upper[d] = std::max(upper[d], x[d]);
    }
  }

  double diagonal() const { return norm(minus(upper, lower)); }

  double squared_distance(const Point& x) const {
    Point nearest;
    for (int d = 0; d < 3; ++d) nearest[d] = std::min(std::max(x[d], lower[d]), upper[d]);
    return squared(minus(x, nearest));
  }

  bool meets(const Box& other, double gap) const {
    for (int d = 0; d < 3; ++d) {
      if (lower[d] > other.upper[d] + gap || other.lower[d] > upper[d] + gap) return false;
    }
    return true;
  }
};

struct Facet {
  std::array<Point, 3> corners;
  Point normal = {0, 0, 0};  ///< of length 1, or 0 for a sliver, which counts as its edges
  int shell;

  Facet(const Point& a, const Point& b, const Point& c, int shell_number)
      : corners{a, b, c}, shell(shell_number) {
    const Point u = minus(b, a), v = minus(c, a);
    const Point n = {determinant(u[1], u[2], v[1], v[2]), determinant(u[2], u[0], v[2], v[0]),
                     determinant(u[0], u[1], v[0], v[1])};
    if (norm(n) > 1e-9 * std::max(squared(u), squared(v))) normal = times(1 / norm(n), n);
  }

  Point edge(int n) const { return minus(corners[n == 2 ? 0 : n + 1], corners[n]); }

  Box box() const {
    Box around;
    for (const Point& corner : corners) around.add(corner);
    return around;
  }

  /// Or `bound`, if that is less.
  double squared_distance(const Point& x, double bound = infinity) const {
    const double height = dot(minus(x, corners[0]), normal);
    if (height * height >= bound) return bound;
    bool above = true;
    for (int n = 0; n < 3; ++n) {
      const Point e = edge(n), r = minus(x, corners[n]);
      if (dot(cross(e, r), normal) > 0) continue;
      above = false;
      const double along = std::clamp(dot(r, e) / squared(e), 0.0, 1.0);
      bound = std::min(bound, squared(minus(r, times(along, e))));
    }
    return above ? height * height : bound;
  }

  /// Whether the ray from x along the first axis passes through. The test is watertight (Woop,
  /// Benthin and Wald, 2013). A ray that meets an edge or a corner is moved by (0, e, e^2) for an
  /// infinitesimal e (simulation of simplicity; Edelsbrunner and Muecke, 1990).
  bool crosses_ray(const Point& x) const {
    const Point r[3] = {minus(corners[0], x), minus(corners[1], x), minus(corners[2], x)};
    int turns = 0;
    double ahead = 0;
    for (int n = 0; n < 3; ++n) {
      const Point &a = r[(n + 1) % 3], &b = r[(n + 2) % 3];
      const double weight = determinant(a[1], a[2], b[1], b[2]);
      const double side = weight != 0 ? weight : a[2] != b[2] ? a[2] - b[2] : b[1] - a[1];
      turns += (side > 0) - (side < 0);
      if (std::abs(turns) <= n) return false;
      ahead += std::abs(weight) * r[n][0];
    }
    return ahead > 0;
  }

  /// Whether a corner of the other, or the point where an edge of it passes this one's plane, is
  /// within `gap` of this one.
  bool is_touched_by(const Facet& other, double gap) const {
    for (int n = 0; n < 3; ++n) {
      const Point &a = other.corners[n], e = other.edge(n);
      const double height = dot(minus(a, corners[0]), normal), rise = dot(e, normal);
      if (squared_distance(a) <= gap * gap) return true;
      if (height * (height + rise) < 0 &&
          squared_distance(minus(a, times(height / rise, e))) <= gap * gap)
        return true;
    }
    return false;
  }
};

/// A bounding-volume hierarchy, split at the median of the longest axis (Kay and Kajiya, 1986).
class Hierarchy {
 public:
  /// Needs at least one facet.
  explicit Hierarchy(std::vector<Facet> facets) : facets_(std::move(facets)), nodes_(1) {
    split(0, 0, static_cast<int>(facets_.size()));
  }

  const std::vector<Facet>& facets() const { return facets_; }

  double squared_distance(const Point& x) const {
    struct Pending {
      int node;
      double distance;
    };
    Pending stack[max_depth];
    stack[0] = {0, 0};
    double best = infinity;
    for (int top = 1; top > 0;) {
      for (Pending next = stack[--top]; next.distance < best;) {
        const Node& node = nodes_[next.node];
        if (node.count > 0) {
          for (int n = 0; n < node.count; ++n)
            best = facets_[node.first + n].squared_distance(x, best);
          break;
        }
        const double left = nodes_[node.first].box.squared_distance(x);
        const double right = nodes_[node.first + 1].box.squared_distance(x);
        next = {node.first + (right < left), std::min(left, right)};
        stack[top++] = {node.first + (right >= left), std::max(left, right)};
      }
    }
    return best;
  }

  /// Visits at least the facets whose boxes are wanted. A box around a wanted one must be wanted.
  template <std::predicate<const Box&> Wanted, std::invocable<const Facet&> Visit>
  void search(const Wanted& wanted, const Visit& visit) const {
    int stack[max_depth];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
      const Node& node = nodes_[stack[--top]];
      if (!wanted(node.box)) continue;
      for (int n = 0; n < node.count; ++n) visit(facets_[node.first + n]);
      if (node.count > 0) continue;
      stack[top++] = node.first;
      stack[top++] = node.first + 1;
    }
  }

  /// The shells that a ray from x crosses an odd number of times, in rising order.
  std::vector<int> shells_around(const Point& x) const {
    std::vector<int> shells;
    search(
        [&](const Box& box) {
          return box.lower[1] <= x[1] && x[1] <= box.upper[1] && box.lower[2] <= x[2] &&
                 x[2] <= box.upper[2] && x[0] <= box.upper[0];
        },
        [&](const Facet& facet) {
          if (!facet.crosses_ray(x)) return;
          const auto at = std::ranges::lower_bound(shells, facet.shell);
          if (at != shells.end() && *at == facet.shell) {
            shells.erase(at);
          } else {
            shells.insert(at, facet.shell);
          }
        });
    return shells;
  }

 private:
  static constexpr int max_depth = 32, leaf_size = 4;

  /// Has `count` facets from `first`, or else the children `first` and `first + 1`.
  struct Node {
    Box box;
    int first = 0, count = 0;
  };

  static double centre(const Facet& facet, int d) {
    return (facet.corners[0][d] + facet.corners[1][d] + facet.corners[2][d]) / 3;
  }

  void split(int node, int first, int count) {
    Box box, centres;
    for (int n = first; n < first + count; ++n) {
      for (const Point& corner : facets_[n].corners) box.add(corner);
      centres.add({centre(facets_[n], 0), centre(facets_[n], 1), centre(facets_[n], 2)});
    }
    nodes_[node] = {box, first, count};
    if (count <= leaf_size) return;
    const Point widths = minus(centres.upper, centres.lower);
    const int axis = static_cast<int>(std::ranges::max_element(widths.at) - widths.at);
    const int half = count / 2, child = static_cast<int>(nodes_.size());
    const auto begin = facets_.begin() + first;
    std::nth_element(begin, begin + half, begin + count, [&](const Facet& a, const Facet& b) {
      return centre(a, axis) < centre(b, axis);
    });
    nodes_[node] = {box, child, 0};
    nodes_.resize(nodes_.size() + 2);
    split(child, first, half);
    split(child + 1, first + half, count - half);
  }

  std::vector<Facet> facets_;
  std::vector<Node> nodes_;
};

}  // namespace heddle::flow::detail::facets
