#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/builder.hpp>
#include <heddle/mesh/detail/point_tree.hpp>

namespace heddle::mesh::detail {

inline Bounds bounds_of(std::span<const Shape> shapes) {
  Bounds bounds;
  for (const Shape& shape : shapes) {
    for (const Point& p : shape.corners) bounds.include(p);
  }
  return bounds;
}

/// What six printed digits lose at the scale of a mesh.
class Rounding {
 public:
  explicit Rounding(const Bounds& mesh)
      : noise_(2e-5 * std::max(norm(mesh.lower), norm(mesh.upper))) {}
  explicit Rounding(std::span<const Shape> shapes) : Rounding(bounds_of(shapes)) {}

  /// Kept between 1/1000 and 1/10 of a length of the mesh nearby.
  double within(double length) const { return std::clamp(noise_, length / 1000, length / 10); }

 private:
  double noise_;
};

/// How far another copy of each corner (8 e + c) may lie.
inline std::vector<double> corner_tolerances(std::span<const Shape> shapes, Rounding rounding) {
  std::vector<double> tolerances;
  tolerances.reserve(8 * shapes.size());
  for (const Shape& shape : shapes) {
    for (int c = 0; c < 8; ++c) {
      double nearest = HUGE_VAL;
      for (int other = 1; other < 8; ++other) {
        nearest = std::min(nearest, norm(shape.corners[c ^ other] - shape.corners[c]));
      }
      tolerances.push_back(rounding.within(nearest));
    }
  }
  return tolerances;
}

/// Checks the shapes, and gives each corner the number (8 e + c) of the first that coincides with
/// it, whatever order the tree has. If `marks` is not empty, it holds a number for each corner, and
/// corners whose numbers differ stay apart.
inline std::vector<CornerIds> match_corners(std::span<const Shape> shapes, Rounding rounding,
                                            std::span<const std::int32_t> marks) {
  std::vector<PointTree::Item> corners;
  corners.reserve(8 * shapes.size());
  for (const Shape& shape : shapes) {
    check_shape(shape);
    for (const Point& p : shape.corners) corners.push_back({p, std::ssize(corners)});
  }
  std::vector<CornerIds> ids(shapes.size(), {-1, -1, -1, -1, -1, -1, -1, -1});
  const PointTree tree(std::move(corners));
  const std::vector<double> tolerance = corner_tolerances(shapes, rounding);
  for (std::int64_t first = 0; first < std::ssize(tolerance); ++first) {
    if (ids[first / 8][first % 8] >= 0) continue;
    tree.near(shapes[first / 8].corners[first % 8], tolerance[first],
              [&](const PointTree::Item& copy, double distance) {
                std::int64_t& id = ids[copy.id / 8][copy.id % 8];
                const bool apart = !marks.empty() && marks[copy.id] != marks[first];
                if (id < 0 && !apart && distance <= tolerance[copy.id]) id = first;
              });
  }
  return ids;
}

}  // namespace heddle::mesh::detail
