// One arithmetic for a matrix's entries: real or complex, and of one matrix or one in each lane.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include <heddle/blas/strided.hpp>
#include <heddle/core/integers.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

using heddle::detail::ceil_div;
using heddle::detail::lesser;
using heddle::detail::round_up;
using simd::abs;
using simd::any;
using simd::lane;
using simd::Lanes;
using simd::lanes_of;
using simd::max;
using simd::min;
using simd::mul_add;
using simd::NumberOf;
using simd::select;
using simd::sqrt;

/// The complex type of all dense kernels. Of plain numbers, it is laid out as the standard's
/// complex numbers and Kokkos's are.
template <Lanes V>
struct Cx {
  V re, im;

  Cx() = default;
  HEDDLE_INLINE explicit Cx(const V& real, const V& imaginary = V(0)) : re(real), im(imaginary) {}

  HEDDLE_INLINE bool operator==(const Cx& x) const
    requires Real<V>
  {
    return re == x.re && im == x.im;
  }
  HEDDLE_INLINE Cx operator-() const { return Cx(-re, -im); }
  HEDDLE_INLINE Cx operator+(const Cx& x) const { return Cx(re + x.re, im + x.im); }
  HEDDLE_INLINE Cx operator-(const Cx& x) const { return Cx(re - x.re, im - x.im); }
  HEDDLE_INLINE Cx operator*(const V& x) const { return Cx(re * x, im * x); }
  HEDDLE_INLINE Cx operator*(const Cx& x) const {
    return Cx(mul_add(-im, x.im, re * x.re), mul_add(im, x.re, re * x.im));
  }
};

template <class E>
concept ComplexEntry = std::same_as<E, Cx<decltype(E::re)>>;

template <class E>
concept Entry = Lanes<E> || ComplexEntry<E>;

template <Entry E>
HEDDLE_INLINE auto real(const E& x) {
  if constexpr (ComplexEntry<E>) {
    return x.re;
  } else {
    return x;
  }
}

template <Entry E>
using RealOf = decltype(real(std::declval<E>()));

/// An entry of one matrix.
template <class S>
concept Scalar = Entry<S> && Real<RealOf<S>>;

template <Entry E>
inline constexpr int parts = ComplexEntry<E> ? 2 : 1;

/// The entry that a number, a pack or a library's complex number is laid out as.
template <std::copyable X>
struct LaidOut {
  using type = Cx<typename X::value_type>;
};

template <std::copyable X>
  requires Lanes<X>
struct LaidOut<X> {
  using type = X;
};

template <std::copyable X>
using EntryFor = typename LaidOut<X>::type;

/// A scalar as a caller spells it: float, double, or any library's complex number of those.
template <class X>
concept GivenScalar = Real<X> || Real<typename X::value_type>;

template <std::copyable X>
HEDDLE_INLINE EntryFor<X> to_entry(const X& x) {
  if constexpr (Lanes<X>) {
    return x;
  } else {
    return EntryFor<X>(x.real(), x.imag());
  }
}

template <std::copyable X>
HEDDLE_INLINE X from_entry(const EntryFor<X>& x) {
  if constexpr (Lanes<X>) {
    return x;
  } else {
    return X(x.re, x.im);
  }
}

HEDDLE_BEGIN_CALLBACKS
/// Applies f to each part of the entries.
template <std::copy_constructible F, Entry E, std::same_as<E>... More>
HEDDLE_INLINE auto by_parts(const F& f, const E& x, const More&... more) {
  if constexpr (ComplexEntry<E>) {
    return Cx(f(x.re, more.re...), f(x.im, more.im...));
  } else {
    return f(x, more...);
  }
}
HEDDLE_END_CALLBACKS

template <bool Conjugate = true, Entry E>
HEDDLE_INLINE E conj(const E& x) {
  if constexpr (Conjugate && ComplexEntry<E>) {
    return E(x.re, -x.im);
  } else {
    return x;
  }
}

template <Scalar S>
HEDDLE_INLINE S conj_if(bool wanted, const S& x) {
  return ComplexEntry<S> && wanted ? conj(x) : x;
}

template <Lanes V>
HEDDLE_INLINE Cx<V> mul_add(const Cx<V>& a, const V& b, const Cx<V>& c) {
  return Cx<V>(mul_add(a.re, b, c.re), mul_add(a.im, b, c.im));
}

template <Lanes V>
HEDDLE_INLINE Cx<V> mul_add(const Cx<V>& a, const Cx<V>& b, const Cx<V>& c) {
  return Cx<V>(mul_add(-a.im, b.im, mul_add(a.re, b.re, c.re)),
               mul_add(a.im, b.re, mul_add(a.re, b.im, c.im)));
}

template <std::copyable M, Lanes V>
HEDDLE_INLINE Cx<V> select(const M& mask, const Cx<V>& a, const Cx<V>& b) {
  return Cx<V>(select(mask, a.re, b.re), select(mask, a.im, b.im));
}

/// |x|^2 + sum
template <Entry E>
HEDDLE_INLINE RealOf<E> add_square(const E& x, const RealOf<E>& sum) {
  if constexpr (ComplexEntry<E>) {
    return mul_add(x.im, x.im, mul_add(x.re, x.re, sum));
  } else {
    return mul_add(x, x, sum);
  }
}

template <Entry E>
HEDDLE_INLINE RealOf<E> square(const E& x) {
  if constexpr (ComplexEntry<E>) {
    return mul_add(x.im, x.im, x.re * x.re);
  } else {
    return x * x;
  }
}

/// |re| + |im|, by which LAPACK picks its pivots.
template <Entry E>
HEDDLE_INLINE RealOf<E> abs1(const E& x) {
  if constexpr (ComplexEntry<E>) {
    return abs(x.re) + abs(x.im);
  } else {
    return abs(x);
  }
}

/// The same entry in all lanes of an E.
template <Entry E, Entry X>
HEDDLE_INLINE E broadcast(const X& x) {
  if constexpr (ComplexEntry<X>) {
    return E(x.re, x.im);
  } else {
    return E(x);
  }
}

template <Entry E>
HEDDLE_INLINE auto lane_of(const E& x, int at) {
  return by_parts([at](const RealOf<E>& part) { return lane(part, at); }, x);
}

HEDDLE_BEGIN_CALLBACKS
/// The entry whose lanes are value(0), value(1), ...
template <Entry E, std::invocable<int> Value>
HEDDLE_INLINE E gather(const Value& value) {
  if constexpr (ComplexEntry<E>) {
    return E(gather<RealOf<E>>([&](int at) HEDDLE_LAMBDA_INLINE { return value(at).re; }),
             gather<RealOf<E>>([&](int at) HEDDLE_LAMBDA_INLINE { return value(at).im; }));
  } else {
    return simd::from_lanes<E>(value);
  }
}
HEDDLE_END_CALLBACKS

template <Lanes V>
using MaskOf = decltype(V(0) < V(0));

template <Lanes V>
inline constexpr NumberOf<V> ulp = std::numeric_limits<NumberOf<V>>::epsilon();

template <Lanes V>
inline constexpr NumberOf<V> least_normal = std::numeric_limits<NumberOf<V>>::min();

template <Lanes V>
inline constexpr NumberOf<V> largest = std::numeric_limits<NumberOf<V>>::max();

template <Lanes V>
inline constexpr NumberOf<V> not_a_number = std::numeric_limits<NumberOf<V>>::quiet_NaN();

/// A sum of squares below this may have lost digits. In a scaled matrix it is as good as zero.
template <Lanes V>
inline constexpr NumberOf<V> least_square = least_normal<V> / ulp<V>;

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
