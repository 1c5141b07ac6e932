// The plain passes over vectors.
#pragma once

#include <limits>

#include <heddle/sem/detail/vector_pass.hpp>

namespace heddle::sem::detail {

template <Real T>
struct Fill {
  static constexpr int sums = 0;
  T* u;
  T value;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(u, V(value));
  }
};

/// u = a v
template <Real T>
struct Scale {
  static constexpr int sums = 0;
  T* u;
  T a;
  const T* v;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(u, V(a) * at(v));
  }
};

/// u = a u + b v + c. v may be u.
template <Real T>
struct Combine {
  static constexpr int sums = 0;
  T* u;
  T a;
  const T* v;
  T b;
  T c = 0;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(u, mul_add(V(a), at(u), mul_add(V(b), at(v), V(c))));
  }
};

/// out = a b.
template <Real T>
struct Multiply {
  static constexpr int sums = 0;
  const T* a;
  const T* b;
  T* out;

  template <Item I>
  HEDDLE_INLINE void operator()(const I& at, typename I::Value*) const {
    at.set(out, at(a) * at(b));
  }
};

/// a / b, and 0 where b is 0.
template <Lanes V>
HEDDLE_INLINE V quotient(const V& a, const V& b) {
  const auto zero = b == V(0);
  return simd::select(zero, V(0), a / simd::select(zero, V(1), b));
}

/// out = a / b, and 0 where b is 0. Without `a`, it is 1 / b.
template <Real T>
struct Divide {
  static constexpr int sums = 0;
  const T* a;
  const T* b;
  T* out;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(out, quotient(a ? at(a) : V(1), at(b)));
  }
};

/// The sums of u and of |u|.
template <Real T>
struct Moments {
  static constexpr int sums = 2;
  const T* u;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    sum[0] += at(u);
    sum[1] += simd::abs(at(u));
  }
};

/// The sum of a b, times a weight if there is one.
template <Real T>
struct Dot {
  static constexpr int sums = 1;
  const T* a;
  const T* b;
  const T* weight = nullptr;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    sum[0] = mul_add(weight ? at(weight) * at(a) : at(a), at(b), sum[0]);
  }
};

/// The largest |u|. A NaN counts as infinity, which every way to take a maximum keeps.
template <Real T>
struct Largest {
  static constexpr int sums = 1;
  static constexpr bool finds_largest = true;
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  const T* u;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* most) const {
    most[0] = simd::max(simd::min(simd::abs(at(u)), V(infinity)), most[0]);
  }
};

}  // namespace heddle::sem::detail
