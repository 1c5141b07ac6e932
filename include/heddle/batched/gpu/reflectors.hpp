// Householder's reflectors, alone and in blocks.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/walk.hpp>
#include <heddle/batched/small/householder.hpp>
#include <heddle/blas/gpu/matrix_vector.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// Puts the v of the reflector of x(0), ..., x(m - 1) in `v`. keep(i, entry) is given beta and then
/// v's tail. `first` has space for one entry.
template <Warps Threads, Scalar S, std::invocable<int> Read, std::invocable<int, S> Keep>
HEDDLE_SIMT Reflector<S> find_reflector(const Threads& team, int m, const Read& x, S* v, S* first,
                                        const Keep& keep) {
  RealOf<S> tail = 0;
  share(team, 0, m, [&](int i) {
    const S entry = (i == 0 ? *first : v[i]) = x(i);
    if (i > 0) tail = add_square(entry, tail);
  });
  tail = team.total(tail);
  const Reflector<S> h(*first, tail);
  share(team, 0, m, [&](int i) {
    v[i] = i == 0 ? S(1) : v[i] * h.scale;
    keep(i, i == 0 ? S(h.beta) : v[i]);
  });
  team.barrier();
  return h;
}

/// A = (I - tau v v^H)^H A for an m x n matrix. `dots` has space for n entries.
template <Warps Threads, Scalar S>
HEDDLE_SIMT void reflect_columns(const Threads& team, int m, int n, const S* v, const S& tau,
                                 Strided<S> a, S* dots) {
  gemv_h(team, m, n, a, v, dots);
  team.barrier();
  share(team, 0, m, [&](int i) {
    const S factor = -(v[i] * conj(tau));
    for (int j = 0; j < n; ++j) a(i, j) = mul_add(factor, conj(dots[j]), a(i, j));
  });
  team.barrier();
}

/// With a `band`, the reflectors are k sweeps of bulge chasing: each column holds reflectors of
/// that length end to end, with tau in place of the 1, and a block has one of each.
template <Scalar S>
struct Blocks : Reflectors<S> {
  using Reflectors<S>::m;
  using Reflectors<S>::k;
  using Reflectors<S>::width;
  int band = 0;
  StridedBatch<S> v = {}, y = {};  ///< the blocks side by side, each from row 0

  HEDDLE_INLINE int blocks() const { return band > 0 ? ceil_div(m, band) : ceil_div(k, width); }
  HEDDLE_INLINE int top(int block) const { return block * (band > 0 ? band : width); }
  HEDDLE_INLINE int count(int block) const {
    return lesser(width, (band > 0 ? m : k) - top(block));
  }
  HEDDLE_INLINE int rows(int block) const {
    return lesser(m - top(block), band > 0 ? band + count(block) - 1 : m);
  }
};

/// Finds a block's V, and then Y = V T row by row from G = V^H V.
template <Scalar S>
struct FormBlocks {
  static constexpr int max_threads = 128;
  Blocks<S> q;
  StridedBatch<S> grams;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const TileGemm<S, B> tiles(block);
    const Index at = block.index() / q.blocks();
    const int which = static_cast<int>(block.index() % q.blocks());
    const int top = q.top(which), m = q.rows(which), k = q.count(which), left = which * q.width;
    const Strided<S> a = q.a[at].from(top, q.band > 0 ? 0 : top), g = grams[at].from(0, left);
    const Strided<S> v = q.v[at].from(0, left), y = q.y[at].from(0, left);
    spread(block, q.a, {1, m, k}, [&](int, int i, int c) {
      const bool stored = i > c && (q.band == 0 || i < c + q.band);
      v(i, c) = stored ? conj_if(q.conjugate, a(i, c)) : S(i == c ? 1 : 0);
    });
    block.sync();
    tiles.run(product_of(k, k, m, v.transposed(), v, g.transposed(), {.conjugate_b = true}),
              Region::lower, block.warp(), Group(block).count());
    block.sync();
    for (int i = block.thread(); i < m; i += block.threads()) {
      for (int c = 0; c < k; ++c) {
        const S tau = q.band > 0 ? a(c, c) : q.tau[at](top + c, 0);
        y(i, c) = (v(i, c) - gemv_row(c, y, i, &g(0, c))) * tau;
      }
    }
  }
};

