// BLAS levels 1 and 2 on one thread, with SIMD along contiguous columns. Complex numbers stay
// interleaved.
#pragma once

#include <algorithm>
#include <functional>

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

/// Joins the lanes by halves.
template <Real T, int N, std::invocable<T, T> Join = std::plus<>>
HEDDLE_CPU_INLINE T fold(const simd::Pack<T, N>& x, const Join& join = {}) {
  if constexpr (N == 2) {
    return join(x[0], x[1]);
  } else {
    return fold(join(simd::detail::part<N / 2, 0>(x), simd::detail::part<N / 2, 1>(x)), join);
  }
}

/// One pass over C columns of A, which adds A x to y and finds A^H U, or does either. U has N
/// columns. A may be of a narrower type.
template <Scalar S, int C, int N = 1, Scalar In = S>
class ColumnPass {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  static constexpr int entries = P::size / parts<S>;

 public:
  /// x is null if nothing is to be added.
  HEDDLE_CPU_INLINE ColumnPass(const In* a, Index ld, const S* x, Index ld_u = 0)
      : a_(a), ld_(ld), ld_u_(ld_u) {
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) {
      const S factor = x ? x[c] : S(0);
      factors_[c][0] = real(factor);
      if constexpr (ComplexEntry<S>) factors_[c][1] = simd::detail::pairs<P>(-factor.im, factor.im);
    }
    HEDDLE_UNROLL
    for (int at = 0; at < C * N * parts<S>; ++at) sums_[at / parts<S>][at % parts<S>] = 0;
  }

  /// Rows `first` to `end`. If `Padded`, they are whole packs.
  template <bool Adds, bool Dots, bool Padded = false>
  HEDDLE_CPU_INLINE void run(Index first, Index end, S* y, const S* u) {
    for (; first + entries <= end; first += entries) step<Adds, Dots, true>(first, 0, y, u);
    if (!Padded && first < end)
      step<Adds, Dots, false>(first, static_cast<int>(end - first) * parts<S>, y, u);
  }

  /// A^H U by columns, or A^T U.
  HEDDLE_CPU_INLINE void dots(S* to, [[maybe_unused]] bool conjugate = true) const {
    constexpr int count = C * N * parts<S>, some = std::min<int>(count, P::size);
    const T sign = conjugate ? -1 : 1;
    HEDDLE_UNROLL
    for (int first = 0; first < count; first += some) {
      P x[some];
      HEDDLE_UNROLL
      for (int k = 0; k < some; ++k) {
        x[k] = sums_[(first + k) / parts<S>][k % parts<S>];
        if constexpr (ComplexEntry<S>) x[k] *= simd::detail::pairs<P>(1, k % 2 == 0 ? -sign : sign);
      }
      T* const numbers = reinterpret_cast<T*>(to) + first;
      if constexpr (some == 1) {
        *numbers = fold(x[0]);
      } else if constexpr (some == P::size) {
        simd::detail::sum_each<some>(x).store(numbers);
      } else {
        const P sums = simd::detail::sum_each<some>(x);
        HEDDLE_UNROLL
        for (int k = 0; k < some; ++k) numbers[k] = sums[k * (P::size / some)];
      }
    }
  }

  HEDDLE_CPU_INLINE void add(const ColumnPass& other) {
    HEDDLE_UNROLL
    for (int at = 0; at < C * parts<S>; ++at) sums_[at % C][at / C] += other.sums_[at % C][at / C];
  }

  /// One pack from row i on, or only so many `lanes` of it.
  template <bool Adds, bool Dots, bool Whole>
  HEDDLE_CPU_INLINE void step(Index i, int lanes, S* y, const S* u) {
    const auto load = [&]<Scalar From>(const From* from) HEDDLE_LAMBDA_INLINE {
      using Stored = simd::Pack<RealOf<From>, P::size>;
      const auto* const at = reinterpret_cast<const RealOf<From>*>(from + i);
      return simd::convert<T>(Whole ? Stored::load(at) : Stored::load_first(at, lanes));
    };
    P total = Adds ? load(y) : P(0);
    P others[N];
    HEDDLE_UNROLL
    for (int j = 0; j < N; ++j) others[j] = Dots ? load(u + j * ld_u_) : P(0);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) {
      P column = load(a_ + c * ld_);
      if constexpr (Dots && (Adds || N > 1)) simd::detail::keep(column);
      if constexpr (Adds) total = mul_add(column, factors_[c][0], total);
      if constexpr (Adds && ComplexEntry<S>)
        total = mul_add(simd::detail::swap_pairs(column), factors_[c][1], total);
      HEDDLE_UNROLL
      for (int j = 0; j < (Dots ? N : 0); ++j) {
        P* const sums = sums_[c + j * C];
        sums[0] = mul_add(column, others[j], sums[0]);
        if constexpr (ComplexEntry<S>)
          sums[1] = mul_add(column, simd::detail::swap_pairs(others[j]), sums[1]);
      }
    }
    if constexpr (Adds) {
      T* const to = reinterpret_cast<T*>(y + i);
      Whole ? total.store(to) : total.store_first(to, lanes);
    }
  }

 private:
  const In* a_;
  Index ld_, ld_u_;
  P factors_[C][parts<S>], sums_[C * N][parts<S>];
};

