// Blocked reductions to tridiagonal and bidiagonal form. They work on padded matrices, and start
// each pass at a granule, with zeros in the vector above its true start.
#pragma once

#include <algorithm>
#include <cmath>

#include <heddle/batched/large/qr.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The updates that a panel holds back: the matrix is A - L R^H, with `count` columns in each.
template <Scalar S>
struct Pending {
  Strided<S> left, right;
  Index rows, columns;  ///< padded
  S* room;

  Pending transposed() const { return {right, left, columns, rows, room}; }

  /// Makes the reflector of column j from row `first` on, which `a` holds before the updates. Its v
  /// becomes column `count` of L, and goes back to `a` after beta.
  Reflector<S> reflect(Index count, Index first, Index m, Index j, Strided<S> a,
                       bool conjugate) const {
    const Index top = granule_below<S>(first);
    S* const v = &left(0, count);
    std::fill(v + top, v + first, S(0));
    std::fill(v + m, v + rows, S(0));
    copy(m - first, 1, a.from(first, j), left.from(first, count), conjugate);
    for (Index c = 0; c < count; ++c) room[c] = -conj(right(j, c));
    add_product(rows - top, count, left.from(top, 0), room, v + top);
    std::fill(v + top, v + first, S(0));
    const Reflector<S> h = make_reflector(m - first, v + first);
    a(first, j) = S(h.beta);
    copy(m - first - 1, 1, left.from(first + 1, count), a.from(first + 1, j), conjugate);
    return h;
  }

  /// Column `count` of R holds A^H v from row `first` on. It becomes tau (A - L R^H)^H v, where v
  /// is that column of L from row `start` on.
  void correct(Index count, Index start, Index first, S tau) const {
    const Index above = granule_below<S>(start), top = granule_below<S>(first);
    S* const y = &right(0, count);
    find_dots(rows - above, count, left.from(above, 0), &left(above, count), room);
    for (Index c = 0; c < count; ++c) room[c] = -room[c];
    add_product(columns - top, count, right.from(top, 0), room, y + top);
    scale(columns - top, tau, y + top);
    std::fill(y + top, y + first, S(0));
  }
};

/// A -= L R^H on the blocks that reach the lower triangle, from row and column `first` on.
template <Scalar S>
void update_lower(const Work<RealOf<S>>& work, Index first, Index n, Index k, Strided<S> left,
                  Strided<S> right, Strided<S> a) {
  while (first < n) {
    const Index width = n - first > 384 ? 96 : 48;
    const Index end = std::min(n, (first / width + 1) * width);
    work.gemm(n - first, end - first, k, -1, left.from(first, 0), right.from(first, 0).transposed(),
              1, a.from(first, first), {.b = true});
    first = end;
  }
}

inline constexpr int most_strips = 8;

/// y = A x from row and column `first` on. Strips of equal area have sums of their own in
/// `partial`, so that the bits do not depend on the threads.
template <Scalar S>
void hermitian_product(const Work<RealOf<S>>& work, Index first, Index n, Strided<S> a, const S* x,
                       S* y, Strided<S> partial) {
  const Index m = round_up(n, granule<S>), top = granule_below<S>(first);
  const Index size = n - first, strips = size < 256    ? 1
                                         : size < 512  ? 2
                                         : size < 1024 ? 4
                                                       : most_strips;
  const auto border = [&](Index strip) {
    if (strip == 0 || strip == strips) return strip == 0 ? first : n;
    const double left = std::sqrt(1 - static_cast<double>(strip) / static_cast<double>(strips));
    return granule_below<S>(n - static_cast<Index>(static_cast<double>(size) * left));
  };
  work.share(strips, size * size * Index{sizeof(S)} / 16, [&](int, Index strip, Index end) {
    for (; strip < end; ++strip) {
      S* const sums = strip == 0 ? y : &partial(0, strip - 1);
      std::fill(sums + top, sums + m, S(0));
      add_hermitian_product(m, border(strip), border(strip + 1), a, x, sums);
    }
  });
  for (Index strip = 1; strip < strips; ++strip)
    add_multiple(m - top, &partial(top, strip - 1), S(1), y + top);
}

