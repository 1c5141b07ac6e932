#pragma once

#include <cstdint>

namespace heddle::flow::detail {

/// Folds a word into a hash, by the finaliser of SplitMix64. Restart files hold its results.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  std::uint64_t x = (hash ^ word) + 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace heddle::flow::detail
