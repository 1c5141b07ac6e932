#pragma once

// What a mesh's periodic maps amount to: a lattice of translations, or turns about one axis.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <heddle/mesh/point.hpp>

namespace poisson {

using heddle::mesh::Point;
using heddle::mesh::RigidMap;

/// Ratios and angles closer than this are equal; a file may hold float32 coordinates.
inline constexpr double slack = 1e-4;

/// Extends independent vectors to three with unit vectors that are normal to all before them.
inline std::array<Point, 3> complete_basis(std::vector<Point> basis) {
  if (basis.empty()) basis.push_back({1, 0, 0});
  if (basis.size() == 1) {
    int axis = 0;
    for (int a = 1; a < 3; ++a) axis = std::abs(basis[0][a]) < std::abs(basis[0][axis]) ? a : axis;
    Point other;
    other[axis] = 1;
    basis.push_back(unit(cross(basis[0], other)));
  }
  if (basis.size() == 2) basis.push_back(unit(cross(basis[0], basis[1])));
  return {basis[0], basis[1], basis[2]};
}

/// The vectors with dual[i] . basis[j] = 1 if i = j, else 0.
inline std::array<Point, 3> dual_basis(const std::array<Point, 3>& basis) {
  const auto [a, b, c] = basis;
  const double volume = dot(a, cross(b, c));
  return {cross(b, c) / volume, cross(c, a) / volume, cross(a, b) / volume};
}

/// Independent vectors of which the translations are whole multiples and sums, by Euclid's
/// algorithm; none if the translations are incommensurate.
inline std::optional<std::vector<Point>> lattice_basis(const std::vector<Point>& translations) {
  std::vector<Point> basis;
  int exchanges = 0;
  for (Point v : translations) {
    for (bool placed = false; !placed;) {
      const auto dual = dual_basis(complete_basis(basis));
      const auto outside = [&](Point normal) { return std::abs(dot(normal, v)) > slack * norm(v); };
      if (std::any_of(dual.begin() + std::ssize(basis), dual.end(), outside)) {
        basis.push_back(v);
        break;
      }
      Point* coarse = nullptr;
      for (std::size_t i = 0; i < basis.size(); ++i) {
        v = v - std::round(dot(dual[i], v)) * basis[i];
        if (std::abs(dot(dual[i], v)) > slack) coarse = &basis[i];
      }
      placed = coarse == nullptr;
      if (!placed) std::swap(v, *coarse);
      if (!placed && ++exchanges > 4) return std::nullopt;
    }
  }
  return basis;
}

/// A turn about an axis, with a shift along it.
struct Screw {
  double angle, shift;
};

/// The axis of a map that rotates, with two directions across it.
struct Axis {
  Point origin, along, first, second;

  explicit Axis(const RigidMap& map) {
    std::array<Point, 3> rows = map.rotation;
    for (int i = 0; i < 3; ++i) rows[i][i] -= 1;
    along =
        unit(std::max({cross(rows[0], rows[1]), cross(rows[1], rows[2]), cross(rows[2], rows[0])},
                      [](Point a, Point b) { return norm(a) < norm(b); }));
    first = complete_basis({along})[1];
    second = cross(along, first);
    const Point across = map.translation - dot(map.translation, along) * along;
    origin = (across + cross(along, across) / std::tan(angle(map.rotate(first)) / 2)) / 2;
  }

  /// The angle of a direction about the axis, from -pi to pi.
  double angle(Point v) const { return std::atan2(dot(v, second), dot(v, first)); }

  /// Measures angles from the given direction.
  void face(Point direction) {
    second = unit(cross(along, direction));
    first = cross(second, along);
  }

  /// The map as a screw about this axis, if it is one for points at about the given distance.
  std::optional<Screw> screw(const RigidMap& map, double distance) const {
    const Point moved = map(origin) - origin;
    if (norm(map.rotate(along) - along) > slack || norm(cross(moved, along)) > slack * distance) {
      return std::nullopt;
    }
    const double shift = dot(moved, along);
    if (map.is_translation()) return Screw{0, shift};
    return Screw{angle(map.rotate(first)), std::abs(shift) > slack * distance ? shift : 0};
  }
};

}  // namespace poisson