/// A = Q T Q^H in place, as LAPACK's sytrd leaves the lower triangle. With L = (v w ...) and
/// R = (w v ...), the panels are those of latrd.
template <Scalar S>
void reduce_to_tridiagonal(Work<RealOf<S>> work, Index n, Strided<S> a, RealOf<S>* d, RealOf<S>* e,
                           S* tau) {
  using T = RealOf<S>;
  const Index width = std::min<Index>(work.knobs.sytrd_block_size, n), m = round_up(n, granule<S>);
  const Pending<S> pending{work.template zeros<S>(n, 2 * width),
                           work.template zeros<S>(n, 2 * width), m, m,
                           work.template take<S>(2 * width)};
  const Strided<S> left = pending.left, right = pending.right;
  const Strided<S> partial = work.template matrix<S>(n, most_strips - 1);
  for (Index first = 0; first < n; first += width) {
    const Index end = std::min(n, first + width);
    for (Index k = first; k < end; ++k) {
      const Index count = 2 * (k - first), top = granule_below<S>(k + 1);
      T taken = 0;
      for (Index c = 0; c < count; c += 2) taken += real(left(k, c) * conj(right(k, c)));
      d[k] = real(a(k, k)) - 2 * taken;
      if (k == n - 1) return;
      const Reflector<S> h = pending.reflect(count, k + 1, n, k, a, false);
      e[k] = h.beta, tau[k] = h.tau;
      S* const v = &left(0, count);
      S* const w = &right(0, count);
      hermitian_product(work, k + 1, n, a, v, w, partial);
      pending.correct(count, k + 1, k + 1, h.tau);
      add_multiple(m - top, v + top, dot(m - top, w + top, v + top) * h.tau * T(-0.5), w + top);
      std::copy(w + top, w + m, &left(top, count + 1));
      std::copy(v + top, v + m, &right(top, count + 1));
    }
    if (work.knobs.sytrd_fuse_panel_update) {
      update_lower(work, end, n, 2 * width, left, right, a);
      continue;
    }
    for (const int half : {0, 1}) {
      const Index step = 2 * left.column_stride;
      update_lower<S>(work, end, n, width, {&left(0, half), 1, step}, {&right(0, half), 1, step},
                      a);
    }
  }
}

/// A = Q B P^H in place for m >= n, as LAPACK's gebrd leaves it. L is (u x ...) and R is (y v ...).
template <Scalar S>
void reduce_to_bidiagonal(Work<RealOf<S>> work, Index m, Index n, Strided<S> a, RealOf<S>* d,
                          RealOf<S>* e, S* tau_q, S* tau_p) {
  const Index width = std::min<Index>(work.knobs.gebrd_block_size, n),
              rows = round_up(m, granule<S>);
  const Pending<S> down{work.template zeros<S>(m, 2 * width), work.template zeros<S>(n, 2 * width),
                        rows, round_up(n, granule<S>), work.template take<S>(2 * width)};
  const Pending<S> across = down.transposed();
  for (Index first = 0; first < n; first += width) {
    const Index end = std::min(n, first + width);
    for (Index k = first; k < end; ++k) {
      const Index count = 2 * (k - first), rest = n - k - 1;
      const Index cycles = (m - k) * rest * Index{sizeof(S)} / 16;
      const Reflector<S> h = down.reflect(count, k, m, k, a, false);
      d[k] = h.beta, tau_q[k] = h.tau, tau_p[k] = S(0);
      if (rest == 0) return;
      Index top = granule_below<S>(k);
      work.share(rest, cycles, [&](int, Index from, Index to) {
        find_dots(rows - top, to - from, a.from(top, k + 1 + from), &down.left(top, count),
                  &down.right(k + 1 + from, count));
      });
      down.correct(count, k, k + 1, h.tau);

      const Reflector<S> g = across.reflect(count + 1, k + 1, n, k, a.transposed(), true);
      e[k] = g.beta, tau_p[k] = g.tau;
      top = granule_below<S>(k + 1);
      S* const x = &down.left(0, count + 1);
      std::fill(x + top, x + rows, S(0));
      work.share((rows - top) / granule<S>, cycles, [&](int, Index from, Index to) {
        const Index row = top + from * granule<S>;
        add_product((to - from) * granule<S>, rest, a.from(row, k + 1),
                    &down.right(k + 1, count + 1), x + row);
      });
      across.correct(count + 1, k + 1, k + 1, g.tau);
    }
    work.gemm(m - end, n - end, 2 * width, -1, down.left.from(end, 0),
              down.right.from(end, 0).transposed(), 1, a.from(end, end), {.b = true});
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
