// Householder's reflectors (1958), and the reductions of a small matrix that are made of them. All
// threads of a team call each routine, which ends with a barrier.
#pragma once

#include <heddle/batched/small/common.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// H = I - tau v v^H, where H^H maps (alpha, x) to the real (beta, 0), and v is (1, scale x). These
/// are the conventions of LAPACK's larfg.
template <Entry E>
struct Reflector {
  using V = RealOf<E>;
  E tau, scale;
  V beta;

  /// `tail` is |x|^2. If there is next to nothing to remove, H is I.
  HEDDLE_INLINE Reflector(const E& alpha, const V& tail) {
    const V re = real(alpha);
    V rest = tail;
    if constexpr (ComplexEntry<E>) rest = add_square(alpha.im, tail);
    const auto plain = rest <= V(least_square<V>);
    const V norm = sqrt(add_square(re, max(rest, V(least_square<V>))));
    const V turned = select(re < V(0), norm, -norm);
    const E step = alpha - E(turned);
    tau = by_parts([&](const V& part) { return select(plain, V(0), -part / turned); }, step);
    if constexpr (ComplexEntry<E>) {
      scale = conj(step) * select(plain, V(0), V(1) / square(step));
    } else {
      scale = select(plain, V(0), V(1) / step);
    }
    beta = select(plain, re, turned);
  }
};

/// Turns the n entries of x into the v of their reflector, with its leading 1.
template <Team T, Entry E>
HEDDLE_INLINE Reflector<E> make_reflector(const T& team, int n, E* x) {
  RealOf<E> tail(0);
  for (int i = 1; i < n; ++i) tail = add_square(x[i], tail);
  const Reflector<E> h(x[0], tail);
  team.barrier();
  share(team, 1, n, [&](int i) { x[i] = x[i] * h.scale; });
  if (team.rank() == 0) x[0] = E(RealOf<E>(1));
  team.barrier();
  return h;
}

/// sums[c] = v^H a(:, c), or without the conjugate.
template <bool Conjugate, int C, Entry E>
HEDDLE_INLINE void dot_columns(int m, const E* v, Strided<E> a, E (&sums)[C]) {
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) sums[c] = a(0, c);
  for (int i = 1; i < m; ++i) {
    const E x = conj<Conjugate>(v[i]);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) sums[c] = mul_add(x, a(i, c), sums[c]);
  }
}

/// A = (I - tau v v^H) A, for an m x n matrix and v[0] = 1. With `Conjugate`, v stands for its
/// conjugate, so that the transpose of A gets A (I - tau v v^H).
template <bool Conjugate = false, Team T, Entry E>
HEDDLE_FUNCTION void reflect(const T& team, int m, int n, const E* v, E tau, Strided<E> a) {
  share_blocks<E>(team, n, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
    const Strided<E> block = a.from(0, j);
    E sums[C];
    dot_columns<!Conjugate>(m, v, block, sums);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) sums[c] = -(sums[c] * tau);
    for (int i = 0; i < m; ++i) {
      const E x = conj<Conjugate>(v[i]);
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) block(i, c) = mul_add(x, sums[c], block(i, c));
    }
  });
  team.barrier();
}

/// A = Q T Q^H, for a Hermitian matrix with both triangles. Reflector k takes the place of column k
/// below the diagonal. `w` has space for n entries.
template <Team T, Entry E>
HEDDLE_FUNCTION void tridiagonalise(const T& team, int n, Strided<E> a, RealOf<E>* d, RealOf<E>* e,
                                    E* tau, E* w) {
  using V = RealOf<E>;
  for (int k = 0; k + 1 < n; ++k) {
    const int m = n - k - 1;
    E* const v = &a(k + 1, k);
    const Reflector<E> h = make_reflector(team, m, v);
    if (team.rank() == 0) {
      d[k] = real(a(k, k));
      e[k] = h.beta;
      tau[k] = h.tau;
    }
    if (m == 1) break;
    const Strided<E> rest = a.from(k + 1, k + 1);
    share_blocks<E>(team, m, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
      E sums[C];
      dot_columns<true>(m, v, rest.from(0, j), sums);
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) w[j + c] = conj(sums[c]) * h.tau;
    });
    team.barrier();
    E dot = conj(w[0]);
    for (int i = 1; i < m; ++i) dot = mul_add(conj(w[i]), v[i], dot);
    const E alpha = dot * h.tau * V(-0.5F);
    team.barrier();
    share(team, 0, m, [&](int i) { w[i] = mul_add(v[i], alpha, w[i]); });
    team.barrier();
    share_blocks<E>(team, m, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
      E by_v[C], by_w[C];
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) by_v[c] = -conj(w[j + c]), by_w[c] = -conj(v[j + c]);
      for (int i = 0; i < m; ++i) {
        const E x = v[i], y = w[i];
        HEDDLE_UNROLL
        for (int c = 0; c < C; ++c) {
          rest(i, j + c) = mul_add(y, by_w[c], mul_add(x, by_v[c], rest(i, j + c)));
        }
      }
    });
    team.barrier();
  }
  if (team.rank() == 0) {
    d[n - 1] = real(a(n - 1, n - 1));
    e[n - 1] = V(0);
  }
  team.barrier();
}

