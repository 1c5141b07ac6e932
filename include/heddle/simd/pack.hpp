#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include <heddle/simd/detail/storage.hpp>
#include <heddle/simd/mask.hpp>
#include <heddle/simd/scalar.hpp>

namespace heddle::simd {

/// How many T fill a vector register.
template <Real T, InstructionSet Isa = Native>
inline constexpr int width = Isa::vector_bytes / static_cast<int>(sizeof(T));

/// N numbers that are computed on together. A number converts to a pack of its copies.
template <Real T, int N = width<T>, InstructionSet Isa = Native>
struct Pack {
  static_assert(N > 0 && (N & (N - 1)) == 0, "a Pack's lane count must be a power of two");

  using value_type = T;
  using mask_type = Mask<T, N, Isa>;
  using Raw = typename detail::Storage<T, N>::Type;
  static constexpr int size = N;

  Raw raw;

  Pack() = default;
  HEDDLE_INLINE Pack(T value) : Pack(value, std::make_index_sequence<N>{}) {}

  /// Needs only the alignment of T, as does `store`.
  HEDDLE_INLINE static Pack load(const T* from) {
    Pack pack;
    if constexpr (detail::is_vector<N>) {
      pack.raw = *reinterpret_cast<const typename detail::Storage<T, N>::Unaligned*>(from);
    } else {
      for (int i = 0; i < N; ++i) pack.raw[i] = from[i];
    }
    return pack;
  }

  HEDDLE_INLINE void store(T* to) const {
    if constexpr (detail::is_vector<N>) {
      *reinterpret_cast<typename detail::Storage<T, N>::Unaligned*>(to) = raw;
    } else {
      for (int i = 0; i < N; ++i) to[i] = raw[i];
    }
  }

  /// Reads n <= N numbers and no more; the other lanes are zero.
  HEDDLE_INLINE static Pack load_first(const T* from, int n) {
    Pack pack(T(0));
    if constexpr (requires { Isa::load_first(from, n, pack.raw); }) {
      Isa::load_first(from, n, pack.raw);
    } else {
      for (int i = 0; i < n; ++i) pack.raw[i] = from[i];
    }
    return pack;
  }

  /// Writes n <= N numbers and no more.
  HEDDLE_INLINE void store_first(T* to, int n) const {
    if constexpr (sizeof(Raw) == Isa::vector_bytes && requires { Isa::store_first(raw, n, to); }) {
      Isa::store_first(raw, n, to);
    } else {
      for (int i = 0; i < n; ++i) to[i] = raw[i];
    }
  }

  /// Stores past the caches where the hardware can. `to` must be aligned like a Pack, and
  /// `stream_fence` must be called before another thread reads it.
  HEDDLE_INLINE void stream(T* to) const {
    if constexpr (requires { Isa::stream(raw, to); }) {
      Isa::stream(raw, to);
    } else {
      store(to);
    }
  }

  HEDDLE_INLINE T operator[](int lane) const { return raw[lane]; }

  HEDDLE_DETAIL_LANEWISE(Pack, +, Pack, 1)
  HEDDLE_DETAIL_LANEWISE(Pack, -, Pack, 1)
  HEDDLE_DETAIL_LANEWISE(Pack, *, Pack, 1)
  HEDDLE_DETAIL_LANEWISE(Pack, /, Pack, 1)
  HEDDLE_DETAIL_LANEWISE(mask_type, <, Pack, -1)
  HEDDLE_DETAIL_LANEWISE(mask_type, <=, Pack, -1)
  HEDDLE_DETAIL_LANEWISE(mask_type, >, Pack, -1)
  HEDDLE_DETAIL_LANEWISE(mask_type, >=, Pack, -1)
  HEDDLE_DETAIL_LANEWISE(mask_type, ==, Pack, -1)
  HEDDLE_DETAIL_LANEWISE(mask_type, !=, Pack, -1)

