// Which way a task goes. That depends on a matrix's size, never on its batch. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <optional>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/lapack/tasks.hpp>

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

/// What the kernels can take.
template <Scalar S>
constexpr Borders widest_borders(const EigenTask<S>&, bool gpu) {
  return {two_sided_up_to, gpu ? 40 : 256};
}

template <Scalar S>
constexpr Borders widest_borders(const SvdTask<S>& task, bool gpu) {
  if (!gpu) return {one_sided_up_to<S>, 256};
  return {task.shape.proper ? proper_in_thread : 4, 32};
}

template <Scalar S>
Borders tuned_borders(const EigenTask<S>& task, bool gpu, const Knobs& k) {
  if (gpu) return {k.thread_up_to, std::max(k.eigh_warp_up_to, k.thread_up_to)};
  const int lanes = task.v.data ? k.eigh_lanes_up_to : k.eigh_values_lanes_up_to;
  return {task.b.data ? 0 : lanes, lanes};
}

template <Scalar S>
Borders tuned_borders(const SvdTask<S>& task, bool gpu, const Knobs& k) {
  if (gpu) return {k.thread_up_to, std::max(k.svd_warp_up_to, k.thread_up_to)};
  const int lanes = task.shape.columns > 0 ? k.svd_lanes_up_to : k.svd_values_lanes_up_to;
  return {lanes, lanes};
}

/// A route takes as much as it can of the sizes whose own route is left out.
template <AnyTask Task>
Borders borders_of(const Task& task, Routes routes, bool gpu, const Knobs& knobs) {
  const Borders widest = widest_borders(task, gpu), tuned = tuned_borders(task, gpu, knobs);
  const bool qr = has(routes, Route::qr_iteration);
  const bool blocked =
      has(routes, Route::divide_and_conquer) || (Task::is_eigen && has(routes, Route::two_stage));
  const int jacobi = qr ? std::min(tuned.jacobi, widest.jacobi) : widest.jacobi;
  return {has(routes, Route::jacobi) ? jacobi : 0, !qr       ? 0
                                                   : blocked ? tuned.qr_iteration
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
