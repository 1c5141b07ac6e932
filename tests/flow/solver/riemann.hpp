// The exact solution of a Riemann problem for gamma = 1.4.
#pragma once

#include <cmath>

struct Side {
  double density, velocity, pressure;

  double sound() const { return std::sqrt(1.4 * pressure / density); }

  /// By how much the gas slows in a wave that brings it to the pressure p.
  double slowing(double p) const {
    return p > pressure ? (p - pressure) / std::sqrt(1.2 * density * (p + pressure / 6))
                        : 5 * sound() * (std::pow(p / pressure, 1.0 / 7) - 1);
  }

  /// On the left of the contact, along x / t = speed.
  double density_at(double speed, double p, double u) const {
    const double ratio = p / pressure, c = sound();
    if (ratio > 1)
      return speed < velocity - c * std::sqrt((6 * ratio + 1) / 7)
                 ? density
                 : density * (6 * ratio + 1) / (ratio + 6);
    const double fan = std::fmin(std::fmax(speed, velocity - c), u - c * std::pow(ratio, 1.0 / 7));
    return density * std::pow((5 + (velocity - fan) / c) / 6, 5);
  }
};

struct Riemann {
  Side left, right;
  double pressure = 0, velocity = 0;  ///< at the contact

  Riemann(const Side& a, const Side& b) : left(a), right(b) {
    for (int power = 20; power > -70; --power) {
      const double next = pressure + std::ldexp(1, power);
      if (a.slowing(next) + b.slowing(next) + b.velocity - a.velocity < 0) pressure = next;
    }
    velocity = a.velocity - a.slowing(pressure);
  }

  double density(double speed) const {
    if (speed < velocity) return left.density_at(speed, pressure, velocity);
    return Side{right.density, -right.velocity, right.pressure}.density_at(-speed, pressure,
                                                                           -velocity);
  }
};
