// Which way a task goes, and the memory that takes. The route depends on a matrix's size, never on
// its batch. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/lanes.hpp>
#include <heddle/batched/large/eigen.hpp>
#include <heddle/batched/large/room.hpp>
#include <heddle/batched/large/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

enum class Route { jacobi, lanes, blocked };

template <Scalar S>
int lanes_up_to(const EigenTask<S>& task, const Knobs& knobs) {
  return task.v.data ? knobs.eigh_lanes_up_to : knobs.eigh_values_lanes_up_to;
}

template <Scalar S>
int lanes_up_to(const SvdTask<S>& task, const Knobs& knobs) {
  return task.shape.columns > 0 ? knobs.svd_lanes_up_to : knobs.svd_values_lanes_up_to;
}

template <Scalar S>
Route route_of(const EigenTask<S>& task, const Knobs& knobs) {
  if (task.n > lanes_up_to(task, knobs)) return Route::blocked;
  return task.n > 1 && task.n <= two_sided_up_to && !task.b.data ? Route::jacobi : Route::lanes;
}

template <Scalar S>
Route route_of(const SvdTask<S>& task, const Knobs& knobs) {
  const SvdShape& s = task.shape;
  const Index side = lanes_up_to(task, knobs);
  if (Index{s.m} * std::max(s.n, s.columns) > side * side) return Route::blocked;
  return s.m == s.n && s.n > 1 && s.n <= one_sided_up_to<S> ? Route::jacobi : Route::lanes;
}

/// Room for packs of `size` vectors, or of any fewer.
template <Scalar S>
Index room_for_packs(Index size) {
  const Index crowded = (40 << 10) / simd::Native::vector_bytes;
  return std::max(2 * size, most_interleaved * std::min(size, crowded)) * simd::width<RealOf<S>>;
}

/// The real numbers that one thread needs for this task, and for any smaller one.
template <Scalar S>
Index room_for(const EigenTask<S>& task, const Knobs& knobs) {
  const int small = std::max(two_sided_up_to, std::min(task.n, lanes_up_to(task, knobs)));
  const Index lanes = room_for_packs<S>(SmallEigen<PackOf<S>, 0, true>::size(small));
  if (task.n <= lanes_up_to(task, knobs)) return lanes;
  const bool vectors = task.v.data != nullptr;
  const int matrices =
      1 + (task.b.data ? 2 : 0) + (vectors ? 1 + (task.n >= knobs.two_stage_from) : 0);
  const int reals = std::max(1, vectors ? 3 - parts<S> : 0);
  return std::max(lanes, (parts<S> * matrices + reals) * padded(task.n, task.n + 16) +
                             scraps<S>(task.n, task.n, knobs));
}

template <Scalar S>
Index room_for(const SvdTask<S>& task, const Knobs& knobs) {
  const SvdShape& s = task.shape;
  const Index side = lanes_up_to(task, knobs), columns = std::max(s.n, s.columns);
  const Index entries = std::min(s.m * columns, side * side), n = std::min<Index>(s.n, side);
  const Index lanes = room_for_packs<S>(
      parts<S> * (3 * entries + 3 * std::min(columns, side) + 48) + 9 * n +
      std::min<Index>(s.m, entries) + 2 * SweepLog<float>::size(static_cast<int>(n)));
  if (route_of(task, knobs) != Route::blocked) return lanes;
  const Index square = padded(s.n, s.n),
              vectors =
                  s.columns > 0 ? parts<S> * (padded(s.m, s.columns) + square) + 3 * square : 0;
  return std::max(lanes, parts<S> * (padded(s.m, s.n) + square) + square + vectors +
                             scraps<S>(s.m, s.n, knobs));
}

template <Scalar S>
void spoil(const EigenTask<S>& task, Index at) {
  fill(task.count, 1, task.w[at], not_a_number<RealOf<S>>);
  fill(task.n, task.count, task.v[at], not_a_number<RealOf<S>>);
}

template <Scalar S>
void spoil(const SvdTask<S>& task, Index at) {
  fill(task.shape.n, 1, task.s[at], not_a_number<RealOf<S>>);
  fill(task.shape.m, task.shape.columns, task.u[at], not_a_number<RealOf<S>>);
  fill(task.shape.n, task.shape.n, task.v[at], not_a_number<RealOf<S>>);
}

/// An empty matrix has nothing but, perhaps, a whole basis of one side.
template <Scalar S>
void solve_empty(const EigenTask<S>&, Index) {}

template <Scalar S>
void solve_empty(const SvdTask<S>& task, Index at) {
  fill(task.shape.m, task.shape.columns, task.u[at], 0);
  for (int j = 0; j < task.shape.columns; ++j) task.u[at](j, j) = S(1);
}

/// `General` says that there is a B.
template <bool General, Real T, AnyTask Task>
void solve_range(const Work<T>& work, const Task& task, Index first, Index end) {
  if (shorter_side(task) == 0) {
    for (; first < end; ++first) task.status[first](0, 0) = Status::ok, solve_empty(task, first);
    return;
  }
  const Route route = route_of(task, work.knobs);
  if (route == Route::lanes) return solve_in_lanes<0, General>(task, first, end, work);
  if constexpr (!General) {
    if (route == Route::jacobi) {
      if (shorter_side(task) == 2) return solve_in_lanes<2, false>(task, first, end, work);
      if (shorter_side(task) == 3) return solve_in_lanes<3, false>(task, first, end, work);
      if constexpr (std::same_as<Task, SvdTask<T>>) {
        if (shorter_side(task) == 5) return solve_in_lanes<5, false>(task, first, end, work);
      }
      return solve_in_lanes<4, false>(task, first, end, work);
    }
  }
  for (; first < end; ++first) {
    const Status status = task.status[first](0, 0) = solve_large<General>(work, task, first);
    if (status != Status::ok) spoil(task, first);
  }
}

/// Each solves matrices `first` to `end` of a task. They are not inline, so that a program can have
/// them compiled once.
template <Scalar S>
struct Solvers {
  static void syev(const Work<RealOf<S>>& work, const EigenTask<S>& task, Index first, Index end);
  static void sygv(const Work<RealOf<S>>& work, const EigenTask<S>& task, Index first, Index end);
  static void gesvd(const Work<RealOf<S>>& work, const SvdTask<S>& task, Index first, Index end);
};

template <Scalar S>
void Solvers<S>::syev(const Work<RealOf<S>>& work, const EigenTask<S>& task, Index first,
                      Index end) {
  solve_range<false>(work, task, first, end);
}

template <Scalar S>
void Solvers<S>::sygv(const Work<RealOf<S>>& work, const EigenTask<S>& task, Index first,
                      Index end) {
  solve_range<true>(work, task, first, end);
}

template <Scalar S>
void Solvers<S>::gesvd(const Work<RealOf<S>>& work, const SvdTask<S>& task, Index first,
                       Index end) {
  solve_range<false>(work, task, first, end);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
