// From a band to tridiagonal form by chasing bulges (Lang, 1993), and the way back for vectors.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/reflectors.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// B = Q T Q^H from the entries b(i, j) with 0 <= i - j <= width. If `kept` is
/// given, its column j gets sweep j's reflectors end to end from row j + 1, each with its tau in
/// place of its 1.
template <Scalar S>
void sb2st(CpuExecutor<RealOf<S>> exec, Index n, Index width, Strided<S> b, Strided<RealOf<S>> de,
           Strided<S> kept) {
  using T = RealOf<S>;
  width = std::min(width, n);
  // With space for the bulges below, and for both triangles of the diagonal blocks.
  const Strided<S> band = exec.template zeros<S>(3 * width, n);
  const Strided<S> a{band.data + width - 1, 1, band.column_stride - 1};
  S* const v = exec.arena.template take<S>(width);
  S* const w = exec.arena.template take<S>(width);
  if (exec.is_dry()) return;
  lacpy(n, n, b, a, false, {0, static_cast<int>(width)});
  for (Index sweep = 0; sweep + 1 < n; ++sweep) {
    for (Index j = sweep, i = j + 1; i < n; j = i, i += width) {
      const Index m = std::min(width, n - i), below = std::min(width, n - i - m);
      std::copy_n(&a(i, j), m, v);
      const Reflector<S> h = larfg(m, v);
      std::fill_n(&a(i, j), m, S(0));
      a(i, j) = S(h.beta);
      if (kept.data) {
        std::copy_n(v, m, &kept(i, sweep));
        kept(i, sweep) = h.tau;
      }

      gemv_h(m, i - j - 1, a.from(i, j + 1), v, w);
      gerc(m, i - j - 1, v, -h.tau, w, a.from(i, j + 1));

      const Strided<S> block = a.from(i, i);
      for (Index c = 0; c < m; ++c) {
        for (Index r = c; r < m; ++r)
          block(c, r) = r == c ? S(real(block(c, c))) : conj(block(r, c));
      }
      gemv_h(m, m, block, v, w);
      scal(m, h.tau, w);
      axpy(m, v, dotc(m, w, v) * h.tau * T(-0.5), w);
      for (Index c = 0; c < m; ++c) {
        const S factors[] = {-conj(w[c]), -conj(v[c])};
        ColumnPass<S, 2>(v, w - v, factors).template run<true, false>(0, m, &block(0, c), nullptr);
      }

      std::fill_n(w, below, S(0));
      gemv(below, m, a.from(i + m, i), v, w);
      gerc(below, m, w, -conj(h.tau), v, a.from(i + m, i));
    }
  }
  for (Index j = 0; j < n; ++j) de(j, 0) = real(a(j, j));
  for (Index j = 0; j + 1 < n; ++j) de(j, 1) = real(a(j + 1, j));
}

/// C = Q C for that Q. The reflectors at one step of neighbouring sweeps form a block.
template <Scalar S>
void sb2st_back(CpuExecutor<RealOf<S>> exec, Index n, Index width, Strided<S> kept, Index columns,
                Strided<S> c) {
  width = std::min(width, n);
  const Index group = std::min<Index>(8 * exec.knobs.sb2st_back_tile, n);
  auto block = BlockReflector<S>::allocate(exec, width + group, group, columns);
  if (exec.is_dry()) return;
  for (Index first = (n - 2) / group * group; n > 1 && first >= 0; first -= group) {
    for (Index top = first + 1; top < n; top += width) {
      const Index count = std::min(group, n - top);
      block.clear(std::min(width + count - 1, n - top));
      for (Index s = 0; s < count; ++s) {
        const Strided<S> column = kept.from(top + s, first + s);
        block.append(std::min(width, n - top - s), column, false, column(0, 0));
      }
      block.close(exec);
      block.apply(exec, false, columns, c.from(top, 0));
    }
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
