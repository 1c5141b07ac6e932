// Small least-squares fits, as weights on the data.
#pragma once

#include <vector>

#include <heddle/flow/values.hpp>

namespace heddle::flow::detail {

/// The coefficients that fit data y best, as the sum over n of result[n] y[n]. rows[n] has the
/// basis functions at point n. One that adds less than `least` to those before it is left out.
template <int N>
std::vector<Values<double, N>> least_squares(std::vector<Values<double, N>> rows,
                                             const std::vector<double>& weights, double least) {
  const auto weight = [&](std::size_t n) { return weights.empty() ? 1 : weights[n]; };
  double a[N][N]{}, inverse[N];  // the normal equations, then their L D L^T
  for (std::size_t n = 0; n < rows.size(); ++n) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j <= i; ++j) a[i][j] += weight(n) * rows[n][i] * rows[n][j];
    }
  }
  for (int k = 0; k < N; ++k) {
    inverse[k] = a[k][k] > least ? 1 / a[k][k] : 0;
    for (int i = N - 1; i > k; --i) {
      const double factor = a[i][k] * inverse[k];
      for (int j = k + 1; j <= i; ++j) a[i][j] -= factor * a[j][k];
      a[i][k] = factor;
    }
  }
  for (std::size_t n = 0; n < rows.size(); ++n) {
    Values<double, N>& x = rows[n];
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < i; ++j) x[i] -= a[i][j] * x[j];
    }
    for (int i = N - 1; i >= 0; --i) {
      x[i] *= weight(n) * inverse[i];
      for (int j = i + 1; j < N; ++j) x[i] -= a[j][i] * x[j];
    }
  }
  return rows;
}

}  // namespace heddle::flow::detail
