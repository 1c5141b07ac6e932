// Numbers that sum up a field. These calls return when their result is ready. It is given for each
// block, so that the caller can add the blocks in an order that does not depend on their ranks.
#pragma once

#include <limits>

#include <heddle/flow/detail/reduce.hpp>
#include <heddle/flow/scheme.hpp>

namespace heddle::flow {

/// Over the fluid.
struct Totals {
  State<double> integrals;
  double kinetic_energy;
  double min_density, max_density, min_pressure;  ///< infinite where there is no fluid
  double volume = 0;

  Totals& operator+=(const Totals& other) {
    for (int v = 0; v < variables; ++v) integrals[v] += other.integrals[v];
    kinetic_energy += other.kinetic_energy;
    volume += other.volume;
    min_density = std::min(min_density, other.min_density);
    max_density = std::max(max_density, other.max_density);
    min_pressure = std::min(min_pressure, other.min_pressure);
    return *this;
  }
};

/// Whether the density and the pressure are positive and finite, as a bool or a mask.
template <simd::Lanes V>
HEDDLE_INLINE auto is_physical(const Cell<V>& cell) {
  const V least = simd::min(cell.q[0], cell.pressure), most = cell.q[0] + cell.pressure;
  return simd::select(most * V(0) == V(0), least, V(0)) > V(0);
}

/// The inverse of a cell's time step at a CFL number of 1: the sum over the axes that are not flat
/// of
/// (|u| + c) / h + 2 nu / h^2, where h is half of the spacing. nu is the kinematic viscosity, or a
/// quarter of the diffusivity at constant volume if that is more.
template <simd::Lanes V>
HEDDLE_INLINE V step_rate(const Gas& gas, const Cell<V>& cell, const Triple<double>& spacing,
                          const Triple<bool>& flat) {
  using namespace detail;
  const double diffusion =
      simd::max(gas.viscosity, gas.conductivity * (gas.gamma - 1) / gas.constant / 4);
  const V spread =
      constant<V>(2 * diffusion) * (transport_factor(gas, cell.sound * cell.sound) / cell.q[0]);
  V rate = V(0);
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    const V inverse = constant<V>((flat[d] ? 0 : 2) / spacing[d]);
    rate = mad(mad(spread, inverse, simd::abs(cell.velocity[d]) + cell.sound), inverse, rate);
  }
  return rate;
}

namespace detail::inline HEDDLE_BUILD {

template <Real T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

template <Real T>
struct Speed {
  using Number = T;
  static constexpr int count = 1, sums = 0;
  Gas gas;
  Triple<bool> flat;
  const Placement* placements;
  Field<const T> q;

  template <Lanes V>
  HEDDLE_INLINE Values<V, 1> of(const At& at) const {
    const Cell<V> cell = cell_of(gas, q.template state<V>(at));
    const V rate = step_rate(gas, cell, placements[at.block].spacing, flat);
    return {select(is_physical(cell), rate, V(T(infinity<T>)))};
  }
};

template <Real T>
struct Content {
  using Number = T;
  static constexpr int count = 10, sums = 7;
  Gas gas;
  Field<const T> q, solid, fraction;

  template <Lanes V>
  HEDDLE_INLINE Values<V, count> of(const At& at) const {
    const Cell<V> cell = cell_of(gas, q.template state<V>(at));
    const State<V>& s = cell.q;
    const V kinetic = product(V(0.5f), dot(cell.velocity, Triple<V>{s[1], s[2], s[3]}));
    Values<V, count> all{s[0], s[1], s[2], s[3], s[4], kinetic, V(1), -s[0], s[0], -cell.pressure};
    if (!solid && !fraction) return all;
    const V part = fraction ? fraction.template get<V>(at)
                            : select(solid.template get<V>(at) > V(0), V(0), V(1));
    HEDDLE_UNROLL
    for (int n = 0; n < count; ++n)
      all[n] = select(part > V(0), n < sums ? product(part, all[n]) : all[n],
                      V(n < sums ? T(0) : -T(infinity<T>)));
    return all;
  }
};

template <Real T>
struct Squares {
  using Number = T;
  static constexpr int count = variables, sums = count;
  Field<const T> x;

  template <Lanes V>
  HEDDLE_INLINE State<V> of(const At& at) const {
    State<V> all = x.template state<V>(at);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) all[v] = product(all[v], all[v]);
    return all;
  }
};

