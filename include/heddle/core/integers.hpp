// Arithmetic on sizes, for host and device code. It needs no Kokkos.
#pragma once

#include <concepts>
#include <cstdint>

#include <heddle/core/annotations.hpp>

namespace heddle::detail {

template <std::integral I, std::integral J>
HEDDLE_INLINE constexpr auto ceil_div(I size, J unit) {
  return (size + unit - 1) / unit;
}

template <std::integral I, std::integral J>
HEDDLE_INLINE constexpr auto round_up(I size, J unit) {
  return ceil_div(size, unit) * unit;
}

/// As std::min, which device code cannot call.
template <std::integral I>
HEDDLE_INLINE constexpr I lesser(I x, I y) {
  return x < y ? x : y;
}

/// Term n of a reproducible random sequence: SplitMix64 (Steele, Lea and Flood, 2014).
HEDDLE_INLINE constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t bits = ((seed << 40) + n + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
  return bits ^ bits >> 31;
}

/// The same as a number in [0, 1), which a float holds exactly.
HEDDLE_INLINE constexpr float random_fraction(std::uint64_t seed, std::uint64_t n) {
  return static_cast<float>(static_cast<int>(random_bits(seed, n) >> 41)) * 0x1p-23F;
}

}  // namespace heddle::detail
