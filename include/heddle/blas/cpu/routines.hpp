// The BLAS on whole matrices, which a context's threads share. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>

#include <heddle/blas/cpu/context.hpp>
#include <heddle/blas/cpu/lacpy.hpp>
#include <heddle/blas/detail/trsm.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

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

/// Covers the lower triangle from row and column `first` to `end` by on_diagonal(j, width) for
/// narrow squares, and below(i, j, rows, columns). They start at multiples of the Unit.
template <Index Unit, std::invocable<Index, Index> OnDiagonal,
          std::invocable<Index, Index, Index, Index> Below>
void by_halves(Index first, Index end, const OnDiagonal& on_diagonal, const Below& below) {
  if (first / Unit == (end - 1) / Unit) return on_diagonal(first, end - first);
  const Index middle = (first / Unit + ceil_div(end, Unit)) / 2 * Unit;
  by_halves<Unit>(first, middle, on_diagonal, below);
  below(middle, first, end - middle, middle - first);
  by_halves<Unit>(middle, end, on_diagonal, below);
}

/// The product's lower triangle from row and column `first` on, with whole blocks on the diagonal,
/// so hemv can read the result.
template <Scalar S>
void gemmt(const Context<RealOf<S>>& context, const Product<S>& p, Index first = 0) {
  if (first >= p.n) return;
  const auto block = [&](Index i, Index j, Index rows, Index columns) {
    gemm(context, p.part(i, j, rows, columns));
  };
  by_halves<Context<RealOf<S>>::diagonal_block>(
      first, p.n, [&](Index j, Index width) { block(j, j, width, width); }, block);
  block(p.n, first, p.m - p.n, p.n - first);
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

/// The step of trsm for at most `triangle_block` rows. Many columns go side by side, in lanes.
template <Scalar S>
[[gnu::noinline]] void trsm_columns(int n, Index columns, const Triangular<S> t, Strided<S> x) {
  using E = PackOf<S>;
  constexpr int most = Context<RealOf<S>>::triangle_block, lanes = simd::width<RealOf<S>>;
  Divisor<S> divisors[most];
  for (int i = 0; i < n && !t.unit; ++i) divisors[i] = t.divisor(0, i);
  const auto divide = [&](int i, const auto& sum)
                          HEDDLE_LAMBDA_INLINE { return t.unit ? sum : divisors[i](sum); };
  if (columns <= 2) {  // by columns of A, so that no sum waits for its last term
    const Strided<S> a = t.upper ? reversed(n, n, t.a) : t.a;
    for (Index j = 0; j < columns; ++j) {
      S own[most];
      const auto row = [&](int i) HEDDLE_LAMBDA_INLINE { return t.upper ? n - 1 - i : i; };
      for (int i = 0; i < n; ++i) own[i] = x(row(i), j);
      for (int k = 0; k < n; ++k) {
        const S found = x(row(k), j) = divide(row(k), own[k]);
        for (int i = k + 1; i < n; ++i)
          own[i] = mul_add(-conj_if(t.conjugate, a(i, k)), found, own[i]);
      }
    }
    return;
  }
  constexpr Index groups = 8;
  E work[groups * most];
  const StridedBatch<E> packs(work, 1, groups, 0);
  for (Index j = 0; j < columns; j += groups * lanes) {
    const Index count = std::min(groups * lanes, columns - j);
    const StridedBatch<S> part(&x(0, j), x.column_stride, x.row_stride, 0);
    interleave(count, n, 1, part, packs);
    t.substitute(0, n, static_cast<int>(ceil_div(count, lanes)), Strided<E>{work, groups, 1},
                 divide);
    deinterleave(count, n, 1, packs, part);
  }
}

template <Scalar S>
void trsm_block(const Context<RealOf<S>>& context, int n, Index columns, const Triangular<S>& t,
                Strided<S> x) {
  if (context.is_dry()) return;
  if (columns <= 128) return trsm_columns(n, columns, t, x);
  // Each share has more than two columns, so the bits do not depend on the shares.
  const Index shares = columns / 64, cycles = columns * n * (n + 8) * Index{sizeof(S)} / 128;
  context.share(shares, cycles, [&](int, Index first, Index end) {
    trsm_columns(n, (end == shares ? columns : 64 * end) - 64 * first, t, x.from(0, 64 * first));
  });
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
