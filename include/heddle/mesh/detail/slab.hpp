// A plane mesh becomes a slab that is one periodic element thick, as in Neko. Its t runs along z.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/detail/shapes.hpp>

namespace heddle::mesh::detail {

/// A typical edge: the geometric mean of the square roots of the areas within corners 0 to 3.
/// Elements without an area are left for check_shape to name.
inline double slab_thickness(std::span<const Shape> shapes) {
  double sum = 0;
  double count = 0;
  for (const Shape& shape : shapes) {
    const Corners& c = shape.corners;
    const double area = std::abs(cross(c[3] - c[0], c[2] - c[1]).z) / 2;
    if (!std::isnormal(area)) continue;
    sum += std::log2(area);
    ++count;
  }
  return count > 0 ? std::exp2(sum / count / 2) : 1;
}

/// Puts corners 0 to 3 at z = 0, and the others above them.
inline void extrude(std::span<Shape> shapes) {
  const double thickness = slab_thickness(shapes);
  for (Shape& shape : shapes) {
    for (int c = 0; c < 4; ++c) {
      shape.corners[c].z = 0;
      shape.corners[c + 4] = shape.corners[c] + Point{0, 0, thickness};
    }
  }
}

/// The one way to lay two of a slab's side faces back to back that keeps z.
constexpr Orientation upright_turn(int face, int other_face) {
  return {back_to_back(face, other_face, {0}) ? 0 : 1};
}

/// Adds the seam from each element's bottom to its top, and their map as the last.
inline void add_slab_seams(std::int64_t elements, double thickness, std::vector<Seam>& seams,
                           std::vector<RigidMap>& maps) {
  const int map = static_cast<int>(maps.size());
  for (std::int64_t e = 0; e < elements; ++e) seams.push_back({{e, 4}, {e, 5}, {}, map});
  maps.push_back({.translation = {0, 0, thickness}});
}

}  // namespace heddle::mesh::detail
