// The arithmetic roof: multiply-adds that wait for nothing.
#pragma once

#include <cmath>
#include <cstdint>

#include <heddle/core/error.hpp>
#include <heddle/simd.hpp>

#include "harness/contest.hpp"

namespace bench {

/// Twelve chains of x = 0.999 x + 0.37, which tend to 370.
template <heddle::Real T>
[[gnu::noinline]] T run_chains(std::int64_t steps) {
  using V = heddle::simd::Pack<T>;
  V chains[12], factor(0.999F), term(0.37F), total(0);
  HEDDLE_UNROLL
  for (int n = 0; n < 12; ++n) chains[n] = static_cast<T>(n);
  for (; steps > 0; --steps) {
    HEDDLE_UNROLL
    for (V& chain : chains) chain = mul_add(chain, factor, term);
  }
  HEDDLE_UNROLL
  for (const V& chain : chains) total += chain;
  return sum(total) / (12 * V::size);
}

template <heddle::Real T>
Peer peak(double flops) {
  const auto steps = static_cast<std::int64_t>(flops / (24 * heddle::simd::width<T>));
  const auto run = [steps] {
    if (!(std::abs(run_chains<T>(steps) - 370) < 0.1)) heddle::detail::fail("the chains are off");
  };
  return {"peak", {{"12 chains", run, run}}};
}

}  // namespace bench
