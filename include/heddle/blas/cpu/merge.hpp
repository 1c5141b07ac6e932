// C = alpha S + beta C, where the sums S wait in a buffer: for partial tiles, strides that suit no
// vector, and complex numbers.
#pragma once

#include <heddle/blas/detail/product.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::blas::detail {

/// Calls update(lanes, i, j) for whole packs where C's columns are contiguous, and for single
/// entries of `Parts` numbers otherwise. `lanes` is a pack of the width to use.
template <Real T, simd::InstructionSet Build, int Parts, class Update>
  requires std::invocable<Update, simd::Pack<T, Parts, Build>, int, int>
HEDDLE_CPU_INLINE void for_each_pack(int m, int n, bool contiguous, const Update& update) {
  using Wide = simd::Pack<T, simd::width<T, Build>, Build>;
  constexpr int entries = Wide::size / Parts;
  const int whole = contiguous ? m / entries * entries : 0;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < whole; i += entries) update(Wide(0), i, j);
  }
  for (int j = 0; j < n && whole < m; ++j) {
    for (int i = whole; i < m; ++i) update(simd::Pack<T, Parts, Build>(0), i, j);
  }
}

/// total + factor x, for a pack of real numbers or of interleaved complex ones. An imaginary part
/// that is zero is left out, so that an infinity times it makes no NaN.
template <Lanes V, Scalar S>
HEDDLE_CPU_INLINE V add_multiple(V total, V x, S factor) {
  total = simd::mul_add(x, V(real(factor)), total);
  if constexpr (ComplexEntry<S>) {
    if (factor.im != 0)
      return simd::mul_add(simd::detail::swap_pairs(x),
                           simd::detail::pairs<V>(-factor.im, factor.im), total);
  }
  return total;
}

/// Real numbers round as in TileLoop, so a result does not depend on where its tile ends.
template <simd::InstructionSet Build, Scalar S>
void merge(int m, int n, S alpha, const S* sums, int ld, S beta, Strided<S> c,
           bool conjugate = false) {
  using T = RealOf<S>;
  for_each_pack<T, Build, parts<S>>(m, n, c.row_stride == 1, [=]<class V>(V zero, int i, int j) {
    V sum = V::load(reinterpret_cast<const T*>(sums + i + j * ld));
    T* const at = reinterpret_cast<T*>(&c(i, j));
    if constexpr (Real<S>) {
      (beta == 0 ? sum * alpha : simd::mul_add(V(alpha), sum, V::load(at) * beta)).store(at);
    } else {
      sum *= simd::detail::pairs<V>(1, conjugate ? -1 : 1);
      add_multiple(beta == S(0) ? zero : add_multiple(zero, V::load(at), beta), sum, alpha)
          .store(at);
    }
  });
}

/// Columns 2j and 2j + 1 of the sums are the complex vectors A Re(B) and A Im(B).
template <simd::InstructionSet Build, Real T>
HEDDLE_CPU_INLINE void merge(int m, int n, Cx<T> alpha, const T* sums, int ld,
                             Conjugates conjugates, Cx<T> beta, Strided<Cx<T>> c) {
  const T sign_a = conjugates.a ? -1 : 1, sign_b = conjugates.b ? -1 : 1;
  const bool reads = beta != Cx<T>(0);
  const auto update = [=]<class V>(V zero, int i, int j) HEDDLE_LAMBDA_INLINE {
    const T* const from = sums + 2 * (i + j * ld);
    T* const at = reinterpret_cast<T*>(&c(i, j));
    const V sum = simd::mul_add(simd::detail::swap_pairs(V::load(from + ld)),
                                simd::detail::pairs<V>(-sign_a * sign_b, sign_b),
                                V::load(from) * simd::detail::pairs<V>(1, sign_a));
    add_multiple(reads ? add_multiple(zero, V::load(at), beta) : zero, sum, alpha).store(at);
  };
  for_each_pack<T, Build, 2>(m, n, c.row_stride == 1, update);
}

}  // namespace heddle::blas::detail
