// Numbered registers, of a type that may have no size.
#pragma once

#include <concepts>

#include <heddle/blas/isa.hpp>

HEDDLE_BEGIN_SHARED
namespace heddle::blas::detail {

template <class Ops>
concept FixedWidth = VectorOperations<Ops> && requires { typename Ops::PackIsa; };

/// A sizeless vector cannot be an array's element, but it can be pointed to.
template <VectorOperations Ops>
struct Indirect {
  typename Ops::V* const* all;
  HEDDLE_CPU_INLINE typename Ops::V& operator[](int n) const HEDDLE_STREAMABLE { return *all[n]; }
};

/// Calls use(r) with N uninitialised vectors r[n], or else scalars.
template <VectorOperations Ops, int N, bool Scalars = false, std::copy_constructible Use>
HEDDLE_CPU_INLINE void with_registers(const Use& use) HEDDLE_STREAMABLE {
  using V = typename Ops::V;
  if constexpr (Scalars) {
    typename Ops::Scalar r[N];
    use(r);
  } else if constexpr (FixedWidth<Ops>) {
    V r[N];
    use(r);
  } else {
    static_assert(N <= 32);
    V a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7;
    V c0, c1, c2, c3, c4, c5, c6, c7, d0, d1, d2, d3, d4, d5, d6, d7;
    V* const all[] = {&a0, &a1, &a2, &a3, &a4, &a5, &a6, &a7, &b0, &b1, &b2,
                      &b3, &b4, &b5, &b6, &b7, &c0, &c1, &c2, &c3, &c4, &c5,
                      &c6, &c7, &d0, &d1, &d2, &d3, &d4, &d5, &d6, &d7};
    const Indirect<Ops> r{all};
    use(r);
  }
}

}  // namespace heddle::blas::detail
HEDDLE_END_SHARED
