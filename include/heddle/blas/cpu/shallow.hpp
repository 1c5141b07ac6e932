// Products whose A is complex, or small and transposed, or only a few columns. Strips of A are
// rewritten on the stack, so that the real tile loop can write C directly. A complex A becomes the
// real matrix with columns a and i a, which takes B's parts as rows: the 1m method (Van Zee, 2020).
#pragma once

#include <algorithm>
#include <utility>

#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/cpu/lacpy.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

template <Scalar S, Available Isa>
class Shallow {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  static constexpr Index most = (32 << 10) / sizeof(S), line = 64 / sizeof(S);

  static constexpr Index deepest = 128 / parts<S>;

 public:
  /// `p` is oriented.
  static bool pays(const Product<S>& p) {
    if (p.c.row_stride != 1) return false;
    if constexpr (Real<S>) {
      const bool writes = p.k <= 16 && p.m > 8 * line && p.n >= 24 && p.m * p.k <= most;
      return sweeps(p) || writes ||
             (p.a.row_stride != 1 && p.k <= deepest && p.m * p.n <= 256 * 256);
    } else {
      return p.alpha.im == 0 && p.beta.im == 0 &&
             (2 * p.n >= p.k || p.n >= 12 || p.a.row_stride != 1);
    }
  }

  [[gnu::noinline]] static void run(const Product<S>& p) {
    alignas(64) S strip[most], panel[Real<S> ? 1 : most];
    const Index depth = even_block(p.k, deepest);
    const bool fits = round_up(p.m, line) * parts<S> * depth <= most;
    const Index height =
        fits ? round_up(p.m, line)
             : even_block(p.m, most / (parts<S> * depth) / (4 * line) * 4 * line, line);
    const bool copies = ComplexEntry<S> && p.b.row_stride != 1 && p.k > 1;
    // Where writing C takes most of the time, a few whole columns are finished at a time.
    const Index width = even_block(p.n,
                                   fits && parts<S> * depth <= 16 && p.m > 4 * line ? 12
                                   : copies ? most / depth / 2 * 2
                                            : 256,
                                   2);
    for (Index j = 0; j < p.n; j += width) {
      for (Index l = 0; l < p.k; l += depth) {
        const Index n = std::min(width, p.n - j), k = std::min(depth, p.k - l);
        Strided<S> b = unconst(p.b).from(l, j);
        if (copies) lacpy<S>(k, n, std::exchange(b, {panel, 1, k}), {panel, 1, k});
        const Scalars<T> scalars{reinterpret_cast<T*>(b.data), Real<S> ? b.row_stride : 1,
                                 2 * parts<S> * b.column_stride, parts<S> * b.column_stride};
        for (Index i = 0; i < p.m; i += height) {
          const Index m = std::min(height, p.m - i);
          if (j == 0 || !fits || depth < p.k)
            rewrite(m, k, unconst(p.a).from(i, l), p.conjugates, {strip, 1, parts<S> * height});
          const InPlaceProduct<T> product{
              parts<S> * k,
              real(p.alpha),
              {reinterpret_cast<T*>(strip), parts<S> * height},
              scalars,
              l == 0 ? real(p.beta) : 1,
              {reinterpret_cast<T*>(&p.c(i, j)), parts<S> * p.c.column_stride}};
          (sweeps(p.part(i, j, m, n)) ? sweep<4> : InPlace<Isa, T>::run)(parts<S> * m, n, product);
        }
      }
    }
  }

 private:
  /// With so little arithmetic, it is best to write C in the order of its memory.
  static bool sweeps(const Product<S>& p) {
    return parts<S> * p.k <= (p.beta == S(0) ? 4 : 2) && parts<S> * p.m > 4 * P::size && p.n >= 8;
  }

  /// Column by column, for a depth of up to K. It rounds as TileLoop does.
  template <int K>
  static void sweep(Index m, Index n, InPlaceProduct<T> p) {
    if constexpr (K > 1) {
      if (p.k < K) return sweep<K - 1>(m, n, p);
    }
    for (Index j = 0; j < n; ++j) {
      P factors[K];
      repeat<K>(0, K, [&](int l) HEDDLE_LAMBDA_INLINE {
        factors[l] = p.b.data[p.b.offset(j) + l * p.b.step];
      });
      T* const c = p.c.data + j * p.c.ld;
      const auto entries = [&](Index i) HEDDLE_LAMBDA_INLINE {
        P sum(0);
        repeat<K>(0, K, [&](int l) HEDDLE_LAMBDA_INLINE {
          sum = mul_add(P::load(p.a.data + i + l * p.a.ld), factors[l], sum);
        });
        return p.beta == 0 ? sum * p.alpha : mul_add(P(p.alpha), sum, P::load(c + i) * p.beta);
      };
      const P last = entries(m - P::size);  // which may overlap the one before it
      for (Index i = 0; i < m - P::size; i += P::size) entries(i).store(c + i);
      last.store(c + m - P::size);
    }
  }

  static void rewrite(Index m, Index k, Strided<S> from, [[maybe_unused]] Conjugates conjugates,
                      Strided<S> to) {
    if (Real<S> || from.row_stride != 1) lacpy(m, k, std::exchange(from, to), to);
    if constexpr (ComplexEntry<S>) {
      const T turn = conjugates.b ? -1 : 1;
      const P first = simd::detail::pairs<P>(1, conjugates.a ? -1 : 1);
      const P second = simd::detail::pairs<P>(-turn, turn);
      const Index length = 2 * m, half = to.column_stride;
      for (Index l = 0; l < k; ++l) {
        const T* const column = reinterpret_cast<const T*>(&from(0, l));
        T* const into = reinterpret_cast<T*>(&to(0, l));
        for (Index i = 0; i < length; i += P::size) {
          const P x = first * (i + P::size <= length
                                   ? P::load(column + i)
                                   : P::load_first(column + i, static_cast<int>(length - i)));
          x.store(into + i);
          (second * simd::detail::swap_pairs(x)).store(into + half + i);
        }
      }
    }
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
