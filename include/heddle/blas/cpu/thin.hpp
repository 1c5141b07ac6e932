// Products with a short side: gemv, and long dot products. Nothing is packed.
#pragma once

#include <algorithm>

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
    if (p.a.column_stride != 1)
      return p.n == 1 && p.a.row_stride == 1 && p.m * parts<S> >= 4 * entries;
    if (p.n == 1) return p.k >= 2 * entries || p.m < 4;
    return p.b.row_stride == 1 && p.k >= 12 * p.n * parts<S>;
  }

  /// Rows `first` to `end`. Their bits do not depend on that range.
  [[gnu::noinline]] static void run(const Product<S>& p, Index first, Index end) {
    alignas(64) S sums[most], copy[most];
    const bool by_rows = p.a.column_stride == 1;
    // Where the kernels cannot conjugate the operand, they conjugate the other and the result.
    const bool mirrored = ComplexEntry<S> && (by_rows ? p.conjugates.b : p.conjugates.a);
    const bool differ = ComplexEntry<S> && p.conjugates.a != p.conjugates.b;
    const Strided<S> a = unconst(p.a), b = unconst(p.b);
    const Index height = p.n == 1 ? most : most / widest, depth = p.n == 1 ? most : most / 4;
    for (Index top = first; top < end; top += height) {
      const Index m = std::min(height, end - top);
      std::fill_n(sums, m * p.n, S(0));
      for (Index l = 0; l < p.k; l += depth) {
        const Index k = std::min(depth, p.k - l);
        Strided<S> x = b.from(l, 0);
        if (b.row_stride != 1 || (differ && !by_rows)) {
          lacpy<S>(k, 1, x, {copy, 1, 0}, differ && !by_rows);
          x.data = copy;
        }
        if (!by_rows) {
          gemv(m, k, a.from(top, l), x.data, sums);
        } else if (p.n == 1 && p.m < 4) {
          for (Index i = 0; i < m; ++i) sums[i] = sums[i] + dotc(k, &a(top + i, l), x.data, differ);
        } else {
          add_dots(m, p.n, k, a.from(top, l), x, differ, sums);
        }
      }
      finish(p.part(top, 0, m, p.n), sums, mirrored);
    }
  }

 private:
  static void add_dots(Index m, Index n, Index k, Strided<S> a, Strided<S> b, bool conjugate,
                       S* sums) {
    constexpr int wide = (simd::Native::registers >= 32 ? 4 : 2) / parts<S>;
    in_blocks<wide>(0, n, [&]<int N>(Count<N>, Index j) HEDDLE_LAMBDA_INLINE {
      constexpr int tall = N == 1 ? 8 / parts<S> : 4;
      in_blocks<tall>(0, m, [&]<int M>(Count<M>, Index i) HEDDLE_LAMBDA_INLINE {
        tile<M, N>(k, a.from(i, 0), b.from(0, j), conjugate, {sums + i + j * m, 1, m});
      });
    });
  }

  template <int M, int N>
  [[gnu::noinline]] static void tile(Index k, Strided<S> a, Strided<S> b, bool conjugate,
                                     Strided<S> sums) {
    ColumnPass<S, M, N> pass(a.data, a.row_stride, nullptr, b.column_stride);
    pass.template run<false, true>(0, k, nullptr, b.data);
    HEDDLE_UNROLL
    for (int at = 0; at < M * N; ++at)
      sums(at % M, at / M) = sums(at % M, at / M) + pass.dot(at, conjugate);
  }

  static void finish(const Product<S>& p, const S* sums, [[maybe_unused]] bool mirrored) {
    if constexpr (Real<S>) {
      const int rows = static_cast<int>(p.m);
      merge<simd::Native>(rows, static_cast<int>(p.n), p.alpha, sums, rows, p.beta, p.c);
    } else {
      for (Index j = 0; j < p.n; ++j) {
        for (Index i = 0; i < p.m; ++i)
          p.c(i, j) = p.result(i, j, conj_if(mirrored, sums[i + j * p.m]));
      }
    }
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
