#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <span>

#include <heddle/mesh/point.hpp>

namespace heddle::mesh::detail {

struct PointPair {
  Point from, to;
};

/// The largest distance between a point's image and its partner.
inline double misfit(const RigidMap& map, std::span<const PointPair> pairs) {
  double worst = 0;
  for (const auto& [from, to] : pairs) worst = std::max(worst, norm(map(from) - to));
  return worst;
}

inline double trace(const RigidMap& map) {
  return map.rotation[0].x + map.rotation[1].y + map.rotation[2].z;
}

/// Right-handed unit vectors: the first along u, the second in the plane of u and v.
inline std::array<Point, 3> frame(Point u, Point v) {
  const Point normal = unit(cross(u, v));
  const Point second = unit(cross(normal, u));
  return {unit(u), second, cross(unit(u), second)};
}

/// The map with the given rotation that fits best.
inline RigidMap fit_translation(RigidMap map, std::span<const PointPair> pairs) {
  map.translation = pairs[0].to - map.rotate(pairs[0].from);
  Point residual;
  for (const auto& [from, to] : pairs) residual += to - map(from);
  map.translation += residual / static_cast<double>(pairs.size());
  return map;
}

/// The rotation of a large triangle among the points.
inline Matrix fit_rotation(std::span<const PointPair> pairs) {
  const auto farthest = [&](std::invocable<Point> auto distance) {
    return *std::max_element(pairs.begin(), pairs.end(), [&](const auto& p, const auto& q) {
      return distance(p.from) < distance(q.from);
    });
  };
  const PointPair a = farthest([&](Point p) { return norm(p - pairs[0].from); });
  const PointPair b = farthest([&](Point p) { return norm(p - a.from); });
  const PointPair c = farthest([&](Point p) { return norm(cross(p - a.from, b.from - a.from)); });
  const auto before = frame(b.from - a.from, c.from - a.from);
  const auto after = frame(b.to - a.to, c.to - a.to);
  Matrix rotation;
  for (int i = 0; i < 3; ++i) {
    rotation[i] = after[0][i] * before[0] + after[1][i] * before[1] + after[2][i] * before[2];
  }
  return rotation;
}

/// The rotation about z that fits best, by least squares. The points may lie on one line.
inline Matrix fit_plane_rotation(std::span<const PointPair> pairs) {
  Point centre;
  for (const PointPair& pair : pairs) centre += pair.from - pairs[0].from;
  centre = pairs[0].from + centre / static_cast<double>(pairs.size());
  Point turn;  // the cosine and the sine, times a factor
  for (const auto& [from, to] : pairs) {
    const Point a = from - centre;
    const Point b = to - pairs[0].to;
    turn += {a.x * b.x + a.y * b.y, cross(a, b).z, 0};
  }
  turn = turn / std::hypot(turn.x, turn.y);
  return {{{turn.x, -turn.y, 0}, {turn.y, turn.x, 0}, {0, 0, 1}}};
}

/// The motion that takes some points (at least one) to their partners. It has exactly no rotation
/// if the points give no evidence of one.
inline RigidMap fit_rigid(std::span<const PointPair> pairs, int dimension) {
  const RigidMap turn =
      fit_translation({dimension == 2 ? fit_plane_rotation(pairs) : fit_rotation(pairs)}, pairs);

  // 3 - trace is the square of a small angle. It is NaN if the points are too few.
  const RigidMap shift = fit_translation({}, pairs);
  return 3 - trace(turn) > 1e-6 && misfit(shift, pairs) > 2 * misfit(turn, pairs) ? turn : shift;
}

}  // namespace heddle::mesh::detail