  HEDDLE_INLINE Pack operator-() const {
    Pack result;
    if constexpr (detail::is_vector<N>) {
      result.raw = -raw;
    } else {
      for (int i = 0; i < N; ++i) result.raw[i] = -raw[i];
    }
    return result;
  }

  HEDDLE_INLINE Pack& operator+=(const Pack& other) { return *this = *this + other; }
  HEDDLE_INLINE Pack& operator-=(const Pack& other) { return *this = *this - other; }
  HEDDLE_INLINE Pack& operator*=(const Pack& other) { return *this = *this * other; }
  HEDDLE_INLINE Pack& operator/=(const Pack& other) { return *this = *this / other; }

 private:
  template <std::size_t... Lane>
  HEDDLE_INLINE Pack(T value, std::index_sequence<Lane...>)
      : raw{(static_cast<void>(Lane), value)...} {}
};

/// A number, or a Pack of numbers.
template <class V>
concept Lanes = Real<V> || (Real<typename V::value_type> && requires { typename V::mask_type; });

template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, N, Isa> mul_add(const Pack<T, N, Isa>& a, const Pack<T, N, Isa>& b,
                                      const Pack<T, N, Isa>& c) {
  Pack<T, N, Isa> result = c;
  if constexpr (requires {
                  { Isa::mul_add(a.raw, b.raw, c.raw) } -> std::same_as<decltype(result.raw)>;
                }) {
    result.raw = Isa::mul_add(a.raw, b.raw, c.raw);
  } else if constexpr (Isa::fused || detail::device_pass) {
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i) result.raw[i] = mul_add<T, Isa>(a[i], b[i], c[i]);
  } else {
    result = a * b + c;
  }
  return result;
}

template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, N, Isa> sqrt(const Pack<T, N, Isa>& a) {
  Pack<T, N, Isa> result = a;
  if constexpr (requires {
                  { Isa::sqrt(a.raw) } -> std::same_as<decltype(result.raw)>;
                }) {
    result.raw = Isa::sqrt(a.raw);
  } else {
    for (int i = 0; i < N; ++i) result.raw[i] = sqrt(a[i]);
  }
  return result;
}

template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, N, Isa> select(const Mask<T, N, Isa>& condition,
                                     const Pack<T, N, Isa>& if_true,
                                     const Pack<T, N, Isa>& if_false) {
  Pack<T, N, Isa> result;
  if constexpr (detail::is_vector<N>) {
    result.raw = condition.raw ? if_true.raw : if_false.raw;
  } else {
    for (int i = 0; i < N; ++i) result.raw[i] = condition[i] ? if_true[i] : if_false[i];
  }
  return result;
}

/// The lanes added from first to last.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE T sum(const Pack<T, N, Isa>& a) {
  T total = a[0];
  for (int i = 1; i < N; ++i) total += a[i];
  return total;
}

/// b, unless a is smaller; so a NaN in b is kept, as it is by `max`.
template <Lanes V>
HEDDLE_INLINE V min(const V& a, const V& b) {
  return select(a < b, a, b);
}

template <Lanes V>
HEDDLE_INLINE V max(const V& a, const V& b) {
  return select(a > b, a, b);
}

template <Lanes V>
HEDDLE_INLINE V abs(const V& a) {
  if constexpr (Real<V>) {
    return std::fabs(a);
  } else if constexpr (detail::is_vector<V::size>) {
    using Bits = decltype(V::mask_type::raw);
    const Bits sign = reinterpret_cast<Bits>((-V(0)).raw);
    V result;
    result.raw = reinterpret_cast<typename V::Raw>(reinterpret_cast<Bits>(a.raw) & ~sign);
    return result;
  } else {
    return select(a <= V(0), V(0) - a, a);
  }
}

/// Orders earlier `stream` stores before later stores.
template <InstructionSet Isa = Native>
void stream_fence() {
  if constexpr (requires { Isa::stream_fence(); }) Isa::stream_fence();
}

}  // namespace heddle::simd
