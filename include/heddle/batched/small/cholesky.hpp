// Cholesky factors of small matrices, and solves with them.
#pragma once

#include <heddle/batched/small/scaling.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The inverse of a pivot's root. A pivot that is not positive is a fault, and gives zero.
template <Lanes V>
HEDDLE_INLINE V inverse_root(const V& pivot, Faults<V>& faults) {
  const auto positive = pivot > V(0);
  faults.note(!positive, Status::not_positive_definite);
  return select(positive, V(1) / sqrt(select(positive, pivot, V(1))), V(0));
}

/// B = L L^H in the lower triangle, whose diagonal gets the inverses of L's.
template <Team T, Entry E>
HEDDLE_FUNCTION void factorise(const T& team, int n, Strided<E> b, Faults<RealOf<E>>& faults) {
  using V = RealOf<E>;
  for (int j = 0; j < n; ++j) {
    V taken(0);
    for (int k = 0; k < j; ++k) taken = add_square(b(j, k), taken);
    const V inverse = inverse_root(real(b(j, j)) - taken, faults);
    team.barrier();
    share(team, j + 1, n, [&](int i) {
      E x = b(i, j);
      for (int k = 0; k < j; ++k) x = mul_add(b(i, k), -conj(b(j, k)), x);
      b(i, j) = x * inverse;
    });
    if (team.rank() == 0) b(j, j) = E(inverse);
    team.barrier();
  }
}

/// X = L^-1 X for such a factor, or with its conjugate. X has n rows.
template <bool Conjugate, Team T, Entry E>
HEDDLE_FUNCTION void substitute(const T& team, int n, int columns, Strided<E> l, Strided<E> x) {
  share_blocks<E>(team, columns, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
    for (int i = 0; i < n; ++i) {
      E sums[C];
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) sums[c] = x(i, j + c);
      for (int k = 0; k < i; ++k) {
        const E factor = -conj<Conjugate>(l(i, k));
        HEDDLE_UNROLL
        for (int c = 0; c < C; ++c) sums[c] = mul_add(factor, x(k, j + c), sums[c]);
      }
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) x(i, j + c) = sums[c] * real(l(i, i));
    }
  });
  team.barrier();
}

/// A = L^-1 A L^-H
template <Team T, Entry E>
HEDDLE_INLINE void to_standard_form(const T& team, int n, Strided<E> l, Strided<E> a) {
  substitute<false>(team, n, n, l, a);
  substitute<ComplexEntry<E>>(team, n, n, l, a.transposed());
}

/// Z = L^-H Z, which is the same substitution from the last row up.
template <Team T, Entry E>
HEDDLE_INLINE void from_standard_form(const T& team, int n, Strided<E> l, Strided<E> z) {
  substitute<ComplexEntry<E>>(team, n, n,
                              Strided<E>{&l(n - 1, n - 1), -l.column_stride, -l.row_stride},
                              Strided<E>{&z(n - 1, 0), -z.row_stride, z.column_stride});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