/// Calls f(Count<C>{}, j) on blocks of columns: wide ones, and then ever narrower.
template <int C, std::invocable<Count<1>, Index> F>
HEDDLE_CPU_INLINE void in_blocks(Index first, Index end, const F& f) {
  for (; first + C <= end; first += C) f(Count<C>{}, first);
  if constexpr (C > 1) in_blocks<C / 2>(first, end, f);
}

/// y += A x, for an m x n matrix.
template <Scalar S, Scalar In>
[[gnu::noinline]] void gemv(Index m, Index n, Strided<In> a, const S* x, S* y) {
  in_blocks<8 / parts<S>>(0, n, [&]<int C>(Count<C>, Index j) HEDDLE_LAMBDA_INLINE {
    ColumnPass<S, C, 1, In>(&a(0, j), a.column_stride, x + j)
        .template run<true, false>(0, m, y, nullptr);
  });
}

/// dots = A^H u, which is gemv with the conjugate transpose.
template <Scalar S, Scalar In>
[[gnu::noinline]] void gemv_h(Index m, Index n, Strided<In> a, const S* u, S* dots) {
  in_blocks<8 / parts<S>>(0, n, [&]<int C>(Count<C>, Index j) HEDDLE_LAMBDA_INLINE {
    ColumnPass<S, C, 1, In> pass(&a(0, j), a.column_stride, nullptr);
    pass.template run<false, true>(0, m, nullptr, u);
    pass.dots(dots + j);
  });
}

/// x^H u, or x^T u. Long ones go in four parts, whose multiply-adds overlap.
template <Scalar S>
[[gnu::noinline]] S dotc(Index m, const S* x, const S* u, bool conjugate = true) {
  constexpr int entries = simd::width<RealOf<S>> / parts<S>;
  using Pass = ColumnPass<S, 1>;
  Pass all[] = {{x, 0, nullptr}, {x, 0, nullptr}, {x, 0, nullptr}, {x, 0, nullptr}};
  Index first = 0;
  if (m >= 8 * entries) {
    for (; first + 4 * entries <= m; first += 4 * entries) {
      repeat<4>(0, 4, [&](int c) HEDDLE_LAMBDA_INLINE {
        all[c].template step<false, true, true>(first + c * entries, 0, nullptr, u);
      });
    }
    repeat<4>(1, 4, [&](int c) HEDDLE_LAMBDA_INLINE { all[0].add(all[c]); });
  }
  all[0].template run<false, true>(first, m, nullptr, u);
  S sum;
  all[0].dots(&sum, conjugate);
  return sum;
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

/// Exchanges m entries of x and y.
template <Scalar S>
void swap(Index m, S* x, S* y) {
  using P = simd::Pack<RealOf<S>>;
  constexpr int entries = P::size / parts<S>;
  for (; m >= entries; m -= entries, x += entries, y += entries) {
    auto* const first = reinterpret_cast<RealOf<S>*>(x);
    auto* const second = reinterpret_cast<RealOf<S>*>(y);
    const P held = P::load(first);
    P::load(second).store(first);
    held.store(second);
  }
  std::swap_ranges(x, x + m, y);
}

/// The first of m >= 1 entries with the largest abs1. A NaN is passed over.
template <Scalar S>
[[gnu::noinline]] Index iamax(Index m, const S* x) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  const T* const numbers = reinterpret_cast<const T*>(x);
  const Index length = parts<S> * m;
  const auto sizes = [&](Index at) HEDDLE_LAMBDA_INLINE {
    const P size =
        abs(at + P::size <= length ? P::load(numbers + at)
                                   : P::load_first(numbers + at, static_cast<int>(length - at)));
    return ComplexEntry<S> ? size + simd::detail::swap_pairs(size) : size;
  };
  P most(0);
  for (Index at = 0; at < length; at += P::size) most = max(sizes(at), most);
  most = fold(most, [](const auto& a, const auto& b) HEDDLE_LAMBDA_INLINE { return max(a, b); });
  for (Index at = 0; at < length; at += P::size) {
    const int lane = simd::first_true(sizes(at) == most);
    if (lane < P::size) return std::min(m - 1, (at + lane) / parts<S>);
  }
  return 0;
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
    S dots[columns];
    pass.dots(dots);
    HEDDLE_UNROLL
    for (int c = 0; c < columns; ++c) y[j + c] = y[j + c] + dots[c];
  }
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
