#include "flow/start.hpp"

#include <cmath>

#include "flow/hash.hpp"

namespace solver {
namespace {

using Point = Triple<double>;

Region in_regions(const Case& c, const Point& x) {
  for (auto n = c.start.regions.size(); n > 0; --n) {
    const Region& region = c.start.regions[n - 1];
    const auto holds = [&](int d) {
      return region.box.lower[d] < x[d] && x[d] <= region.box.upper[d];
    };
    if (!holds(0) || !holds(1) || !holds(2)) continue;
    Region state = region;
    state.density += state.amplitude * std::sin(state.wavenumber * x[0]);
    return state;
  }
  heddle::detail::fail(c.name, ": [initial_conditions] regions_number is ", c.start.regions.size(),
                       ", but none of those regions holds the cell at (", x[0], ", ", x[1], ", ",
                       x[2], ')');
}

/// The noise comes from the cell's place, so it is the same on any ranks.
Region with_noise(Region state, const flow::Leaf& leaf, const Triple<int>& cell) {
  std::uint64_t seed = mixed(0, leaf.level);
  for (int d = 0; d < 3; ++d) seed = mixed(mixed(seed, leaf.at[d]), cell[d]);
  for (int d = 0; d < 3; ++d)
    state.velocity[d] += state.s * std::ldexp(static_cast<double>(mixed(seed, d) >> 11), -53);
  return state;
}

Region vortex(const Case& c, const Point& x) {
  const Region& far = c.start.regions[0];
  const double gamma = c.scheme.gas.gamma, speed = far.velocity[0];
  const double dx = (x[0] - far.box.lower[0]) / far.s, dy = (x[1] - far.box.lower[1]) / far.s;
  const double e = std::exp((1 - dx * dx - dy * dy) / 2),
               mach_squared = speed * speed * far.density / (gamma * far.pressure);
  const double ratio = std::pow(1 - (gamma - 1) * mach_squared * e * e / 2, 1 / (gamma - 1));
  return {far.density * ratio,
          {speed * (1 - dy * e), far.velocity[1] + speed * dx * e, far.velocity[2]},
          far.pressure * std::pow(ratio, gamma)};
}

/// At a uniform temperature.
Region taylor_green(const Case& c, Point x) {
  const Region& mean = c.start.regions[0];
  for (double& coordinate : x.at) coordinate /= mean.s;
  const double speed = mean.velocity[0];
  const double pressure = mean.pressure + mean.density * speed * speed / 16 *
                                              (std::cos(2 * x[0]) + std::cos(2 * x[1])) *
                                              (std::cos(2 * x[2]) + 2);
  return {mean.density * pressure / mean.pressure,
          {speed * std::sin(x[0]) * std::cos(x[1]) * std::cos(x[2]),
           -speed * std::cos(x[0]) * std::sin(x[1]) * std::cos(x[2]), 0},
          pressure};
}

Region state_at(const Case& c, const flow::Leaf& leaf, const Triple<int>& cell, const Point& x) {
  switch (c.start.kind) {
    case Start::Kind::riemann_problem:
      return in_regions(c, x);
    case Start::Kind::uniform:
      return with_noise(c.start.regions[0], leaf, cell);
    case Start::Kind::isentropic_vortex:
      return vortex(c, x);
    default:
      return taylor_green(c, x);
  }
}

}  // namespace

std::vector<double> initial_state(const Case& c, const flow::Octree& tree, int rank) {
  const flow::BlockShape& shape = c.domain.block;
  std::vector<double> q((tree.first(rank + 1) - tree.first(rank)) * shape.size() * flow::variables);
  for (int leaf = tree.first(rank); leaf < tree.first(rank + 1); ++leaf) {
    const flow::Placement place = tree.placement(leaf);
    double* const block = &q[(leaf - tree.first(rank)) * shape.size() * flow::variables];
    for (int n = 0; n < shape.size(); ++n) {
      const Triple<int> cell = shape.cell(n);
      const Point x = place.centre(cell);
      const Region s = state_at(c, tree.leaves()[leaf], cell, x);
      if (!(s.density > 0 && s.pressure > 0)) {
        heddle::detail::fail(
            c.name,
            ": [initial_conditions_region_1] u is too large for its p, which leaves no gas at (",
            x[0], ", ", x[1], ", ", x[2], ')');
      }
      const auto state = flow::conserved(c.scheme.gas, s.density, s.velocity, s.pressure);
      for (int v = 0; v < flow::variables; ++v) block[v * shape.size() + n] = state[v];
    }
  }
  return q;
}

}  // namespace solver
