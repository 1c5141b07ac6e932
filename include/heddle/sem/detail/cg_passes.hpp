// The passes of conjugate gradients. A weight is one over the number of a point's copies, so a
// weighted sum counts each point once.
#pragma once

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

/// The sums of a b, of |a b| and of b.
template <Real T>
struct Moments {
  static constexpr int sums = 3;
  const T* a;
  const T* b;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    const V product = at(a) * at(b);
    sum[0] += product;
    sum[1] += simd::abs(product);
    sum[2] += at(b);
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

/// x += alpha p, which is the last iteration's step, then p = z + beta p, with z = scale r if
/// there is a scale.
template <Real T>
struct NextDirection {
  static constexpr int sums = 0;
  T* x;
  T* p;
  const T* z;
  const T* scale;
  T alpha, beta;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    const V old = at(p);
    at.set(x, mul_add(V(alpha), old, at(x)));
    at.set(p, mul_add(V(beta), old, scale ? at(scale) * at(z) : at(z)));
  }
};

/// r -= alpha w + mean. Returns the weighted sums of r r, of r, and of r scale r if there is a
/// scale.
template <Real T>
struct NextResidual {
  static constexpr int sums = 3;
  T* r;
  const T* w;
  const T* weight;
  const T* scale;
  T alpha, mean;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    const V next = mul_add(V(-alpha), at(w), at(r)) - V(mean);
    const V weighted = at(weight) * next;
    at.set(r, next);
    sum[0] = mul_add(weighted, next, sum[0]);
    sum[1] += weighted;
    if (scale) sum[2] = mul_add(weighted, at(scale) * next, sum[2]);
  }
};

}  // namespace heddle::sem::detail
