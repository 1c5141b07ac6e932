// The reduction to tridiagonal form in two stages, of which the first is all gemm.
#pragma once

#include <algorithm>

#include <heddle/batched/large/reductions.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A = Q B Q^H, where B has `width` subdiagonals. A has both triangles. B's lower one takes its
/// place, and below that are Q's n - width reflectors.
template <Scalar S>
void reduce_to_band(Work<RealOf<S>> work, Index n, Index width, Strided<S> a, S* tau) {
  if (n <= width) return;
  BlockReflector<S> block(work, n - width, width, width);
  const Strided<S> panels = work.template matrix<S>(n, 3 * width);  // V, W and V again
  for (Index j = 0; j + width < n; j += width) {
    const Index m = n - j - width, k = std::min(width, m);
    factorise_qr(work, m, width, a.from(j + width, j), tau + j);
    block.assign(m, k, a.from(j + width, j), false, tau + j);
    const Strided<S> rest = a.from(j + width, j + width), w = panels.from(0, k);
    work.gemm(m, k, m, 1, rest, block.y, 0, w);
    work.gemm(k, k, m, 1, block.y.transposed(), w, 0, block.room, {.a = true});
    work.gemm(m, k, k, -0.5, block.v, block.room, 1, w);
    copy(m, k, block.v, panels);
    copy(m, k, block.v, panels.from(0, 2 * k));
    update_lower(work, 0, m, 2 * k, panels, w, rest);
    mirror(m, rest);
  }
}

/// B = Q T Q^H by chasing bulges, from the entries b(i, j) with 0 <= i - j <= width. If `kept` is
/// given, its column j gets sweep j's reflectors end to end from row j + 1, each with its tau in
/// place of its 1.
template <Scalar S>
void reduce_band(Work<RealOf<S>> work, Index n, Index width, Strided<S> b, RealOf<S>* d,
                 RealOf<S>* e, Strided<S> kept) {
  using T = RealOf<S>;
  width = std::min(width, n);
  // Room for the bulges below, and for both triangles of the diagonal blocks.
  const Strided<S> band = work.template zeros<S>(3 * width, n);
  const Strided<S> a{band.data + width - 1, 1, band.column_stride - 1};
  for (Index j = 0; j < n; ++j) copy(std::min(width + 1, n - j), 1, b.from(j, j), a.from(j, j));
  S* const v = work.template take<S>(width);
  S* const w = work.template take<S>(width);
  for (Index sweep = 0; sweep + 1 < n; ++sweep) {
    for (Index j = sweep, i = j + 1; i < n; j = i, i += width) {
      const Index m = std::min(width, n - i), below = std::min(width, n - i - m);
      std::copy_n(&a(i, j), m, v);
      const Reflector<S> h = make_reflector(m, v);
      std::fill_n(&a(i, j), m, S(0));
      a(i, j) = S(h.beta);
      if (kept.data) std::copy_n(v, m, &kept(i, sweep)), kept(i, sweep) = h.tau;

      find_dots(m, i - j - 1, a.from(i, j + 1), v, w);
      add_outer(m, i - j - 1, v, -h.tau, w, a.from(i, j + 1));

      const Strided<S> block = a.from(i, i);
      for (Index c = 0; c < m; ++c) {
        for (Index r = c; r < m; ++r)
          block(c, r) = r == c ? S(real(block(c, c))) : conj(block(r, c));
      }
      find_dots(m, m, block, v, w);
      scale(m, h.tau, w);
      add_multiple(m, v, dot(m, w, v) * h.tau * T(-0.5), w);
      for (Index c = 0; c < m; ++c) {
        const S factors[] = {-conj(w[c]), -conj(v[c])};
        ColumnPass<S, 2>(v, w - v, factors).template run<true, false>(0, m, &block(0, c), nullptr);
      }

      std::fill_n(w, below, S(0));
      add_product(below, m, a.from(i + m, i), v, w);
      add_outer(below, m, w, -conj(h.tau), v, a.from(i + m, i));
    }
  }
  for (Index j = 0; j < n; ++j) d[j] = real(a(j, j));
  for (Index j = 0; j + 1 < n; ++j) e[j] = real(a(j + 1, j));
}

/// C = Q C for that Q. The reflectors at one step of neighbouring sweeps form a block.
template <Scalar S>
void multiply_by_band_q(Work<RealOf<S>> work, Index n, Index width, Strided<S> kept, Index columns,
                        Strided<S> c) {
  width = std::min(width, n);
  const Index group = std::min<Index>(8 * work.knobs.sb2st_back_tile, n);
  BlockReflector<S> block(work, width + group, group, columns);
  for (Index first = (n - 2) / group * group; n > 1 && first >= 0; first -= group) {
    for (Index top = first + 1; top < n; top += width) {
      const Index count = std::min(group, n - top);
      block.clear(std::min(width + count - 1, n - top));
      for (Index s = 0; s < count; ++s) {
        const Strided<S> column = kept.from(top + s, first + s);
        block.append(std::min(width, n - top - s), column, false, column(0, 0));
      }
      block.apply(work, false, columns, c.from(top, 0));
    }
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
