#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include <heddle/mesh/detail/shapes.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh::detail {

/// Beyond this, the product of a few lengths overflows.
inline constexpr double max_coordinate = 1e50;

inline bool in_range(Point p) { return dot(p, p) <= max_coordinate * max_coordinate; }

inline void check_element_count(std::int64_t count) {
  if (count < 1) fail("there are no hexahedra");
  if (count > max_elements) fail(count, " elements exceed the limit of ", max_elements);
}

[[noreturn]] inline void out_of_range(const char* what, std::int64_t label) {
  fail(what, label, " has a coordinate that is not finite or exceeds ", max_coordinate);
}

/// Refuses an element whose Jacobian is not positive at its corners or, if it is curved, at the
/// centres of its edges, faces and inside. Derivatives are differences between pairs of nodes.
inline void check_shape(const Shape& shape) {
  static constexpr std::array<double, 2> straight{-1, 1};
  static constexpr std::array<double, 6> curved{-1, -0.999, 0, 0.001, 1, 0.999};
  std::array<double, 216> x, y, z;
  const Grid grid{shape.curvature ? std::span<const double>(curved) : straight, x, y, z};
  shape.evaluate(grid);

  const int n = grid.size();
  for (int at = 0; at < n * n * n; ++at) {
    if (!in_range(grid[at])) out_of_range("element ", shape.label);
  }
  const int step = shape.curvature ? 2 : 1;
  for (int k = 0; k < n; k += step) {
    for (int j = 0; j < n; j += step) {
      for (int i = 0; i < n; i += step) {
        const int at = i + n * (j + n * k);
        const auto slope = [&](int axis, int m) {
          return (grid[at + ((m ^ 1) - m) * grid.stride(axis)] - grid[at]) /
                 (grid.nodes[m ^ 1] - grid.nodes[m]);
        };
        const double jacobian = dot(slope(0, i), cross(slope(1, j), slope(2, k)));
        if (!(jacobian > 0)) {
          fail("element ", shape.label, " is inverted or flat: its Jacobian is not positive");
        }
      }
    }
  }
}

}  // namespace heddle::mesh::detail
