// Between a caller's matrices, in any layout, and the scaled ones that the kernels work on.
#pragma once

#include <heddle/batched/gpu/pipeline.hpp>
#include <heddle/batched/gpu/walk.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// What is known of a matrix. All go through every kernel, a faulty one as zeros.
template <Real T>
struct State {
  Faults<T> faults;
  Scaling<T> scaling[3];  ///< of A, of B, and of the standard form
};

template <Scalar S>
using States = Stack<State<RealOf<S>>>;

/// The entries (i, j) with lowest <= i - j <= highest.
struct Diagonals {
  static constexpr int far = 1 << 30;
  int lowest = -far, highest = far;

  HEDDLE_INLINE bool hold(Index i, Index j) const { return lowest <= i - j && i - j <= highest; }
};

inline constexpr Diagonals lower_triangle{0}, upper_triangle{.highest = 0};

/// What a copy does for a matrix with a fault: it gives NaN, or nothing if the input was at fault.
enum class OnFault { spoil, skip };

template <Real T>
struct Transfer {
  bool conjugate = false, real_diagonal = false;
  Diagonals part = {};
  Stack<State<T>> states = {};
  OnFault on_fault = OnFault::spoil;
};

/// A block moves a square whose sides are the fastest axes of the two stacks.
template <Scalar S>
struct Copy {
  static constexpr int max_threads = 256, side = 32;
  static constexpr simt::Features features{};
  Triple<Index> extents;
  Stack<S> from, to;
  Transfer<RealOf<S>> how;
  Walk walk;
  bool turns;

  HEDDLE_INLINE Index tiles(int axis) const { return pieces(extents[axis], side); }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    S* const square = shared_array<S>(block, side * (side + 1));
    const Index nx = tiles(walk.fastest), ny = tiles(walk.next), tile = block.index();
    const Index x0 = tile % nx * side, y0 = tile / nx % ny * side, z = tile / nx / ny;
    const auto each = [&](bool turned, const auto& f) {
      for (int at = block.thread(); at < side * side; at += max_threads) {
        const int x = turned ? at / side : at % side, y = turned ? at % side : at / side;
        if (x0 + x >= extents[walk.fastest] || y0 + y >= extents[walk.next]) continue;
        const Triple<Index> p = walk.point(x0 + x, y0 + y, z);
        if (how.part.hold(p.row, p.column))
          f(p.matrix, p.row, p.column, square[x + (side + 1) * y]);
      }
    };
    each(false, [&](Index b, Index i, Index j, S& held) { held = from[b](i, j); });
    block.sync();
    each(turns, [&](Index b, Index i, Index j, S x) {
      x = how.real_diagonal && i == j ? S(real(x)) : conj_if(how.conjugate, x);
      if (how.states.data) {
        const Faults<RealOf<S>> faults = how.states[b].data->faults;
        if (how.on_fault == OnFault::spoil) {
          x = by_parts([&](RealOf<S> part) { return part + faults.mark(); }, x);
        } else if (faults.at(0) == Status::not_finite ||
                   faults.at(0) == Status::not_positive_definite) {
          return;
        }
      }
      to[b](i, j) = x;
    });
  }
};

/// Of m x n entries, unless `to` is null.
template <AnyPipeline P, Scalar S>
void copy(const P& pipeline, Index m, Index n, Stack<S> from, Stack<S> to,
          const Transfer<RealOf<S>>& how = {}) {
  const Triple<Index> extents{pipeline.batch, std::max<Index>(m, 0), std::max<Index>(n, 0)};
  const Walk reads = walk_of(from, extents);
  const int written = walk_of(to, extents).fastest;
  const bool turns = written != reads.fastest;
  const Walk walk{reads.fastest, turns ? written : reads.next};
  const Copy<S> kernel{extents, from, to, how, walk, turns};
  const Index blocks =
      kernel.tiles(walk.fastest) * kernel.tiles(walk.next) * extents[walk.slowest()];
  pipeline.launch(to.data ? blocks : 0,
                  {kernel.max_threads, array_bytes<S>(kernel.side * (kernel.side + 1))}, kernel);
}

