// Cholesky factors of small matrices, and solves with them.
#pragma once

#include <heddle/batched/small/scaling.hpp>
#include <heddle/blas/detail/trsm.hpp>
#include <heddle/simd/detail/root.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A pivot that is at most this times what was subtracted from it is nothing but rounding errors.
template <Lanes V>
inline constexpr NumberOf<V> pivot_noise = 8 * ulp<V>;

/// A pivot's root and its inverse. A pivot that is not above `floor` is a fault, and gives zeros.
template <Lanes V>
HEDDLE_INLINE simd::detail::Root<V> root_of_pivot(const V& pivot, Faults<V>& faults,
                                                  const V& floor = V(0)) {
  const auto positive = pivot > floor;
  faults.note(!positive, Status::not_positive_definite);
  const V safe = select(positive, pivot, V(1));
  V inverse = simd::detail::root(safe).inverse;
  if constexpr (!Real<V>) {
    const auto subnormal = safe < V(least_normal<V>);
    if (any(subnormal)) inverse = select(subnormal, V(1) / sqrt(safe), inverse);
  }
  return {select(positive, sqrt(safe), V(0)), select(positive, inverse, V(0))};
}

/// Cholesky, column by column: B = L L^H in the lower triangle, whose diagonal gets the inverses of
/// L's. `roots`, unless it is null, gets L's own. A pivot must exceed `noise` times B's entry.
template <int N = 0, Team T, Entry E>
HEDDLE_INLINE void potf2(const T& team, int n, Strided<E> b, Faults<RealOf<E>>& faults,
                         RealOf<E>* roots = nullptr, NumberOf<RealOf<E>> noise = 0) {
  using V = RealOf<E>;
  const Strided<E> turned = b.transposed();
  repeat<N>(0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
    V pivot = real(b(j, j));
    const V floor = abs(pivot) * V(noise);
    repeat<N>(0, j, [&](int k) HEDDLE_LAMBDA_INLINE {
      pivot = real(mul_add(b(j, k), -conj(b(j, k)), E(pivot)));
    });
    const simd::detail::Root<V> root = root_of_pivot(pivot, faults, floor);
    team.barrier();
    share_blocks<E, 8 / parts<E>, N>(
        team, n - j - 1, [&]<int C>(Count<C>, int i) HEDDLE_LAMBDA_INLINE {
          update_row<C, true, N>(j, b.from(j, 0), turned.from(0, j + 1 + i),
                                 turned.from(j, j + 1 + i),
                                 [&](const E& x) HEDDLE_LAMBDA_INLINE { return x * root.inverse; });
        });
    if (team.rank() == 0) {
      b(j, j) = E(root.inverse);
      if (roots) roots[j] = root.value;
    }
    team.barrier();
  });
}

/// X = L^-1 X for potf2's L, or with its transpose if that is given as `upper`.
template <bool Conjugate, int N = 0, Team T, Entry E>
HEDDLE_INLINE void solve_with_factor(const T& team, int n, int columns, Strided<E> l, bool upper,
                                     Strided<E> x) {
  team_trsm<Conjugate && ComplexEntry<E>, N>(
      team, n, columns, l, upper, x,
      [&](int i, const E& sum) HEDDLE_LAMBDA_INLINE { return sum * real(l(i, i)); });
}

/// A = L^-1 A L^-H
template <Team T, Entry E>
HEDDLE_FUNCTION void to_standard_form(const T& team, int n, Strided<E> l, Strided<E> a) {
  solve_with_factor<false>(team, n, n, l, false, a);
  solve_with_factor<true>(team, n, n, l, false, a.transposed());
}

/// Z = L^-H Z
template <Team T, Entry E>
HEDDLE_FUNCTION void from_standard_form(const T& team, int n, Strided<E> l, Strided<E> z) {
  solve_with_factor<true>(team, n, n, l.transposed(), true, z);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
