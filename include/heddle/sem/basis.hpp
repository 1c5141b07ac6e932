#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include <heddle/core/error.hpp>

namespace heddle::sem {

inline constexpr int max_lx = 128;

enum class Nodes { gauss_lobatto, gauss };

/// The Lagrange polynomials h_l through lx Legendre quadrature nodes on [-1, 1], on the host.
/// A matrix M(i, l) is stored at i + rows * l, as in Nek5000 and Neko.
class Basis {
 public:
  explicit Basis(int lx, Nodes kind = Nodes::gauss_lobatto) {
    if (lx < 2 || lx > max_lx) {
      heddle::detail::fail("lx must be from 2 to ", max_lx, ", but is ", lx);
    }
    find_nodes(lx, kind);
    differentiate();
  }

  int size() const { return static_cast<int>(nodes_.size()); }

  /// Ascending, and exactly symmetric about 0.
  std::span<const double> nodes() const { return nodes_; }
  std::span<const double> weights() const { return weights_; }

  /// D(i, l) = h_l'(z_i).
  std::span<const double> derivative() const { return derivative_; }

  /// J(i, l) = h_l(points[i]).
  std::vector<double> interpolation(std::span<const double> points) const {
    std::vector<double> matrix;
    matrix.reserve(points.size() * nodes_.size());
    for (int l = 0; l < size(); ++l) {
      for (const double x : points) {
        Wide value = 1;
        for (int m = 0; m < size(); ++m) {
          if (m != l) value *= (Wide{x} - nodes_[m]) / (Wide{nodes_[l]} - nodes_[m]);
        }
        matrix.push_back(static_cast<double>(value));
      }
    }
    return matrix;
  }

 private:
  using Wide = long double;

  struct Legendre {
    Wide value = 1;     // P_n(x)
    Wide previous = 0;  // P_(n-1)(x)

    Legendre(int n, Wide x) {
      for (int k = 1; k <= n; ++k) {
        const Wide next = ((2 * k - 1) * x * value - (k - 1) * previous) / k;
        previous = value;
        value = next;
      }
    }
  };

  /// Newton's method from Chebyshev's nodes: on P_lx for Gauss, on (1 - x^2) P'_(lx-1) for Lobatto.
  void find_nodes(int lx, Nodes kind) {
    const bool lobatto = kind == Nodes::gauss_lobatto;
    const int n = lobatto ? lx - 1 : lx;
    nodes_.resize(lx);
    weights_.resize(lx);
    for (int i = 0; 2 * i < lx; ++i) {
      Wide x =
          -std::cos(std::numbers::pi_v<Wide> * (lobatto ? i / Wide(n) : (i + 0.75) / (n + 0.5)));
      if (2 * i + 1 == lx) x = 0;
      Wide weight = 0;
      for (int step = 0; step < 12; ++step) {
        const Legendre p(n, x);
        const Wide bubble = n * (p.previous - x * p.value);  // (1 - x^2) P_n'
        weight = lobatto ? 2 / (n * lx * p.value * p.value) : 2 * (1 - x * x) / (bubble * bubble);
        x += lobatto ? bubble / (n * lx * p.value) : -p.value * (1 - x * x) / bubble;
      }
      nodes_[lx - 1 - i] = static_cast<double>(-x);
      nodes_[i] = static_cast<double>(x);
      weights_[i] = weights_[lx - 1 - i] = static_cast<double>(weight);
    }
  }

  /// For the nodes as they are rounded, where fields are sampled. The diagonal makes each row sum
  /// to zero, so that constants have no derivative.
  void differentiate() {
    const int n = size();
    const auto gap = [&](int i, int l) { return Wide{nodes_[i]} - nodes_[l]; };
    std::vector<Wide> product(n, 1);
    for (int i = 0; i < n; ++i) {
      for (int l = 0; l < n; ++l) product[i] *= l == i ? 1 : gap(i, l);
    }
    derivative_.resize(nodes_.size() * nodes_.size());
    for (int i = 0; i < n; ++i) {
      Wide sum = 0;
      for (int l = 0; l < n; ++l) {
        const Wide entry = l == i ? 0 : product[i] / product[l] / gap(i, l);
        derivative_[i + n * l] = static_cast<double>(entry);
        sum += entry;
      }
      derivative_[i + n * i] = static_cast<double>(-sum);
    }
  }

  std::vector<double> nodes_, weights_, derivative_;
};

namespace detail {

/// M(i, l) at i + rows * l becomes M(i, l) at l + columns * i.
inline std::vector<double> transposed(std::span<const double> matrix, std::size_t rows) {
  std::vector<double> result(matrix.size());
  const std::size_t columns = matrix.size() / rows;
  for (std::size_t n = 0; n < matrix.size(); ++n)
    result[n / rows + columns * (n % rows)] = matrix[n];
  return result;
}

}  // namespace detail
}  // namespace heddle::sem
