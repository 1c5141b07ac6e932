// The shape of a block of cells, and its place.
#pragma once

#include <algorithm>
#include <cstdint>

#include <heddle/core/error.hpp>
#include <heddle/flow/values.hpp>

namespace heddle::flow {

inline constexpr int max_blocks = 1 << 26, max_side = 1 << 20, max_ghosts = 16;
inline constexpr std::int64_t max_block_cells = 1 << 30;

struct BlockShape {
  Triple<int> cells;
  /// Along a flat axis nothing flows, the momentum stays as it is, and no ghosts are needed.
  Triple<bool> flat = {false, false, false};

  HEDDLE_INLINE std::int64_t size() const { return std::int64_t{cells[0]} * cells[1] * cells[2]; }
  /// The n-th, with i fastest.
  HEDDLE_INLINE Triple<int> cell(int n) const {
    return {n % cells[0], n / cells[0] % cells[1], n / cells[0] / cells[1]};
  }
  HEDDLE_INLINE int ghosts(int axis, int layers) const { return flat[axis] ? 0 : layers; }

  HEDDLE_INLINE Triple<int> extents(int layers) const {
    return {cells[0] + 2 * ghosts(0, layers), cells[1] + 2 * ghosts(1, layers),
            cells[2] + 2 * ghosts(2, layers)};
  }

  bool operator==(const BlockShape&) const = default;
};

struct Placement {
  Triple<double> origin;  ///< the lowest corner of cell (0, 0, 0)
  Triple<double> spacing;

  /// A cell's lowest corner, or a point that far along its diagonal.
  HEDDLE_INLINE Triple<double> corner(const Triple<int>& cell, double along = 0) const {
    Triple<double> x;
    for (int d = 0; d < 3; ++d) x[d] = simd::mul_add(cell[d] + along, spacing[d], origin[d]);
    return x;
  }

  HEDDLE_INLINE Triple<double> centre(const Triple<int>& cell) const { return corner(cell, 0.5); }
  HEDDLE_INLINE double volume() const { return spacing[0] * spacing[1] * spacing[2]; }
};

namespace detail {

using heddle::detail::concat;
using heddle::detail::fail;

inline BlockShape checked(const BlockShape& shape) {
  const auto [least, most] = std::ranges::minmax(shape.cells.at);
  if (least < 1 || most > max_side || shape.size() > max_block_cells) {
    fail("a block has from 1 to ", max_side, " cells along an axis, and at most ", max_block_cells,
         ", not ", shape.cells[0], " x ", shape.cells[1], " x ", shape.cells[2]);
  }
  return shape;
}

/// Of a position on a side across `axis`, the two indices and the side's number. The longer way
/// comes first, so that one small array holds all six sides.
HEDDLE_INLINE Triple<int> on_side(const BlockShape& shape, int axis, int high,
                                  const Triple<int>& cell) {
  const Triple<int> n = turned(shape.cells, axis), at = turned(cell, axis);
  return n[1] >= n[2] ? Triple<int>{at[1], at[2], 2 * axis + high}
                      : Triple<int>{at[2], at[1], 2 * axis + high};
}

inline Triple<int> side_extents(BlockShape shape) {
  std::ranges::sort(shape.cells.at);
  return {shape.cells[2], shape.cells[1], 6};
}

}  // namespace detail
}  // namespace heddle::flow
