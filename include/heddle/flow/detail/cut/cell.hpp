// The part of a unit cube that is gas, from the signed distances at its corners.
#pragma once

#include <array>

#include <heddle/flow/functions.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// a + factor b
HEDDLE_INLINE Point shifted(const Point& a, double factor, const Point& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

HEDDLE_INLINE Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

HEDDLE_INLINE double length(const Point& a) { return std::sqrt(dot(a, a)); }

/// Places count from the cell's lowest corner. Faces are in the order of Boundaries.
struct Cut {
  double volume = 1;
  Point centroid = {0.5, 0.5, 0.5};
  Values<double, 6> aperture = {1, 1, 1, 1, 1, 1};
  Values<Point, 6> face = {
      {{0, 0.5, 0.5}, {1, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 1, 0.5}, {0.5, 0.5, 0}, {0.5, 0.5, 1}}};
  Point wall = {0.5, 0.5, 0.5};

  /// The wall's area vector, which points into the solid and closes the cell.
  Point area() const {
    return {aperture[0] - aperture[1], aperture[2] - aperture[3], aperture[4] - aperture[5]};
  }
};

/// Bit d of a corner's number is its side along axis d. A depth of 0 is solid.
struct Corners {
  std::array<double, 8> depth;
  std::array<Point, 8> gradient = {};  ///< for a cell's length

  static Point place(int n) { return {1.0 * (n & 1), 1.0 * (n >> 1 & 1), 1.0 * (n >> 2)}; }

  /// Where the wall meets an edge. At a body's edge, or in a thin one, the solid corner may have
  /// its depth from another side, and then the gas's tangent plane is taken.
  Point crossing(int gas, int solid) const {
    const Point edge = shifted(place(solid), -1, place(gas));
    double rise = depth[solid] - depth[gas];
    if (dot(gradient[gas], gradient[solid]) < dot(gradient[gas], gradient[gas]) / 2)
      rise = std::max(rise, dot(gradient[gas], edge));
    return shifted(place(gas), -depth[gas] / rise, edge);
  }
};

/// A face's part in the gas, by marching squares. Both cells at the face find the same bits.
class CutFace {
 public:
  CutFace(const Corners& corners, int side) {
    const std::array<double, 8>& depth = corners.depth;
    const int axis = side / 2, base = side % 2 << axis, y = 1 << after(axis, 1),
              z = 1 << after(axis, 2);
    const int ring[] = {base, base | y, base | y | z, base | z, base};
    for (int n = 0; n < 4; ++n) {
      const bool leaves = depth[ring[n]] < 0;
      if (leaves) vertices_[count_++] = Corners::place(ring[n]);
      if (leaves == (depth[ring[n + 1]] < 0)) continue;

      enters_wall_[count_] = leaves;
      vertices_[count_++] = corners.crossing(ring[n + !leaves], ring[n + leaves]);
    }
    Point moment{};
    for (int n = 2; n < count_; ++n) {
      const Point a = shifted(vertices_[n - 1], -1, vertices_[0]),
                  b = shifted(vertices_[n], -1, vertices_[0]);
      const double part = cross(a, b)[axis] / 2;
      area_ += part;
      moment = shifted(moment, part / 3, shifted(a, 1, b));
    }
    if (area_ > 0) centroid_ = shifted(vertices_[0], 1 / area_, moment);
  }

  double area() const { return area_; }
  const Point& centroid() const { return centroid_; }

  /// Calls visit(from, to) for each line along which the wall meets the face.
  template <std::invocable<Point, Point> Visit>
  void for_each_seam(const Visit& visit) const {
    for (int n = 0; n < count_; ++n) {
      if (enters_wall_[n]) visit(vertices_[n], vertices_[(n + 1) % count_]);
    }
  }

 private:
  std::array<Point, 6> vertices_{};
  std::array<bool, 6> enters_wall_{};
  int count_ = 0;
  double area_ = 0;
  Point centroid_{};
};

/// For corners of both kinds. The wall is a fan of triangles around the middle of its seams, so the
/// gas is made of pyramids from there to the faces.
inline Cut cut_of(const Corners& corners) {
  const CutFace faces[] = {{corners, 0}, {corners, 1}, {corners, 2},
                           {corners, 3}, {corners, 4}, {corners, 5}};
  const auto mean_over_seams = [&](const auto& weight, const auto& place) {
    Point sum{};
    double total = 0;
    for (const CutFace& face : faces) {
      face.for_each_seam([&](const Point& a, const Point& b) {
        const double part = weight(a, b) + 1e-100;  // a wall may be a mere point
        sum = shifted(sum, part, place(shifted(a, 1, b)));
        total += part;
      });
    }
    return shifted({}, 1 / total, sum);
  };
  const Point apex =
      mean_over_seams([](const Point& a, const Point& b) { return length(shifted(a, -1, b)); },
                      [](const Point& sum) { return shifted({}, 0.5, sum); });
  Cut cut;
  cut.wall = mean_over_seams(
      [&](const Point& a, const Point& b) {
        return length(cross(shifted(a, -1, apex), shifted(b, -1, apex)));
      },
      [&](const Point& sum) { return shifted({}, 1.0 / 3, shifted(sum, 1, apex)); });
  cut.volume = 0;
  Point moment{};
  for (int side = 0; side < 6; ++side) {
    cut.aperture[side] = faces[side].area();
    cut.face[side] = faces[side].centroid();
    const double part = faces[side].area() * std::abs(side % 2 - apex[side / 2]) / 3;
    cut.volume += part;
    moment = shifted(moment, 0.75 * part, shifted(cut.face[side], -1, apex));
  }
  cut.centroid = shifted(apex, 1 / cut.volume, moment);
  return cut;
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
