// BLAS levels 1 and 2 on one thread, with SIMD along contiguous columns. Complex numbers stay
// interleaved.
#pragma once

#include <algorithm>

#include <heddle/blas/detail/loops.hpp>
#include <heddle/simd/detail/registers.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// Columns are padded to a multiple of this, which is whole packs and at least 4 entries.
template <Scalar S>
inline constexpr int granule = std::max(4, simd::width<RealOf<S>> / parts<S>);

template <Scalar S>
constexpr Index granule_below(Index i) {
  return i / granule<S> * granule<S>;
}

template <Real T, int N>
HEDDLE_CPU_INLINE T fold(const simd::Pack<T, N>& x) {
  if constexpr (N == 2) {
    return x[0] + x[1];
  } else {
    return fold(simd::detail::part<N / 2, 0>(x) + simd::detail::part<N / 2, 1>(x));
  }
}

/// One pass over C columns of A, which adds A x to y and finds A^H u, or does either.
template <Scalar S, int C>
class ColumnPass {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  static constexpr int entries = P::size / parts<S>;

 public:
  /// x is null if nothing is to be added.
  HEDDLE_CPU_INLINE ColumnPass(const S* a, Index ld, const S* x) : a_(a), ld_(ld) {
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) {
      const S factor = x ? x[c] : S(0);
      factors_[c][0] = real(factor);
      sums_[c][0] = 0;
      sums_[c][parts<S> - 1] = 0;
      if constexpr (ComplexEntry<S>) factors_[c][1] = simd::detail::pairs<P>(-factor.im, factor.im);
    }
  }

  /// Rows `first` to `end`. If `Padded`, they are whole packs.
  template <bool Adds, bool Dots, bool Padded = false>
  HEDDLE_CPU_INLINE void run(Index first, Index end, S* y, const S* u) {
    for (; first + entries <= end; first += entries) step<Adds, Dots, true>(first, 0, y, u);
    if (!Padded && first < end)
      step<Adds, Dots, false>(first, static_cast<int>(end - first) * parts<S>, y, u);
  }

  HEDDLE_CPU_INLINE S dot(int c) const {
    if constexpr (ComplexEntry<S>) {
      return S(fold(sums_[c][0]), fold(sums_[c][1] * simd::detail::pairs<P>(1, -1)));
    } else {
      return fold(sums_[c][0]);
    }
  }

 private:
  template <bool Adds, bool Dots, bool Whole>
  HEDDLE_CPU_INLINE void step(Index i, int lanes, S* y, const S* u) {
    const auto load = [&](const S* from) HEDDLE_LAMBDA_INLINE {
      const T* const at = reinterpret_cast<const T*>(from + i);
      return Whole ? P::load(at) : P::load_first(at, lanes);
    };
    P total = Adds ? load(y) : P(0);
    const P other = Dots ? load(u) : P(0);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) {
      P column = load(a_ + c * ld_);
      if constexpr (Adds && Dots) simd::detail::keep(column);
      if constexpr (Adds) total = mul_add(column, factors_[c][0], total);
      if constexpr (Dots) sums_[c][0] = mul_add(column, other, sums_[c][0]);
      if constexpr (ComplexEntry<S>) {
        if constexpr (Adds)
          total = mul_add(simd::detail::swap_pairs(column), factors_[c][1], total);
        if constexpr (Dots)
          sums_[c][1] = mul_add(column, simd::detail::swap_pairs(other), sums_[c][1]);
      }
    }
    if constexpr (Adds) {
      T* const to = reinterpret_cast<T*>(y + i);
      Whole ? total.store(to) : total.store_first(to, lanes);
    }
  }

  const S* a_;
  Index ld_;
  P factors_[C][parts<S>], sums_[C][parts<S>];
};

/// Calls f(Count<C>{}, j) on blocks of columns: wide ones, and then ever narrower.
template <int C, std::invocable<Count<1>, Index> F>
HEDDLE_CPU_INLINE void in_blocks(Index first, Index end, const F& f) {
  for (; first + C <= end; first += C) f(Count<C>{}, first);
  if constexpr (C > 1) in_blocks<C / 2>(first, end, f);
}

/// y += A x, for an m x n matrix.
template <Scalar S>
[[gnu::noinline]] void gemv(Index m, Index n, Strided<S> a, const S* x, S* y) {
  in_blocks<8 / parts<S>>(0, n, [&]<int C>(Count<C>, Index j) HEDDLE_LAMBDA_INLINE {
    ColumnPass<S, C>(&a(0, j), a.column_stride, x + j).template run<true, false>(0, m, y, nullptr);
  });
}

/// dots = A^H u, which is gemv with the conjugate transpose.
template <Scalar S>
[[gnu::noinline]] void gemv_h(Index m, Index n, Strided<S> a, const S* u, S* dots) {
  in_blocks<8 / parts<S>>(0, n, [&]<int C>(Count<C>, Index j) HEDDLE_LAMBDA_INLINE {
    ColumnPass<S, C> pass(&a(0, j), a.column_stride, nullptr);
    pass.template run<false, true>(0, m, nullptr, u);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) dots[j + c] = pass.dot(c);
  });
}

/// x^H u
template <Scalar S>
S dotc(Index m, S* x, const S* u) {
  S result;
  gemv_h<S>(m, 1, {x, 1, 0}, u, &result);
  return result;
}

/// y += factor x
template <Scalar S>
HEDDLE_CPU_INLINE void axpy(Index m, const S* x, S factor, S* y) {
  ColumnPass<S, 1>(x, 0, &factor).template run<true, false>(0, m, y, nullptr);
}

/// A += x (factor y)^H
template <Scalar S>
[[gnu::noinline]] void gerc(Index m, Index n, const S* x, S factor, const S* y, Strided<S> a) {
  for (Index j = 0; j < n; ++j) axpy(m, x, conj(factor * y[j]), &a(0, j));
}

/// x *= factor
template <Scalar S>
[[gnu::noinline]] void scal(Index m, S factor, S* x) {
  using P = simd::Pack<RealOf<S>>;
  constexpr int entries = P::size / parts<S>;
  for (; m >= entries; m -= entries, x += entries) {
    auto* const at = reinterpret_cast<RealOf<S>*>(x);
    P product = P::load(at) * real(factor);
    if constexpr (ComplexEntry<S>) {
      product = mul_add(simd::detail::swap_pairs(P::load(at)),
                        simd::detail::pairs<P>(-factor.im, factor.im), product);
    }
    product.store(at);
  }
  for (Index i = 0; i < m; ++i) x[i] = x[i] * factor;
}

/// y += A x from columns `first` to `end` of a padded Hermitian matrix of order m. It reads the
/// blocks of a granule on the diagonal, and what is below them.
template <Scalar S>
[[gnu::noinline]] void hemv_strip(Index m, Index first, Index end, Strided<S> a, const S* x, S* y) {
  constexpr int columns = simd::Native::registers >= 32 ? 4 : 4 / parts<S>;
  for (Index j = first / columns * columns; j < end; j += columns) {
    ColumnPass<S, columns> pass(&a(0, j), a.column_stride, x + j);
    const Index top = granule_below<S>(j);
    pass.template run<false, true, true>(top, top + granule<S>, nullptr, x);
    pass.template run<true, true, true>(top + granule<S>, m, y, x);
    HEDDLE_UNROLL
    for (int c = 0; c < columns; ++c) y[j + c] = y[j + c] + pass.dot(c);
  }
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
