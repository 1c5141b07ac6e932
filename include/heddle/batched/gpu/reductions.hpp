// Reductions to tridiagonal and bidiagonal form. A block of threads reduces a panel of one matrix.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/product.hpp>
#include <heddle/batched/gpu/vectors.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// The updates that a panel holds back: the matrix is A - L R^H, with `count` columns in each.
template <Scalar S>
struct Pending {
  Strided<S> left, right;
  S* room;  ///< for one entry more than L has columns

  HEDDLE_SIMT Pending transposed() const { return {right, left, room}; }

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
        find_reflector(team, m - first, updated, &left(first, count), room,
                       [&](int i, const S& x) { a(first + i, j) = conj_if(conjugate, x); });
    find_dots(team, m - first, count, left.from(first, 0), &left(first, count), room + 1);
    return h;
  }

  /// Entry i of tau (A - L R^H)^H v, from that of A^H v. A barrier must have followed `reflect`.
  HEDDLE_SIMT S corrected(int count, int i, const S& plain, const S& tau) const {
    return (plain - row_times(count, right, i, room + 1)) * tau;
  }
};

/// What the two reductions' kernels are given. The panel is columns `first` to `end`.
template <Scalar S>
struct Panel {
  int m, n, first, end;
  Stack<S> a;
  Stack<RealOf<S>> de;  ///< the diagonal, and then what is beside it
  Stack<S> tau, left, right, room;

  HEDDLE_SIMT Pending<S> pending(Index at) const { return {left[at], right[at], room[at].data}; }
};

template <AnyPipeline P, Scalar S>
Panel<S> first_panel(P& pipeline, int m, int n, int width, Stack<S> a, Stack<RealOf<S>> de,
                     Stack<S> tau) {
  width = std::min(width, n);
  const Stack<S> left = pipeline.template take<S>(m, 2 * width);
  const Stack<S> right = pipeline.template take<S>(n, 2 * width);
  return {m, n, 0, width, a, de, tau, left, right, pipeline.template take<S>(2 * width + 1)};
}

/// LAPACK's latrd, with L = (v w ...) and R = (w v ...). If `Fused`, it then updates the rest.
template <Scalar S, bool Fused>
struct Latrd {
  using T = RealOf<S>;
  static constexpr int max_threads = 512;
  static constexpr simt::Features features{};
  Panel<S> panel;
  Stack<S> shares;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    if constexpr (Fused) {
      const Multiplier<S, B> multiply(block);
      const int n = panel.n, width = panel.end;
      for (int end = width;; end += width) {
        reduce(team, at, end - width, lesser(end, n));
        if (end >= n) break;
        multiply({n - end, n - end, 2 * width, panel.left[at].from(end, 0),
                  panel.right[at].from(end, 0).transposed(), panel.a[at].from(end, end), -1, true,
                  false, true, Region::lower},
                 team.warp(), team.warps());
        team.barrier();
      }
    } else {
      reduce(team, at, panel.first, panel.end);
    }
  }

  template <Warps Threads>
  HEDDLE_SIMT void reduce(const Threads& team, Index at, int first, int end) const {
    const Pending<S> pending = panel.pending(at);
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
      if (team.rank() == 0) panel.de[at](k, 1) = h.beta, panel.tau[at](k, 0) = h.tau;
      const S* const v = &left(0, count);
      S* const w = &right(0, count);
      hermitian_product(team, k + 1, n, a, v, shares[at]);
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

/// Launches a kernel on each panel, and a product for the update that follows it.
template <AnyPipeline P, simt::Kernel K>
void reduce_by_panels(const P& pipeline, K kernel, Region region) {
  auto& p = kernel.panel;
  for (const int width = p.end;; p.first = p.end, p.end = std::min(p.n, p.end + width)) {
    pipeline.launch(pipeline.batch, {pipeline.knobs.latrd_wg_hint, cta_bytes}, kernel);
    if (p.end == p.n) return;
    gemm(pipeline, p.m - p.end, p.n - p.end, 2 * width, p.left.from(p.end, 0),
         p.right.from(p.end, 0).transposed(), p.a.from(p.end, p.end),
         {.alpha = -1, .adds = true, .conjugate_b = true, .region = region});
  }
}

/// A = Q T Q^H in place, as LAPACK's sytrd leaves the lower triangle.
template <AnyPipeline P, Scalar S>
void reduce_to_tridiagonal(P pipeline, int n, Stack<S> a, Stack<RealOf<S>> de, Stack<S> tau) {
  const int threads = pipeline.knobs.latrd_wg_hint, warps = pipeline.warps_in(threads);
  const Panel<S> panel = first_panel(pipeline, n, n, pipeline.knobs.sytrd_block_size, a, de, tau);
  const Stack<S> shares = pipeline.template take<S>(n, warps + 1);
  if (pipeline.knobs.sytrd_fuse_panel_update) {
    pipeline.launch(pipeline.batch, {threads, cta_bytes + Tile<S>::bytes(warps)},
                    Latrd<S, true>{panel, shares});
  } else {
    reduce_by_panels(pipeline, Latrd<S, false>{panel, shares}, Region::lower);
  }
}

/// LAPACK's labrd. L is (u x ...) and R is (y v ...).
template <Scalar S>
struct Labrd {
  static constexpr int max_threads = 512;
  static constexpr simt::Features features{};
  Panel<S> panel;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Index at = block.index();
    const Pending<S> down = panel.pending(at), across = down.transposed();
    const Strided<S> a = panel.a[at], tau = panel.tau[at];
    const int m = panel.m, n = panel.n;
    for (int k = panel.first; k < panel.end; ++k) {
      const int count = 2 * (k - panel.first), rest = n - k - 1;
      const Reflector<S> h = down.reflect(team, count, k, m, k, a, false);
      if (team.rank() == 0) panel.de[at](k, 0) = h.beta, tau(k, 0) = h.tau, tau(k, 1) = S(0);
      if (rest == 0) return;
      S* const y = &down.right(0, count);
      find_dots(team, m - k, rest, a.from(k, k + 1), &down.left(k, count), y + k + 1);
      team.barrier();
      // No barrier is needed after this, since a thread goes on with the same entries.
      share(team, k + 1, n, [&](int j) { y[j] = down.corrected(count, j, y[j], h.tau); });

      const Reflector<S> g = across.reflect(team, count + 1, k + 1, n, k, a.transposed(), true);
      if (team.rank() == 0) panel.de[at](k, 1) = g.beta, tau(k, 1) = g.tau;
      team.barrier();
      share(team, k + 1, m, [&](int i) {
        const S plain = row_times(rest, a.from(0, k + 1), i, &down.right(k + 1, count + 1));
        down.left(i, count + 1) = across.corrected(count + 1, i, plain, g.tau);
      });
      team.barrier();
    }
  }
};

/// A = Q B P^H in place for m >= n, as LAPACK's gebrd leaves it. `tau` has a column for Q and for
/// P.
template <AnyPipeline P, Scalar S>
void reduce_to_bidiagonal(P pipeline, int m, int n, Stack<S> a, Stack<RealOf<S>> de, Stack<S> tau) {
  const Panel<S> panel = first_panel(pipeline, m, n, pipeline.knobs.gebrd_block_size, a, de, tau);
  reduce_by_panels(pipeline, Labrd<S>{panel}, Region::all);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
