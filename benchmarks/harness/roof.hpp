// The memory roof: the fastest loop over some arrays that does next to no arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <heddle/core.hpp>
#include <heddle/simd.hpp>

#include "harness/contest.hpp"

namespace bench {

/// Every output gets the sum of the inputs. Outputs are aligned to cache lines.
template <heddle::Real T, std::size_t Inputs, std::size_t Outputs>
struct Streams {
  std::array<const T*, Inputs> in;
  std::array<T*, Outputs> out;
  std::int64_t size;

  static constexpr int line = 64 / sizeof(T);

  T expected(std::int64_t p) const {
    T sum = in[0][p];
    for (std::size_t n = 1; n < Inputs; ++n) sum += in[n][p];
    return sum;
  }

  template <bool NonTemporal, int LinesAhead>
  void run(std::int64_t first, std::int64_t end) const {
    using V = heddle::simd::Pack<T>;
    const auto [from, to, count] = *this;
    std::int64_t p = first;
    for (; p + line <= end; p += line) {
      if constexpr (LinesAhead > 0) {
        const std::int64_t ahead = std::min(p + LinesAhead * line, count);
        HEDDLE_UNROLL
        for (std::size_t n = 0; n < Inputs; ++n) heddle::simd::prefetch(from[n] + ahead);
      }
      HEDDLE_UNROLL
      for (int at = 0; at < line; at += V::size) {
        V sum = V::load(from[0] + p + at);
        HEDDLE_UNROLL
        for (std::size_t n = 1; n < Inputs; ++n) sum += V::load(from[n] + p + at);
        HEDDLE_UNROLL
        for (std::size_t n = 0; n < Outputs; ++n) {
          NonTemporal ? sum.stream(to[n] + p + at) : sum.store(to[n] + p + at);
        }
      }
    }
    for (; p < end; ++p) {
      for (T* array : to) array[p] = expected(p);
    }
    heddle::simd::stream_fence();
  }
};

/// Vectorised, with plain and with non-temporal stores, with and without software prefetch.
/// `owner` keeps the arrays alive.
template <heddle::ExecutionSpace Space, heddle::Real T, std::size_t Inputs, std::size_t Outputs>
Peer roof(const Streams<T, Inputs, Outputs>& streams, const std::shared_ptr<const void>& owner) {
  const auto variant = [&]<bool NonTemporal, int LinesAhead>() {
    const auto run = [streams, owner] {
      const Space space;
      const std::int64_t threads = space.concurrency();
      const std::int64_t share = (streams.size / threads / streams.line + 1) * streams.line;
      heddle::detail::launch("roof", space, threads, [=](std::int64_t t) {
        streams.template run<NonTemporal, LinesAhead>(t * share,
                                                      std::min(streams.size, (t + 1) * share));
      });
      space.fence();
    };
    const auto check = [streams, run] {
      for (T* array : streams.out) std::fill_n(array, streams.size, T(-7));
      run();
      for (std::int64_t p = 0; p < streams.size; ++p) {
        if (streams.out.back()[p] != streams.expected(p)) heddle::detail::fail("at point ", p);
      }
    };
    return Runner{heddle::detail::concat(NonTemporal ? "non-temporal" : "plain", " stores",
                                         LinesAhead > 0 ? ", prefetch" : ""),
                  run, check};
  };
  return {
    "roof",
    {variant.template operator()<false, 0>(), variant.template operator()<false, 8>(),
     variant.template operator()<true, 0>(), variant.template operator()<true, 8>()}
  };
}

}  // namespace bench
