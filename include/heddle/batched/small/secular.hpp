// The secular equation 1 + sum z_i^2 / (p_i - x) = 0, with a root in each lane. For singular values
// the poles are the squares of d, and else d itself. Whatever the matrix's type, it is in double.
#pragma once

#include <heddle/batched/small/common.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The distance from the pole of `origin` to that of d, without cancellation.
template <bool Squares, Lanes V>
HEDDLE_INLINE V pole_distance(const V& d, const V& origin) {
  return Squares ? (d - origin) * (d + origin) : d - origin;
}

/// A root, as its distance from the nearer pole.
template <Lanes V>
struct Root {
  V origin, offset;
};

/// What the roots of a matrix in T are found to.
template <Real T>
inline constexpr double root_tolerance = sizeof(T) == 4 ? ulp<T> / 8.0 : ulp<T>;

/// k poles, whose d rise strictly, with weights z^2 > 0 that add up to `total`.
template <bool Squares>
struct Secular {
  int k;
  const double *d, *weights;
  double total;
  double tolerance;  ///< the precision of the matrix

  /// Roots `first` and on. Root j lies above pole j. A team shares the sums of a single root.
  template <Lanes V, Team T = OneThread>
  HEDDLE_FUNCTION Root<V> roots(int first, const T& team = {}) const {
    const auto from = [&](const double* values, int shift) {
      return simd::from_lanes<V>(
          [&](int at) { return values[first + at + shift < k ? first + at + shift : k - 1]; });
    };
    const V below = from(d, 0), above = from(d, 1);
    const auto last = below == above;
    const V gap = select(last, V(2.001 * total), pole_distance<Squares>(above, below));
    const V weight_below = from(weights, 0), weight_above = select(last, V(0), from(weights, 1));

    // The sign in the middle tells the nearer pole. The first guess is exact in the two beside it.
    V x = gap * V(0.5);
    Sums<V> at = sums(team, first, below, x);
    const auto left = (at.value() >= V(0)) | last;
    const V origin = select(left, below, above), far = select(left, gap, -gap);
    V low = select(left, V(0), -x), high = select(left, x, V(0));
    V next = model(at.value() + (weight_below - weight_above) / x,
                   select(left, weight_below, weight_above),
                   select(left, weight_above, weight_below), far);
    x = select(left, x, -x);

    auto done = V(0) != V(0);
    for (int step = 0; step < 200; ++step) {
      const auto inside = (next >= low) & (next <= high) & (next != V(0));
      const V change = next - x;
      x = select(done, x, select(inside, next, (low + high) * V(0.5)));
      // Convergence is quadratic, so a short step need not be checked.
      if (step > 0) done = done | (inside & (change * change <= x * x * V(tolerance / 16)));
      if (!any(!done)) break;

      at = sums(team, first, origin, x);
      const V f = at.value();
      low = select(f < V(0), x, low);
      high = select(f > V(0), x, high);
      const auto at_noise = abs(f) <= (V(1) + at.up - at.down) * V(tolerance);
      const auto closed_in = high - low <= abs(x) * V(2 * ulp<V>);
      done = done | at_noise | closed_in;
      // Li's middle way (1994): each side as one pole, with its value and slope.
      const V near_slope = select(left, at.down_slope, at.up_slope),
              far_slope = select(left, at.up_slope, at.down_slope);
      const V to_far = far - x;
      next = model(mul_add(x, near_slope, mul_add(-to_far, far_slope, f)), x * x * near_slope,
                   to_far * to_far * far_slope, far);
    }
    return {origin, x};
  }

 private:
  /// Over the poles below x, and those above.
  template <Lanes V>
  struct Sums {
    V down = V(0), up = V(0), down_slope = V(0), up_slope = V(0);
    HEDDLE_INLINE V value() const { return V(1) + down + up; }
  };

  /// The small terms come first.
  template <Team T, Lanes V>
  HEDDLE_FUNCTION Sums<V> sums(const T& team, int first, const V& origin, const V& x) const {
    const auto inverse = [&](int i) HEDDLE_LAMBDA_INLINE {
      return V(1) / (pole_distance<Squares>(V(d[i]), origin) - x);
    };
    const auto add = [&](int i, const V& by, V& sum, V& slope) HEDDLE_LAMBDA_INLINE {
      sum = mul_add(V(weights[i]), by, sum);
      slope = mul_add(V(weights[i]) * by, by, slope);
    };
    Sums<V> s;
    for (int i = team.rank(); i <= first; i += team.size())
      add(i, inverse(i), s.down, s.down_slope);
    for (int i = k - 1 - team.rank(); i >= first + lanes_of<V>; i -= team.size())
      add(i, inverse(i), s.up, s.up_slope);
    for (int i = first + 1; i < first + lanes_of<V> && i < k; ++i) {
      const V by = inverse(i);
      add(i, min(by, V(0)), s.down, s.down_slope);
      add(i, max(by, V(0)), s.up, s.up_slope);
    }
    if constexpr (Real<V>) {
      s = {team.sum(s.down), team.sum(s.up), team.sum(s.down_slope), team.sum(s.up_slope)};
    }
    return s;
  }

  /// The root between 0 and `at` of c - near / x + far / (at - x).
  template <Lanes V>
  HEDDLE_INLINE static V model(const V& c, const V& near, const V& far, const V& at) {
    const V sum = mul_add(c, at, far + near), other = mul_add(c, at, far - near);
    const V root = sqrt(mul_add(other, other, V(4) * near * far));
    const auto plus = sum > V(0);
    return select(plus, V(2) * near * at, sum - root) / select(plus, sum + root, c + c);
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
