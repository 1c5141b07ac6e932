// What code that serves both a number and a Pack needs to know of either.
#pragma once

#include <cstring>
#include <limits>
#include <type_traits>

#include <heddle/simd/pack.hpp>

namespace heddle::simd {
namespace detail {

template <Lanes V>
struct Shape {
  using Number = typename V::value_type;
  static constexpr int lanes = V::size;
};

template <Lanes V>
  requires Real<V>
struct Shape<V> {
  using Number = V;
  static constexpr int lanes = 1;
};

}  // namespace detail

template <Lanes V>
using NumberOf = typename detail::Shape<V>::Number;

template <Lanes V>
inline constexpr int lanes_of = detail::Shape<V>::lanes;

template <Lanes V>
HEDDLE_INLINE NumberOf<V> lane(const V& x, [[maybe_unused]] int at) {
  if constexpr (Real<V>) {
    return x;
  } else {
    return x.raw[at];
  }
}

template <Lanes V>
HEDDLE_INLINE void set_lane(V& x, [[maybe_unused]] int at, NumberOf<V> value) {
  if constexpr (Real<V>) {
    x = value;
  } else {
    x.raw[at] = value;
  }
}

HEDDLE_BEGIN_CALLBACKS
/// The lanes value(0), value(1), ...
template <Lanes V, std::invocable<int> Value>
HEDDLE_INLINE V from_lanes(const Value& value) {
  if constexpr (Real<V>) {
    return value(0);
  } else {
    return [&]<int... At>(std::integer_sequence<int, At...>) HEDDLE_LAMBDA_INLINE {
      V x;
      x.raw = typename V::Raw{value(At)...};
      return x;
    }(std::make_integer_sequence<int, V::size>{});
  }
}
HEDDLE_END_CALLBACKS

/// The same lanes in another precision.
template <Real To, Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<To, N, Isa> convert(const Pack<T, N, Isa>& x) {
  if constexpr (std::same_as<To, T>) {
    return x;
  } else {
    Pack<To, N, Isa> result(To(0));
    if constexpr (requires { Isa::convert(x.raw, result.raw); }) {
      Isa::convert(x.raw, result.raw);
    } else {
      for (int at = 0; at < N; ++at) result.raw[at] = static_cast<To>(x[at]);
    }
    return result;
  }
}

namespace detail {

/// The largest power of two that is at most |x|, for a normal x.
template <Lanes V>
HEDDLE_INLINE V power_of_two(const V& x) {
  using T = NumberOf<V>;
  constexpr MaskLane<T> exponent = sizeof(T) == 4 ? 0x7f800000 : 0x7ff0000000000000;
  if constexpr (is_vector<lanes_of<V>>) {
    using Bits = decltype(V::mask_type::raw);
    V result;
    result.raw = reinterpret_cast<typename V::Raw>(reinterpret_cast<Bits>(x.raw) & exponent);
    return result;
  } else {
    return from_lanes<V>([&](int at) {
      T value = lane(x, at);
      MaskLane<T> bits = 0;
      __builtin_memcpy(&bits, &value, sizeof(T));
      bits &= exponent;
      __builtin_memcpy(&value, &bits, sizeof(T));
      return value;
    });
  }
}

}  // namespace detail

}  // namespace heddle::simd
