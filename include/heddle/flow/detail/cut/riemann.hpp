// The Riemann problems at a cut cell's faces and at its wall.
#pragma once

#include <heddle/flow/gas.hpp>

namespace heddle::flow::detail {

/// HLLC along x (Toro, Spruce and Speares 1994), in the form that passes only pressure between
/// mirror images.
HEDDLE_INLINE State<double> hllc(const Cell<double>& low, const Cell<double>& high) {
  const double u = low.velocity[0], w = high.velocity[0];
  const double left = simd::min(u - low.sound, w - high.sound),
               right = simd::max(u + low.sound, w + high.sound);
  const double a = product<double>(low.q[0], left - u), b = product<double>(high.q[0], right - w);
  const double contact =
      (high.pressure - low.pressure + (product<double>(a, u) - product<double>(b, w))) / (a - b);
  const bool from_low = contact >= 0;
  const Cell<double>& cell = from_low ? low : high;
  const double speed = cell.velocity[0], wave = from_low ? left : right;
  State<double> flux;
  for (int v = 0; v < variables; ++v) flux[v] = speed * cell.q[v];
  flux[1] += cell.pressure;
  flux[4] += cell.pressure * speed;
  if (left >= 0 || right <= 0) return flux;
  const double pressure = cell.pressure + (from_low ? a : b) * (contact - speed),
               scale = 1 / (wave - contact);
  for (int v = 0; v < variables; ++v) flux[v] = scale * contact * (wave * cell.q[v] - flux[v]);
  flux[1] += scale * wave * pressure;
  flux[4] += scale * wave * pressure * contact;
  return flux;
}

/// The exact pressure behind the shock or the rarefaction that stops gas of this speed at a wall.
HEDDLE_INLINE double wall_pressure(double gamma, double density, double pressure, double speed) {
  const double squared = gamma * pressure / density, k = (gamma + 1) / 4 * speed;
  if (speed >= 0) return pressure + density * speed * (k + std::sqrt(k * k + squared));
  const double ratio = 1 + (gamma - 1) / 2 * speed / std::sqrt(squared);
  return ratio > 0 ? pressure * std::pow(ratio, 2 * gamma / (gamma - 1)) : 0;
}

}  // namespace heddle::flow::detail
