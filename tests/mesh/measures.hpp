#pragma once

// Measurements of a mesh that use only its public interface.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <heddle/mesh/mesh.hpp>

namespace mesh_test {

using heddle::mesh::Mesh;
using heddle::mesh::Periodic;
using heddle::mesh::Point;

inline constexpr double pi = std::numbers::pi;

/// Gauss-Lobatto-Legendre nodes, weights and derivative matrix.
struct Gll {
  int lx;
  std::vector<double> nodes, weights, top;  ///< top: the Legendre polynomial of degree lx - 1

  explicit Gll(int count) : lx(count), nodes(lx), weights(lx), top(lx) {
    for (int i = 0; i < lx; ++i) {
      double& x = nodes[i] = -std::cos(pi * i / (lx - 1));
      for (int newton = 0; newton < 30; ++newton) {
        double below = 1;
        top[i] = x;
        for (int n = 2; n < lx; ++n) {
          below = std::exchange(top[i], ((2 * n - 1) * x * top[i] - (n - 1) * below) / n);
        }
        x -= (x * top[i] - below) / (lx * top[i]);
      }
      weights[i] = 2 / (lx * (lx - 1) * top[i] * top[i]);
    }
  }

  /// The slope at node i of a line of values.
  Point slope(int i, const Point* values, int stride) const {
    Point sum;
    for (int j = 0; j < lx; ++j) {
      if (j == i) continue;
      sum += top[i] / top[j] / (nodes[i] - nodes[j]) * (values[j * stride] - values[i * stride]);
    }
    return sum;
  }
};

/// The points of all elements at the given reference nodes.
inline std::vector<Point> points(const Mesh& mesh, const std::vector<double>& nodes) {
  std::vector<double> x(nodes.size() * nodes.size() * nodes.size()), y(x), z(x);
  std::vector<Point> all;
  for (std::int64_t e = 0; e < mesh.elements(); ++e) {
    mesh.coordinates(e, nodes, x, y, z);
    for (std::size_t n = 0; n < x.size(); ++n) all.push_back({x[n], y[n], z[n]});
  }
  return all;
}

inline std::vector<Point> points(const Mesh& mesh, int lx) { return points(mesh, Gll(lx).nodes); }

/// The quadrature weight times the Jacobian, at each point.
inline std::vector<double> masses(const Mesh& mesh, int lx) {
  const Gll gll(lx);
  const std::vector<Point> p = points(mesh, gll.nodes);
  std::vector<double> mass;
  for (int n = 0; n < std::ssize(p); ++n) {
    const int i = n % lx, j = n / lx % lx, k = n / lx / lx % lx;
    const Point r = gll.slope(i, &p[n - i], 1);
    const Point s = gll.slope(j, &p[n - j * lx], lx);
    const Point t = gll.slope(k, &p[n - k * lx * lx], lx * lx);
    mass.push_back(gll.weights[i] * gll.weights[j] * gll.weights[k] * dot(r, cross(s, t)));
  }
  return mass;
}

inline double volume(const Mesh& mesh, int lx = 8) {
  long double sum = 0;
  for (const double mass : masses(mesh, lx)) sum += mass;
  return static_cast<double>(sum);
}

/// The volume with straight edges, by Simpson's rule on each element's trilinear map.
inline double corner_volume(const Mesh& mesh) {
  const std::vector<Point> corners = points(mesh, 2);
  double sum = 0;
  for (std::int64_t n = 0; n < 27 * mesh.elements(); ++n) {
    const std::array index{n % 3, n / 3 % 3, n / 9 % 3};
    std::array<Point, 3> slopes;
    for (int c = 0; c < 8; ++c) {
      for (int axis = 0; axis < 3; ++axis) {
        double weight = 1;
        for (int a = 0; a < 3; ++a) {
          const double u = static_cast<double>(index[a]) / 2, sign = c >> a & 1 ? 1 : -1;
          weight *= a == axis ? sign : 0.5 + sign * (u - 0.5);
        }
        slopes[axis] += weight * corners[n / 27 * 8 + c];
      }
    }
    const double weight = std::pow(4, std::count(index.begin(), index.end(), 1)) / 216;
    sum += weight * dot(slopes[0], cross(slopes[1], slopes[2]));
  }
  return sum;
}

/// The largest distance between points that have one id when periodicity is ignored.
inline double largest_gap(const Mesh& mesh, int lx) {
  const std::vector<Point> p = points(mesh, lx);
  const std::vector<std::int64_t> ids = mesh.global_ids(lx, Periodic::apart);
  std::vector<const Point*> first(mesh.unique_points(lx, Periodic::apart) + 1);
  double gap = 0;
  for (std::size_t n = 0; n < p.size(); ++n) {
    if (!first[ids[n]]) first[ids[n]] = &p[n];
    gap = std::max(gap, norm(p[n] - *first[ids[n]]));
  }
  return gap;
}

/// The positions, among a mesh's points, of those on one face.
inline std::vector<std::int64_t> face_points(std::int64_t element, int face, int lx) {
  const int stride = face < 2 ? 1 : face < 4 ? lx : lx * lx;
  std::vector<std::int64_t> result;
  for (int n = 0; n < lx * lx * lx; ++n) {
    if (n / stride % lx == face % 2 * (lx - 1)) result.push_back(element * lx * lx * lx + n);
  }
  return result;
}

/// The largest distance from the image of a periodic face's point to the partner's point with the
/// same id.
inline double largest_periodic_gap(const Mesh& mesh, int lx) {
  const std::vector<Point> p = points(mesh, lx);
  const std::vector<std::int64_t> ids = mesh.global_ids(lx);
  double gap = 0;
  for (const auto& pair : mesh.periodic()) {
    const auto partners = face_points(pair.partner, pair.partner_face, lx);
    for (const std::int64_t n : face_points(pair.element, pair.face, lx)) {
      const Point image = mesh.periodic_maps()[pair.map](p[n]);
      double nearest = HUGE_VAL;
      for (const std::int64_t m : partners) {
        if (ids[m] == ids[n]) nearest = std::min(nearest, norm(image - p[m]));
      }
      gap = std::max(gap, nearest);
    }
  }
  return gap;
}

using Census = std::map<std::string, int>;

/// How many faces have each label, written as "number name".
inline Census census(std::span<const heddle::mesh::BoundaryFace> faces) {
  Census counts;
  for (const auto& face : faces) ++counts[std::to_string(face.label) + ' ' + face.name];
  return counts;
}

}  // namespace mesh_test