/// Gives a matrix its upper triangle, from the lower one.
template <AnyPipeline P, Scalar S>
void mirror(const P& pipeline, int n, Stack<S> a) {
  copy(pipeline, n, n, a, a.transposed(),
       {.conjugate = true, .real_diagonal = true, .part = lower_triangle});
}

template <std::invocable<Index, int, int> F>
struct Each {
  static constexpr int max_threads = 128;
  static constexpr simt::Features features{};
  Index batch;
  int m, n;
  F f;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Index entry = block.index() * max_threads + block.thread(), column = entry / m;
    if (column / n < batch)
      f(column / n, static_cast<int>(entry % m), static_cast<int>(column % n));
  }
};

/// A thread calls f(matrix, i, j) for each of m x n entries.
template <AnyPipeline P, std::invocable<Index, int, int> F>
void each(const P& pipeline, int m, int n, const F& f) {
  constexpr int threads = Each<F>::max_threads;
  pipeline.launch(pieces(pipeline.batch * m * n, threads), {threads},
                  Each<F>{pipeline.batch, m, n, f});
}

/// Makes a matrix a multiple of the identity.
template <Scalar S>
struct Fill {
  Stack<S> to;
  RealOf<S> diagonal = 0;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    to[b](i, j) = S(i == j ? diagonal : 0);
  }
};

template <Scalar S, AnyPipeline P>
Stack<S> zeros(P& pipeline, int m, int n) {
  const Stack<S> x = pipeline.template take<S>(m, n);
  each(pipeline, m, n, Fill<S>{x});
  return x;
}

/// Gives the caller the statuses. Without states, all are ok.
template <Real T>
struct Report {
  Stack<State<T>> states;
  Stack<Status> to;

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    to[b](0, 0) = states.data ? states[b].data->faults.at(0) : Status::ok;
  }
};

template <Real T, AnyPipeline P>
void report(const P& pipeline, Stack<State<T>> states, Stack<Status> to) {
  each(pipeline, 1, 1, Report<T>{states, to});
}

/// For what cannot fail.
template <Real T, AnyPipeline P>
void report(const P& pipeline, Status, Stack<Status> to) {
  report(pipeline, Stack<State<T>>{}, to);
}

/// Scales a part of a matrix in place, and notes that as scaling `which`. The first starts the
/// state. Without `scales`, it only looks.
template <Scalar S>
struct Normalise {
  using T = RealOf<S>;
  static constexpr int max_threads = 256;
  static constexpr simt::Features features{};
  int m, n;
  Stack<S> a;
  States<S> states;
  Diagonals part = {};
  int which = 0;
  bool scales = true;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const auto entries = [&](const auto& f) {
      spread(block, a, {1, m, n}, [&](int, int i, int j) {
        if (part.hold(i, j)) f(a[block.index()](i, j));
      });
    };
    Extent<T> extent;
    entries([&](const S& x) { extent.show(x); });
    extent.most = team.most(extent.most);
    extent.poison = team.sum(extent.poison);
    const Scaling<T> scaling(extent);
    if (scales) entries([&](S& x) { x = scaling.apply(x); });
    if (team.rank() != 0) return;
    State<T>& state = *states[block.index()].data;
    if (which == 0) state.faults = {};
    state.faults.note(extent.is_bad(), which == 2 ? Status::overflow : Status::not_finite);
    state.scaling[which] = scaling;
  }
};

template <AnyPipeline P, Scalar S>
void normalise(const P& pipeline, const Normalise<S>& kernel) {
  const int threads = Index{kernel.m} * kernel.n <= 64 * 64 ? 64 : kernel.max_threads;
  pipeline.launch(pipeline.batch, {threads, cta_bytes}, kernel);
}

/// A scaled copy, of a matrix or of a Hermitian one's lower triangle.
template <AnyPipeline P, Scalar S>
Stack<S> load(P& pipeline, int m, int n, Stack<S> from, bool hermitian, bool conjugate,
              States<S> states, int which = 0) {
  const Stack<S> a = pipeline.template take<S>(m, n);
  const Diagonals part = hermitian ? lower_triangle : Diagonals{};
  copy(pipeline, m, n, from, a, {.conjugate = conjugate, .real_diagonal = hermitian, .part = part});
  normalise(pipeline, Normalise<S>{m, n, a, states, part, which});
  return a;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
