// Products with a short side: gemv, and long dot products. Nothing is packed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <heddle/blas/cpu/lacpy.hpp>
#include <heddle/blas/cpu/matrix_vector.hpp>
#include <heddle/blas/cpu/merge.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// For products with n <= m.
template <Scalar S>
class Thin {
  static constexpr int entries = simd::width<RealOf<S>> / parts<S>;
  static constexpr Index most = (16 << 10) / sizeof(S);

 public:
  static constexpr int widest = 32 / parts<S>;

  static bool pays(const Product<S>& p) {
    if (p.k == 1 || p.n > widest) return false;
    if (p.n == 1) return p.a.column_stride == 1 || p.a.row_stride == 1;
    // The tiles are faster where they can run along a short side that fills their vectors.
    if (p.m > 32 && p.c.column_stride == 1 && 2 * p.n > entries && p.n > 2) return false;
    const bool aligned = p.a.row_stride % entries == 0 && p.b.column_stride % entries == 0;
    return p.a.column_stride == 1 && p.k >= 10 * p.n * parts<S> &&
           (p.b.row_stride == 1 || p.m >= 8) && (aligned || 2 * p.n <= widest);
  }

  /// Rows `first` to `end`. Their bits do not depend on that range.
  HEDDLE_CPU_INLINE static void run(const Product<S>& p, Index first, Index end) {
    if (p.m > 1 || p.a.column_stride != 1 || p.b.row_stride != 1) return run_rows(p, first, end);
    const S sum = dotc(p.k, p.a.data, p.b.data, p.conjugates.a != p.conjugates.b);
    p.c(0, 0) = p.result(0, 0, conj_if(p.conjugates.b, sum));
  }

 private:
  [[gnu::noinline]] static void run_rows(const Product<S>& p, Index first, Index end) {
    alignas(64) S sums[most / 2], copy[most], strip[most];
    const bool transposes = p.a.row_stride != 1 && p.n == 1 && p.k <= entries && p.m >= 8;
    const bool by_rows = p.a.column_stride == 1 && !transposes;
    // Where the kernels cannot conjugate the operand, they conjugate the other and the result.
    const bool mirrored = ComplexEntry<S> && (by_rows ? p.conjugates.b : p.conjugates.a);
    const bool differ = ComplexEntry<S> && p.conjugates.a != p.conjugates.b;
    const bool copies = p.b.row_stride != 1 || (differ && !by_rows);
    const Index columns = static_cast<Index>(std::bit_ceil<std::size_t>(p.n));
    const Index height = transposes ? most / std::max(entries, 2) : most / 2 / columns;
    const Index depth = most / (copies ? columns : std::min<Index>(columns, 4));
    for (Index top = first; top < end; top += height) {
      const Index m = std::min(height, end - top);
      if (!by_rows) std::fill_n(sums, round_up(m, entries), S(0));
      for (Index l = 0; l < p.k; l += depth) {
        const Index k = std::min(depth, p.k - l);
        Strided<S> a = unconst(p.a).from(top, l), x = unconst(p.b).from(l, 0);
        if (transposes) lacpy(m, k, std::exchange(a, {strip, 1, height}), {strip, 1, height});
        if (copies) {
          const Strided<S> own{copy, 1, round_up(k, entries)};
          if (top == first || p.k > depth) lacpy(k, p.n, x, own, differ && !by_rows);
          x = own;
        }
        if (by_rows) {
          find_dots(m, p.n, k, a, x, differ, l > 0, sums);
        } else if (p.m <= 4 * entries) {
          gemv_short(m, k, a, x.data, sums);
        } else {
          gemv(m, k, a, x.data, sums);
        }
      }
      merge<simd::Native>(static_cast<int>(m), static_cast<int>(p.n), p.alpha, sums,
                          static_cast<int>(m), p.beta, p.c.from(top, 0), mirrored);
    }
  }

  /// y += A x for few rows, in several sums whose multiply-adds overlap. y has whole packs.
  static void gemv_short(Index m, Index k, Strided<S> a, const S* x, S* y) {
    using P = simd::Pack<RealOf<S>>;
    constexpr int chains = 8 / parts<S>;
    for (Index i = 0; i < m; i += entries) {
      const int lanes = parts<S> * static_cast<int>(std::min<Index>(entries, m - i));
      P sums[8] = {0, 0, 0, 0, 0, 0, 0, 0};
      in_blocks<chains>(0, k, [&]<int C>(Count<C>, Index l) HEDDLE_LAMBDA_INLINE {
        HEDDLE_UNROLL
        for (int c = 0; c < C; ++c) {
          const P column = P::load_first(reinterpret_cast<RealOf<S>*>(&a(i, l + c)), lanes);
          sums[c] = mul_add(column, P(real(x[l + c])), sums[c]);
          if constexpr (ComplexEntry<S>) sums[4 + c] = mul_add(column, P(x[l + c].im), sums[4 + c]);
        }
      });
      P second = (sums[4] + sums[5]) + (sums[6] + sums[7]);
      if constexpr (ComplexEntry<S>)
        second = simd::detail::swap_pairs(second) * simd::detail::pairs<P>(-1, 1);
      auto* const to = reinterpret_cast<RealOf<S>*>(y + i);
      (P::load(to) + ((sums[0] + sums[1]) + (sums[2] + sums[3]) + second)).store(to);
    }
  }

  static void find_dots(Index m, Index n, Index k, Strided<S> a, Strided<S> b, bool conjugate,
                        bool adds, S* sums) {
    constexpr int wide = (simd::Native::registers >= 32 ? 4 : 2) / parts<S>;
    in_blocks<wide>(0, n, [&]<int N>(Count<N>, Index j) HEDDLE_LAMBDA_INLINE {
      constexpr int tall = N == 1 ? 8 / parts<S> : 4;
      in_blocks<tall>(0, m, [&]<int M>(Count<M>, Index i) HEDDLE_LAMBDA_INLINE {
        ColumnPass<S, M, N> pass(&a(i, 0), a.row_stride, nullptr, b.column_stride);
        pass.template run<false, true>(0, k, nullptr, &b(0, j));
        if (N == 1 && !adds) return pass.dots(sums + i + j * m, conjugate);
        S dots[M * N];
        pass.dots(dots, conjugate);
        HEDDLE_UNROLL
        for (int c = 0; c < N; ++c) {
          S* const to = sums + i + (j + c) * m;
          for (int r = 0; r < M && adds; ++r) dots[r + c * M] = dots[r + c * M] + to[r];
          std::memcpy(to, dots + c * M, M * sizeof(S));
        }
      });
    });
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
