// The passes that keep a basis X with X' A X = I. They compute in double.
#pragma once

#include <limits>

#include <heddle/sem/detail/passes.hpp>

namespace heddle::sem::detail {

inline constexpr int max_basis = 32;

template <Real T>
using PerVector = heddle::detail::Values<T, max_basis>;

template <Real T>
struct Vectors {
  T* data;
  std::int64_t stride;
  int count;

  HEDDLE_INLINE T* operator[](int n) const { return data + n * stride; }
};

struct ProjectionScalars {
  PerVector<double> guess;  ///< X' (b - A x)
  PerVector<double> fresh;  ///< X' A d and then d' A d, for what the solve added
  PerVector<double> cosine, sine;
  double scale;  ///< that normalises the new vector, or 0 if X holds it already
};

/// Of the vectors from `first` on with v.
template <Real T>
struct Products {
  static constexpr int sums = max_sums;
  Vectors<T> basis;
  int first;
  const T* v;
  PerVector<double>* to;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    HEDDLE_UNROLL
    for (int n = 0; n < sums; ++n) {
      if (first + n < basis.count) sum[n] = mul_add(at(basis[first + n]), at(v), sum[n]);
    }
  }

  KOKKOS_FUNCTION void operator()(const heddle::detail::Values<double, sums>& sum) const {
    for (int n = 0; n < sums; ++n)
      (*to)[first + n] = simd::abs(sum[n]) < Largest<double>::infinity ? sum[n] : 0;
  }
};

/// x += X weights, with a copy.
template <Real T>
struct AddCombination {
  static constexpr int sums = 0;
  Vectors<T> basis;
  const PerVector<double>* weights;
  T* x;
  T* copy;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    V sum = at(x);
    for (int n = 0; n < basis.count; ++n) sum = mul_add(V((*weights)[n]), at(basis[n]), sum);
    at.set(x, sum);
    at.set(copy, sum);
  }
};

/// Finds the Givens rotations that make the latest change of x the first vector. The last then
/// holds only what is oldest, and can be dropped .
template <Real T>
struct PlanUpdate {
  static constexpr double ulp = std::numeric_limits<T>::epsilon();
  ProjectionScalars* scalars;
  int count;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
    ProjectionScalars& s = *scalars;
    double squared = s.fresh[count];
    for (int n = 0; n < count; ++n) squared -= s.fresh[n] * s.fresh[n];
    const bool independent = squared > simd::sqrt(ulp) * s.fresh[count];
    double tail = independent ? simd::sqrt(squared) : 0;
    s.scale = independent ? 1 / tail : 0;
    for (int n = count - 1; n >= 0; --n) {
      const double head = s.guess[n] + s.fresh[n];
      const double length = simd::sqrt(head * head + tail * tail);
      s.cosine[n] = length > 0 ? head / length : 1;
      s.sine[n] = length > 0 ? tail / length : 0;
      tail = length;
    }
  }
};

/// Makes the vector after the basis orthonormal to it, and rotates them all.
template <Real T>
struct UpdateBasis {
  static constexpr int sums = 0;
  Vectors<T> basis;
  const ProjectionScalars* scalars;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    V tail = at(basis[basis.count]);
    for (int n = 0; n < basis.count; ++n) tail = mul_add(V(-scalars->fresh[n]), at(basis[n]), tail);
    tail *= V(scalars->scale);
    for (int n = basis.count - 1; n >= 0; --n) {
      const V head = at(basis[n]);
      const V cosine(scalars->cosine[n]);
      const V sine(scalars->sine[n]);
      at.set(basis[n + 1], mul_add(cosine, tail, -(sine * head)));
      tail = mul_add(cosine, head, sine * tail);
    }
    at.set(basis[0], tail);
  }
};

}  // namespace heddle::sem::detail
