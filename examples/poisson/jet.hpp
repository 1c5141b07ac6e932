#pragma once

#include <cmath>

#include <heddle/mesh/point.hpp>

namespace poisson {

using heddle::mesh::Point;

/// A function's value, gradient and Laplacian at one point. Arithmetic follows the chain rule.
struct Jet {
  double value = 0;
  Point gradient{};
  double laplacian = 0;

  /// The function p -> slope . p
  static Jet linear(Point slope, Point p) { return {dot(slope, p), slope}; }

  friend Jet operator+(double a, const Jet& f) { return {a + f.value, f.gradient, f.laplacian}; }
  friend Jet operator*(double a, const Jet& f) {
    return {a * f.value, a * f.gradient, a * f.laplacian};
  }
  friend Jet operator+(const Jet& f, const Jet& g) {
    return {f.value + g.value, f.gradient + g.gradient, f.laplacian + g.laplacian};
  }
  friend Jet operator-(const Jet& f, const Jet& g) { return f + -1 * g; }
  friend Jet operator*(const Jet& f, const Jet& g) {
    return {f.value * g.value, f.value * g.gradient + g.value * f.gradient,
            f.value * g.laplacian + 2 * dot(f.gradient, g.gradient) + g.value * f.laplacian};
  }
  friend Jet sin(const Jet& f) {
    const double sine = std::sin(f.value), cosine = std::cos(f.value);
    return {sine, cosine * f.gradient, cosine * f.laplacian - sine * dot(f.gradient, f.gradient)};
  }
};

}  // namespace poisson
