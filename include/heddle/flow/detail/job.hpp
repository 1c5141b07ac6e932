// One call of a Residual as plain data, and the steps at a cell that all of its kernels share.
#pragma once

#include <functional>

#include <heddle/flow/detail/central.hpp>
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
  const std::uint8_t* closed = nullptr;

  /// The cell's byte of ResidualOptions::closed, which must have been given.
  HEDDLE_INLINE const std::uint8_t& closed_faces(const At& at) const {
    const Triple<int>& n = shape.cells;
    return closed[((std::int64_t{at.block} * n[2] + at.cell[2]) * n[1] + at.cell[1]) * n[0] +
                  at.cell[0]];
  }
};

template <Real T>
using Kernel = std::function<void(const Job<T>&)>;

template <Real T>
HEDDLE_INLINE Triple<T> inverse_spacing(const Placement& place) {
  return {T(1 / place.spacing[0]), T(1 / place.spacing[1]), T(1 / place.spacing[2])};
}

/// For `trouble`.
template <Real T>
HEDDLE_INLINE Triple<T> stretch_of(const Placement& place, const Triple<bool>& flat) {
  const Triple<double>& h = place.spacing;
  const double most =
      simd::max(flat[0] ? 0 : h[0], simd::max(flat[1] ? 0 : h[1], flat[2] ? 0 : h[2]));
  return {T(flat[0] ? 0 : most / h[0] / 2), T(flat[1] ? 0 : most / h[1] / 2),
          T(flat[2] ? 0 : most / h[2] / 2)};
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

/// A face's flux in the frame of the grid, and then its order, which is negative for a central
/// flux.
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

/// The same faces, with no flux through those that the job closes.
template <Real T, std::invocable<int, int, int> Face>
HEDDLE_INLINE auto open_faces(const Job<T>& job, const At& at, const Face& face) {
  const unsigned closed = job.closed ? job.closed_faces(at) : 0;
  return [closed, face](int d, int high, int n) HEDDLE_LAMBDA_INLINE {
    return n < variables && (closed >> (2 * d + high) & 1) ? T(0) : face(d, high, n);
  };
}

/// Writes what the job wants to know of a cell's faces.
template <Real T, std::invocable<int, int, int> Face>
HEDDLE_INLINE void record(const Job<T>& job, const At& at, const Face& face) {
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    if (job.orders)
      job.orders(at, d) = job.shape.flat[d] ? T(job.rules.order) : simd::abs(face(d, 1, variables));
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
