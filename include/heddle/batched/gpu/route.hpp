// Which way a task goes on a GPU. It depends on a matrix's size, never on its batch.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/gpu/small.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

enum class Route { thread, group, block, two_stages };

template <Scalar S>
Route route_on_gpu(const EigenTask<S>& task, const Knobs& knobs) {
  if (task.n <= knobs.thread_up_to) return task.n > 1 ? Route::thread : Route::group;
  if (task.n <= knobs.eigh_warp_up_to) return Route::group;
  const int two_stages = task.v.data ? knobs.two_stage_from : knobs.two_stage_values_from;
  return task.n >= two_stages ? Route::two_stages : Route::block;
}

template <Scalar S>
Route route_on_gpu(const SvdTask<S>& task, const Knobs& knobs) {
  const SvdShape& s = task.shape;
  const int most = s.proper ? std::min(knobs.thread_up_to, proper_in_thread) : knobs.thread_up_to;
  if (s.m == s.n && s.n > 1 && s.n <= most) return Route::thread;
  const Index side = std::max(knobs.svd_warp_up_to, knobs.thread_up_to);
  return Index{s.m} * std::max(s.n, s.columns) <= side * side ? Route::group : Route::block;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
