// Products of small depth, whose A is transposed or complex. Strips of A are rewritten on the stack
// so that the real tile loop can write C directly. A complex A becomes the real matrix with columns
// a and i a, which takes B's parts as rows: the 1m method (Van Zee, 2020).
#pragma once

#include <algorithm>

#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/cpu/lacpy.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

template <Scalar S, Available Isa>
class Shallow {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  static constexpr Index most = (32 << 10) / sizeof(S), line = 64 / sizeof(S);

 public:
  /// `p` is oriented.
  static bool pays(const Product<S>& p) {
    if (p.c.row_stride != 1 || p.k * parts<S> > 128) return false;
    if constexpr (Real<S>) {
      return p.a.row_stride != 1 && p.m * p.n <= 256 * 256;
    } else {
      return p.alpha.im == 0 && p.beta.im == 0 && 2 * p.n >= p.k;
    }
  }

  [[gnu::noinline]] static void run(const Product<S>& p) {
    alignas(64) S strip[most], panel[Real<S> ? 1 : most];
    const Index height = even_block(p.m, most / (parts<S> * p.k) / (4 * line) * 4 * line, line);
    const bool copies = ComplexEntry<S> && p.b.row_stride != 1 && p.k > 1;
    const Index width = even_block(p.n, copies ? most / p.k : 256);
    for (Index j = 0; j < p.n; j += width) {
      const Index n = std::min(width, p.n - j);
      Strided<S> b = unconst(p.b).from(0, j);
      if (copies) {
        lacpy<S>(p.k, n, b, {panel, 1, p.k});
        b = {panel, 1, p.k};
      }
      const Scalars<T> scalars{reinterpret_cast<T*>(b.data), Real<S> ? b.row_stride : 1,
                               2 * parts<S> * b.column_stride, parts<S> * b.column_stride};
      for (Index i = 0; i < p.m; i += height) {
        const Index m = std::min(height, p.m - i);
        if (j == 0 || height < p.m) rewrite(p.part(i, 0, m, n), {strip, 1, parts<S> * height});
        const Columns<const T> a{reinterpret_cast<T*>(strip), parts<S> * height};
        const Columns<T> c{reinterpret_cast<T*>(&p.c(i, j)), parts<S> * p.c.column_stride};
        InPlace<Isa, T>::run(parts<S> * m, n,
                             {parts<S> * p.k, real(p.alpha), a, scalars, real(p.beta), c});
      }
    }
  }

 private:
  static void rewrite(const Product<S>& p, Strided<S> to) {
    Strided<S> from = unconst(p.a);
    if (from.row_stride != 1) lacpy(p.m, p.k, std::exchange(from, to), to);
    if constexpr (ComplexEntry<S>) {
      const T turn = p.conjugates.b ? -1 : 1;
      const P first = simd::detail::pairs<P>(1, p.conjugates.a ? -1 : 1);
      const P second = simd::detail::pairs<P>(-turn, turn);
      const Index length = 2 * p.m, half = to.column_stride;
      for (Index l = 0; l < p.k; ++l) {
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
