// From a band to tridiagonal form by chasing bulges (Lang, 1993), and the way back for vectors.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/copies.hpp>
#include <heddle/batched/gpu/reflectors.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A warp chases each bulge. Step t of sweep s touches what steps t + 1 and t + 2 of the sweep
/// before do, so it runs at time 3 s + t.
template <Scalar S>
struct ChaseBulges {
  using T = RealOf<S>;
  static constexpr int max_threads = 512;
  int n, width;
  StridedBatch<S> all, kept, work;  ///< holds 2 width + 1 for each warp
  StridedBatch<T> de;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Group warp(block);
    const Index at = block.index();
    for (int time = 0; time <= 3 * (n - 2); ++time) {
      for (int sweep = time / 3 - warp.index(); sweep >= 0; sweep -= warp.count()) {
        const Index i = sweep + 1 + Index{time - 3 * sweep} * width;
        if (i >= n) break;
        step(warp, at, sweep, static_cast<int>(i), &work[at](0, warp.index()));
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
      const S factor = -(gemv_row(m, a, r, v) * h.tau);
      for (int c = 0; c < m; ++c) a(r, c) = mul_add(factor, conj(v[c]), a(r, c));
    });
    warp.barrier();
  }
};

/// B = Q T Q^H from the entries b(i, j) with 0 <= i - j <= width. If `kept` is given, its column j
/// gets sweep j's reflectors.
template <OnGpu X, Scalar S>
void sb2st(X exec, int n, int width, StridedBatch<S> b, StridedBatch<RealOf<S>> de,
           StridedBatch<S> kept) {
  width = std::min(width, n);
  const StridedBatch<S> band = unbanded(exec.template zeros<S>(2 * width, n));  // with the bulges
  copy(exec, n, n, b, band, {.real_diagonal = true, .part = {0, width}});
  const int most = exec.warps_in(ChaseBulges<S>::max_threads);
  const int warps = std::min(ceil_div(n, 3 * width - 1), most);
  const StridedBatch<S> work = exec.template take<S>(2 * width + 1, most);
  exec.launch(exec.batch, {warps * exec.device().warp_size},
              ChaseBulges<S>{n, width, band, kept, work, de});
}

/// C = Q C for that Q.
template <OnGpu X, Scalar S>
void sb2st_back(const X& exec, int n, int width, StridedBatch<S> kept, int columns,
                StridedBatch<S> c) {
  const int group = 8 * exec.knobs.sb2st_back_tile;
  for (int first = (n - 2) / group * group; n > 1 && first >= 0; first -= group) {
    const int m = n - first - 1;
    const Blocks<S> q{{m, m, kept.from(first + 1, first), {}, group}, std::min(width, n)};
    apply_blocks(exec, q, false, columns, c.from(first + 1, 0), 32 * exec.knobs.sb2st_back_subs);
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
