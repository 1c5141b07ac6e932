// Between a batch in a view and the matrices that a kernel of yours holds in the lanes of packs.
#pragma once

#include <cstdint>

#include <heddle/core/kokkos.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::batched {

/// What a thread of the space should compute on: a full pack on a CPU, and a number on a GPU.
template <ExecutionSpace Space, Real T>
using LanesFor = std::conditional_t<heddle::detail::on_host<Space>, simd::Pack<T>, T>;

/// Lane n of x gets a(first + n, :, :). Lanes past the batch repeat its last matrix.
template <AnyView A, simd::Lanes V, int M, int N>
HEDDLE_INLINE void load_lanes(const A& a, std::int64_t first, V (&x)[M][N]) {
  const std::int64_t last = static_cast<std::int64_t>(a.extent(0)) - 1;
  HEDDLE_UNROLL
  for (int at = 0; at < M * N; ++at) {
    x[at / N][at % N] = simd::from_lanes<V>(
        [&](int lane) { return a(first + lane < last ? first + lane : last, at / N, at % N); });
  }
}

/// The reverse, which drops the lanes past the batch.
template <simd::Lanes V, int M, int N, AnyView A>
HEDDLE_INLINE void store_lanes(const V (&x)[M][N], const A& a, std::int64_t first) {
  for (int lane = 0;
       lane < simd::lanes_of<V> && first + lane < static_cast<std::int64_t>(a.extent(0)); ++lane) {
    HEDDLE_UNROLL
    for (int at = 0; at < M * N; ++at)
      a(first + lane, at / N, at % N) = simd::lane(x[at / N][at % N], lane);
  }
}

}  // namespace heddle::batched
