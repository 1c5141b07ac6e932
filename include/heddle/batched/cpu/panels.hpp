// The panels of the reductions, of Cholesky and of LU. All but LU's work on padded matrices, and
// start each pass at a granule, with zeros in the vector above its true start.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/reflectors.hpp>
#include <heddle/batched/small/cholesky.hpp>
#include <heddle/batched/small/lu.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// The updates that a panel holds back: the matrix is A - L R^H, with `count` columns in each.
template <Scalar S>
struct Pending {
  Strided<S> left, right;
  Index rows, columns;  ///< padded
  S* work;

  Pending transposed() const { return {right, left, columns, rows, work}; }

  /// Makes the reflector of column j from row `first` on, which `a` holds before the updates. Its v
  /// becomes column `count` of L, and goes back to `a` after beta.
  Reflector<S> reflect(Index count, Index first, Index m, Index j, Strided<S> a,
                       bool conjugate) const {
    const Index top = granule_below<S>(first);
    S* const v = &left(0, count);
    std::fill(v + top, v + first, S(0));
    std::fill(v + m, v + rows, S(0));
    lacpy(m - first, 1, a.from(first, j), left.from(first, count), conjugate);
    for (Index c = 0; c < count; ++c) work[c] = -conj(right(j, c));
    gemv(rows - top, count, left.from(top, 0), work, v + top);
    std::fill(v + top, v + first, S(0));
    const Reflector<S> h = larfg(m - first, v + first);
    a(first, j) = S(h.beta);
    lacpy(m - first - 1, 1, left.from(first + 1, count), a.from(first + 1, j), conjugate);
    return h;
  }

  /// Column `count` of R holds A^H v from row `first` on. It becomes tau (A - L R^H)^H v, where v
  /// is that column of L from row `start` on.
  void correct(Index count, Index start, Index first, S tau) const {
    const Index above = granule_below<S>(start), top = granule_below<S>(first);
    S* const y = &right(0, count);
    gemv_h(rows - above, count, left.from(above, 0), &left(above, count), work);
    for (Index c = 0; c < count; ++c) work[c] = -work[c];
    gemv(columns - top, count, right.from(top, 0), work, y + top);
    scal(columns - top, tau, y + top);
    std::fill(y + top, y + first, S(0));
  }
};

template <Scalar S>
Pending<S> pending_of(const Panel<S>& p) {
  return {p.left, p.right, round_up(p.m, granule<S>), round_up(p.n, granule<S>), p.work.data};
}

/// With L = (v w ...) and R = (w v ...). Returns the panel's end.
template <Scalar S>
int latrd(CpuExecutor<RealOf<S>> exec, const Panel<S>& panel) {
  using T = RealOf<S>;
  const Strided<S> partial = exec.template take<S>(panel.n, most_strips - 1);
  if (exec.is_dry()) return panel.n;
  const Pending<S> pending = pending_of(panel);
  const Strided<S> a = panel.a, left = pending.left, right = pending.right;
  const Index n = panel.n, m = pending.rows;
  for (Index k = panel.first; k < panel.end; ++k) {
    const Index count = 2 * (k - panel.first), top = granule_below<S>(k + 1);
    T taken = 0;
    for (Index c = 0; c < count; c += 2) taken += real(left(k, c) * conj(right(k, c)));
    panel.de(k, 0) = real(a(k, k)) - 2 * taken;
    if (k == n - 1) break;
    const Reflector<S> h = pending.reflect(count, k + 1, n, k, a, false);
    panel.de(k, 1) = h.beta;
    panel.tau(k, 0) = h.tau;
    S* const v = &left(0, count);
    S* const w = &right(0, count);
    hemv(exec, k + 1, n, a, v, w, partial);
    pending.correct(count, k + 1, k + 1, h.tau);
    axpy(m - top, v + top, dotc(m - top, w + top, v + top) * h.tau * T(-0.5), w + top);
    std::copy(w + top, w + m, &left(top, count + 1));
    std::copy(v + top, v + m, &right(top, count + 1));
  }
  return panel.end;
}

/// The update that follows latrd: in one pass, or in one for V W^H and one for W V^H.
template <Scalar S>
void her2k(const CpuExecutor<RealOf<S>>& exec, const Panel<S>& p) {
  const int passes = exec.knobs.sytrd_fuse_panel_update ? 1 : 2;
  for (int pass = 0; pass < passes; ++pass) {
    const Index step = passes * p.left.column_stride, k = 2 * (p.end - p.first) / passes;
    gemmt(exec,
          product_of<S>(p.n, p.n, k, {&p.left(0, pass), 1, step}, {&p.right(0, pass), step, 1}, p.a,
                        {.alpha = -1, .beta = 1, .conjugate_b = true}),
          p.end);
  }
}

