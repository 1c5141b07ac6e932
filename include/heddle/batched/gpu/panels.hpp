// The panels of the reductions, of Cholesky and of LU. A block of threads does that of one matrix.
#pragma once

#include <heddle/batched/gpu/reflectors.hpp>
#include <heddle/batched/small/cholesky.hpp>
#include <heddle/batched/small/lu.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// The updates that a panel holds back: the matrix is A - L R^H, with `count` columns in each.
template <Scalar S>
struct Pending {
  Strided<S> left, right;
  S* work;  ///< for one entry more than L has columns

  HEDDLE_SIMT Pending transposed() const { return {right, left, work}; }

  /// Makes the reflector of rows `first` to m of column j, which `a` holds before the updates. Its
  /// v becomes column `count` of L, and goes back to `a` after beta. It starts L^H v, for
  /// `corrected`.
  template <Warps Threads>
  HEDDLE_SIMT Reflector<S> reflect(const Threads& team, int count, int first, int m, int j,
                                   Strided<S> a, bool conjugate) const {
    const auto updated = [&](int i) {
      S x = conj_if(conjugate, a(first + i, j));
      for (int c = 0; c < count; ++c) x = mul_add(left(first + i, c), -conj(right(j, c)), x);
      return x;
    };
    const Reflector<S> h =
        find_reflector(team, m - first, updated, &left(first, count), work,
                       [&](int i, const S& x) { a(first + i, j) = conj_if(conjugate, x); });
    gemv_h(team, m - first, count, left.from(first, 0), &left(first, count), work + 1);
    return h;
  }

  /// Entry i of tau (A - L R^H)^H v, from that of A^H v. A barrier must have followed `reflect`.
  HEDDLE_SIMT S corrected(int count, int i, const S& plain, const S& tau) const {
    return (plain - gemv_row(count, right, i, work + 1)) * tau;
  }
};

template <Scalar S>
HEDDLE_SIMT Pending<S> pending_of(const Panel<S>& panel, Index at) {
  return {panel.left[at], panel.right[at], panel.work[at].data};
}

/// LAPACK's latrd, with L = (v w ...) and R = (w v ...). If `Fused`, it then updates the rest.
template <Scalar S, bool Fused>
struct Latrd {
  using T = RealOf<S>;
  static constexpr int max_threads = 512;
  Panel<S> panel;
  StridedBatch<S> shares;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    if constexpr (Fused) {
      const TileGemm<S, B> tiles(block);
      const int n = panel.n, width = panel.end;
      for (int end = width;; end += width) {
        reduce(team, at, end - width, lesser(end, n));
        if (end >= n) break;
        tiles.run(product_of(n - end, n - end, 2 * width, panel.left[at].from(end, 0),
                             panel.right[at].from(end, 0).transposed(), panel.a[at].from(end, end),
                             {.alpha = -1, .beta = 1, .conjugate_b = true}),
                  Region::lower, team.warp(), team.warps());
        team.barrier();
      }
    } else {
      reduce(team, at, panel.first, panel.end);
    }
  }

  template <Warps Threads>
  HEDDLE_SIMT void reduce(const Threads& team, Index at, int first, int end) const {
    const Pending<S> pending = pending_of(panel, at);
    const Strided<S> a = panel.a[at], left = pending.left, right = pending.right;
    const int n = panel.n;
    for (int k = first; k < end; ++k) {
      const int count = 2 * (k - first);
      if (team.rank() == team.size() - 1) {
        T taken = 0;
        for (int c = 0; c < count; c += 2) taken += real(left(k, c) * conj(right(k, c)));
        panel.de[at](k, 0) = real(a(k, k)) - 2 * taken;
      }
      if (k == n - 1) return;
      const Reflector<S> h = pending.reflect(team, count, k + 1, n, k, a, false);
      if (team.rank() == 0) {
        panel.de[at](k, 1) = h.beta;
        panel.tau[at](k, 0) = h.tau;
      }
      const S* const v = &left(0, count);
      S* const w = &right(0, count);
      hemv(team, k + 1, n, a, v, shares[at]);
      team.barrier();
      S dot(0);
      share(team, k + 1, n, [&](int i) {
        S plain(0);
        for (int c = 0; c <= team.warps(); ++c) plain = plain + shares[at](i, c);
        w[i] = pending.corrected(count, i, plain, h.tau);
        dot = mul_add(conj(w[i]), v[i], dot);
      });
      const S alpha = team.sum(dot) * h.tau * T(-0.5);
      share(team, k + 1, n, [&](int i) {
        left(i, count + 1) = w[i] = mul_add(v[i], alpha, w[i]);
        right(i, count + 1) = v[i];
      });
      team.barrier();
    }
  }
};

/// Returns the column that it has reached. The fused kernel does all panels and their updates.
template <OnGpu X, Scalar S>
int latrd(X exec, const Panel<S>& panel) {
  const int threads = exec.knobs.latrd_wg_hint, warps = exec.warps_in(threads);
  const StridedBatch<S> shares = exec.template take<S>(panel.n, warps + 1);
  if (exec.knobs.sytrd_fuse_panel_update) {
    exec.launch(exec.batch, {threads, cta_bytes + WarpTile<S>::bytes(warps)},
                Latrd<S, true>{panel, shares});
    return panel.n;
  }
  exec.launch(exec.batch, {threads, cta_bytes}, Latrd<S, false>{panel, shares});
  return panel.end;
}

