// Which way a task goes. That depends on a matrix's size, and on how full its packs are. It needs
// no Kokkos.
#pragma once

#include <algorithm>
#include <optional>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/lapack/tasks.hpp>
#include <heddle/batched/small/eigen.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

enum class Route { jacobi, qr_iteration, divide_and_conquer, two_stage };

/// A set of routes, with a bit for each.
using Routes = unsigned;

inline constexpr Routes all_routes = 15;

constexpr Routes only(Route route) { return 1U << static_cast<int>(route); }
constexpr bool has(Routes routes, Route route) { return (routes & only(route)) != 0; }

/// The largest square of Jacobi's method, and the side of a square with the largest area of QR's.
struct Borders {
  int jacobi, qr_iteration;
};

/// The largest side up to 64 whose size(side) numbers fit a block's shared memory, with some to
/// spare.
template <Scalar S, std::invocable<int> Size>
int side_in_block(const Knobs& knobs, const Size& size) {
  int side = 64;
  while (side > 0 && size(side) * static_cast<int>(sizeof(RealOf<S>)) + 2048 > knobs.shared_bytes)
    --side;
  return side;
}

/// What the kernels can take.
template <Scalar S, std::copy_constructible F>
Borders widest_borders(const EigenTask<S, F>& task, bool gpu, const Knobs& knobs) {
  const auto size = task.b.data ? SmallEigen<S, 0, true>::size : SmallEigen<S, 0, false>::size;
  return {two_sided_up_to, gpu ? side_in_block<S>(knobs, size) : 256};
}

template <Scalar S>
Borders widest_borders(const SvdTask<S>& task, bool gpu, const Knobs& knobs) {
  if (!gpu) return {one_sided_up_to<S>, 256};
  const auto size = [&](int side) {
    return SmallSvd<S, 0>::size({side, side, side, task.shape.proper});
  };
  return {task.shape.proper ? proper_in_thread : 4, side_in_block<S>(knobs, size)};
}

/// The lanes' border for a task that keeps this share of their reach. Up to `alone`, a matrix in
/// one lane is as fast as on the blocked route.
inline int lanes_border(int full, int alone, float share) {
  return full <= alone ? full : alone + static_cast<int>(static_cast<float>(full - alone) * share);
}

template <Scalar S, std::copy_constructible F>
Borders tuned_borders(const EigenTask<S, F>& task, bool gpu, const Knobs& k) {
  if (gpu) return {k.thread_up_to, std::max(k.eigh_warp_up_to, k.thread_up_to)};
  const int alone = !task.v.data || 4 * task.count < task.n ? 7 : Real<S> ? 12 : 9;
  const int lanes = lanes_border(task.v.data ? k.eigh_lanes_up_to : k.eigh_values_lanes_up_to,
                                 alone, task.lanes_share);
  return {task.b.data ? 0 : lanes, lanes};
}

template <Scalar S>
Borders tuned_borders(const SvdTask<S>& task, bool gpu, const Knobs& k) {
  if (gpu) return {k.thread_up_to, std::max(k.svd_warp_up_to, k.thread_up_to)};
  const int lanes =
      lanes_border(task.shape.columns > 0 ? k.svd_lanes_up_to : k.svd_values_lanes_up_to,
                   Real<S> ? 12 : 9, task.lanes_share);
  return {lanes, lanes};
}

/// A route takes as much as it can of the sizes whose own route is left out.
template <AnyTask Task>
Borders borders_of(const Task& task, Routes routes, bool gpu, const Knobs& knobs) {
  const Borders widest = widest_borders(task, gpu, knobs), tuned = tuned_borders(task, gpu, knobs);
  const bool qr = has(routes, Route::qr_iteration);
  const bool blocked =
      has(routes, Route::divide_and_conquer) || (Task::is_eigen && has(routes, Route::two_stage));
  const int jacobi = qr ? std::min(tuned.jacobi, widest.jacobi) : widest.jacobi;
  return {has(routes, Route::jacobi) ? jacobi : 0,
          !qr       ? 0
          : blocked ? std::min(tuned.qr_iteration, widest.qr_iteration)
                    : widest.qr_iteration};
}

/// Nothing, if no route of the set takes the task.
template <AnyTask Task>
std::optional<Route> route_of(const Task& task, Routes routes, bool gpu, const Knobs& knobs) {
  using enum Route;
  const Borders borders = borders_of(task, routes, gpu, knobs);
  const Index n = task.shorter(), side = borders.qr_iteration;
  const bool fits_jacobi = n == 0 || (n == task.longer() && n <= borders.jacobi);
  if (has(routes, jacobi) && fits_jacobi && (n > 1 || !has(routes, qr_iteration))) return jacobi;
  if (has(routes, qr_iteration) && (n == 0 || task.area() <= side * side)) return qr_iteration;
  if constexpr (Task::is_eigen) {
    const int from = task.v.data ? knobs.two_stage_from : knobs.two_stage_values_from;
    if (has(routes, two_stage) && (n >= from || !has(routes, divide_and_conquer))) return two_stage;
  }
  if (has(routes, divide_and_conquer)) return divide_and_conquer;
  return std::nullopt;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