/// A = Q B P^H with an upper bidiagonal B, for m >= n. Q's reflector k takes the place of column k
/// from the diagonal down. P's goes to p(k + 1:, k + 1).
template <Team T, Entry E>
HEDDLE_FUNCTION void bidiagonalise(const T& team, int m, int n, Strided<E> a, RealOf<E>* d,
                                   RealOf<E>* e, E* tau_q, Strided<E> p, E* tau_p) {
  for (int k = 0; k < n; ++k) {
    const Reflector<E> left = make_reflector(team, m - k, &a(k, k));
    if (team.rank() == 0) {
      d[k] = left.beta;
      e[k] = RealOf<E>(0);
      tau_q[k] = left.tau;
    }
    const int rest = n - k - 1;
    if (rest == 0) break;
    reflect(team, m - k, rest, &a(k, k), conj(left.tau), a.from(k, k + 1));
    E* const v = &p(k + 1, k + 1);
    share(team, 0, rest, [&](int j) { v[j] = conj(a(k, k + 1 + j)); });
    team.barrier();
    const Reflector<E> right = make_reflector(team, rest, v);
    if (team.rank() == 0) {
      e[k] = right.beta;
      tau_p[k] = right.tau;
    }
    reflect<ComplexEntry<E>>(team, rest, m - k - 1, v, right.tau,
                             a.from(k + 1, k + 1).transposed());
  }
  team.barrier();
}

/// Puts n columns of the product of k reflectors in their place, as LAPACK's org2r does.
template <Team T, Entry E>
HEDDLE_FUNCTION void form_q(const T& team, int m, int n, int k, Strided<E> a, const E* tau) {
  using V = RealOf<E>;
  for (int j = n - 1; j >= 0; --j) {
    if (j < k) reflect(team, m - j, n - j - 1, &a(j, j), tau[j], a.from(j, j + 1));
    const E factor = j < k ? -tau[j] : E(V(0));
    share(team, 0, m, [&](int i) {
      a(i, j) = i == j ? E(V(1)) + factor : i < j || j >= k ? E(V(0)) : a(i, j) * factor;
    });
    team.barrier();
  }
}

/// The same for n - 1 reflectors that leave the first row alone, and start at q(1, 1).
template <Team T, Entry E>
HEDDLE_INLINE void form_bordered_q(const T& team, int n, Strided<E> q, const E* tau) {
  using V = RealOf<E>;
  share(team, 0, n, [&](int i) { q(0, i) = q(i, 0) = E(V(i == 0 ? 1 : 0)); });
  team.barrier();
  form_q(team, n - 1, n - 1, n - 1, q.from(1, 1), tau);
}

/// The sign of an orthogonal matrix's determinant. It overwrites the matrix.
template <Team T, Lanes V>
HEDDLE_FUNCTION V orientation(const T& team, int n, Strided<V> q) {
  V sign(1);
  for (int k = 0; k < n; ++k) {
    const Reflector<V> h = make_reflector(team, n - k, &q(k, k));
    sign = select((h.beta < V(0)) ^ (h.tau != V(0)), -sign, sign);
    reflect(team, n - k, n - k - 1, &q(k, k), h.tau, q.from(k, k + 1));
  }
  return sign;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
