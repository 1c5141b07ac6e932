// Reflectors in blocks: the QR factorisation, and products with Q.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/product.hpp>
#include <heddle/batched/gpu/vectors.hpp>
#include <heddle/batched/gpu/walk.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// Reflectors in blocks of `width`, each as I - Y V^H. They are the k columns below the diagonal of
/// a matrix of m rows. With a `band`, they are k sweeps of bulge chasing instead: each column holds
/// reflectors of that length end to end, with tau in place of the 1, and a block has one of each.
template <Scalar S>
struct Reflectors {
  int m, k;
  Stack<S> a, tau;
  int width;
  bool conjugate = false;  ///< `a` holds their conjugates
  int band = 0;
  Stack<S> v = {}, y = {};  ///< the blocks side by side, each from row 0

  HEDDLE_INLINE int blocks() const { return band > 0 ? pieces(m, band) : pieces(k, width); }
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
  static constexpr simt::Features features{};
  Reflectors<S> q;
  Stack<S> grams;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Multiplier<S, B> multiply(block);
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
    multiply({.m = k,
              .n = k,
              .k = m,
              .a = v.transposed(),
              .b = v,
              .c = g.transposed(),
              .conjugate_b = true,
              .region = Region::lower},
             block.warp(), Group(block).count());
    block.sync();
    for (int i = block.thread(); i < m; i += block.threads()) {
      for (int c = 0; c < k; ++c) {
        const S tau = q.band > 0 ? a(c, c) : q.tau[at](top + c, 0);
        y(i, c) = (v(i, c) - row_times(c, y, i, &g(0, c))) * tau;
      }
    }
  }
};

/// Gives the reflectors their blocks. V goes to `q.v`, if that is given.
template <AnyPipeline P, Scalar S>
Reflectors<S> form_blocks(P& pipeline, Reflectors<S> q) {
  q.width = std::min(q.width, q.k);
  const Index columns = Index{q.blocks()} * q.width;
  if (!q.v.data) q.v = pipeline.template take<S>(q.rows(0), columns);
  q.y = pipeline.template take<S>(q.rows(0), columns);
  const FormBlocks<S> kernel{q, pipeline.template take<S>(q.width, columns)};
  const int threads = q.rows(0) <= 64 ? 64 : kernel.max_threads;
  pipeline.launch(pipeline.batch * q.blocks(),
                  {threads, Tile<S>::bytes(pipeline.warps_in(threads))}, kernel);
  return q;
}

/// A warp takes a tile's width of C through all the blocks.
template <Scalar S>
struct ApplyBlocks {
  static constexpr int max_threads = 512;
  static constexpr simt::Features features{};
  Reflectors<S> q;
  Index batch;
  int n;
  bool adjoint;
  Stack<S> c, room;

  HEDDLE_INLINE int strips() const { return pieces(n, Tile<S>::columns); }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Multiplier<S, B> multiply(block);
    const Index warp = block.index() * Group(block).count() + block.warp(), at = warp / strips();
    if (at >= batch) return;
    const int left = static_cast<int>(warp % strips()) * Tile<S>::columns;
    const int columns = lesser(n - left, Tile<S>::columns);
    const Strided<S> w = room[at].from(0, left);
    for (int step = 0; step < 2 * q.blocks(); ++step) {
      const int which = adjoint || q.band > 0 ? step / 2 : q.blocks() - 1 - step / 2;
      const int m = q.rows(which), k = q.count(which);
      const bool back = step % 2 == 1;
      const Strided<S> factor = (back != adjoint ? q.y : q.v)[at].from(0, which * q.width);
      const Strided<S> x = c[at].from(q.top(which), left);
      multiply(back ? Product<S>{m, columns, k, factor, w, x, -1, true}
                    : Product<S>{k, columns, m, factor.transposed(), x, w, 1, false, true});
    }
  }
};

/// C = Q C or Q^H C, for n columns.
template <AnyPipeline P, Scalar S>
void multiply_by_q(P pipeline, const Reflectors<S>& given, bool adjoint, int n, Stack<S> c,
                   int threads = 128) {
  if (given.k <= 0) return;
  const Reflectors<S> q = form_blocks(pipeline, given);
  const ApplyBlocks<S> kernel{
      q, pipeline.batch, n, adjoint, c, pipeline.template take<S>(q.width, n)};
  const int warps = pipeline.warps_in(threads);
  pipeline.launch(pieces(pipeline.batch * kernel.strips(), warps), {threads, Tile<S>::bytes(warps)},
                  kernel);
}

/// Factorises m x n columns, with m >= n, one by one.
template <Scalar S>
struct QrPanel {
  static constexpr int max_threads = 512;
  static constexpr simt::Features features{};
  int m, n;
  Stack<S> all, taus, room;  ///< room for m + n + 1

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    S* const v = room[block.index()].data;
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

/// A = Q R in place, as LAPACK's geqrf leaves it.
template <AnyPipeline P, Scalar S>
void factorise_qr(P pipeline, int m, int n, Stack<S> a, Stack<S> tau) {
  const int k = std::min(m, n), width = std::min(pipeline.knobs.ormqr_block_size, k);
  const Stack<S> room = pipeline.template take<S>(m + width + 1);
  for (int j = 0; j < k; j += width) {
    const int count = std::min(width, k - j);
    pipeline.launch(pipeline.batch, {pipeline.knobs.latrd_wg_hint, cta_bytes},
                    QrPanel<S>{m - j, count, a.from(j, j), tau.from(j, 0), room});
    if (j + count == n) break;
    multiply_by_q(pipeline, Reflectors<S>{m - j, count, a.from(j, j), tau.from(j, 0), count}, true,
                  n - j - count, a.from(j, j + count));
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
