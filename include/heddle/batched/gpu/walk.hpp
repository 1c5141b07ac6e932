// The order in which threads should pass over a batch of matrices, so that neighbours touch
// neighbouring addresses. Its axes are 0 for the matrix, 1 for the row and 2 for the column.
#pragma once

#include <heddle/batched/gpu/executor.hpp>
#include <heddle/core/values.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

using heddle::detail::Triple;

/// x[axis] by selection, so that a GPU keeps the values in registers.
template <std::integral I>
HEDDLE_INLINE I pick(const Triple<I>& x, int axis) {
  return axis == 0 ? x[0] : axis == 1 ? x[1] : x[2];
}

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
HEDDLE_INLINE Walk walk_of(const StridedBatch<U>& x, const Triple<I>& extents) {
  const auto cost = [](Index stride, I extent) {
    return stride == 0 || extent <= 1 ? Index{1} << 62 : stride < 0 ? -stride : stride;
  };
  const Triple<Index> costs{cost(x.step, extents[0]), cost(x.row_stride, extents[1]),
                            cost(x.column_stride, extents[2])};
  const int inner = costs[1] <= costs[2] ? 1 : 2;
  if (costs[0] < pick(costs, inner)) return {0, inner};
  return {inner, costs[0] < pick(costs, 3 - inner) ? 0 : 3 - inner};
}

/// The block calls f(matrix, i, j) for each entry of a few matrices of `x`, unless it is null.
template <simt::Block B, std::destructible U, std::invocable<int, int, int> F>
HEDDLE_SIMT void spread(const B& block, const StridedBatch<U>& x, const Triple<int>& extents,
                        const F& f) {
  if (!x.data || extents[1] == 0 || extents[2] == 0) return;
  const Walk walk = walk_of(x, extents);
  const int nx = pick(extents, walk.fastest), ny = pick(extents, walk.next),
            nz = pick(extents, walk.slowest());
  const int thread = block.thread(), threads = block.threads();
  const int dx = threads % nx, dy = threads / nx % ny, dz = threads / nx / ny;
  for (int i = thread % nx, j = thread / nx % ny, k = thread / nx / ny; k < nz;) {
    const Triple<int> at = walk.point(i, j, k);
    f(at[0], at[1], at[2]);
    i += dx;
    j += dy;
    k += dz;
    if (i >= nx) {
      i -= nx;
      ++j;
    }
    if (j >= ny) {
      j -= ny;
      ++k;
    }
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
