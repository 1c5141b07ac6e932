// A very tall matrix shrinks block by block, each in the cache and on any thread, to a stack of
// triangles with the same R: TSQR (Demmel, Grigori, Hoemmen and Langou, 2012).
#pragma once

#include <algorithm>
#include <atomic>

#include <heddle/batched/cpu/copies.hpp>
#include <heddle/batched/cpu/rank.hpp>
#include <heddle/batched/cpu/reflectors.hpp>
#include <heddle/batched/lapack/gels.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// A = diag(Q_1, Q_2, ...) times the stack, for an m x n matrix with `extra` more columns, to which
/// the Q's are applied.
template <Scalar S>
class RowBlocks {
  using T = RealOf<S>;

 public:
  /// There are then two blocks or more, so the stack is tall too.
  static bool pays(int m, int n, int extra) {
    return n > 0 && n <= 96 && m >= 2 * height(n, extra);
  }

  /// What a dry run takes for this shape or a smaller one, beside what the whole matrix needs.
  static void take_workspace(CpuExecutor<T>& exec, int m, int n, int extra) {
    if (m >= 256) exec.template take<S>(m, 2 * std::min(n + extra, m / 16));
  }

  RowBlocks(CpuExecutor<T>& exec, int m, int n, int extra, bool keeps)
      : m_(m), n_(n), extra_(extra), count_(m / height(n, extra)), keeps_(keeps) {
    stack = exec.template take<S>(rows(), n + extra);
    tau_ = exec.template take<S>(n, count_);
    blocks_ = exec.template take<S>(ceil_div(m, count_), Index{n + extra} * count_);
    blocks_.step = blocks_.column_stride * (n + extra);
  }

  int rows() const { return count_ * n_; }

  /// False for input that needs the whole matrix's scaling or sorting, or is not finite.
  bool shrink(const CpuExecutor<T>& exec, Strided<S> a, bool conjugate, Strided<S> b) const {
    std::atomic<bool> plain = true;
    share(exec, 0, [&](CpuExecutor<T> own, int first, int end) {
      start(own);
      for (int at = first; at < end && plain; ++at) {
        if (!shrink_block(own, at, blocks_[keeps_ ? at : first], a, conjugate, b)) plain = false;
      }
    });
    return plain;
  }

  /// X = diag(Q_1, Q_2, ...) top. It needs `keeps`.
  void expand(const CpuExecutor<T>& exec, int columns, Strided<S> top, Strided<S> x) const {
    share(exec, columns, [&](CpuExecutor<T> own, int first, int end) {
      auto [q, result] = allocate_expansion(own, columns);
      for (int at = first; at < end; ++at) {
        const Strided<S> to = x.from(border(at), 0);
        const Reflectors<S> given = reflectors(at, blocks_[at], n_);
        const Strided<S> found = x.row_stride == 1 ? to : result;
        if (n_ <= 4 && columns <= 4) {
          for (int j = 0; j < columns; ++j) std::fill(&found(n_, j), &found(given.m, j), S(0));
          lacpy(n_, columns, top.from(at * n_, 0), found);
          orm2r(given, false, columns, found, q.work.data);
        } else {
          q.assign(own, given, 0, n_);
          q.expand(own, columns, top.from(at * n_, 0), found);
        }
        if (x.row_stride != 1) lacpy(given.m, columns, result, to);
      }
    });
  }

  StridedBatch<S> stack;

 private:
  /// A block has from this many rows to half as many more.
  static int height(int n, int extra) {
    const int row = (n + extra) * static_cast<int>(sizeof(S));
    return std::max(
        {(24 << 10) / row, std::min(n <= 12 ? 256 : 512, (384 << 10) / row), 8 * (n + extra), 128});
  }

  int border(int at) const { return static_cast<int>(Index{m_} * at / count_); }

  Reflectors<S> reflectors(int at, Strided<S> block, int width) const {
    return {border(at + 1) - border(at), n_, block, tau_.from(0, at), width};
  }

  std::pair<BlockReflector<S>, Strided<S>> allocate_expansion(CpuExecutor<T>& exec,
                                                              int columns) const {
    const Index most = ceil_div(m_, count_);
    return {BlockReflector<S>::allocate(exec, most, n_, columns),
            exec.template take<S>(most, columns)};
  }

  /// Calls f(executor, first, end) with shares of the blocks.
  template <std::invocable<CpuExecutor<T>, int, int> F>
  void share(const CpuExecutor<T>& exec, int columns, const F& f) const {
    const auto take = [&](CpuExecutor<T> dry) {
      start(dry);
      allocate_expansion(dry, std::max({columns, n_, extra_}));
    };
    exec.share_with_memory(Index{m_} * (n_ + extra_) * Index{sizeof(S)} >> 16, count_, take,
                           [&](const CpuExecutor<T>& own, Index first, Index end) {
                             f(own, static_cast<int>(first), static_cast<int>(end));
                           });
  }

