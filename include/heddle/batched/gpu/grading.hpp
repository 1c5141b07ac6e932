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
  static constexpr bool graded = false,
                        delicate = false;  ///< the host cannot know, so merges are always used
  int m, n;
  StridedBatch<double> pivots;
  StridedBatch<S> a = {};
  int columns = 0;
  StridedBatch<S> u = {}, v = {};

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    double& flag = pivots[at](0, 0);
    const Grading<Hermitian, S, double> grading{m, n, &flag + 1};
    if (a.data) {
      const bool uneven =
          team.most(grading.is_graded(a[at], team.rank(), team.size()) ? 1.0 : 0.0) > 0;
      if (team.rank() == 0) flag = uneven ? 1 : 0;
      if (uneven) grading.sort(team, a[at], true);
    } else if (flag != 0) {
      grading.restore_left(team, columns, u[at]);
      if (!Hermitian) grading.restore_right(team, v[at]);
    }
  }

  template <OnGpu X>
  void launch(const X& exec) const {
    exec.launch(exec.batch, {max_threads, cta_bytes}, *this);
  }

  template <OnGpu X>
  void restore(const X& exec, int count, StridedBatch<S> left, StridedBatch<S> right) const {
    Sort{m, n, pivots, {}, count, left, right}.launch(exec);
  }
};

/// A Hermitian matrix needs both triangles.
template <bool Hermitian, OnGpu X, Scalar S>
Sort<Hermitian, S> sort_graded(X& exec, int m, int n, StridedBatch<S> a) {
  const Sort<Hermitian, S> sort{
      m, n, exec.template take<double>(1 + Grading<Hermitian, S>::size(m, n)), a};
  sort.launch(exec);
  return sort;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
