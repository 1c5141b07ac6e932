#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <heddle/tune/policy.hpp>

namespace heddle::tune {

/// Stands for a size that is known only at run time.
inline constexpr int dynamic = 0;

/// Calls f(std::integral_constant<int, size>), or with `dynamic` if the size is not in Range.
/// For an exclusive range the caller has checked that it is.
template <Sizes Range, class F>
  requires std::invocable<F, std::integral_constant<int, Range.count() ? Range.first : dynamic>>
void with_size(int size, F&& f) {
  const bool found = [&]<int... Step>(std::integer_sequence<int, Step...>) {
    return ((size == Range.first + Step &&
             (f(std::integral_constant<int, Range.first + Step>{}), true)) ||
            ...);
  }(std::make_integer_sequence<int, Range.count()>{});
  if constexpr (!Range.exclusive) {
    if (!found) f(std::integral_constant<int, dynamic>{});
  }
}

/// The power of four that a size rounds up to. Problems in one bucket share a search.
constexpr std::uint64_t size_bucket(std::int64_t size) {
  const std::uint64_t bound = std::bit_ceil(static_cast<std::uint64_t>(size));
  return std::countr_zero(bound) % 2 == 0 ? bound : 2 * bound;
}

}  // namespace heddle::tune