/// With L = (u x ...) and R = (y v ...).
template <Scalar S>
void labrd(const CpuExecutor<RealOf<S>>& exec, const Panel<S>& panel) {
  const Pending<S> down = pending_of(panel), across = down.transposed();
  const Strided<S> a = panel.a;
  const Index m = panel.m, n = panel.n, rows = down.rows;
  for (Index k = panel.first; k < panel.end && !exec.is_dry(); ++k) {
    const Index count = 2 * (k - panel.first), rest = n - k - 1;
    const Index cycles = (m - k) * rest * Index{sizeof(S)} / 16;
    const Reflector<S> h = down.reflect(count, k, m, k, a, false);
    panel.de(k, 0) = h.beta;
    panel.de(k, 1) = 0;
    panel.tau(k, 0) = h.tau;
    panel.tau(k, 1) = S(0);
    if (rest == 0) return;
    Index top = granule_below<S>(k);
    exec.share(rest, cycles, [&](int, Index from, Index to) {
      gemv_h(rows - top, to - from, a.from(top, k + 1 + from), &down.left(top, count),
             &down.right(k + 1 + from, count));
    });
    down.correct(count, k, k + 1, h.tau);

    const Reflector<S> g = across.reflect(count + 1, k + 1, n, k, a.transposed(), true);
    panel.de(k, 1) = g.beta;
    panel.tau(k, 1) = g.tau;
    top = granule_below<S>(k + 1);
    S* const x = &down.left(0, count + 1);
    std::fill(x + top, x + rows, S(0));
    exec.share((rows - top) / granule<S>, cycles, [&](int, Index from, Index to) {
      const Index row = top + from * granule<S>;
      gemv((to - from) * granule<S>, rest, a.from(row, k + 1), &down.right(k + 1, count + 1),
           x + row);
    });
    across.correct(count + 1, k + 1, k + 1, g.tau);
  }
}

/// Cholesky on m x n entries, of which the earlier columns have been taken.
template <Scalar S>
void potf2(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> b) {
  const Index rows = round_up(m, granule<S>);
  S factors[Context<RealOf<S>>::triangle_block];
  for (Index j = 0; j < n && !exec.is_dry(); ++j) {
    for (Index k = 0; k < j; ++k) factors[k] = -conj(b(j, k));
    gemv(rows, j, b, factors, &b(0, j));
    const auto root = root_of_pivot(real(b(j, j)), exec.state().faults);
    scal(parts<S> * rows, root.inverse, reinterpret_cast<RealOf<S>*>(&b(0, j)));
    b(j, j) = S(root.value);
  }
}

/// Exchanges row k with row pivots(k), for k from `first` up or down to before `end`.
template <Scalar S>
[[gnu::noinline]] void laswp(const CpuExecutor<RealOf<S>>& exec, int first, int end,
                             Strided<int> pivots, Index columns, Strided<S> a) {
  if (exec.is_dry()) return;
  const int step = first < end ? 1 : -1;
  exec.share(columns, columns * (end - first) * step / 4, [=](int, Index left, Index right) {
    if (a.column_stride == 1) {
      for (int k = first; k != end; k += step) {
        if (pivots(k, 0) != k) swap(right - left, &a(k, left), &a(pivots(k, 0), left));
      }
      return;
    }
    in_blocks<4>(left, right, [&]<int C>(Count<C>, Index j) HEDDLE_LAMBDA_INLINE {
      for (int k = first; k != end; k += step) {
        const Strided<S> x = a.from(k, j), y = a.from(pivots(k, 0), j);
        repeat<C>(0, C, [&](int c) HEDDLE_LAMBDA_INLINE { exchange(x(0, c), y(0, c)); });
      }
    });
  });
}

/// LU on the m x n entries from (first, first) on, with m >= n, in Crout's order.
template <Scalar S>
[[gnu::noinline]] void getf2(const CpuExecutor<RealOf<S>>& exec, int first, Index m, Index n,
                             Strided<S> all, Strided<int> pivots) {
  if (exec.is_dry()) return;
  const Strided<S> a = all.from(first, first);
  S factors[Context<RealOf<S>>::triangle_block];
  for (int k = 0; k < n; ++k) {
    for (Index j = 0; j < k; ++j) factors[j] = -a(j, k);
    gemv(m - k, k, a.from(k, 0), factors, &a(k, k));
    const Index row = k + iamax(m - k, &a(k, k));
    pivots(first + k, 0) = first + static_cast<int>(row);
    const Divisor<S> divisor(a(row, k));
    for (Index j = 0; j < n; ++j) exchange(a(k, j), a(row, j));
    share_blocks<S>(OneThread{}, static_cast<int>(n) - k - 1, [&]<int C>(Count<C>, int j) {
      update_row<C, false, 0>(k, a.from(k, 0), a.from(0, k + 1 + j), a.from(k, k + 1 + j),
                              Unchanged{});
    });
    const S inverse = divisor(S(1));
    if (abs1(inverse) <= largest<RealOf<S>>) {
      scal(m - k - 1, inverse, &a(k + 1, k));
    } else {
      for (Index i = k + 1; i < m; ++i) a(i, k) = divisor(a(i, k));
    }
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
