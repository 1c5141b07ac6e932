#include "flow/start.hpp"

#include <bit>
#include <cmath>

#include <heddle/flow/detail/hash.hpp>

namespace solver {
namespace {

Primitive in_regions(const Case& c, const Point& x) {
  for (auto n = c.start.regions.size(); n > 0; --n) {
    const Region& region = c.start.regions[n - 1];
    const auto holds = [&](int d) {
      return region.box.lower[d] < x[d] && x[d] <= region.box.upper[d];
    };
    if (!holds(0) || !holds(1) || !holds(2)) continue;
    Primitive state = region.state(x);
    state.density += region.amplitude * std::sin(region.wavenumber * x[0]);
    return state;
  }
  heddle::detail::fail(c.name, ": [initial_conditions] regions_number is ", c.start.regions.size(),
                       ", but none of those regions holds the cell at (", x[0], ", ", x[1], ", ",
                       x[2], ')');
}

/// The noise comes from the cell's place, so it is the same on any ranks.
Primitive with_noise(const Region& region, const Point& x) {
  using flow::detail::mixed;
  Primitive state = region.state(x);
  std::uint64_t seed = 0;
  for (const double coordinate : x.at) seed = mixed(seed, std::bit_cast<std::uint64_t>(coordinate));
  for (int d = 0; d < 3; ++d)
    state.velocity[d] += region.s * std::ldexp(static_cast<double>(mixed(seed, d) >> 11), -53);
  return state;
}

Primitive vortex(const Case& c, const Point& x) {
  const Region& region = c.start.regions[0];
  const Primitive far = region.state(x);
  const double gamma = c.scheme.gas.gamma, speed = far.velocity[0];
  const double dx = (x[0] - region.box.lower[0]) / region.s,
               dy = (x[1] - region.box.lower[1]) / region.s;
  const double e = std::exp((1 - dx * dx - dy * dy) / 2),
               mach_squared = speed * speed * far.density / (gamma * far.pressure);
  const double ratio = std::pow(1 - (gamma - 1) * mach_squared * e * e / 2, 1 / (gamma - 1));
  return {far.density * ratio,
          {speed * (1 - dy * e), far.velocity[1] + speed * dx * e, far.velocity[2]},
          far.pressure * std::pow(ratio, gamma)};
}

/// At a uniform temperature.
Primitive taylor_green(const Case& c, Point x) {
  const Primitive mean = c.start.regions[0].state(x);
  for (double& coordinate : x.at) coordinate /= c.start.regions[0].s;
  const double speed = mean.velocity[0];
  const double pressure = mean.pressure + mean.density * speed * speed / 16 *
                                              (std::cos(2 * x[0]) + std::cos(2 * x[1])) *
                                              (std::cos(2 * x[2]) + 2);
  return {mean.density * pressure / mean.pressure,
          {speed * std::sin(x[0]) * std::cos(x[1]) * std::cos(x[2]),
           -speed * std::cos(x[0]) * std::sin(x[1]) * std::cos(x[2]), 0},
          pressure};
}

Primitive state_at(const Case& c, const Point& x) {
  switch (c.start.kind) {
    case Start::Kind::riemann_problem:
      return in_regions(c, x);
    case Start::Kind::uniform:
      return with_noise(c.start.regions[0], x);
    case Start::Kind::isentropic_vortex:
      return vortex(c, x);
    default:
      return taylor_green(c, x);
  }
}

}  // namespace

// A formula may be without sense inside a solid, so the simulation judges those.
flow::State<double> initial_state(const Case& c, const Point& x) {
  const Primitive s = state_at(c, x);
  if (c.start.kind > Start::Kind::uniform && !(s.density > 0 && s.pressure > 0)) {
    heddle::detail::fail(
        c.name,
        ": [initial_conditions_region_1] u is too large for its p, which leaves no gas at (", x[0],
        ", ", x[1], ", ", x[2], ')');
  }
  return flow::conserved(c.scheme.gas, s.density, s.velocity, s.pressure);
}

}  // namespace solver
