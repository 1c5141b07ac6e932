// One element's work, for a user's own kernel, in the convention of Kokkos Kernels.
// d is Basis::derivative() in the kernel's memory. No output may share memory with an input.
#pragma once

#include <type_traits>

#include <heddle/sem/detail/tensor.hpp>

namespace heddle::sem {
namespace detail {

template <class A>
using ItemOf = std::remove_cvref_t<decltype(std::declval<A&>()[0])>;

}  // namespace detail

/// A view of rank 1, an array or a pointer, with i fastest. It holds numbers, or Packs with an
/// element in each lane.
template <class A>
concept LaneArray = simd::Lanes<detail::ItemOf<A>>;

/// ur, us, ut = Dr u, Ds u, Dt u.
template <int Lx>
struct SerialGradient {
  template <LaneArray D, LaneArray In, LaneArray Out>
  HEDDLE_INLINE static void invoke(const D& d, const In& u, Out&& ur, Out&& us, Out&& ut) {
    for (int p = 0; p < Lx * Lx * Lx; ++p) {
      ur[p] = line<1, false>(d, u, p);
      us[p] = line<Lx, false>(d, u, p);
      ut[p] = line<Lx * Lx, false>(d, u, p);
    }
  }

  /// out = Dr' ur + Ds' us + Dt' ut.
  template <LaneArray D, LaneArray In, LaneArray Out>
  HEDDLE_INLINE static void transpose(const D& d, const In& ur, const In& us, const In& ut,
                                      Out&& out) {
    for (int p = 0; p < Lx * Lx * Lx; ++p) {
      out[p] = line<1, true>(d, ur, p) + line<Lx, true>(d, us, p) + line<Lx * Lx, true>(d, ut, p);
    }
  }

 private:
  template <int Stride, bool Transposed, LaneArray D, LaneArray In>
  HEDDLE_INLINE static detail::ItemOf<In> line(const D& d, const In& u, int p) {
    using V = detail::ItemOf<In>;
    const int i = p / Stride % Lx;
    V sum(0);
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
  template <LaneArray D, LaneArray G, LaneArray In, LaneArray Out>
  HEDDLE_INLINE static void invoke(const D& d, const G (&g)[6], const In& u, Out&& out) {
    using V = detail::ItemOf<In>;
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