template <Real T>
struct Steepness {
  using Number = T;
  static constexpr int count = 1, sums = 0;
  Gas gas;
  Quantity quantity;
  Triple<bool> flat;
  const Placement* placements;
  Field<const T> q;

  template <Lanes V>
  HEDDLE_INLINE Values<V, 1> of(const At& at) const {
    const auto f = [&](const At& where) {
      return value_of(gas, cell_of(gas, q.template state<V>(where)), quantity);
    };
    // A velocity or a momentum may be zero. Its floor is that of a flow at the speed of sound.
    Cell<V> sonic = cell_of(gas, q.template state<V>(at));
    const V own = value_of(gas, sonic, quantity);
    for (int d = 0; d < 3; ++d)
      sonic.velocity[d] = sonic.sound, sonic.q[1 + d] = sonic.q[0] * sonic.sound;
    const V inverse =
        V(1) / mad(constant<V>(1e-12), value_of(gas, sonic, quantity), simd::abs(own));
    const Triple<double>& spacing = placements[at.block].spacing;
    V squared = V(0);
    for (int d = 0; d < 3; ++d) {
      if (flat[d]) continue;
      const V change =
          (f(at.moved(d, 1)) - f(at.moved(d, -1))) * inverse * constant<V>(spacing[0] / spacing[d]);
      squared = mad(change, change, squared);
    }
    return {simd::sqrt(squared) * constant<V>(0.5 / spacing[0])};
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// The least 1 / step_rate, or 0 for a block with a cell that is not physical.
template <ExecutionSpace Space, Real T>
std::vector<double> time_steps(const Grid<Space, T>& grid, const Gas& gas,
                               const typename Grid<Space, T>::Input& q) {
  const heddle::detail::ProfilingRegion region("flow", "time_steps");
  using namespace detail;

  const Speed<T> speed{checked(gas), grid.shape().flat, grid.device_placements(),
                       field_of(grid, q, "q")};
  std::vector<double> steps;
  for (const auto& rate : reduce(grid, access(speed.q), speed)) steps.push_back(1 / rate[0]);
  return steps;
}

/// `solid` is a signed distance, as for Residual. Or `fraction` gives each cell's part that is gas.
template <ExecutionSpace Space, Real T>
std::vector<Totals> totals(const Grid<Space, T>& grid, const Gas& gas,
                           const typename Grid<Space, T>::Input& q,
                           const typename Grid<Space, T>::Input& solid = {},
                           const typename Grid<Space, T>::Input& fraction = {}) {
  const heddle::detail::ProfilingRegion region("flow", "totals");
  using namespace detail;
  const Content<T> content{checked(gas), field_of(grid, q, "q"),
                           optional_field(grid, solid, "solid", 1),
                           optional_field(grid, fraction, "fraction", 1)};
  std::vector<Totals> all;
  for (auto x : reduce(grid, access(content.q, content.solid, content.fraction), content)) {
    for (int n = 0; n < content.sums; ++n)
      x[n] *= grid.placement(static_cast<int>(all.size())).volume();
    all.push_back({{x[0], x[1], x[2], x[3], x[4]}, x[5], -x[7], x[8], -x[9], x[6]});
  }
  return all;
}

/// Of each variable over the cells, without weights. The root of their total is NASTO's residual.
template <ExecutionSpace Space, Real T>
std::vector<State<double>> sums_of_squares(const Grid<Space, T>& grid,
                                           const typename Grid<Space, T>::Input& x) {
  const heddle::detail::ProfilingRegion region("flow", "sums_of_squares");
  using namespace detail;
  const Squares<T> squares{field_of(grid, x, "x")};
  return reduce(grid, access(squares.x), squares);
}

/// The largest |grad f| / (|f| + 1e-12 f0), by central differences, where f0 is f at the speed of
/// sound. q needs one ghost layer.
template <ExecutionSpace Space, Real T>
std::vector<double> steepness(const Grid<Space, T>& grid, const Gas& gas,
                              const typename Grid<Space, T>::Input& q, Quantity f) {
  const heddle::detail::ProfilingRegion region("flow", "steepness");
  using namespace detail;
  const Steepness<T> measure{checked(gas), f, grid.shape().flat, grid.device_placements(),
                             field_of(grid, q, "q", variables, 1)};
  std::vector<double> all;
  for (const auto& value : reduce(grid, access(measure.q), measure)) all.push_back(value[0]);
  return all;
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
