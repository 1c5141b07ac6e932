// Between a caller's matrices, in any layout, and the scaled ones that the kernels work on.
#pragma once

#include <algorithm>
#include <heddle/batched/gpu/walk.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A block moves a square whose sides are the fastest axes of the two batches.
template <Scalar S>
struct Copy {
  static constexpr int max_threads = 256, side = 32;
  Triple<Index> extents;
  StridedBatch<S> from, to;
  CopyOptions how;
  States<S> states;
  Walk walk;
  bool turns;

  HEDDLE_INLINE Index tiles(int axis) const { return ceil_div(pick(extents, axis), side); }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    S* const square = shared_array<S>(block, side * (side + 1));
    const Index nx = tiles(walk.fastest), ny = tiles(walk.next), tile = block.index();
    const Index x0 = tile % nx * side, y0 = tile / nx % ny * side, z = tile / nx / ny;
    const auto each = [&](bool turned, const auto& f) {
      for (int at = block.thread(); at < side * side; at += max_threads) {
        const int x = turned ? at / side : at % side, y = turned ? at % side : at / side;
        if (x0 + x >= pick(extents, walk.fastest) || y0 + y >= pick(extents, walk.next)) continue;
        const Triple<Index> p = walk.point(x0 + x, y0 + y, z);
        if (how.part.contain(p[1], p[2])) f(p[0], p[1], p[2], square[x + (side + 1) * y]);
      }
    };
    each(false, [&](Index b, Index i, Index j, S& held) { held = from[b](i, j); });
    block.sync();
    each(turns, [&](Index b, Index i, Index j, S x) {
      x = how.real_diagonal && i == j ? S(real(x)) : conj_if(how.conjugate, x);
      if (how.on_fault == OnFault::fill_nan) {
        x = by_parts([&](RealOf<S> part) { return part + states[b].data->faults.mark(); }, x);
      } else if (how.on_fault == OnFault::skip && states[b].data->has_bad_input()) {
        return;
      }
      to[b](i, j) = x;
    });
  }
};

/// Of m x n entries, unless `to` is null.
template <OnGpu X, Scalar S>
void copy(const X& exec, Index m, Index n, StridedBatch<S> from, StridedBatch<S> to,
          const CopyOptions& how) {
  const Triple<Index> extents{exec.batch, std::max<Index>(m, 0), std::max<Index>(n, 0)};
  const Walk reads = walk_of(from, extents);
  const int written = walk_of(to, extents).fastest;
  const bool turns = written != reads.fastest;
  const Walk walk{reads.fastest, turns ? written : reads.next};
  const Copy<S> kernel{extents, from, to, how, exec.states, walk, turns};
  const Index blocks =
      kernel.tiles(walk.fastest) * kernel.tiles(walk.next) * extents[walk.slowest()];
  exec.launch(to.data ? blocks : 0,
              {kernel.max_threads, array_bytes<S>(kernel.side * (kernel.side + 1))}, kernel);
}

/// Scales a part of a matrix in place, and notes that as scaling `which`. With a `fault`, it only
/// looks, and notes that fault.
template <Scalar S>
struct Normalise {
  using T = RealOf<S>;
  static constexpr int max_threads = 256;
  int m, n;
  StridedBatch<S> a;
  States<S> states;
  Diagonals part = {};
  int which = 0;
  Status fault = Status::ok;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const auto entries = [&](const auto& f) {
      spread(block, a, {1, m, n}, [&](int, int i, int j) {
        if (part.contain(i, j)) f(a[block.index()](i, j));
      });
    };
    MaxAbs<T> norm;
    entries([&](const S& x) { norm.update(x); });
    norm.most = team.most(norm.most);
    norm.nan_flag = team.sum(norm.nan_flag);
    const Scaling<T> scaling(norm);
    if (fault == Status::ok) entries([&](S& x) { x = scaling.apply(x); });
    if (team.rank() != 0) return;
    State<T>& state = *states[block.index()].data;
    if (fault == Status::ok) return state.scale(which, norm);
    state.faults.note(norm.is_bad(), fault);
    state.largest_entry = norm.most;
  }

  template <OnGpu X>
  void launch(const X& exec) const {
    exec.launch(exec.batch, {Index{m} * n <= 64 * 64 ? 64 : max_threads, cta_bytes}, *this);
  }
};

template <OnGpu X, Scalar S>
void normalise(const X& exec, int m, int n, StridedBatch<S> a, int which) {
  Normalise<S>{m, n, a, exec.states, {}, which}.launch(exec);
}

template <OnGpu X, Scalar S>
void check_finite(const X& exec, int m, int n, StridedBatch<S> a, Diagonals part, Status fault) {
  Normalise<S>{m, n, a, exec.states, part, 0, fault}.launch(exec);
}

template <OnGpu X, Scalar S>
bool may_not_be_finite(const X&, int, int, StridedBatch<S>) {
  return true;
}

template <Scalar S>
struct Clear {
  StridedBatch<S> a;
  Diagonals part;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    if (part.contain(i, j)) a[b](i, j) = S(0);
  }
};

template <OnGpu X, Scalar S>
void clear(const X& exec, int m, int n, StridedBatch<S> a, Diagonals part) {
  exec.each(m, n, Clear<S>{a, part});
}

template <Scalar S>
struct Unscale {
  StridedBatch<S> a;
  States<S> states;
  Diagonals part;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    if (!part.contain(i, j)) return;
    a[b](i, j) =
        by_parts([&](RealOf<S> x) { return states[b].data->unscaled(x, false); }, a[b](i, j));
  }
};

template <OnGpu X, Scalar S>
void unscale(const X& exec, int m, int n, StridedBatch<S> a, Diagonals part) {
  exec.each(m, n, Unscale<S>{a, exec.states, part});
}

/// Puts the n x n real vectors in their order, and continues them as the identity. An order of -1
/// gives zeros. For a generalised problem, it undoes what B's scaling does to them.
template <Scalar S>
struct Gather {
  using T = RealOf<S>;
  int n;
  StridedBatch<T> from;
  StridedBatch<int> order;
  StridedBatch<S> to;
  States<S> general = {};

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    const int column = j < n ? order[b](j, 0) : 0;
    const T x = column < 0 ? 0 : i < n && j < n ? from[b](i, column) : T(i == j ? 1 : 0);
    to[b](i, j) = S(general.data ? x / general[b].data->scaling[1].root() : x);
  }
};

template <OnGpu X, Scalar S>
void gather(const X& exec, int m, int columns, int n, StridedBatch<RealOf<S>> from,
            StridedBatch<int> order, StridedBatch<S> to, bool general) {
  exec.each(m, columns, Gather<S>{n, from, order, to, general ? exec.states : States<S>{}});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
