// How a block's warps share out the lines of its elements, for the matrix instructions.
#pragma once

#include <algorithm>

#include <heddle/sem/gpu/point.hpp>

namespace heddle::sem::detail {

/// An element has lx^2 lines along each direction. A tile is the lines of one LineProduct, and a
/// block takes as many elements as its warps' tiles hold.
template <simt::MatrixInstruction I, int Lx, int Warps>
struct Tiling {
  using Product = simt::LineProduct<I, Lx>;
  using T = typename I::Scalar;
  static constexpr int lx = Lx, plane = Lx * Lx, warps = Warps, held = Product::held;

  /// For each warp. A lane gets two points at least, to have enough loads in flight.
  static constexpr int tiles =
      std::max(2 / held, (plane + Warps * Product::lines - 1) / (Warps * Product::lines));
  static constexpr int elements = tiles * Warps * Product::lines / plane;

  // A cube in shared memory is padded so that the lanes of one access meet different banks,
  // whichever way their lines run.
  static constexpr int bank_step = Product::lanes_along_line ? 4 : 2;
  static constexpr int row_stride = Lx | 1;
  static constexpr int plane_stride =
      ((Lx * row_stride + bank_step - 1) / bank_step | 1) * bank_step;
  static constexpr int size = elements * Lx * plane_stride;

  /// One of a lane's lines.
  struct Line {
    int member;  ///< which of the block's elements
    int number;  ///< i + lx j along t; k + lx j along r; k + lx i along s
    bool exists;

    /// Where the line's value at a position lies in shared memory. `a` is its direction.
    HEDDLE_SIMT int at(int a, int position) const {
      const int fast = number % Lx, slow = number / Lx;
      const int i = a == 0 ? position : a == 1 ? slow : fast;
      const int j = a == 1 ? position : slow;
      return i + j * row_stride + (member * Lx + (a == 2 ? position : fast)) * plane_stride;
    }
  };

  int warp, lane;

  /// Whether any lane of the warp has a line in this tile.
  HEDDLE_SIMT bool has(int tile) const { return is_used(tile, Product::lines * warp); }

  /// A line that does not exist stands in for the first.
  HEDDLE_SIMT Line line(int tile) const {
    const int in_round = Product::lines * warp + Product::line(lane);
    const bool exists = is_used(tile, in_round);
    const int n = exists ? tile * round + in_round : 0;
    return {elements > 1 ? n / plane : 0, elements > 1 ? n % plane : n, exists};
  }

  /// Of the lane's value number n. Past the line's end it stands in for the last.
  HEDDLE_SIMT int position(int n) const { return on_line(n) ? Product::position(lane, n) : Lx - 1; }
  HEDDLE_SIMT bool holds(const Line& which, int n) const { return which.exists && on_line(n); }

  /// Within its element, of the lane's value number n on its line along t.
  HEDDLE_SIMT int point(int tile, int n) const { return line(tile).number + plane * position(n); }

  /// Applies a matrix in place, along r to one array of cubes and along s to another.
  template <simt::Block B>
  HEDDLE_SIMT void sweep(B& block, const Product& matrix,
                         const simt::Shared<B, T> (&cubes)[2]) const {
    block.sync();
    HEDDLE_DEVICE_UNROLL
    for (int tile = 0; tile < tiles; ++tile) {
      if (!has(tile)) continue;
      const Line mine = line(tile);
      T x[2][held], y[2][held] = {};
      HEDDLE_DEVICE_UNROLL
      for (int m = 0; m < 2 * held; ++m) {
        const int a = m / held, n = m % held;
        x[a][n] = holds(mine, n) ? cubes[a].load(mine.at(a, position(n))) : 0;
      }
      matrix.add(block, x[0], y[0]);
      matrix.add(block, x[1], y[1]);
      HEDDLE_DEVICE_UNROLL
      for (int m = 0; m < 2 * held; ++m) {
        const int a = m / held, n = m % held;
        if (holds(mine, n)) cubes[a].store(mine.at(a, position(n)), y[a][n]);
      }
    }
    block.sync();
  }

 private:
  static constexpr int round = Warps * Product::lines;

  // The first test of each is decided at compile time, which leaves full tiles without a check.
  HEDDLE_SIMT static bool is_used(int tile, int in_round) {
    return (tile + 1) * round <= elements * plane || tile * round + in_round < elements * plane;
  }
  HEDDLE_SIMT bool on_line(int n) const {
    return (n + 1) * I::k <= Lx || Product::position(lane, n) < Lx;
  }
};

template <class L>
concept AnyTiling = requires(const L& tiling) { tiling.line(0); };

}  // namespace heddle::sem::detail
