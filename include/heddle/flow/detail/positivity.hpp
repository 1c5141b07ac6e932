// Hu, Adams and Shu's limiter (2013). It blends a flux with Lax-Friedrichs's as far as it must for
// the density and the pressure to stay positive, at a CFL number of up to 1.
#pragma once

#include <limits>

#include <heddle/flow/gas.hpp>

namespace heddle::flow::detail {

/// Times (gamma - 1), it is the pressure.
template <Lanes V>
HEDDLE_INLINE V inner_energy(const State<V>& q) {
  const V volume = V(1) / q[0];
  const Triple<V> m{q[1], q[2], q[3]};
  const Triple<V> u{product(m[0], volume), product(m[1], volume), product(m[2], volume)};
  return mad(V(-0.5f), dot(u, m), q[4]);
}

/// factor q + rest
template <Lanes V>
HEDDLE_INLINE State<V> combined(const V& factor, const State<V>& q, State<V> rest) {
  HEDDLE_UNROLL
  for (int v = 0; v < variables; ++v) rest[v] = mad(factor, q[v], rest[v]);
  return rest;
}

/// An Euler step makes a cell the mean of itself and of one state from each face. Times the larger
/// speed of its cells, a face's two states are below - flux and above + flux.
template <Lanes V>
class Sides {
 public:
  /// For cells that are turned already.
  HEDDLE_INLINE Sides(const Gas& gas, const Cell<V>& low, const Cell<V>& high) {
    const V u = low.velocity[0], w = high.velocity[0];
    const V speed = simd::max(simd::abs(u) + low.sound, simd::abs(w) + high.sound);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v)
      below_[v] = product(speed + u, low.q[v]), above_[v] = product(speed - w, high.q[v]);
    below_[1] = below_[1] + low.pressure, below_[4] = mad(low.pressure, u, below_[4]);
    above_[1] = above_[1] - high.pressure, above_[4] = mad(-high.pressure, w, above_[4]);
    density_ = product(V(0.5f) * speed, simd::min(low.q[0], high.q[0]));
    energy_ =
        mad(constant<V>(0.5 / (gas.gamma - 1)) * speed, simd::min(low.pressure, high.pressure),
            constant<V>(32 * ulp) * (below_[4] + above_[4]));
  }

  HEDDLE_INLINE auto are_unsafe(const State<V>& flux) const {
    const V scale =
        sizeof(NumberOf<V>) == 4 ? V(1) / density_ : V(1);  // keeps the squares in range
    const auto margin = [&](const State<V>& q) HEDDLE_LAMBDA_INLINE {
      const Triple<V> m{q[1], q[2], q[3]}, scaled{scale * q[1], scale * q[2], scale * q[3]};
      return simd::min(q[0] - density_,
                       mad(scale * (q[0] + q[0]), q[4] - energy_, -dot(scaled, m)));
    };
    State<V> below, above;
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v)
      below[v] = below_[v] - flux[v], above[v] = above_[v] + flux[v];
    return simd::min(margin(below), margin(above)) < V(0);
  }

  /// The states lie at mean -+ t change, where t is 0 for Lax-Friedrichs's flux and 1 for this.
  HEDDLE_INLINE State<V> blend(const State<V>& flux) const {
    State<V> mean, safe, change;
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) {
      mean[v] = product(V(0.5f), below_[v] + above_[v]);
      safe[v] = product(V(0.5f), below_[v] - above_[v]), change[v] = flux[v] - safe[v];
    }
    const V inner = inner_energy(mean), energy = simd::min(energy_, product(V(0.5f), inner));
    const V slack = mean[0] - simd::min(density_, product(V(0.5f), mean[0]));
    const V t = slack / simd::max(simd::abs(change[0]), slack);
    const V least = simd::min(inner_energy(combined(t, change, mean)),
                              inner_energy(combined(-t, change, mean)));
    return combined(t * ((inner - energy) / (inner - simd::min(least, energy))), change, safe);
  }

 private:
  static constexpr double ulp = std::numeric_limits<NumberOf<V>>::epsilon();

  State<V> below_, above_;
  /// What the states must keep: half of the cells' least, and more than rounding can take.
  V density_, energy_;
};

template <Lanes V>
HEDDLE_INLINE State<V> limit(const Gas& gas, const Cell<V>& low, const Cell<V>& high,
                             State<V> flux) {
  const Sides<V> sides(gas, low, high);
  const auto unsafe = sides.are_unsafe(flux);
  if (__builtin_expect(simd::any(unsafe), 0)) {
    const State<V> limited = sides.blend(flux);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) flux[v] = select(unsafe, limited[v], flux[v]);
  }
  return flux;
}

}  // namespace heddle::flow::detail
