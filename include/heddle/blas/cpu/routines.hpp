// The BLAS on whole matrices, which a context's threads share. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include <heddle/blas/cpu/context.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// Copies a part of an m x n matrix, or its conjugate (LAPACK's lacpy).
template <Scalar S>
[[gnu::noinline]] void lacpy(Index m, Index n, Strided<S> from, Strided<S> to,
                             bool conjugate = false, Diagonals part = {}) {
  const bool plain = from.row_stride == 1 && to.row_stride == 1 && !(ComplexEntry<S> && conjugate);
  const Index height = plain ? m : 32;  // so that a transposed side stays in the cache
  for (Index top = 0; top < m; top += height) {
    const Index bottom = std::min(m, top + height), right = std::min(n, bottom - part.lowest);
    for (Index j = std::max<Index>(0, top - part.highest); j < right; ++j) {
      const Index first = std::max(top, j + part.lowest);
      const Index end = std::min(bottom, j + part.highest + 1);
      if (plain) {
        std::memcpy(&to(first, j), &from(first, j), (end - first) * sizeof(S));
        continue;
      }
      for (Index i = first; i < end; ++i) to(i, j) = conj_if(conjugate, from(i, j));
    }
  }
}

template <Scalar S>
void make_diagonal_real(Index n, Strided<S> a) {
  for (Index j = 0; j < n && ComplexEntry<S>; ++j) a(j, j) = S(real(a(j, j)));
}

inline constexpr int most_strips = 8;

/// y = A x from row and column `first` on. Strips of equal area have sums of their own in
/// `partial`, so that the bits do not depend on the threads.
template <Scalar S>
void hemv(const Context<RealOf<S>>& context, Index first, Index n, Strided<S> a, const S* x, S* y,
          Strided<S> partial) {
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
  context.share(strips, size * size * Index{sizeof(S)} / 16, [&](int, Index strip, Index end) {
    for (; strip < end; ++strip) {
      S* const sums = strip == 0 ? y : &partial(0, strip - 1);
      std::fill(sums + top, sums + m, S(0));
      hemv_strip(m, border(strip), border(strip + 1), a, x, sums);
    }
  });
  for (Index strip = 1; strip < strips; ++strip)
    axpy(m - top, &partial(top, strip - 1), S(1), y + top);
}

template <Scalar S>
[[gnu::noinline]] void gemm(const Context<RealOf<S>>& context, const Product<S>& p) {
  if (p.m == 0 || p.n == 0) return;
  run_blocked(context.threads, Blocked<S>::usual(), Batch<S>{p, 1, 0, 0, 0},
              [&](Index, Index) { return context.packing; });
}

/// The product's lower triangle from row and column `first` on. It goes by blocks that start at
/// multiples of any granule, so hemv can read the result.
template <Scalar S>
void gemmt(const Context<RealOf<S>>& context, const Product<S>& p, Index first = 0) {
  while (first < p.n) {
    const Index width = p.n - first > 384 ? 96 : 48;
    const Index end = std::min(p.n, (first / width + 1) * width);
    gemm(context, p.part(first, first, p.m - first, end - first));
    first = end;
  }
}

/// C = alpha A B + beta C, where C is m x n.
template <Scalar S>
void gemm(const Context<RealOf<S>>& context, Index m, Index n, Index k, Strided<S> a, Strided<S> b,
          Strided<S> c, const GemmForm& form = {}) {
  if (context.is_dry()) return;
  const Product<S> p = product_of(m, n, k, a, b, c, form);
  form.region == Region::all ? gemm(context, p) : gemmt(context, p);
  if (form.region != Region::hermitian) return;
  lacpy(n, n, c, c.transposed(), true, {1});
  make_diagonal_real(n, c);
}

/// X = X L^-H for at most `triangle_block` contiguous columns of m rows. inverse(j) gives
/// 1 / L(j, j), once column j lacks only that.
template <Scalar S, std::invocable<Index> Inverse>
void trsm_columns(Index m, Index n, Strided<S> l, Strided<S> x, const Inverse& inverse) {
  S factors[Context<RealOf<S>>::triangle_block];
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k < j; ++k) factors[k] = -conj(l(j, k));
    gemv(m, j, x, factors, &x(0, j));
    scal(parts<S> * m, inverse(j), reinterpret_cast<RealOf<S>*>(&x(0, j)));
  }
}

/// The step of trsm. X is padded, and starts at a granule. A factor that failed gives zeros.
template <Scalar S>
void trsm_block(const Context<RealOf<S>>& context, Index m, Index n, Strided<S> l, Strided<S> x) {
  if (context.is_dry()) return;
  trsm_columns(round_up(m, granule<S>), n, l, x,
               [&](Index j) { return real(l(j, j)) > 0 ? 1 / real(l(j, j)) : 0; });
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
