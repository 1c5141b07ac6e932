// One element's work, for a user's own kernel, in the convention of Kokkos Kernels.
// V is a number, or a Pack that holds an element in each lane. Arrays have i fastest, d is
// Basis::derivative() in the kernel's memory, and no output may share memory with an input.
#pragma once

#include <heddle/sem/detail/triple.hpp>

namespace heddle::sem {

/// ur, us, ut = Dr u, Ds u, Dt u.
template <int Lx>
struct SerialGradient {
  template <Real T, simd::Lanes V>
  HEDDLE_INLINE static void invoke(const T* d, const V* u, V* ur, V* us, V* ut) {
    for (int p = 0; p < Lx * Lx * Lx; ++p) {
      ur[p] = line<1, false>(d, u, p, V(0));
      us[p] = line<Lx, false>(d, u, p, V(0));
      ut[p] = line<Lx * Lx, false>(d, u, p, V(0));
    }
  }

  /// out = Dr' ur + Ds' us + Dt' ut.
  template <Real T, simd::Lanes V>
  HEDDLE_INLINE static void transpose(const T* d, const V* ur, const V* us, const V* ut, V* out) {
    for (int p = 0; p < Lx * Lx * Lx; ++p) {
      out[p] = line<1, true>(d, ur, p, V(0)) + line<Lx, true>(d, us, p, V(0)) +
               line<Lx * Lx, true>(d, ut, p, V(0));
    }
  }

 private:
  template <int Stride, bool Transposed, Real T, simd::Lanes V>
  HEDDLE_INLINE static V line(const T* d, const V* u, int p, V sum) {
    const int i = p / Stride % Lx;
    HEDDLE_UNROLL
    for (int l = 0; l < Lx; ++l) {
      const V entry(Transposed ? d[l + Lx * i] : d[i + Lx * l]);
      sum = simd::mul_add(entry, u[p + (l - i) * Stride], sum);
    }
    return sum;
  }
};

/// out = sum_ab Da' G[a, b] Db u. g holds six arrays, in the order 11, 22, 33, 12, 13, 23.
template <int Lx>
struct SerialStiffness {
  template <Real T, simd::Lanes V>
  HEDDLE_INLINE static void invoke(const T* d, const V* const (&g)[6], const V* u, V* out) {
    V du[3][Lx * Lx * Lx];
    SerialGradient<Lx>::invoke(d, u, du[0], du[1], du[2]);
    for (int p = 0; p < Lx * Lx * Lx; ++p) {
      const auto flux =
          detail::Tensor<V>::symmetric(g[0][p], g[1][p], g[2][p], g[3][p], g[4][p], g[5][p])
              .times({{du[0][p], du[1][p], du[2][p]}});
      for (int a = 0; a < 3; ++a) du[a][p] = flux[a];
    }
    SerialGradient<Lx>::transpose(d, du[0], du[1], du[2], out);
  }
};

}  // namespace heddle::sem
