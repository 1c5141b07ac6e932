// The passes of conjugate gradients, and what one thread then does with their sums. They keep
// their scalars in the space's memory. `role` is that of detail/roles.hpp.
#pragma once

#include <heddle/sem/detail/passes.hpp>
#include <heddle/sem/detail/roles.hpp>

namespace heddle::sem::detail {

/// Once an iteration has stopped, its kernels change nothing. So the host need not look each time.
enum class CgStop { not_yet, finished, breakdown };

template <Real T>
struct CgScalars {
  static constexpr double largest = std::numeric_limits<double>::max();

  double unit = 1;          ///< by which the residual was divided
  double aim = 0;           ///< for `squared`
  double settle_above = 0;  ///< while `squared` is, x must also have stopped changing
  double unknowns = 0;
  bool singular = false;
  bool flexible = false;
  int iterations = 0;
  int limit = 0;

  CgStop stop = CgStop::not_yet;
  bool unsettled = false;  ///< it still changed when the iterations ran out
  double squared = 0;      ///< r' r
  double rho = 0;          ///< r' z
  double curvature = 0;    ///< p' A p
  T alpha = 0;
  T beta = 0;
  T step = 0;      ///< of x along p, which the next pass over x takes
  T mean = 0;      ///< what rounding has added to the residual along the null space
  T to_float = 1;  ///< brings the residual near 1

  KOKKOS_FUNCTION bool runs() const { return stop == CgStop::not_yet; }

  KOKKOS_FUNCTION void set_squared(double value) {
    squared = value;
    if (value > 0)
      to_float = static_cast<T>(simd::detail::power_of_two(simd::sqrt(unknowns / value)));
  }

  /// The flexible form makes z conjugate to p by z' A p (Notay, 2000).
  KOKKOS_FUNCTION void set_rho(double value, double z_a_p, bool first) {
    if (!first) beta = static_cast<T>(flexible ? -z_a_p / curvature : value / rho);
    rho = value;
  }
};

/// p = the prescribed part of x. Returns the sums of |x| over the free and the prescribed points.
template <Real T>
struct SplitGuess {
  static constexpr int sums = 2;
  const T* x;
  const float* role;
  T* p;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    const V prescribed = simd::select(at(role) == V(0), at(x), V(0));
    at.set(p, prescribed);
    sum[0] += simd::abs(if_free(at(role), at(x)));
    sum[1] += simd::abs(prescribed);
  }
};

template <Real T>
struct KeepOwned {
  static constexpr int sums = 0;
  T* x;
  const float* role;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(x, if_owned(at(role), at(x)));
  }
};

/// The largest magnitudes of step p and of x.
template <Real T>
struct MeasureStep {
  static constexpr int sums = 2;
  static constexpr bool finds_largest = true;
  const T* p;
  const T* x;
  T step;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* most) const {
    most[0] = simd::max(simd::abs(V(step) * at(p)), most[0]);
    most[1] = simd::max(simd::abs(at(x)), most[1]);
  }
};

/// r = scale r, masked. Returns the sums of |r| and of r r over the distinct points.
template <Real T>
struct MeasureResidual {
  static constexpr int sums = 2;
  T* r;
  const float* role;
  T scale;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    const V next = if_free(at(role), V(scale) * at(r));
    const V owned = if_owned(at(role), next);
    at.set(r, next);
    sum[0] += simd::abs(owned);
    sum[1] = mul_add(owned, owned, sum[1]);
  }
};

/// r -= alpha w + mean, masked, with a copy in float if that is wanted. Returns the sums of r r, of
/// r, and of r r / diagonal if that is given.
template <Real T>
struct NextResidual {
  static constexpr int sums = 3;
  CgScalars<T>* scalars;
  T* r;
  const T* w;
  const float* role;
  const T* inverse_diagonal;
  float* copy;
  bool first;
  bool jacobi;  // on a rank without points, its diagonal is null all the same

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    if (!scalars->runs()) return;
    V next = at(r);
    if (!first) {
      next = if_free(at(role), mul_add(V(-scalars->alpha), at(w), next) - V(scalars->mean));
      at.set(r, next);
    }
    if (copy) at.set(copy, V(scalars->to_float) * next);
    const V owned = if_owned(at(role), next);
    sum[0] = mul_add(owned, owned, sum[0]);
    sum[1] += owned;
    if (jacobi) sum[2] = mul_add(owned, at(inverse_diagonal) * next, sum[2]);
  }

  KOKKOS_FUNCTION void operator()(const heddle::detail::Values<double, 3>& sum) const {
    CgScalars<T>& s = *scalars;
    if (!s.runs()) return;
    s.set_squared(sum[0]);
    s.mean = static_cast<T>(s.singular ? sum[1] / s.unknowns : 0);
    if (jacobi) s.set_rho(sum[2], 0, first);
    if (!first && (s.squared <= s.aim || s.iterations == s.limit)) s.stop = CgStop::finished;
    if (!(s.squared <= s.largest)) s.stop = CgStop::breakdown;
  }
};

/// The sums of z r and, if w is given, of z w.
template <Real T, Real Z>
struct NextRho {
  static constexpr int sums = 2;
  CgScalars<T>* scalars;
  const Z* z;
  const T* r;
  const T* w;
  const float* role;
  bool first;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    const V owned = if_owned(at(role), at(z));
    sum[0] = mul_add(owned, at(r), sum[0]);
    if (w) sum[1] = mul_add(owned, at(w), sum[1]);
  }

  KOKKOS_FUNCTION void operator()(const heddle::detail::Values<double, 2>& sum) const {
    if (scalars->runs()) scalars->set_rho(sum[0], sum[1], first);
  }
};

/// x += step p, which is left from the last iteration, then p = z + beta p. z is first divided by
/// the diagonal or masked, where those are given.
template <Real T, Real Z>
struct NextDirection {
  static constexpr int sums = 0;
  const CgScalars<T>* scalars;
  T* x;  // none at first
  T* p;
  const Z* z;
  const T* inverse_diagonal;
  const float* role;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    if (!scalars->runs()) return;
    V next = inverse_diagonal ? at(inverse_diagonal) * at(z) : at(z);
    if (role) next = if_free(at(role), next);
    if (x) {
      const V old = at(p);
      at.set(x, mul_add(V(scalars->step), old, at(x)));
      next = mul_add(V(scalars->beta), old, next);
    }
    at.set(p, next);
  }
};

/// From p' A p.
template <Real T>
struct NextStep {
  CgScalars<T>* scalars;

  KOKKOS_FUNCTION void operator()(const heddle::detail::Values<double, 1>& sum) const {
    CgScalars<T>& s = *scalars;
    if (!s.runs()) return;
    s.curvature = sum[0];
    if (s.rho > 0 && s.curvature > 0 && s.curvature <= s.largest) {
      s.alpha = static_cast<T>(s.rho / s.curvature);
      s.step = static_cast<T>(s.unit * s.alpha);
      ++s.iterations;
    } else {
      s.stop = CgStop::breakdown;
    }
  }
};

}  // namespace heddle::sem::detail
