// The graded matrices of a chunk are sorted, and their vectors get their rows back.
#pragma once

#include <heddle/batched/gpu/copies.hpp>
#include <heddle/batched/small/grading.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A block sorts a matrix, or restores its vectors if `a` is null. The pivots follow a flag that
/// says whether there are any.
template <bool Hermitian, Scalar S>
struct Sort {
  static constexpr int max_threads = 64;
  static constexpr simt::Features features{};
  int m, n;
  Stack<double> pivots;
  Stack<S> a = {};
  int columns = 0;
  Stack<S> u = {}, v = {};

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    double& flag = pivots[at](0, 0);
    const Grading<Hermitian, S, double> grading{m, n, &flag + 1};
    if (a.data) {
      const bool graded =
          team.most(grading.is_graded(a[at], team.rank(), team.size()) ? 1.0 : 0.0) > 0;
      if (team.rank() == 0) flag = graded ? 1 : 0;
      if (graded) grading.sort(team, a[at], true);
    } else if (flag != 0) {
      grading.restore_left(team, columns, u[at]);
      if (!Hermitian) grading.restore_right(team, v[at]);
    }
  }

  template <AnyPipeline P>
  void launch(const P& pipeline) const {
    pipeline.launch(pipeline.batch, {max_threads, cta_bytes}, *this);
  }

  template <AnyPipeline P>
  void restore(const P& pipeline, int count, Stack<S> left, Stack<S> right = {}) const {
    Sort{m, n, pivots, {}, count, left, right}.launch(pipeline);
  }
};

/// A Hermitian matrix needs both triangles.
template <bool Hermitian, AnyPipeline P, Scalar S>
Sort<Hermitian, S> sort_graded(P& pipeline, int m, int n, Stack<S> a) {
  const Sort<Hermitian, S> sort{
      m, n, pipeline.template take<double>(1 + Grading<Hermitian, S>::size(m, n)), a};
  sort.launch(pipeline);
  return sort;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
