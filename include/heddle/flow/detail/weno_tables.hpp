// The constants of WENO, derived at compile time from their definitions. They act on the jumps
// between neighbouring cells, so a constant is reproduced exactly.
#pragma once

#include <array>
#include <cstdint>

#include <heddle/simd/target.hpp>

namespace heddle::flow::detail {

/// Its coefficients, from the constant's up.
using Polynomial = std::array<double, 10>;

constexpr Polynomial derivative(const Polynomial& p) {
  Polynomial slope{};
  for (int n = 1; n < 10; ++n) slope[n - 1] = n * p[n];
  return slope;
}

/// The integral of a b from -1/2 to 1/2.
constexpr double overlap(const Polynomial& a, const Polynomial& b) {
  double sum = 0;
  for (int m = 0; m < 10; ++m) {
    for (int n = m % 2; n < 10; n += 2) sum += a[m] * b[n] / ((m + n + 1) << (m + n));
  }
  return sum;
}

/// The polynomial whose means over `cells` unit cells are 0 up to cell `jump` and 1 beyond. Cell
/// `centre` lies around x = 0. It is the derivative of the one through the running sums.
constexpr Polynomial step_response(int cells, int centre, int jump) {
  Polynomial sums{};
  for (int edge = jump + 2; edge <= cells; ++edge) {
    Polynomial term{edge - jump - 1.0};
    double scale = 1;
    for (int other = 0; other <= cells; ++other) {
      if (other == edge) continue;
      const double root = other - centre - 0.5;
      for (int n = 9; n >= 0; --n) term[n] = (n > 0 ? term[n - 1] : 0) - root * term[n];
      scale *= edge - other;
    }
    for (int n = 0; n < 10; ++n) sums[n] += term[n] / scale;
  }
  return derivative(sums);
}

/// What a unit jump adds to the centre cell's value, at that cell's upper face.
constexpr double face_weight(int cells, int centre, int jump) {
  const Polynomial p = step_response(cells, centre, jump);
  double value = 0;
  for (int n = 9; n >= 0; --n) value = value / 2 + p[n];
  return value - (centre > jump);
}

constexpr double choose(int n, int k) { return k == 0 ? 1 : choose(n - 1, k - 1) * n / k; }

/// Stencil r has the S cells from r on, of 2 S - 1. Its indicator is `unit` times the sum over a of
/// square[r][a] (sum over m >= a of form[r][a][m] jump(r, m))^2.
template <int S>
struct WenoTables {
  double linear[S];
  double value[S][S];  ///< of jump r + m, times the linear weight
  double unit;
  double square[S][S];
  double form[S][S][S];
  double centred[2 * S];

  /// The far jumps come first. Neighbouring stencils then share terms.
  HEDDLE_INLINE static constexpr int jump(int r, int m) {
    return 2 * r < S ? r + m : r + S - 2 - m;
  }
};

/// Jiang and Shu's indicator of stencil r, factorised as L D L^T.
template <int S>
constexpr void factorise_indicator(WenoTables<S>& t, int r) {
  // Constants that are equal, or are 1, should be so in every bit.
  const auto tidy = [](double x) {
    return static_cast<double>(static_cast<std::int64_t>(x * 0x1p44 + (x < 0 ? -0.5 : 0.5))) /
           0x1p44;
  };
  double gram[S][S]{};
  for (int a = 0; a < S - 1; ++a) {
    for (int m = a; m < S - 1; ++m) {
      Polynomial p = step_response(S, S - 1 - r, t.jump(r, a) - r);
      Polynomial q = step_response(S, S - 1 - r, t.jump(r, m) - r);
      for (int order = 1; order < S; ++order) {
        p = derivative(p), q = derivative(q);
        gram[a][m] += overlap(p, q);
      }
    }
  }
  if (r == 0) t.unit = gram[0][0];
  for (int a = 0; a < S - 1; ++a) {
    t.square[r][a] = tidy(gram[a][a] / t.unit);
    for (int m = a + 1; m < S - 1; ++m) {
      t.form[r][a][m] = tidy(gram[a][m] / gram[a][a]);
      for (int n = m; n < S - 1; ++n) gram[m][n] -= gram[a][m] * gram[a][n] / gram[a][a];
    }
  }
}

template <int S>
constexpr WenoTables<S> derive_weno() {
  WenoTables<S> t{};
  for (int r = 0; r < S; ++r) {
    t.linear[r] = choose(S, r) * choose(S - 1, r);
    for (int m = 0; m < S - 1; ++m) t.value[r][m] = t.linear[r] * face_weight(S, S - 1 - r, m);
    factorise_indicator(t, r);
  }
  for (int m = 0; m < 2 * S - 1 && S < 5; ++m) t.centred[m] = face_weight(2 * S, S - 1, m);
  return t;
}

template <int S>
inline constexpr WenoTables<S> weno_tables = derive_weno<S>();

}  // namespace heddle::flow::detail
