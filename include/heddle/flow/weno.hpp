// WENO reconstruction of one value at one face.
#pragma once

#include <limits>

#include <heddle/flow/detail/weno_tables.hpp>
#include <heddle/flow/values.hpp>

namespace heddle::flow {

inline constexpr int max_order = 9;

/// The cells on each side of a face that an order reads, and so the ghost layers that it needs.
HEDDLE_INLINE constexpr int reach(int order) { return order == 2 ? 2 : (order + 1) / 2; }

/// Those of Jiang and Shu (1996), or WENO-Z's (Borges and others 2008), which damp less.
enum class Weights { jiang_shu, z };

namespace detail {

inline constexpr double weno_epsilon = 1e-6;

/// Numbers in proportion to 1 / beta. Clearing the denominators spares S divisions, and is done
/// where the weights then stay finite for every beta up to 1e20.
template <int S, Lanes V>
HEDDLE_INLINE Values<V, S> inverses(const Values<V, S>& beta) {
  Values<V, S> result;
  if constexpr (20 * S * (S - 1) < std::numeric_limits<NumberOf<V>>::max_exponent10) {
    HEDDLE_UNROLL
    for (int r = 0; r < S; ++r) {
      result[r] = V(1);
      HEDDLE_UNROLL
      for (int s = 0; s < S; ++s) result[r] = s == r ? result[r] : result[r] * beta[s];
    }
  } else {
    V least = beta[0];
    HEDDLE_UNROLL
    for (int r = 1; r < S; ++r) least = simd::min(least, beta[r]);
    HEDDLE_UNROLL
    for (int r = 0; r < S; ++r) result[r] = least / beta[r];
  }
  return result;
}

/// 1 / beta^S, up to a common factor.
template <int S, Lanes V>
HEDDLE_INLINE Values<V, S> jiang_shu_weights(Values<V, S> inverse) {
  HEDDLE_UNROLL
  for (int r = 0; r < S; ++r) {
    const V squared = inverse[r] * inverse[r];
    const V even = S < 4 ? squared : squared * squared;
    inverse[r] = S % 2 == 0 ? even : even * inverse[r];
  }
  return inverse;
}

/// 1 + (tau / beta)^2, up to a common factor, with the tau of Castro, Costa and Don (2011).
template <int S, Lanes V>
HEDDLE_INLINE Values<V, S> z_weights(const Values<V, S>& beta, Values<V, S> inverse) {
  V tau = beta[0] - beta[S - 1];
  if constexpr (S == 4) tau = mad(V(3), beta[1] - beta[2], tau);
  if constexpr (S == 5) tau = mad(V(-6), beta[2], mad(V(2), beta[1] + beta[3], beta[0] + beta[4]));
  V one = product(inverse[0], beta[0]);
  if constexpr (sizeof(NumberOf<V>) == 4) {  // keeps the squares in range
    const V unit = V(1) / (one + simd::abs(tau));
    one = one * unit;
    tau = tau * unit;
  }
  HEDDLE_UNROLL
  for (int r = 0; r < S; ++r) {
    const V ratio = tau * inverse[r];
    inverse[r] = mad(ratio, ratio, one * one);
  }
  return inverse;
}

/// The upwind value less the centre cell's, from the jumps of 2 S - 1 cells. Their squares meet
/// epsilon times `scale`.
template <int S, Lanes V>
HEDDLE_INLINE V upwind_change(const V* jump, double epsilon, const V& scale, Weights kind) {
  constexpr WenoTables<S> t = weno_tables<S>;
  Values<V, S> beta;
  HEDDLE_UNROLL
  for (int r = 0; r < S; ++r) {
    beta[r] = constant<V>(epsilon / t.unit);
    HEDDLE_UNROLL
    for (int a = S - 2; a >= 0; --a) {
      V x = jump[t.jump(r, a)];
      HEDDLE_UNROLL
      for (int m = a + 1; m < S - 1; ++m)
        x = mad(constant<V>(t.form[r][a][m]), jump[t.jump(r, m)], x);
      beta[r] = mad(constant<V>(t.square[r][a]) * scale * x, x, beta[r]);
    }
  }
  const Values<V, S> inverse = inverses(beta);
  const Values<V, S> weights =
      kind == Weights::z ? z_weights(beta, inverse) : jiang_shu_weights(inverse);
  V above = V(0), below = V(0);
  HEDDLE_UNROLL
  for (int r = 0; r < S; ++r) {
    const V weight = weights[r];
    V change = constant<V>(t.value[r][0]) * jump[r];
    HEDDLE_UNROLL
    for (int m = 1; m < S - 1; ++m) change = mad(constant<V>(t.value[r][m]), jump[r + m], change);
    above = r == 0 ? weight * change : mad(weight, change, above);
    below = r == 0 ? weight : mad(constant<V>(t.linear[r]), weight, below);
  }
  return above / below;
}

/// Near 0 where the three jumps around a face are alike, and near 1 at a shock.
template <Lanes V>
HEDDLE_INLINE V roughness(const V* jump, double epsilon, const V& scale) {
  const V e = constant<V>(epsilon);
  const V a = mad(scale * jump[0], jump[0], e), b = mad(scale * jump[1], jump[1], e),
          c = mad(scale * jump[2], jump[2], e);
  return simd::max(simd::abs(b - a) / (b + a), simd::abs(c - b) / (c + b));
}

template <int Order, Lanes V>
HEDDLE_INLINE V reconstruct(const V* cells, double epsilon, const V& scale,
                            [[maybe_unused]] Weights weights) {
  constexpr int r = reach(Order), s = (Order + 1) / 2;
  [[maybe_unused]] V jump[2 * r - 1];
  HEDDLE_UNROLL
  for (int m = 0; m < 2 * r - 1; ++m) jump[m] = cells[m + 1] - cells[m];
  V change = V(0);
  if constexpr (s > 1) change = upwind_change<s>(jump, epsilon, scale, weights);
  if constexpr (Order % 2 == 0) {
    constexpr WenoTables<s> t = weno_tables<s>;
    V centred = V(0);
    HEDDLE_UNROLL
    for (int m = 0; m < 2 * s - 1; ++m)
      centred = mad(constant<V>(t.centred[m]), jump[r - s + m], centred);
    change = mad(roughness(jump + r - 2, epsilon, scale), change - centred, centred);
  }
  return cells[r - 1] + change;
}

}  // namespace detail

/// The value at the face in the middle of 2 reach(Order) cells, with the wind from the lower side.
///
/// An odd order 2 S - 1 is upwind, by default with the weights d / (epsilon + beta)^S. An even
/// order is the centred value, which gives way to the odd order below it where the data is rough.
template <int Order, simd::Lanes V>
HEDDLE_INLINE V weno(const V* cells, double epsilon = detail::weno_epsilon,
                     Weights weights = Weights::jiang_shu) {
  static_assert(Order >= 1 && Order <= max_order, "Heddle: WENO has the orders from 1 to 9");
  return detail::reconstruct<Order>(cells, epsilon, V(1), weights);
}

}  // namespace heddle::flow