/// The update that follows latrd.
template <OnGpu X, Scalar S>
void her2k(const X& exec, const Panel<S>& p) {
  gemm(exec, p.n - p.end, p.n - p.end, 2 * (p.end - p.first), p.left.from(p.end, 0),
       p.right.from(p.end, 0).transposed(), p.a.from(p.end, p.end),
       {.alpha = -1, .beta = 1, .conjugate_b = true, .region = Region::lower});
}

/// LAPACK's labrd. L is (u x ...) and R is (y v ...).
template <Scalar S>
struct Labrd {
  static constexpr int max_threads = 512;
  Panel<S> panel;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    const Pending<S> down = pending_of(panel, at), across = down.transposed();
    const Strided<S> a = panel.a[at], tau = panel.tau[at];
    const int m = panel.m, n = panel.n;
    for (int k = panel.first; k < panel.end; ++k) {
      const int count = 2 * (k - panel.first), rest = n - k - 1;
      const Reflector<S> h = down.reflect(team, count, k, m, k, a, false);
      if (team.rank() == 0) {
        panel.de[at](k, 0) = h.beta;
        tau(k, 0) = h.tau;
        tau(k, 1) = S(0);
      }
      if (rest == 0) return;
      S* const y = &down.right(0, count);
      gemv_h(team, m - k, rest, a.from(k, k + 1), &down.left(k, count), y + k + 1);
      team.barrier();
      // No barrier is needed after this, since a thread goes on with the same entries.
      share(team, k + 1, n, [&](int j) { y[j] = down.corrected(count, j, y[j], h.tau); });

      const Reflector<S> g = across.reflect(team, count + 1, k + 1, n, k, a.transposed(), true);
      if (team.rank() == 0) {
        panel.de[at](k, 1) = g.beta;
        tau(k, 1) = g.tau;
      }
      team.barrier();
      share(team, k + 1, m, [&](int i) {
        const S plain = gemv_row(rest, a.from(0, k + 1), i, &down.right(k + 1, count + 1));
        down.left(i, count + 1) = across.corrected(count + 1, i, plain, g.tau);
      });
      team.barrier();
    }
  }
};

template <OnGpu X, Scalar S>
void labrd(const X& exec, const Panel<S>& panel) {
  exec.launch(exec.batch, {exec.knobs.latrd_wg_hint, cta_bytes}, Labrd<S>{panel});
}

/// Cholesky on m x n entries, of which the earlier columns have been taken.
template <Scalar S>
struct Potf2 {
  static constexpr int max_threads = 128;
  int m, n;
  StridedBatch<S> all;
  States<S> states;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Strided<S> l = all[block.index()];
    Faults<RealOf<S>>& known = states[block.index()].data->faults;
    Faults<RealOf<S>> faults = known;
    detail::potf2(team, n, l, faults);
    solve_with_factor<true>(team, n, m - n, l, false, l.from(n, 0).transposed());
    share(team, 0, n, [&](int j) { l(j, j) = Divisor<S>(l(j, j))(S(1)); });  // it held the inverses
    if (team.rank() == 0) known = faults;
  }
};

template <OnGpu X, Scalar S>
void potf2(const X& exec, int m, int n, StridedBatch<S> b) {
  exec.launch(exec.batch, {Potf2<S>::max_threads, cta_bytes}, Potf2<S>{m, n, b, exec.states});
}

/// LU on the m x n entries from (first, first) on, with m >= n.
template <Scalar S>
struct Getf2 {
  static constexpr int max_threads = 128;
  int first, m, n;
  StridedBatch<S> all;
  StridedBatch<int> pivots;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    detail::getf2(team, m, n, all[block.index()].from(first, first),
                  [&](int k, int row, const Divisor<S>&) {
                    pivots[block.index()](first + k, 0) = first + row;
                  });
  }
};

template <OnGpu X, Scalar S>
void getf2(const X& exec, int first, int m, int n, StridedBatch<S> a, StridedBatch<int> pivots) {
  exec.launch(exec.batch, {Getf2<S>::max_threads, cta_bytes}, Getf2<S>{first, m, n, a, pivots});
}

template <Scalar S>
struct Laswp {
  int first, end;
  StridedBatch<int> pivots;
  StridedBatch<S> a;

  HEDDLE_SIMT void operator()(Index b, int j, int) const {
    for (int k = first; k != end; k += first < end ? 1 : -1)
      exchange(a[b](k, j), a[b](pivots[b](k, 0), j));
  }
};

template <OnGpu X, Scalar S>
void laswp(const X& exec, int first, int end, StridedBatch<int> pivots, int columns,
           StridedBatch<S> a) {
  exec.each(columns, 1, Laswp<S>{first, end, pivots, a});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
