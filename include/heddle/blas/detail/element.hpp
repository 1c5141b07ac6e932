// What a matrix may hold inside a kernel: numbers, complex ones, and packs.
#pragma once

#include <heddle/blas/detail/entry.hpp>
#include <heddle/blas/teams.hpp>
#include <heddle/core/complex.hpp>

namespace heddle::blas::detail {

/// With a Pack, each lane is a matrix of its own.
template <class E>
concept Element = simd::Lanes<E> || Complex<E>;

/// x y, or zero without a look at y where x is zero.
template <Entry E>
HEDDLE_INLINE E scaled(const E& x, const E& y) {
  return select(x == E(0), E(0), x * y);
}

template <Team T, Entry E>
HEDDLE_INLINE E team_sum(const T& team, const E& x) {
  return by_parts(
      [&](const RealOf<E>& part) {
        return simd::from_lanes<RealOf<E>>([&](int at) { return team.sum(lane(part, at)); });
      },
      x);
}

}  // namespace heddle::blas::detail
