#pragma once

#include <heddle/blas/isa.hpp>
#include <heddle/simd/detail/registers.hpp>
#include <heddle/simd/pack.hpp>

namespace heddle::blas::detail {

/// The vectors of an instruction set that has a Pack.
template <Real T, simd::InstructionSet Isa, int N = simd::width<T, Isa>>
struct PackVectors {
  using Scalar = T;
  using V = simd::Pack<T, N, Isa>;
  using PackIsa = Isa;

  HEDDLE_CPU_INLINE static constexpr int width() { return N; }
  HEDDLE_CPU_INLINE static V load(const T* from) { return V::load(from); }
  HEDDLE_CPU_INLINE static V load_first(const T* from, int n) { return V::load_first(from, n); }
  HEDDLE_CPU_INLINE static void store(V v, T* to) { v.store(to); }
  HEDDLE_CPU_INLINE static void store_first(V v, T* to, int n) { v.store_first(to, n); }
  HEDDLE_CPU_INLINE static V splat(T x) { return x; }
  HEDDLE_CPU_INLINE static V mul(V a, V b) { return a * b; }
  HEDDLE_CPU_INLINE static V mul_add(V a, V b, V c) { return simd::detail::accumulate(a, b, c); }
  HEDDLE_CPU_INLINE static V mul_add_scalar(V a, T x, V c) { return simd::mul_add(a, V(x), c); }
  HEDDLE_CPU_INLINE static void keep(V& v) { simd::detail::keep(v); }
};

}  // namespace heddle::blas::detail
