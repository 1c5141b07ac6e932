// One arithmetic for what a matrix may hold inside a kernel: numbers, complex ones, and packs.
#pragma once

#include <heddle/blas/teams.hpp>
#include <heddle/core/complex.hpp>
#include <heddle/simd/pack.hpp>

namespace heddle::blas::detail {

/// With a Pack, each lane is a matrix of its own.
template <class E>
concept Element = simd::Lanes<E> || Complex<E>;

/// a b + c
template <Element E>
HEDDLE_INLINE E multiply_add(const E& a, const E& b, const E& c) {
  using simd::mul_add;
  if constexpr (Complex<E>) {
    return {mul_add(-a.imag(), b.imag(), mul_add(a.real(), b.real(), c.real())),
            mul_add(a.imag(), b.real(), mul_add(a.real(), b.imag(), c.imag()))};
  } else {
    return mul_add(a, b, c);
  }
}

template <bool Conjugate, Element E>
HEDDLE_INLINE E conjugate_if(const E& x) {
  if constexpr (Conjugate && Complex<E>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

/// x y, or zero without a look at y where x is zero.
template <Element E>
HEDDLE_INLINE E scaled(const E& x, const E& y) {
  if constexpr (Complex<E>) {
    return x == E(0) ? E(0) : multiply_add(x, y, E(0));
  } else {
    return simd::select(x == E(0), E(0), x * y);
  }
}

template <Team T, Element E>
HEDDLE_INLINE E team_sum(const T& team, E x) {
  if constexpr (Real<E>) {
    x = team.sum(x);
  } else if constexpr (Complex<E>) {
    x.real() = team.sum(x.real());
    x.imag() = team.sum(x.imag());
  } else {
    for (int lane = 0; lane < E::size; ++lane) x.raw[lane] = team.sum(x[lane]);
  }
  return x;
}

}  // namespace heddle::blas::detail
