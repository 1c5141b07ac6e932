// Reflectors in blocks: the QR factorisation, and products with Q.
#pragma once

#include <algorithm>

#include <heddle/batched/large/columns.hpp>
#include <heddle/batched/large/copies.hpp>
#include <heddle/batched/small/householder.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Turns the m entries of x into the v of their reflector, with its leading 1.
template <Scalar S>
[[gnu::noinline]] Reflector<S> make_reflector(Index m, S* x) {
  const Reflector<S> h(x[0], real(dot(m - 1, x + 1, x + 1)));
  scale(m - 1, h.scale, x + 1);
  x[0] = S(1);
  return h;
}

/// A += x (factor y)^H
template <Scalar S>
[[gnu::noinline]] void add_outer(Index m, Index n, const S* x, S factor, const S* y, Strided<S> a) {
  for (Index j = 0; j < n; ++j) add_multiple(m, x, conj(factor * y[j]), &a(0, j));
}

/// The product of k reflectors in compact WY form, I - V T V^H, with Y = V T in place of T.
template <Scalar S>
struct BlockReflector {
  using T = RealOf<S>;
  Strided<S> v, y, room;
  Index m = 0, k = 0;

  /// For up to `rows` x `most` reflectors' entries, and `columns` of C.
  BlockReflector(Work<T>& work, Index rows, Index most, Index columns)
      : v(work.template matrix<S>(rows, most)),
        y(work.template matrix<S>(rows, most)),
        room(work.template matrix<S>(most, columns + 1)) {}

  /// Starts anew, with reflectors of this length.
  void clear(Index rows) { m = rows, k = 0; }

  /// Appends the reflector that has a 1 in row k, then `length` - 1 entries of `column`, and zeros.
  void append(Index length, Strided<S> column, bool conjugate, S tau) {
    const Index padded = round_up(m, granule<S>), top = granule_below<S>(k);
    S* const to = &v(0, k);
    std::fill_n(to, k, S(0));
    to[k] = S(1);
    copy(length - 1, 1, column.from(1, 0), v.from(k + 1, k), conjugate);
    std::fill(to + k + length, to + padded, S(0));
    find_dots(padded - top, k, v.from(top, 0), to + top, room.data);
    for (Index j = 0; j < k; ++j) room.data[j] = -room.data[j];
    std::copy_n(to, padded, &y(0, k));
    add_product(padded, k, y, room.data, &y(0, k));
    scale(padded, tau, &y(0, k++));
  }

  /// Of columns in LAPACK's storage.
  void assign(Index rows, Index count, Strided<S> a, bool conjugate, const S* tau) {
    clear(rows);
    for (Index j = 0; j < count; ++j) append(rows - j, a.from(j, j), conjugate, tau[j]);
  }

  /// C = Q C, or Q^H C.
  void apply(const Work<T>& work, bool adjoint, Index n, Strided<S> c) const {
    work.gemm(k, n, m, 1, (adjoint ? y : v).transposed(), c, 0, room, {.a = true});
    work.gemm(m, n, k, -1, adjoint ? v : y, room, 1, c);
  }
};

/// k reflectors of m rows, below a matrix's diagonal.
template <Scalar S>
struct Reflectors {
  Index m, k;
  Strided<S> a;
  const S* tau;
  bool conjugate = false;  ///< the matrix holds their conjugates
};

/// C = Q C or Q^H C for n columns. With `identity`, C starts as the identity, which saves work.
template <Scalar S>
void multiply_by_q(Work<RealOf<S>> work, const Reflectors<S>& q, bool adjoint, Index n,
                   Strided<S> c, Index width, bool identity = false) {
  if (q.k <= 0 || n == 0) return;
  width = std::min(width, q.k);
  BlockReflector<S> block(work, q.m, width, n);
  const Index blocks = ceil_div(q.k, width);
  for (Index b = 0; b < blocks; ++b) {
    const Index j = (adjoint ? b : blocks - 1 - b) * width, left = identity ? j : 0;
    block.assign(q.m - j, std::min(width, q.k - j), q.a.from(j, j), q.conjugate, q.tau + j);
    block.apply(work, adjoint, n - left, c.from(j, left));
  }
}

/// A = Q R in place, as LAPACK's geqrf leaves it.
template <Scalar S>
void factorise_qr(Work<RealOf<S>> work, Index m, Index n, Strided<S> a, S* tau) {
  const Index k = std::min(m, n), width = std::min<Index>(work.knobs.ormqr_block_size, k);
  BlockReflector<S> block(work, m, width, n);
  S* const dots = work.template take<S>(width);
  for (Index first = 0; first < k; first += width) {
    const Index end = std::min(k, first + width);
    for (Index j = first; j < end; ++j) {
      const Reflector<S> h = make_reflector(m - j, &a(j, j));
      find_dots(m - j, end - j - 1, a.from(j, j + 1), &a(j, j), dots);
      add_outer(m - j, end - j - 1, &a(j, j), -h.tau, dots, a.from(j, j + 1));
      a(j, j) = S(h.beta), tau[j] = h.tau;
    }
    if (end == n) break;
    block.assign(m - first, end - first, a.from(first, first), false, tau + first);
    block.apply(work, true, n - end, a.from(first, end));
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
