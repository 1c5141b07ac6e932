// One call of a Residual as plain data, and the steps at a cell that all of its kernels share.
#pragma once

#include <functional>

#include <heddle/flow/detail/loops.hpp>
#include <heddle/flow/scheme.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

template <Real T>
struct Job {
  Rules rules;
  BlockShape shape;
  const Placement* placements;
  Range range;
  Field<const T> q;
  Field<T> rates;
  Field<const T> solid = {};
  Field<T> sides = {}, orders = {};
};

template <Real T>
using Kernel = std::function<void(const Job<T>&)>;

template <Real T>
HEDDLE_INLINE Triple<T> inverse_spacing(const Placement& place) {
  return {T(1 / place.spacing[0]), T(1 / place.spacing[1]), T(1 / place.spacing[2])};
}

/// Of a cell along an axis, or 0 for a solid cell. With the wall on one side, a cell reaches from
/// its other face to the wall.
template <Real T>
HEDDLE_INLINE T inverse_width(const Field<const T>& solid, const At& at, int axis,
                              T inverse_spacing) {
  if (!solid) return inverse_spacing;
  const T own = solid(at), low = solid(at.moved(axis, -1)), high = solid(at.moved(axis, 1));
  if (own > 0) return 0;
  if ((low > 0) == (high > 0)) return inverse_spacing;
  return inverse_spacing / (T(0.5) + own / (own - simd::max(low, high)));
}

template <Real T>
HEDDLE_INLINE Triple<T> inverse_widths(const Job<T>& job, const At& at, Triple<T> inverse) {
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    if (!job.shape.flat[d]) inverse[d] = inverse_width(job.solid, at, d, inverse[d]);
  }
  return inverse;
}

/// The order at which the face below a cell starts.
template <Real T>
HEDDLE_INLINE int first_order(const Job<T>& job, const At& at, int axis) {
  for (int n = -job.rules.solid_reach; job.solid && n < job.rules.solid_reach; ++n) {
    if (job.solid(at.moved(axis, n)) > 0) return job.rules.solid_order;
  }
  return job.rules.order;
}

/// A face's flux in the frame of the grid, and then its order.
inline constexpr int face_values = variables + 1;

HEDDLE_BEGIN_CALLBACKS
/// face(axis, high, n) is value n of one of the cell's six faces.
template <Lanes V, std::invocable<int, int, int> Face>
HEDDLE_INLINE State<V> divergence(const Triple<bool>& flat, const Triple<V>& inverse_widths,
                                  const Face& face) {
  State<V> rate{V(0), V(0), V(0), V(0), V(0)};
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    if (flat[d]) continue;
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v)
      rate[v] = mad(inverse_widths[d], face(d, 0, v) - face(d, 1, v), rate[v]);
  }
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    if (flat[d]) rate[1 + d] = V(0);
  }
  return rate;
}

/// Writes what the job wants to know of a cell's faces.
template <Real T, std::invocable<int, int, int> Face>
HEDDLE_INLINE void record(const Job<T>& job, const At& at, const Face& face) {
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    if (job.orders)
      job.orders(at, d) = job.shape.flat[d] ? T(job.rules.order) : face(d, 1, variables);
    if (!job.sides || job.shape.flat[d]) continue;
    for (int high = 0; high < 2; ++high) {
      if (at.cell[d] != high * (job.shape.cells[d] - 1)) continue;
      const At place{at.block, on_side(job.shape, d, high, at.cell)};
      for (int v = 0; v < variables; ++v) job.sides(place, v) = face(d, high, v);
    }
  }
}
HEDDLE_END_CALLBACKS

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
