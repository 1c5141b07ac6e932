// What lies beyond the sides of the domain.
#pragma once

#include <optional>

#include <heddle/flow/octree.hpp>
#include <heddle/flow/scheme.hpp>

namespace heddle::flow {

struct Boundary {
  enum class Kind {
    extrapolation,  ///< ghosts copy the last cell
    inflow,         ///< ghosts hold `state`
    wall,           ///< inviscid: ghosts mirror the cells, with the normal momentum reversed
    outlet,         ///< subsonic gas leaves at `pressure`
    far_field,      ///< waves leave, and `state` enters
    no_slip,        ///< a wall that slides at `velocity`
    mirror          ///< ghosts mirror the cells as they are, for a function to go on from
  };

  Kind kind = Kind::extrapolation;
  State<double> state = {};
  double pressure = 0;
  Triple<double> velocity = {0, 0, 0};
  double temperature = 0;  ///< of a wall without slip, or 0 if no heat passes it

  HEDDLE_INLINE bool is_wall() const { return kind == Kind::wall || kind == Kind::no_slip; }
  HEDDLE_INLINE bool mirrors() const { return is_wall() || kind == Kind::mirror; }
  HEDDLE_INLINE bool has_state() const { return kind == Kind::inflow || kind == Kind::far_field; }
};

/// The low and the high side of x, then those of y and z. A periodic axis has no use for its own.
using Boundaries = Values<Boundary, 6>;

namespace detail {

inline constexpr const char* side_names[] = {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};

/// Whether anything flows through or along a side.
inline bool is_bounded(const Domain& domain, int side) {
  return !domain.block.flat[side / 2] && !domain.periodic[side / 2];
}

template <Real To, Real From>
HEDDLE_INLINE State<To> as(const State<From>& q) {
  return {To(q[0]), To(q[1]), To(q[2]), To(q[3]), To(q[4])};
}

/// By the linearised Riemann problem between a cell and the free stream. `way` leads out along x.
HEDDLE_INLINE State<double> far_field(const Gas& gas, const Cell<double>& own,
                                      const Cell<double>& far, int way) {
  const double out = way * own.velocity[0], far_out = way * far.velocity[0];
  if (out >= own.sound) return own.q;
  if (far_out <= -far.sound) return far.q;
  const double impedance = own.q[0] * own.sound;
  const double pressure = simd::max((own.pressure + far.pressure + impedance * (out - far_out)) / 2,
                                    simd::min(own.pressure, far.pressure) / 2);
  const double speed = out + (own.pressure - pressure) / impedance;
  const Cell<double>& upwind = speed > 0 ? own : far;
  const double density = upwind.q[0] * std::pow(pressure / upwind.pressure, 1 / gas.gamma);
  return conserved(gas, density,
                   Triple<double>{way * speed, upwind.velocity[1], upwind.velocity[2]}, pressure);
}

/// Gas that comes back in does so from rest at the outlet's pressure, with the entropy that it has.
HEDDLE_INLINE State<double> outlet(const Gas& gas, const Cell<double>& own, double pressure,
                                   int way) {
  const double out = way * own.velocity[0];
  if (out >= own.sound) return own.q;
  if (out >= 0) return conserved(gas, own.q[0], own.velocity, pressure);
  const double mach = simd::min(-out / own.sound, 1.0);
  pressure *= std::pow(1 + (gas.gamma - 1) / 2 * mach * mach, gas.gamma / (1 - gas.gamma));
  const Triple<double> velocity{-way * mach * own.sound, own.velocity[1], own.velocity[2]};
  return conserved(gas, own.q[0] * std::pow(pressure / own.pressure, 1 / gas.gamma), velocity,
                   pressure);
}

/// The wall's temperature is the geometric mean of the two, which keeps the ghost's positive.
HEDDLE_INLINE State<double> no_slip(const Gas& gas, const Boundary& wall, const Cell<double>& own) {
  Triple<double> velocity;
  for (int d = 0; d < 3; ++d) velocity[d] = 2 * wall.velocity[d] - own.velocity[d];
  const double ratio =
      wall.temperature > 0 ? value_of(gas, own, Quantity::temperature) / wall.temperature : 1;
  return conserved(gas, own.q[0] * ratio * ratio, velocity, own.pressure);
}

/// A ghost's state, from that of the cell that it copies or mirrors. `way` leads out along `axis`.
template <Real T>
HEDDLE_INLINE State<T> beyond(const Gas& gas, const Boundary& side, int axis, int way, State<T> q) {
  using Kind = Boundary::Kind;
  if (side.kind == Kind::extrapolation || side.kind == Kind::mirror) return q;
  if (side.kind == Kind::inflow) return as<T>(side.state);
  if (side.kind == Kind::wall) {
    q[1 + axis] = -q[1 + axis];
    return q;
  }
  if (side.kind == Kind::no_slip) return as<T>(no_slip(gas, side, cell_of(gas, as<double>(q))));
  const Cell<double> own = cell_of(gas, flow::turned(as<double>(q), axis));
  const State<double> ghost =
      side.kind == Kind::outlet
          ? outlet(gas, own, side.pressure, way)
          : far_field(gas, own, cell_of(gas, flow::turned(side.state, axis)), way);
  return as<T>(turned_back(ghost, axis));
}

inline void check_sides(const Boundaries& sides, const std::optional<Gas>& gas,
                        const Domain& domain) {
  using Kind = Boundary::Kind;
  for (int n = 0; n < 6; ++n) {
    const Boundary& side = sides[n];
    if (!is_bounded(domain, n)) continue;
    if (!gas &&
        (side.kind == Kind::outlet || side.kind == Kind::far_field || side.kind == Kind::no_slip))
      fail("the side ", side_names[n], " needs the option gas");
    if (side.kind == Kind::outlet && !(side.pressure > 0 && std::isfinite(side.pressure)))
      fail("the outlet at ", side_names[n], " needs a positive pressure, but has ", side.pressure);
    if (side.has_state() && !(side.state[0] > 0 && inner_energy(side.state) > 0))
      fail("the state at ", side_names[n], " needs a positive density and pressure");
    if (side.kind == Kind::no_slip && !(side.velocity[n / 2] == 0 && side.temperature >= 0))
      fail("the wall at ", side_names[n],
           " may only slide along itself, and needs a temperature of at least 0");
  }
}

/// A side at which gas enters below the speed of sound, opposite to mere extrapolation and with no
/// other side that sets a pressure. Such a flow drifts away.
inline std::optional<int> ill_posed_inflow(const Boundaries& sides, const Gas& gas,
                                           const Domain& domain) {
  using Kind = Boundary::Kind;
  std::optional<int> found;
  for (int n = 0; n < 6; ++n) {
    if (!is_bounded(domain, n)) continue;
    if (sides[n].kind == Kind::outlet || sides[n].kind == Kind::far_field) return std::nullopt;
    if (sides[n].kind != Kind::inflow || sides[n ^ 1].kind != Kind::extrapolation) continue;
    const Cell<double> cell = cell_of(gas, sides[n].state);
    const double inward = (n % 2 ? -1 : 1) * cell.velocity[n / 2];
    if (inward > 0 && std::sqrt(dot(cell.velocity, cell.velocity)) < 0.999 * cell.sound) found = n;
  }
  return found;
}

}  // namespace detail
}  // namespace heddle::flow
