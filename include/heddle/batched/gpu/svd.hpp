// The singular value and polar decompositions of a chunk of matrices.
#pragma once

#include <heddle/batched/gpu/divide.hpp>
#include <heddle/batched/gpu/grading.hpp>
#include <heddle/batched/gpu/qr.hpp>
#include <heddle/batched/gpu/reductions.hpp>
#include <heddle/batched/gpu/route.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// Gives q's last column and the last value the sign of the determinant of q, which is factorised
/// in r and tau.
template <Real T>
struct TurnLast {
  int n;
  Stack<T> r, tau, q, values;

  HEDDLE_SIMT void operator()(Index b, int i, int) const {
    bool negative = false;
    for (int j = 0; j < n; ++j) negative ^= (r[b](j, j) < 0) != (tau[b](j, 0) != 0);
    if (!negative) return;
    q[b](i, n - 1) = -q[b](i, n - 1);
    if (i == 0) values[b](n - 1, 0) = -values[b](n - 1, 0);
  }
};

template <AnyPipeline P, Real T>
void make_proper(P pipeline, int n, Stack<T> q, Stack<T> values) {
  const Stack<T> r = pipeline.template take<T>(n, n), tau = pipeline.template take<T>(n);
  copy(pipeline, n, n, q, r);
  factorise_qr(pipeline, n, n, r, tau);
  each(pipeline, n, 1, TurnLast<T>{n, r, tau, q, values});
}

template <Scalar S>
struct ScaleColumns {
  Stack<S> from, to;
  Stack<RealOf<S>> by;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    to[b](i, j) = from[b](i, j) * by[b](j, 0);
  }
};

/// R = U V^H and S = V diag(s) V^H. It overwrites U.
template <AnyPipeline P, Scalar S>
void store_polar(P pipeline, const SvdTask<S>& task, Stack<S> u, Stack<RealOf<S>> s, Stack<S> v,
                 States<S> states) {
  const int n = task.shape.n;
  const Stack<S> product = pipeline.template take<S>(n, n);
  gemm(pipeline, n, n, n, u, v.transposed(), product, {.conjugate_b = true});
  copy(pipeline, n, n, product, task.u, {.states = states});
  each(pipeline, n, n, ScaleColumns<S>{v, u, s});
  gemm(pipeline, n, n, n, u, v.transposed(), product,
       {.conjugate_b = true, .region = Region::hermitian});
  copy(pipeline, n, n, product, task.v, {.states = states});
}

template <AnyPipeline P, Scalar S>
void solve_in_blocks(P pipeline, const SvdTask<S>& task) {
  using T = RealOf<S>;
  const int m = task.shape.m, n = task.shape.n, columns = task.shape.columns;
  const States<S> states = pipeline.template take<State<T>>(1);
  const Stack<S> given = load(pipeline, m, n, task.a, false, false, states);
  const auto sorted = sort_graded<false>(pipeline, m, n, given);
  const Stack<T> de = pipeline.template take<T>(n, 2);
  const Stack<S> tau = pipeline.template take<S>(n, 3);  // of Q, of P, and of the first step

  const bool tall = m >= tall_from(n);
  const int rows = tall ? n : m;
  const Stack<S> a = tall ? zeros<S>(pipeline, n, n) : given;
  if (tall) {
    factorise_qr(pipeline, m, n, given, tau.from(0, 2));
    copy(pipeline, n, n, given, a, {.part = upper_triangle});
  }
  reduce_to_bidiagonal(pipeline, rows, n, a, de, tau);
  const Solution<T> solved = divide<true>(pipeline, n, de, columns > 0, states);

  if (columns > 0) {
    const int width = pipeline.knobs.ormqr_block_size;
    const Stack<S> u = pipeline.template take<S>(m, columns), v = pipeline.template take<S>(n, n);
    each(pipeline, m, columns, Arrange<S>{n, solved.u, solved.order, u});
    each(pipeline, n, n, Arrange<S>{n, solved.v, solved.order, v});
    multiply_by_q(pipeline, Reflectors<S>{rows, n, a, tau, width}, false, tall ? n : columns, u);
    if (tall)
      multiply_by_q(pipeline, Reflectors<S>{m, n, given, tau.from(0, 2), width}, false, columns, u);
    multiply_by_q(
        pipeline,
        Reflectors<S>{n - 1, n - 1, a.transposed().from(1, 0), tau.from(0, 1), width, true}, false,
        n, v.from(1, 0));
    sorted.restore(pipeline, columns, u, v);
    if constexpr (!ComplexEntry<S>) {
      if (task.shape.proper)
        make_proper(pipeline, n, u, solved.values), make_proper(pipeline, n, v, solved.values);
    }
    if (task.polar) {
      store_polar(pipeline, task, u, solved.values, v, states);
    } else {
      copy(pipeline, m, columns, u, task.u, {.states = states});
      copy(pipeline, n, n, v, task.v, {.conjugate = true, .states = states});
    }
  }
  copy(pipeline, n, 1, solved.values, task.s, {.states = states});
  report(pipeline, states, task.status);
}

template <bool = false, AnyPipeline P, Scalar S>
void solve(const P& pipeline, const SvdTask<S>& task) {
  const SvdShape& s = task.shape;
  if (s.n == 0) {  // there is nothing but, perhaps, a whole basis of one side
    each(pipeline, s.m, s.columns, Fill<S>{task.u, 1});
    return report<RealOf<S>>(pipeline, Status::ok, task.status);
  }
  const Route route = route_on_gpu(task, pipeline.knobs);
  if (route >= Route::block) return solve_in_blocks(pipeline, task);
  solve_small<SvdSlots, false>(pipeline, task, route == Route::thread ? s.n : 0, s.m);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
