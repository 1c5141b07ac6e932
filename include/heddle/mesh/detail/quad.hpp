#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include <heddle/mesh/detail/shapes.hpp>

namespace heddle::mesh::detail {

/// The corners of a face.
struct Quad {
  std::array<Point, 4> corners;
  int face;

  Quad(std::span<const Shape> shapes, Side side)
      : corners(on_face(shapes[side.element].corners, side.face)), face(side.face) {}

  Point centre() const { return (corners[0] + corners[1] + corners[2] + corners[3]) / 4; }
  double diameter() const { return norm(corners[3] - corners[0]); }
  /// The outward normal times the area.
  Point area() const {
    return (faces_outward(face) ? 0.5 : -0.5) *
           cross(corners[3] - corners[0], corners[2] - corners[1]);
  }
};

/// A way to lay one face on another, and the root mean square of the gaps between their corners.
struct Overlay {
  Orientation turn;
  double gap = HUGE_VAL;
};

/// The best overlay, back to back, of a moved face on another; only `turn` is tried if it is given.
inline Overlay overlay(const RigidMap& map, const Quad& from, const Quad& to,
                       std::optional<Orientation> turn = {}) {
  Overlay best;
  if (!(dot(map.rotate(unit(from.area())), unit(to.area())) < -0.9)) return best;
  for (int bits = 0; bits < 8; ++bits) {
    const Orientation trial{bits};
    if (!back_to_back(from.face, to.face, trial) || (turn && turn->bits != bits)) continue;
    double sum = 0;
    for (int c = 0; c < 4; ++c) {
      const Point gap = map(from.corners[c]) - to.corners[trial(c)];
      sum += dot(gap, gap);
    }
    if (std::sqrt(sum / 4) < best.gap) best = {trial, std::sqrt(sum / 4)};
  }
  return best;
}

}  // namespace heddle::mesh::detail
