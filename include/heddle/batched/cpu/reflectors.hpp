// Householder's reflectors, alone and in blocks.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/small/householder.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// Turns the m entries of x into the v of their reflector, with its leading 1.
template <Scalar S>
[[gnu::noinline]] Reflector<S> larfg(Index m, S* x) {
  const Reflector<S> h(x[0], real(dotc(m - 1, x + 1, x + 1)));
  scal(m - 1, h.scale, x + 1);
  x[0] = S(1);
  return h;
}

/// The product of k reflectors in compact WY form, I - V T V^H, with Y = V T in place of T.
template <Scalar S>
struct BlockReflector {
  using T = RealOf<S>;
  Strided<S> v, y, work;
  Index m = 0, k = 0;

  /// For up to `rows` x `most` reflectors' entries, and `columns` of C.
  static BlockReflector allocate(CpuExecutor<T>& exec, Index rows, Index most, Index columns) {
    return {exec.template take<S>(rows, most), exec.template take<S>(rows, most),
            exec.template take<S>(most, columns + 1)};
  }

  /// Starts anew, with reflectors of this length.
  void clear(Index rows) { m = rows, k = 0; }

  /// Appends the reflector that has a 1 in row k, then `length` - 1 entries of `column`, and zeros.
  void append(Index length, Strided<S> column, bool conjugate, S tau) {
    const Index padded = round_up(m, granule<S>), top = granule_below<S>(k);
    S* const to = &v(0, k);
    std::fill_n(to, k, S(0));
    to[k] = S(1);
    lacpy(length - 1, 1, column.from(1, 0), v.from(k + 1, k), conjugate);
    std::fill(to + k + length, to + padded, S(0));
    gemv_h(padded - top, k, v.from(top, 0), to + top, work.data);
    for (Index j = 0; j < k; ++j) work.data[j] = -work.data[j];
    std::copy_n(to, padded, &y(0, k));
    gemv(padded, k, y, work.data, &y(0, k));
    scal(padded, tau, &y(0, k++));
  }

  /// Of `count` reflectors from number `first` on, without the rows above that.
  void assign(const Reflectors<S>& q, Index first, Index count) {
    clear(q.m - first);
    for (Index j = first; j < first + count; ++j)
      append(q.m - j, q.a[0].from(j, j), q.conjugate, q.tau(j, 0));
  }

  /// C = Q C, or Q^H C (LAPACK's larfb).
  void apply(const CpuExecutor<T>& exec, bool adjoint, Index n, Strided<S> c) const {
    gemm(exec, k, n, m, (adjoint ? y : v).transposed(), c, work, {.conjugate_a = true});
    gemm(exec, m, n, k, adjoint ? v : y, work, c, {.alpha = -1, .beta = 1});
  }
};

/// The V and Y of all of q's reflectors as one block, in matrices from `take`.
template <Scalar S>
void larft(CpuExecutor<RealOf<S>> exec, const Reflectors<S>& q, Strided<S> v, Strided<S> y) {
  BlockReflector<S> block{v, y, exec.template take<S>(q.k)};
  if (!exec.is_dry()) block.assign(q, 0, q.k);
}

/// C = Q C or Q^H C, for n columns.
template <Scalar S>
void ormqr(CpuExecutor<RealOf<S>> exec, const Reflectors<S>& q, Apply how, Index n, Strided<S> c) {
  if (q.k <= 0 || n == 0) return;
  const Index width = std::min(q.width, q.k), blocks = ceil_div(q.k, width);
  auto block = BlockReflector<S>::allocate(exec, q.m, width, n);
  for (Index b = 0; b < blocks && !exec.is_dry(); ++b) {
    const Index j = (how == Apply::adjoint ? b : blocks - 1 - b) * width;
    const Index left = how == Apply::form ? j : 0;
    block.assign(q, j, std::min(width, q.k - j));
    block.apply(exec, how == Apply::adjoint, n - left, c.from(j, left));
  }
}

/// The QR factorisation of m x n entries, with m >= n, column by column.
template <Scalar S>
void geqr2(CpuExecutor<RealOf<S>> exec, Index m, Index n, Strided<S> a, Strided<S> tau) {
  S* const dots = exec.arena.template take<S>(n);
  for (Index j = 0; j < n && !exec.is_dry(); ++j) {
    const Reflector<S> h = larfg(m - j, &a(j, j));
    gemv_h(m - j, n - j - 1, a.from(j, j + 1), &a(j, j), dots);
    gerc(m - j, n - j - 1, &a(j, j), -h.tau, dots, a.from(j, j + 1));
    a(j, j) = S(h.beta);
    tau(j, 0) = h.tau;
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
