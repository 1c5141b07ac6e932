// The eigenproblems of a chunk of matrices.
#pragma once

#include <heddle/batched/gpu/cholesky.hpp>
#include <heddle/batched/gpu/divide.hpp>
#include <heddle/batched/gpu/grading.hpp>
#include <heddle/batched/gpu/reductions.hpp>
#include <heddle/batched/gpu/route.hpp>
#include <heddle/batched/gpu/two_stage.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

template <bool General, AnyPipeline P, Scalar S>
void solve_in_blocks(P pipeline, const EigenTask<S>& task) {
  using T = RealOf<S>;
  const int n = task.n, count = task.count;
  const bool vectors = task.v.data != nullptr;
  const States<S> states = pipeline.template take<State<T>>(1);
  const Stack<S> a = load(pipeline, n, n, task.a, true, task.conjugate, states);
  Stack<S> l;
  if constexpr (General) {
    l = load(pipeline, n, n, task.b, true, task.conjugate, states, 1);
    factorise_cholesky(pipeline, n, l, states);
    make_standard(pipeline, n, l, a);
    normalise(pipeline, Normalise<S>{n, n, a, states, lower_triangle, 2});
  }

  mirror(pipeline, n, a);
  const auto sorted = sort_graded<true>(pipeline, n, n, a);

  const Stack<T> de = pipeline.template take<T>(n, 2);
  const Stack<S> tau = pipeline.template take<S>(n);
  const Knobs& knobs = pipeline.knobs;
  const bool two_stages = route_on_gpu(task, knobs) == Route::two_stages;
  const int width = two_stages ? knobs.sy2sb_bandwidth : 1;
  const Stack<S> chased = two_stages && vectors ? pipeline.template take<S>(n, n) : Stack<S>{};
  if (two_stages) {
    reduce_to_band(pipeline, n, width, a, tau);
    P scratch = pipeline;
    const Stack<S> band = load_band(scratch, n, width, a);
    reduce_band(scratch, n, width, band, de, chased);
  } else {
    reduce_to_tridiagonal(pipeline, n, a, de, tau);
  }

  const Solution<T> solved = divide<false>(pipeline, n, de, vectors, states, General);
  copy(pipeline, count, 1, solved.values.from(task.first, 0), task.w, {.states = states});
  report(pipeline, states, task.status);
  if (!vectors || count == 0) return;

  const Stack<S> z = pipeline.template take<S>(n, count);
  each(
      pipeline, n, count,
      Arrange<S>{n, solved.v, solved.order.from(task.first, 0), z, General ? states : States<S>{}});
  if (two_stages) multiply_by_band_q(pipeline, n, width, chased, count, z);
  multiply_by_q(pipeline,
                Reflectors<S>{n - width, n - width, a.from(width, 0), tau,
                              two_stages ? knobs.sy2sb_ormqr_nb : knobs.ormqr_block_size},
                false, count, z.from(width, 0));
  sorted.restore(pipeline, count, z);
  if constexpr (General) undo_standard(pipeline, n, count, l, z);
  copy(pipeline, n, count, z, task.v, {.states = states});
}

template <bool General, AnyPipeline P, Scalar S>
void solve(const P& pipeline, const EigenTask<S>& task) {
  if (task.n == 0) return report<RealOf<S>>(pipeline, Status::ok, task.status);
  const Route route = route_on_gpu(task, pipeline.knobs);
  if (route >= Route::block) return solve_in_blocks<General>(pipeline, task);
  solve_small<EigenSlots, General>(pipeline, task, route == Route::thread ? task.n : 0, task.n);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