  static bool is_moderate(const MaxAbs<T>& size) {
    return !size.is_bad() && size.most < largest<T> * T(0x1p-24) &&
           (size.most == 0 || size.most > least_normal<T> / (ulp<T> * ulp<T>));
  }

  bool shrink_block(const CpuExecutor<T>& exec, int at, Strided<S> block, Strided<S> a,
                    bool conjugate, Strided<S> b) const {
    const Reflectors<S> q = reflectors(at, block, exec.knobs.ormqr_block_size);
    const Strided<S> rest = block.from(0, n_), to = stack.from(at * n_, 0);
    lacpy(q.m, n_, a.from(border(at), 0), block, conjugate);
    for (int j = 0; j < n_; ++j) std::fill(&block(q.m, j), &block(0, j + 1), S(0));
    if (!is_moderate(normalise(exec, q.m, n_, block, State<T>::of_a))) return false;
    bool graded = false;
    for (int i = 0; i < n_ && !graded; ++i)
      graded = Grading<false, S>{n_, n_, nullptr}.is_small(block.from(i, 0).transposed());
    geqrf(exec, q.m, n_, q.a, q.tau);
    for (int j = 0; j < n_; ++j) {
      // Small rows lose their digits to large ones only where a column nearly cancels.
      if (graded && square(block(j, j)) * 1024 < real(dotc(j, &block(0, j), &block(0, j))))
        return false;
      for (int i = 0; i < n_; ++i)
        to(i, j) = i <= j ? exec.state().scaling[State<T>::of_a].undo(block(i, j)) : S(0);
    }
    if (extra_ == 0) return true;
    lacpy(q.m, extra_, b.from(border(at), 0), rest);
    if (!is_moderate(max_abs_of(q.m, extra_, rest))) return false;
    ormqr(exec, q, Apply::adjoint, extra_, rest);
    lacpy(n_, extra_, rest, to.from(0, n_));
    return true;
  }

  int m_, n_, extra_, count_;
  bool keeps_;
  StridedBatch<S> tau_, blocks_;
};

/// gesdd, on the stack where that pays.
template <Scalar S>
void gesdd_by_blocks(CpuExecutor<RealOf<S>> exec, const SvdTask<S>& task, bool careful) {
  const int m = task.shape.m, n = task.shape.n, columns = task.shape.columns;
  if (exec.is_dry()) {
    RowBlocks<S>::take_workspace(exec, m, n, 0);
  } else if (columns <= n && RowBlocks<S>::pays(m, n, 0)) {
    CpuExecutor<RealOf<S>> own = exec;
    const RowBlocks<S> blocks(own, m, n, 0, columns > 0);
    if (blocks.shrink(own, task.a, false, {})) {
      SvdTask<S> inner = task;
      inner.shape.m = blocks.rows();
      inner.a = blocks.stack;
      inner.u = blocks.stack;
      gesdd_by_blocks(own, inner, careful);
      if (columns > 0 && task.u.data) blocks.expand(own, columns, blocks.stack, task.u);
      return;
    }
  }
  gesdd(exec, task, careful);
}

/// gels, on the stack where that pays.
template <Scalar S>
void gels_by_blocks(CpuExecutor<RealOf<S>> exec, const LinearTask<S>& task) {
  const LinearJob& job = task.job;
  const bool wide = job.m < job.n;
  const int m = job.longer(), n = job.shorter(), extra = wide ? 0 : job.columns;
  if (exec.is_dry()) {
    RowBlocks<S>::take_workspace(exec, m, n, job.columns);
  } else if ((wide || !job.identity) && job.columns <= 2 * n + 2 &&
             RowBlocks<S>::pays(m, n, extra)) {
    CpuExecutor<RealOf<S>> own = exec;
    const RowBlocks<S> blocks(own, m, n, extra, wide);
    if (blocks.shrink(own, wide ? task.a.transposed() : task.a, wide, task.b)) {
      LinearTask<S> inner = task;
      inner.job.shrunk_from = std::max(m, job.shrunk_from);
      (wide ? inner.job.n : inner.job.m) = blocks.rows();
      inner.a = wide ? blocks.stack.transposed() : blocks.stack;
      if (!wide) inner.b = blocks.stack.from(0, n);
      if (wide) inner.x = own.template take<S>(blocks.rows(), job.columns);
      if (wide) lacpy(blocks.rows(), n, blocks.stack, blocks.stack, true);
      gels_by_blocks(own, inner);
      if (wide) blocks.expand(own, job.columns, inner.x, task.x);
      return;
    }
  }
  gels(exec, task);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
