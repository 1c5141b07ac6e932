// Solves with a triangular matrix: inside a kernel, and on a context. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/blas/detail/loops.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

/// Divides by multiplying. A power of two comes first, so that the inverse exists for any finite
/// entry. A zero gives zeros.
template <Entry E>
struct Divisor {
  using V = RealOf<E>;
  V boost;
  E inverse;

  Divisor() = default;

  HEDDLE_INLINE explicit Divisor(const E& x) {
    if constexpr (ComplexEntry<E>) {
      const V size = max(abs(x.re), abs(x.im));
      boost = V(1) / simd::detail::power_of_two(
                         min(max(size, V(least_normal<V>)), V(1 / least_normal<V>)));
      inverse = conj(x * boost) * (V(1) / select(size == V(0), V(1), square(x * boost)));
    } else {
      const auto tiny = abs(x) < V(least_normal<V>), zero = x == V(0);
      boost = select(tiny, select(zero, V(0), V(1 / ulp<V>)), V(1));
      inverse = V(1) / select(zero, V(1), select(tiny, x * V(1 / ulp<V>), x));
    }
  }

  template <Entry X>
  HEDDLE_INLINE X operator()(const X& x) const {
    return x * broadcast<RealOf<X>>(boost) * broadcast<X>(inverse);
  }
};

HEDDLE_BEGIN_CALLBACKS

/// y = finish(y - x A) for rows x of `depth` entries and y of C, or with the conjugate of x. N is
/// a bound of the depth, if one is known.
template <int C, bool Conjugate, int N, Entry L, Entry E, std::invocable<E> Finish>
HEDDLE_INLINE void update_row(int depth, Strided<L> x, Strided<E> a, Strided<E> y,
                              const Finish& finish) {
  E sums[C];
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) sums[c] = y(0, c);
  repeat<N>(0, depth, [&](int k) HEDDLE_LAMBDA_INLINE {
    const E factor = -broadcast<E>(conj<Conjugate>(x(0, k)));
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) sums[c] = mul_add(factor, a(k, c), sums[c]);
  });
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) y(0, c) = finish(sums[c]);
}

/// The `divide` of a triangle whose diagonal is 1, and the `finish` that does nothing.
struct Unchanged {
  template <Entry E>
  HEDDLE_INLINE E operator()(const E& x) const {
    return x;
  }
  template <Entry E>
  HEDDLE_INLINE E operator()(int, const E& x) const {
    return x;
  }
};

/// Inside a kernel: X = A^-1 X by substitution, or with the conjugate of A. X has n rows, and
/// divide(i, x) gives x / A(i, i). Where N bounds n, X has one column.
template <bool Conjugate, int N = 0, Team T, Entry L, Entry E, std::invocable<int, E> Divide>
HEDDLE_INLINE void team_trsm(const T& team, int n, int columns, Strided<L> a, bool upper,
                             Strided<E> x, const Divide& divide) {
  if (upper && n > 0) {  // the same, from the last row up
    a = {&a(n - 1, n - 1), -a.row_stride, -a.column_stride};
    x = {&x(n - 1, 0), -x.row_stride, x.column_stride};
  }
  share_blocks<E, 4, N>(team, columns, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
    repeat<N>(0, n, [&](int i) HEDDLE_LAMBDA_INLINE {
      update_row<C, Conjugate, N>(
          i, a.from(i, 0), x.from(0, j), x.from(i, j),
          [&](const E& sum) HEDDLE_LAMBDA_INLINE { return divide(upper ? n - 1 - i : i, sum); });
    });
  });
  team.barrier();
}

HEDDLE_END_CALLBACKS

/// A triangle of a square matrix, or its conjugate. The rest is not read, nor is a `unit` diagonal.
template <Scalar S>
struct Triangular {
  StridedBatch<S> a;
  bool upper = false, unit = false, conjugate = false;

  Triangular transposed() const { return {a.transposed(), !upper, unit, conjugate}; }
  Triangular adjoint() const { return {a.transposed(), !upper, unit, !conjugate}; }
  Triangular from(Index j) const { return {a.from(j, j), upper, unit, conjugate}; }

  /// What is read of it.
  Diagonals part() const { return upper ? Diagonals{.highest = -unit} : Diagonals{unit}; }

  HEDDLE_INLINE Divisor<S> divisor(Index matrix, int i) const {
    return Divisor<S>(unit ? S(1) : conj_if(conjugate, a[matrix](i, i)));
  }

  /// team_trsm with one of the matrices.
  template <Entry E, std::invocable<int, E> Divide>
  HEDDLE_INLINE void substitute(Index matrix, int n, int columns, Strided<E> x,
                                const Divide& divide) const {
    if constexpr (ComplexEntry<S>) {
      if (conjugate) return team_trsm<true>(OneThread{}, n, columns, a[matrix], upper, x, divide);
    }
    team_trsm<false>(OneThread{}, n, columns, a[matrix], upper, x, divide);
  }
};

/// Where a recursive routine cuts an order of more than one block.
constexpr int first_half(int n, int block) { return round_up(n / 2, block); }

/// On a CPU's or a GPU's context: X = A^-1 X for n x `columns` entries, recursively (Gustavson,
/// 1997). A zero on the diagonal gives zeros.
template <class Context, Scalar S>
  requires(Context::triangle_block > 0)
void trsm(const Context& context, int n, int columns, const Triangular<S>& t, StridedBatch<S> x) {
  const GemmForm form{.alpha = -1, .beta = 1, .conjugate_a = t.conjugate};
  if (n <= Context::triangle_block || context.is_dry()) {
    if (context.is_dry()) gemm(context, 0, 0, 0, x, x, x, form);
    return trsm_block(context, n, columns, t, x);
  }
  if (columns <= 2) {  // in steps whose products run along A's memory
    for (int done = 0; done < n; done += Context::triangle_block) {
      const int size = lesser(Context::triangle_block, n - done), rest = n - done - size;
      const int at = t.upper ? rest : done, before = t.upper ? at + size : 0,
                after = t.upper ? 0 : at + size;
      const bool by_rows = t.a.column_stride == 1;
      if (by_rows && done > 0)
        gemm(context, size, columns, done, t.a.from(at, before), x.from(before, 0), x.from(at, 0),
             form);
      trsm_block(context, size, columns, t.from(at), x.from(at, 0));
      if (!by_rows)
        gemm(context, rest, columns, size, t.a.from(after, at), x.from(at, 0), x.from(after, 0),
             form);
    }
    return;
  }
  const int half = first_half(n, Context::triangle_block);
  const int first = t.upper ? half : 0, second = half - first;
  const int solved = t.upper ? n - half : half;
  trsm(context, solved, columns, t.from(first), x.from(first, 0));
  gemm(context, n - solved, columns, solved, t.a.from(second, first), x.from(first, 0),
       x.from(second, 0), form);
  trsm(context, n - solved, columns, t.from(second), x.from(second, 0));
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
