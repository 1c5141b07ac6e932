// An ideal gas, and its variables at a point.
#pragma once

#include <heddle/flow/values.hpp>

namespace heddle::flow {

struct Gas {
  double gamma = 1.4;       ///< cp / cv
  double constant = 1;      ///< R = cp - cv
  double viscosity = 0;     ///< dynamic
  double conductivity = 0;  ///< of heat
  /// If it is positive, those two hold at this temperature, and follow Sutherland's law.
  double reference_temperature = 0;
  double sutherland_temperature = 0;  ///< 110.4 K for air

  HEDDLE_INLINE bool diffuses() const { return viscosity > 0 || conductivity > 0; }
};

/// A state with what the fluxes need of it, which is worth computing once for each cell.
template <simd::Lanes V>
struct Cell {
  State<V> q;
  Triple<V> velocity;
  V pressure, sound, root_density;
};

template <simd::Lanes V>
HEDDLE_INLINE State<V> conserved(const Gas& gas, const V& density, const Triple<V>& velocity,
                                 const V& pressure) {
  using namespace detail;
  const V inner = pressure * constant<V>(1 / (gas.gamma - 1));
  return {density, product(density, velocity[0]), product(density, velocity[1]),
          product(density, velocity[2]), mad(V(0.5f) * density, dot(velocity, velocity), inner)};
}

template <simd::Lanes V>
HEDDLE_INLINE Cell<V> cell_of(const Gas& gas, const State<V>& q) {
  using namespace detail;
  const V volume = V(1) / q[0];
  const Triple<V> u{product(q[1], volume), product(q[2], volume), product(q[3], volume)};
  const V inner = mad(V(-0.5f), dot(u, Triple<V>{q[1], q[2], q[3]}), q[4]);
  const V pressure = product(constant<V>(gas.gamma - 1), inner);
  return {q, u, pressure, simd::sqrt(constant<V>(gas.gamma) * pressure * volume), simd::sqrt(q[0])};
}

template <simd::Lanes V>
HEDDLE_INLINE Cell<V> turned(const Cell<V>& cell, int axis) {
  return {turned(cell.q, axis), detail::turned(cell.velocity, axis), cell.pressure, cell.sound,
          cell.root_density};
}

/// What Sutherland's law multiplies the viscosity and the conductivity by, at a squared speed of
/// sound.
template <simd::Lanes V>
HEDDLE_INLINE V transport_factor(const Gas& gas, const V& sound_squared) {
  using namespace detail;
  if (!(gas.reference_temperature > 0)) return V(1);
  const double s = gas.sutherland_temperature / gas.reference_temperature;
  const V t = product(constant<V>(1 / (gas.gamma * gas.constant * gas.reference_temperature)),
                      sound_squared);
  return constant<V>(1 + s) * t * simd::sqrt(t) / (t + constant<V>(s));
}

/// The conserved variables, then the auxiliary ones in NASTO's order.
enum class Quantity {
  mass,
  momentum_x,
  momentum_y,
  momentum_z,
  energy,
  density,
  velocity_x,
  velocity_y,
  velocity_z,
  gamma,
  temperature,
  pressure,
  enthalpy,
  sound
};

inline constexpr int auxiliary_variables = 9;

/// The enthalpy is the total one, for a unit of mass.
template <simd::Lanes V>
HEDDLE_INLINE V value_of(const Gas& gas, const Cell<V>& cell, Quantity quantity) {
  using detail::constant;
  switch (quantity) {
    case Quantity::momentum_x:
      return cell.q[1];
    case Quantity::momentum_y:
      return cell.q[2];
    case Quantity::momentum_z:
      return cell.q[3];
    case Quantity::energy:
      return cell.q[4];
    case Quantity::velocity_x:
      return cell.velocity[0];
    case Quantity::velocity_y:
      return cell.velocity[1];
    case Quantity::velocity_z:
      return cell.velocity[2];
    case Quantity::gamma:
      return constant<V>(gas.gamma);
    case Quantity::temperature:
      return cell.pressure / (constant<V>(gas.constant) * cell.q[0]);
    case Quantity::pressure:
      return cell.pressure;
    case Quantity::enthalpy:
      return (cell.q[4] + cell.pressure) / cell.q[0];
    case Quantity::sound:
      return cell.sound;
    default:
      return cell.q[0];
  }
}

}  // namespace heddle::flow
