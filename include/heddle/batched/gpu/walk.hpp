// The order in which threads should pass over a stack of matrices, so that neighbours touch
// neighbouring addresses. Its axes are 0 for the matrix, 1 for the row and 2 for the column.
#pragma once

#include <heddle/batched/gpu/teams.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// Three values, one for each axis. It selects, so that a GPU keeps them in registers.
template <std::integral I>
struct Triple {
  I matrix, row, column;

  HEDDLE_INLINE I operator[](int axis) const {
    return axis == 0 ? matrix : axis == 1 ? row : column;
  }
};

struct Walk {
  int fastest, next;

  HEDDLE_INLINE int slowest() const { return 3 - fastest - next; }

  template <std::integral I>
  HEDDLE_INLINE Triple<I> point(I x, I y, I z) const {
    const auto on = [&](int axis) { return fastest == axis ? x : next == axis ? y : z; };
    return {on(0), on(1), on(2)};
  }
};

/// By rising stride. An axis along which nothing changes comes last.
template <std::destructible U, std::integral I>
HEDDLE_INLINE Walk walk_of(const Stack<U>& x, const Triple<I>& extents) {
  const auto cost = [](Index stride, I extent) {
    return stride == 0 || extent <= 1 ? Index{1} << 62 : stride < 0 ? -stride : stride;
  };
  const Triple<Index> costs{cost(x.step, extents.matrix), cost(x.row_stride, extents.row),
                            cost(x.column_stride, extents.column)};
  const int inner = costs.row <= costs.column ? 1 : 2;
  if (costs.matrix < costs[inner]) return {0, inner};
  return {inner, costs.matrix < costs[3 - inner] ? 0 : 3 - inner};
}

/// The block calls f(matrix, i, j) for each entry of a few matrices of `x`, unless it is null.
template <simt::Block B, std::destructible U, std::invocable<int, int, int> F>
HEDDLE_SIMT void spread(const B& block, const Stack<U>& x, const Triple<int>& extents, const F& f) {
  if (!x.data || extents.row == 0 || extents.column == 0) return;
  const Walk walk = walk_of(x, extents);
  const int nx = extents[walk.fastest], ny = extents[walk.next], nz = extents[walk.slowest()];
  const int thread = block.thread(), threads = block.threads();
  const int dx = threads % nx, dy = threads / nx % ny, dz = threads / nx / ny;
  for (int i = thread % nx, j = thread / nx % ny, k = thread / nx / ny; k < nz;) {
    const Triple<int> at = walk.point(i, j, k);
    f(at.matrix, at.row, at.column);
    i += dx, j += dy, k += dz;
    if (i >= nx) i -= nx, ++j;
    if (j >= ny) j -= ny, ++k;
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