template <OnGpu X, Scalar S>
void form_blocks(X exec, const Blocks<S>& q) {
  const FormBlocks<S> kernel{q, exec.template take<S>(q.width, Index{q.blocks()} * q.width)};
  const int threads = q.rows(0) <= 64 ? 64 : kernel.max_threads;
  exec.launch(exec.batch * q.blocks(), {threads, WarpTile<S>::bytes(exec.warps_in(threads))},
              kernel);
}

/// The V and Y of all of q's reflectors as one block.
template <OnGpu X, Scalar S>
void larft(const X& exec, const Reflectors<S>& q, StridedBatch<S> v, StridedBatch<S> y) {
  form_blocks(exec, Blocks<S>{q, 0, v, y});
}

/// A warp takes a tile's width of C through all the blocks.
template <Scalar S>
struct ApplyBlocks {
  static constexpr int max_threads = 512;
  Blocks<S> q;
  Index batch;
  int n;
  bool adjoint;
  StridedBatch<S> c, work;

  HEDDLE_INLINE int strips() const { return ceil_div(n, WarpTile<S>::columns); }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const TileGemm<S, B> tiles(block);
    const Index warp = block.index() * Group(block).count() + block.warp(), at = warp / strips();
    if (at >= batch) return;
    const int left = static_cast<int>(warp % strips()) * WarpTile<S>::columns;
    const int columns = lesser(n - left, WarpTile<S>::columns);
    const Strided<S> w = work[at].from(0, left);
    for (int step = 0; step < 2 * q.blocks(); ++step) {
      const int which = adjoint || q.band > 0 ? step / 2 : q.blocks() - 1 - step / 2;
      const int m = q.rows(which), k = q.count(which);
      const bool back = step % 2 == 1;
      const Strided<S> factor = (back != adjoint ? q.y : q.v)[at].from(0, which * q.width);
      const Strided<S> x = c[at].from(q.top(which), left);
      tiles.run(back ? product_of(m, columns, k, factor, w, x, {.alpha = -1, .beta = 1})
                     : product_of(k, columns, m, factor.transposed(), x, w, {.conjugate_a = true}));
    }
  }
};

template <OnGpu X, Scalar S>
void apply_blocks(X exec, Blocks<S> q, bool adjoint, int n, StridedBatch<S> c, int threads) {
  if (q.k <= 0) return;
  q.width = std::min(q.width, q.k);
  q.v = exec.template take<S>(q.rows(0), Index{q.blocks()} * q.width);
  q.y = exec.template take<S>(q.rows(0), Index{q.blocks()} * q.width);
  form_blocks(exec, q);
  const ApplyBlocks<S> kernel{q, exec.batch, n, adjoint, c, exec.template take<S>(q.width, n)};
  const int warps = exec.warps_in(threads);
  exec.launch(ceil_div(exec.batch * kernel.strips(), warps), {threads, WarpTile<S>::bytes(warps)},
              kernel);
}

/// C = Q C or Q^H C, for n columns.
template <OnGpu X, Scalar S>
void ormqr(const X& exec, const Reflectors<S>& q, Apply how, int n, StridedBatch<S> c) {
  apply_blocks(exec, Blocks<S>{q}, how == Apply::adjoint, n, c, 128);
}

/// The QR factorisation of m x n entries, with m >= n, column by column.
template <Scalar S>
struct Geqr2 {
  static constexpr int max_threads = 512;
  int m, n;
  StridedBatch<S> all, taus, work;  ///< holds m + n + 1

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    S* const v = work[block.index()].data;
    for (int j = 0; j < n; ++j) {
      const Strided<S> a = all[block.index()].from(j, j);
      const Reflector<S> h = find_reflector(
          team, m - j, [&](int i) { return a(i, 0); }, v, v + m + n,
          [&](int i, const S& x) { a(i, 0) = x; });
      if (team.rank() == 0) taus[block.index()](j, 0) = h.tau;
      reflect_columns(team, m - j, n - j - 1, v, h.tau, a.from(0, 1), v + m);
    }
  }
};

template <OnGpu X, Scalar S>
void geqr2(X exec, int m, int n, StridedBatch<S> a, StridedBatch<S> tau) {
  exec.launch(exec.batch, {exec.knobs.latrd_wg_hint, cta_bytes},
              Geqr2<S>{m, n, a, tau, exec.template take<S>(m + n + 1)});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
