// Cholesky factors of small matrices, and solves with them.
#pragma once

#include <heddle/batched/small/scaling.hpp>
#include <heddle/blas/detail/trsm.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The inverse of a pivot's root. A pivot that is not positive is a fault, and gives zero.
template <Lanes V>
HEDDLE_INLINE V inverse_root(const V& pivot, Faults<V>& faults) {
  const auto positive = pivot > V(0);
  faults.note(!positive, Status::not_positive_definite);
  return select(positive, V(1) / sqrt(select(positive, pivot, V(1))), V(0));
}

/// Cholesky, column by column: B = L L^H in the lower triangle, whose diagonal gets the inverses of
/// L's.
template <Team T, Entry E>
HEDDLE_FUNCTION void potf2(const T& team, int n, Strided<E> b, Faults<RealOf<E>>& faults) {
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

/// A = L^-1 A L^-H
template <Team T, Entry E>
HEDDLE_INLINE void to_standard_form(const T& team, int n, Strided<E> l, Strided<E> a) {
  team_trsm<false>(team, n, n, l, a);
  team_trsm<ComplexEntry<E>>(team, n, n, l, a.transposed());
}

/// Z = L^-H Z, which is the same substitution from the last row up.
template <Team T, Entry E>
HEDDLE_INLINE void from_standard_form(const T& team, int n, Strided<E> l, Strided<E> z) {
  team_trsm<ComplexEntry<E>>(team, n, n,
                             Strided<E>{&l(n - 1, n - 1), -l.column_stride, -l.row_stride},
                             Strided<E>{&z(n - 1, 0), -z.row_stride, z.column_stride});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
