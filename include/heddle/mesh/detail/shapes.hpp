#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numbers>
#include <variant>
#include <vector>

#include <heddle/mesh/detail/grid.hpp>
#include <heddle/mesh/detail/nek_curves.hpp>

namespace heddle::mesh::detail {

/// A polynomial, given by its distance from the trilinear map at equispaced nodes.
struct LagrangeNodes {
  static constexpr int max_degree = 5;
  int degree = 2;
  std::vector<Point> offsets;  ///< i fastest

  double node(int i) const { return (2.0 * i - degree) / degree; }

  void bend(const Corners& /*corners*/, const Grid& grid) const {
    const int n = degree + 1;
    int at = 0;
    std::array<Point, (max_degree + 1) * (max_degree + 1)> plane;
    std::array<Point, max_degree + 1> line;
    std::vector<Weights> weights(grid.nodes.size());
    for (int i = 0; i < grid.size(); ++i) weights[i] = basis(grid.nodes[i]);
    for (const Weights& t : weights) {
      for (int m = 0; m < n * n; ++m) plane[m] = combine(t, &offsets[m], n * n);
      for (const Weights& s : weights) {
        for (int m = 0; m < n; ++m) line[m] = combine(s, &plane[m], n);
        for (const Weights& r : weights) grid.add(at++, combine(r, line.data(), 1));
      }
    }
  }

 private:
  using Weights = std::array<double, max_degree + 1>;

  Weights basis(double q) const {
    Weights weights;
    weights.fill(1);
    for (int i = 0; i <= degree; ++i) {
      for (int j = 0; j <= degree; ++j) {
        if (j != i) weights[i] *= (q - node(j)) / (node(i) - node(j));
      }
    }
    return weights;
  }

  Point combine(const Weights& weights, const Point* values, int stride) const {
    Point sum;
    for (int i = 0; i <= degree; ++i) sum += weights[i] * values[i * stride];
    return sum;
  }
};

/// The displacement of a box: one direction times a bump that is zero on the outline. The Jacobian
/// is then linear in the bump, so that quadrature of any order gives the box's exact volume.
struct BoxBump {
  Point lower, size;
  double amplitude = 0;

  /// The bump's factor along one axis: a lopsided half wave.
  double factor(int axis, double coordinate) const {
    constexpr Point skew{0.3, -0.6, 0.9};
    const double u = (coordinate - lower[axis]) / size[axis];
    return std::sin(std::numbers::pi * std::min(u, 1 - u)) * std::exp(skew[axis] * (u - 0.5));
  }

  Point direction() const { return amplitude * Point{size.x, -0.8 * size.y, 0.6 * size.z}; }

  Point displace(Point p) const {
    return p + factor(0, p.x) * factor(1, p.y) * factor(2, p.z) * direction();
  }

  /// Displaces the grid of an element whose axes are those of the box.
  void bend(const Corners& /*corners*/, const Grid& grid) const {
    std::vector<Point> factors(grid.nodes.size());
    for (int i = 0; i < grid.size(); ++i) {
      for (int a = 0; a < 3; ++a) factors[i][a] = factor(a, grid[i * grid.stride(a)][a]);
    }
    const Point shift = direction();
    int at = 0;
    for (const Point& k : factors) {
      for (const Point& j : factors) {
        for (const Point& i : factors) grid.add(at++, i.x * j.y * k.z * shift);
      }
    }
  }
};

using Curvature = std::variant<NekCurves, LagrangeNodes, BoxBump>;

/// An element's geometry: the trilinear map of its corners, plus any curvature.
struct Shape {
  Corners corners;
  std::int64_t label = 0;
  std::shared_ptr<const Curvature> curvature;

  void evaluate(const Grid& grid) const {
    grid.fill_trilinear(corners);
    if (curvature) std::visit([&](const auto& curve) { curve.bend(corners, grid); }, *curvature);
  }

  /// The map at one reference point.
  Point at(Point q) const {
    if (!curvature) return trilinear(corners, q);
    const std::array nodes{q.x, q.y, q.z};
    std::array<double, 27> x, y, z;
    const Grid grid{nodes, x, y, z};
    evaluate(grid);
    return grid[0 + 3 * 1 + 9 * 2];
  }

  /// Its derivatives there along the three axes, by differences.
  std::array<Point, 3> slopes(Point q) const {
    const Point here = at(q);
    std::array<Point, 3> found;
    for (int a = 0; a < 3; ++a) {
      Point inward = q;
      inward[a] -= std::copysign(1e-3, q[a]);
      found[a] = (at(inward) - here) / (inward[a] - q[a]);
    }
    return found;
  }
};

}  // namespace heddle::mesh::detail
