#pragma once

#include <array>
#include <cmath>

namespace heddle::mesh {

/// A position or a displacement.
struct Point {
  double x = 0, y = 0, z = 0;

  constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr Point& operator+=(Point p) { return *this = *this + p; }

  friend constexpr bool operator==(Point, Point) = default;
  friend constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Point operator*(double s, Point p) { return {s * p.x, s * p.y, s * p.z}; }
  friend constexpr Point operator/(Point p, double s) { return {p.x / s, p.y / s, p.z / s}; }
  friend constexpr double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend constexpr Point cross(Point a, Point b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend double norm(Point p) { return std::sqrt(dot(p, p)); }
  friend Point unit(Point p) { return p / norm(p); }
};

/// 3 x 3, by rows.
using Matrix = std::array<Point, 3>;

namespace detail {

inline constexpr Matrix identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

constexpr Matrix transposed(const Matrix& m) {
  return {{{m[0].x, m[1].x, m[2].x}, {m[0].y, m[1].y, m[2].y}, {m[0].z, m[1].z, m[2].z}}};
}

constexpr Matrix product(const Matrix& a, const Matrix& b) {
  const auto row = [&](Point p) { return p.x * b[0] + p.y * b[1] + p.z * b[2]; };
  return {row(a[0]), row(a[1]), row(a[2])};
}

}  // namespace detail

/// The motion p -> rotation p + translation. A pure translation has exactly the identity matrix.
struct RigidMap {
  Matrix rotation = detail::identity;
  Point translation{};

  constexpr Point rotate(Point p) const {
    return {dot(rotation[0], p), dot(rotation[1], p), dot(rotation[2], p)};
  }
  constexpr Point operator()(Point p) const { return rotate(p) + translation; }
  constexpr bool is_translation() const { return rotation == RigidMap{}.rotation; }
};

}  // namespace heddle::mesh
