// The reduction to tridiagonal form in two stages, stored as on the host.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/copies.hpp>
#include <heddle/batched/gpu/qr.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A = Q B Q^H, where B has `width` subdiagonals. B takes the place of A's lower triangle, and
/// below it are Q's n - width reflectors.
template <AnyPipeline P, Scalar S>
void reduce_to_band(P pipeline, int n, int width, Stack<S> a, Stack<S> tau) {
  if (n <= width) return;
  mirror(pipeline, n, a);
  const Stack<S> panels = pipeline.template take<S>(n, 3 * width);  // V, W and V again
  const Stack<S> core = pipeline.template take<S>(width, width);
  for (int j = 0; j + width < n; j += width) {
    P step = pipeline;
    const int m = n - j - width, k = std::min(width, m);
    const Stack<S> below = a.from(j + width, j), rest = below.from(0, width), w = panels.from(0, k);
    factorise_qr(step, m, width, below, tau.from(j, 0));
    const Stack<S> y =
        form_blocks(step, Reflectors<S>{m, k, below, tau.from(j, 0), k, false, 0, panels}).y;
    gemm(step, m, k, m, rest, y, w, {});
    gemm(step, k, k, m, y.transposed(), w, core, {.conjugate_a = true});
    gemm(step, m, k, k, panels, core, w, {.alpha = -0.5, .adds = true});
    copy(step, m, k, panels, panels.from(0, 2 * k));
    gemm(step, m, m, 2 * k, panels, w.transposed(), rest,
         {.alpha = -1, .adds = true, .conjugate_b = true, .region = Region::hermitian});
  }
}

/// The matrix whose entry (i, j) is band(i - j, j).
template <Scalar S>
Stack<S> unbanded(const Stack<S>& band) {
  return {band.data, band.step, band.row_stride, band.column_stride - band.row_stride};
}

/// A warp chases each bulge. Step t of sweep s touches what steps t + 1 and t + 2 of the sweep
/// before do, so it runs at time 3 s + t.
template <Scalar S>
struct ChaseBulges {
  using T = RealOf<S>;
  static constexpr int max_threads = 512;
  static constexpr simt::Features features{};
  int n, width;
  Stack<S> all, kept, room;  ///< room for 2 width + 1 for each warp
  Stack<T> de;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Group warp(block);
    const Index at = block.index();
    for (int time = 0; time <= 3 * (n - 2); ++time) {
      for (int sweep = time / 3 - warp.index(); sweep >= 0; sweep -= warp.count()) {
        const Index i = sweep + 1 + Index{time - 3 * sweep} * width;
        if (i >= n) break;
        step(warp, at, sweep, static_cast<int>(i), &room[at](0, warp.index()));
      }
      block.sync();
    }
    for (int j = block.thread(); j < n; j += block.threads()) {
      de[at](j, 0) = real(all[at](j, j));
      if (j + 1 < n) de[at](j, 1) = real(all[at](j + 1, j));
    }
  }

  /// Clears the first column of the block left of row i, and reflects all three blocks there.
  template <Warps Warp>
  HEDDLE_SIMT void step(const Warp& warp, Index at, int sweep, int i, S* v) const {
    const int j = i == sweep + 1 ? sweep : i - width, m = lesser(width, n - i);
    const Strided<S> left = all[at].from(i, j), a = all[at].from(i, i);
    S* const w = v + width;
    const Reflector<S> h = find_reflector(
        warp, m, [&](int r) { return left(r, 0); }, v, w + width,
        [&](int r, const S& x) { left(r, 0) = r == 0 ? x : S(0); });
    if (kept.data)
      share(warp, 0, m, [&](int r) { kept[at](i + r, sweep) = r == 0 ? h.tau : v[r]; });
    reflect_columns(warp, m, i - j - 1, v, h.tau, left.from(0, 1), w);

    S dot(0);
    share(warp, 0, m, [&](int r) {
      S sum = v[r] * real(a(r, r));
      for (int c = 0; c < m; ++c) {
        if (c != r) sum = mul_add(conj_if(c > r, a(c > r ? c : r, lesser(r, c))), v[c], sum);
      }
      w[r] = sum * h.tau;
      dot = mul_add(conj(w[r]), v[r], dot);
    });
    const S alpha = warp.sum(dot) * h.tau * T(-0.5);
    share(warp, 0, m, [&](int r) { w[r] = mul_add(v[r], alpha, w[r]); });
    warp.barrier();
    share(warp, 0, m, [&](int r) {
      const S by_w = -v[r], by_v = -w[r];
      for (int c = 0; c <= r; ++c)
        a(r, c) = mul_add(by_v, conj(v[c]), mul_add(by_w, conj(w[c]), a(r, c)));
    });
    share(warp, m, lesser(m + width, n - i), [&](int r) {
      const S factor = -(row_times(m, a, r, v) * h.tau);
      for (int c = 0; c < m; ++c) a(r, c) = mul_add(factor, conj(v[c]), a(r, c));
    });
    warp.barrier();
  }
};

/// The band of b, with zeros below it for the bulges.
template <AnyPipeline P, Scalar S>
Stack<S> load_band(P& pipeline, int n, int width, Stack<S> b) {
  const Stack<S> band = zeros<S>(pipeline, 2 * std::min(width, n), n);
  copy(pipeline, n, n, b, unbanded(band), {.real_diagonal = true, .part = {0, width}});
  return band;
}

/// B = Q T Q^H for such a band. If `kept` is given, its column j gets sweep j's reflectors.
template <AnyPipeline P, Scalar S>
void reduce_band(P pipeline, int n, int width, Stack<S> band, Stack<RealOf<S>> de, Stack<S> kept) {
  width = std::min(width, n);
  const int most = pipeline.warps_in(ChaseBulges<S>::max_threads);
  const int warps = std::min(pieces(n, 3 * width - 1), most);
  const Stack<S> room = pipeline.template take<S>(2 * width + 1, most);
  pipeline.launch(pipeline.batch, {warps * pipeline.device().warp_size},
                  ChaseBulges<S>{n, width, unbanded(band), kept, room, de});
}

/// C = Q C for that Q.
template <AnyPipeline P, Scalar S>
void multiply_by_band_q(const P& pipeline, int n, int width, Stack<S> kept, int columns,
                        Stack<S> c) {
  const int group = 8 * pipeline.knobs.sb2st_back_tile;
  for (int first = (n - 2) / group * group; n > 1 && first >= 0; first -= group) {
    const int m = n - first - 1;
    const Reflectors<S> q{m, m, kept.from(first + 1, first), {}, group, false, std::min(width, n)};
    multiply_by_q(pipeline, q, false, columns, c.from(first + 1, 0),
                  32 * pipeline.knobs.sb2st_back_subs);
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
