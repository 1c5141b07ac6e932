// A rigid body that is immersed in the grid.
#pragma once

#include <cmath>

#include <heddle/flow/block.hpp>

namespace heddle::flow {

struct Solid {
  /// A circle and a rectangle extend without end along `axis`.
  enum class Shape { sphere, circle, rectangle };

  Shape shape = Shape::sphere;
  Triple<double> centre = {0, 0, 0};  ///< at time 0
  double radius = 0;
  Values<double, 2> edges = {0, 0};  ///< a rectangle's, along the other two axes in rising order
  int axis = 2;
  Triple<double> velocity = {0, 0, 0};
  bool slip = false;
  Triple<double> period = {0, 0, 0};  ///< at which it repeats along each axis, or 0
  bool hollow = false;                ///< the gas is inside the shape, and the solid around it

  // Cut cells alone heed these two.
  Triple<double> spin = {0, 0, 0};  ///< the angular velocity of a round body's surface
  double temperature = 0;           ///< of its surface, or 0 if no heat passes that

  bool moves() const { return velocity != Triple<double>{}; }

  /// From the centre of the nearest copy.
  HEDDLE_INLINE Triple<double> offset(const Triple<double>& x, double time) const {
    Triple<double> r;
    for (int d = 0; d < 3; ++d) {
      r[d] = x[d] - simd::mul_add(velocity[d], time, centre[d]);
      if (period[d] > 0) r[d] = simd::mul_add(-std::rint(r[d] / period[d]), period[d], r[d]);
      if (shape != Shape::sphere && d == axis) r[d] = 0;
    }
    return r;
  }

  /// The signed distance to the surface, which is positive inside.
  HEDDLE_INLINE double distance(const Triple<double>& x, double time) const {
    return (hollow ? -1 : 1) * depth(offset(x, time));
  }

  /// Whether a part of the box is inside.
  bool touches(const Triple<double>& lower, const Triple<double>& upper, double time) const {
    return hollow ? extreme(lower, upper, time, 1) <= 0 : extreme(lower, upper, time, -1) >= 0;
  }

  /// Whether the surface passes through the box.
  bool crosses(const Triple<double>& lower, const Triple<double>& upper, double time) const {
    return extreme(lower, upper, time, -1) >= 0 && extreme(lower, upper, time, 1) <= 0;
  }

 private:
  HEDDLE_INLINE double depth(const Triple<double>& r) const {
    if (shape != Shape::rectangle) return radius - std::sqrt(detail::dot(r, r));
    const double a = std::fabs(axis == 0 ? r[1] : r[0]) - edges[0] / 2;
    const double b = std::fabs(axis == 2 ? r[1] : r[2]) - edges[1] / 2;
    return a > 0 && b > 0 ? -std::sqrt(simd::mul_add(a, a, b * b)) : -simd::max(a, b);
  }

  /// At the box's point that is nearest to the centre (-1), or farthest from it (1).
  double extreme(const Triple<double>& lower, const Triple<double>& upper, double time,
                 int way) const {
    Triple<double> r = offset(
        {(lower[0] + upper[0]) / 2, (lower[1] + upper[1]) / 2, (lower[2] + upper[2]) / 2}, time);
    for (int d = 0; d < 3; ++d) {
      if (shape == Shape::sphere || d != axis)
        r[d] = std::max(0.0, std::abs(r[d]) + way * (upper[d] - lower[d]) / 2);
    }
    return depth(r);
  }
};

/// What the gas does to a body, within the domain.
struct Load {
  Triple<double> force;
  Triple<double> torque;  ///< about its centre
  double heat;            ///< that flows into it in a unit of time
};

}  // namespace heddle::flow
