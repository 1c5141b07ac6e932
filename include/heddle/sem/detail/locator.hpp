// From points in space to elements and reference coordinates, on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/detail/point_tree.hpp>
#include <heddle/sem/basis.hpp>
#include <heddle/sem/detail/strided_field.hpp>

namespace heddle::sem::detail {

/// The Lagrange polynomials anywhere, and their slopes.
class Lagrange {
 public:
  explicit Lagrange(const Basis& basis) : basis_(basis), scale_(basis.size(), 1) {
    const auto z = basis.nodes();
    for (int l = 0; l < basis.size(); ++l) {
      for (int m = 0; m < basis.size(); ++m) scale_[l] /= m == l ? 1 : z[l] - z[m];
    }
  }

  void values(double x, double* h) const {
    const auto z = basis_.nodes();
    double product = 1;
    for (int l = 0; l < basis_.size(); product *= x - z[l++]) h[l] = scale_[l] * product;
    product = 1;
    for (int l = basis_.size() - 1; l >= 0; product *= x - z[l--]) h[l] *= product;
  }

  /// From the values.
  void slopes(const double* h, double* slope) const {
    const int n = basis_.size();
    for (int l = 0; l < n; ++l) {
      slope[l] = 0;
      for (int i = 0; i < n; ++i) slope[l] += h[i] * basis_.derivative()[i + n * l];
    }
  }

 private:
  const Basis& basis_;
  std::vector<double> scale_;
};

struct Location {
  std::int64_t element = -1;
  mesh::Point reference = {};
  double gap = HUGE_VAL;  ///< to the element, as a share of its size
};

class Locator {
 public:
  using Point = mesh::Point;
  using Bounds = mesh::detail::Bounds;

  /// `nodes` are those of all elements. A point counts as found up to `tolerance` outside.
  Locator(const Basis& basis, std::span<const Point> nodes, double tolerance)
      : basis_(basis),
        lagrange_(basis),
        nodes_(nodes),
        tolerance_(tolerance),
        work_(6 * basis.size()) {}

  /// With a margin for what bulges between the nodes.
  Bounds bounds(std::int64_t e) const {
    Bounds box;
    for (const Point& node : nodes_of(e)) box.include(node);
    const Point size = box.upper - box.lower;
    const Point margin = 0.15 * size + tolerance_ * norm(size) * Point{1, 1, 1};
    return {box.lower - margin, box.upper + margin};
  }

  static bool holds(const Bounds& box, Point p) {
    const auto within = [&](int a) { return p[a] >= box.lower[a] && p[a] <= box.upper[a]; };
    return within(0) && within(1) && within(2);
  }

  std::int64_t elements() const { return std::ssize(nodes_) / cube(); }

  /// For each finite point, the first element that holds it, or else the nearest.
  std::vector<Location> locate(std::span<const Point> points) {
    std::vector<mesh::detail::PointTree::Item> items(points.size());
    for (std::int64_t n = 0; n < std::ssize(points); ++n) items[n] = {points[n], n};
    const mesh::detail::PointTree tree(std::move(items));
    std::vector<Location> found(points.size());
    for (std::int64_t e = 0; e < elements(); ++e) {
      const Bounds box = bounds(e);
      const Point half = (box.upper - box.lower) / 2;
      tree.near(box.lower + half, norm(half), [&](const auto& item, double) {
        if (found[item.id].gap == 0 || !holds(box, item.point)) return;
        const Location here = invert(e, item.point, 2 * norm(half) / 1.3);
        if (here.gap <= tolerance_ && here.gap < found[item.id].gap) found[item.id] = here;
      });
    }
    return found;
  }

 private:
  struct Sample {
    Point offset;  ///< from the target
    std::array<Point, 3> tangents;
  };

  int cube() const { return Grid{1, basis_.size()}.cube(); }
  std::span<const Point> nodes_of(std::int64_t e) const {
    return nodes_.subspan(e * cube(), cube());
  }

  Sample sample(std::int64_t e, Point reference, Point target) {
    const int n = basis_.size();
    const auto h = [&](int a) { return &work_[2 * a * n]; };  // values, then slopes
    for (int a = 0; a < 3; ++a) {
      lagrange_.values(reference[a], h(a));
      lagrange_.slopes(h(a), h(a) + n);
    }
    Sample sum{};
    const Point* node = nodes_of(e).data();
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) {
        Point value, slope;
        for (int i = 0; i < n; ++i, ++node) {
          value += h(0)[i] * (*node - target);
          slope += h(0)[n + i] * (*node - target);
        }
        sum.offset += h(1)[j] * h(2)[k] * value;
        sum.tangents[0] += h(1)[j] * h(2)[k] * slope;
        sum.tangents[1] += h(1)[n + j] * h(2)[k] * value;
        sum.tangents[2] += h(1)[j] * h(2)[n + k] * value;
      }
    }
    return sum;
  }

  /// Newton's method from the nearest node, kept inside the element.
  Location invert(std::int64_t e, Point target, double size) {
    const auto distance = [&](const Point& node) { return dot(node - target, node - target); };
    const Index nearest = Index::of(
        std::ranges::min_element(nodes_of(e), {}, distance) - nodes_of(e).begin(), basis_.size());
    Point r{basis_.nodes()[nearest.i], basis_.nodes()[nearest.j], basis_.nodes()[nearest.k]};
    for (int step = 0;; ++step) {
      const auto [offset, t] = sample(e, r, target);
      const double jacobian = dot(t[0], cross(t[1], t[2]));
      Point next;
      bool inside = true;
      for (int a = 0; a < 3; ++a) {
        const double change = dot(offset, cross(t[(a + 1) % 3], t[(a + 2) % 3])) / jacobian;
        inside &= std::abs(r[a] - change) <= 1;
        next[a] = std::clamp(r[a] - std::clamp(change, -0.5, 0.5), -1.0, 1.0);
      }
      // The error of the next step is the square of this one.
      const double moved = norm(next - r);
      if (inside && moved < 1e-8) return {e, next, 0};
      if (!(moved > (inside ? 0 : 1e-8)) || step == 40)
        return {e, moved <= 1e-8 ? next : r, norm(offset) / size};
      r = next;
    }
  }

  const Basis& basis_;
  Lagrange lagrange_;
  std::span<const Point> nodes_;
  double tolerance_;
  std::vector<double> work_;
};

}  // namespace heddle::sem::detail
