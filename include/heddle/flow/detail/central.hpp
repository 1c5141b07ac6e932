// A central flux that preserves kinetic energy (Pirozzoli 2010), and the sensor that leaves shocks
// to WENO.
#pragma once

#include <heddle/flow/gas.hpp>

namespace heddle::flow::detail {

/// What the central flux reads of a cell.
template <Lanes V>
struct Carried {
  V density;
  Triple<V> velocity;
  V pressure, enthalpy;
};

template <Lanes V>
HEDDLE_INLINE Carried<V> carried(const Gas& gas, const Cell<V>& cell) {
  const V kinetic = V(0.5f) * dot(cell.velocity, cell.velocity);
  return {cell.q[0], cell.velocity, cell.pressure,
          mad(constant<V>(1 / (gas.gamma - 1)) * cell.sound, cell.sound, kinetic)};
}

HEDDLE_BEGIN_CALLBACKS
/// Of order 4 or 6, for cells that are turned already. cells(n) is the Carried that lies n steps
/// above the face. Each pair of cells across it, l apart, adds 2 a_l ({rho} {u} (1, {u}, {H}) + {p}
/// n), where {x} is their mean and a_l the weight of the central difference.
template <int Order, Lanes V, std::invocable<int> Cells>
HEDDLE_INLINE State<V> central(const Cells& cells) {
  constexpr int r = Order / 2;
  constexpr double a[] = {r == 2 ? 2.0 / 3 : 3.0 / 4, r == 2 ? -1.0 / 12 : -3.0 / 20,
                          r == 2 ? 0 : 1.0 / 60};
  Carried<V> c[2 * r];
  V mass[2 * r];  ///< half of what passes between a cell and its partners
  HEDDLE_UNROLL
  for (int n = 0; n < 2 * r; ++n) {
    c[n] = cells(n - r);
    mass[n] = V(0);
  }
  HEDDLE_UNROLL
  for (int l = 1; l <= r; ++l) {
    HEDDLE_UNROLL
    for (int low = r - l; low < r; ++low) {
      const V density = constant<V>(a[l - 1] / 4) * (c[low].density + c[low + l].density);
      const V speed = c[low].velocity[0] + c[low + l].velocity[0];
      mass[low] = mad(density, speed, mass[low]);
      mass[low + l] = mad(density, speed, mass[low + l]);
    }
  }
  // Mirror images are added first, so nothing but pressure passes through a wall.
  State<V> flux{V(0), V(0), V(0), V(0), V(0)};
  double share = 0;
  HEDDLE_UNROLL
  for (int n = 0; n < r; ++n) {
    const Carried<V>&low = c[n], &high = c[2 * r - 1 - n];
    const V below = mass[n], above = mass[2 * r - 1 - n];
    share += a[r - 1 - n];
    flux[0] = flux[0] + (below + above);
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d)
      flux[1 + d] = mad(above, high.velocity[d], mad(below, low.velocity[d], flux[1 + d]));
    flux[1] = mad(constant<V>(share), low.pressure + high.pressure, flux[1]);
    flux[4] = mad(above, high.enthalpy, mad(below, low.enthalpy, flux[4]));
  }
  return flux;
}

/// Positive if the second difference of the density or of the pressure is over `threshold` times
/// their sum with the weights 1, 2, 1 (Jameson, Schmidt and Turkel 1981).
template <Lanes V>
HEDDLE_INLINE V kink(const Carried<V>& low, const Carried<V>& own, const Carried<V>& high,
                     double threshold) {
  const auto of = [&](const V& sum, const V& middle) HEDDLE_LAMBDA_INLINE {
    return mad(constant<V>(-threshold), mad(V(2), middle, sum), simd::abs(mad(V(-2), middle, sum)));
  };
  return simd::max(of(low.density + high.density, own.density),
                   of(low.pressure + high.pressure, own.pressure));
}

/// Positive for a cell that has a kink along any axis; or whose dilatation outweighs its vorticity
/// (Ducros and others 1999); or across which the gas turns at over the speed of sound, which could
/// cost it its pressure. beside(axis, way) gives its neighbours, and `stretch` is the largest
/// spacing over twice each axis's own.
template <Lanes V, std::invocable<int, int> Beside>
HEDDLE_INLINE V trouble(const Carried<V>& own, const V& sound, const Beside& beside,
                        const Triple<V>& stretch, double threshold) {
  Triple<Triple<V>> jump;
  V most = V(0), dilatation = V(0);
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    const Carried<V> low = beside(d, -1), high = beside(d, 1);
    most = simd::max(most, kink(low, own, high, threshold));
    HEDDLE_UNROLL
    for (int n = 0; n < 3; ++n) jump[d][n] = high.velocity[n] - low.velocity[n];
    dilatation = mad(stretch[d], jump[d][d], dilatation);
  }
  Triple<V> curl;
  HEDDLE_UNROLL
  for (int d = 0; d < 3; ++d) {
    const int y = after(d, 1), z = after(d, 2);
    curl[d] = mad(stretch[y], jump[y][z], -stretch[z] * jump[z][y]);
  }
  const V turning = dot(curl, curl);
  const V calm = mad(constant<V>(0.05 * 0.05) * sound, sound, turning);
  return simd::max(most,
                   simd::max(mad(dilatation, dilatation, -calm), mad(-sound, sound, turning)));
}

/// Positive for a face that takes WENO: if one of its two cells is troubled, or the next cell on
/// either side has a kink along its normal. So the sensor reads no more ghosts than stress does.
template <Lanes V, std::invocable<int> Cells>
HEDDLE_INLINE V face_trouble(const Cells& cells, const V& below, const V& above, double threshold) {
  return simd::max(simd::max(below, above),
                   simd::max(kink<V>(cells(-3), cells(-2), cells(-1), threshold),
                             kink<V>(cells(0), cells(1), cells(2), threshold)));
}
HEDDLE_END_CALLBACKS

}  // namespace heddle::flow::detail
