// The convective and the diffusive flux through one face.
#pragma once

#include <heddle/flow/detail/positivity.hpp>
#include <heddle/flow/gas.hpp>
#include <heddle/flow/weno.hpp>

namespace heddle::flow {

/// The eigenvectors of the flux along x at Roe's average of two cells. The five fields have the
/// speeds u - c, u, u + c, u and u. For another axis, use `turned` states.
template <simd::Lanes V>
class Roe {
 public:
  /// The speed of sound comes from a sum of positive terms, not from the enthalpy.
  HEDDLE_INLINE Roe(const Gas& gas, const Cell<V>& low, const Cell<V>& high) {
    using namespace detail;
    const V whole = V(1) / (low.root_density + high.root_density);
    const V a = low.root_density * whole, b = high.root_density * whole;
    Triple<V> jump;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) {
      u_[d] = mad(a, low.velocity[d], b * high.velocity[d]);
      jump[d] = high.velocity[d] - low.velocity[d];
    }
    const V mean = mad(a * low.sound, low.sound, b * high.sound * high.sound);
    const V squared = mad(constant<V>((gas.gamma - 1) / 2) * (a * b), dot(jump, jump), mean);
    const V inverse = V(0.5f) / squared;
    density_ = low.root_density * high.root_density;
    sound_ = simd::sqrt(squared);
    half_slowness_ = product(sound_, inverse);
    half_b_ = constant<V>(gas.gamma - 1) * inverse;
    kinetic_ = product(V(0.5f), dot(u_, u_));
    enthalpy_ = mad(constant<V>(1 / (gas.gamma - 1)), squared, kinetic_);
  }

  /// The left eigenvectors times q.
  HEDDLE_INLINE State<V> project(const State<V>& q) const {
    using detail::mad;
    const V inner =
        mad(-u_[2], q[3], mad(-u_[1], q[2], mad(-u_[0], q[1], mad(kinetic_, q[0], q[4]))));
    const V sound = mad(-u_[0], q[0], q[1]) * half_slowness_;
    return {mad(half_b_, inner, -sound), mad(V(-2) * half_b_, inner, q[0]),
            mad(half_b_, inner, sound), mad(-u_[1], q[0], q[2]), mad(-u_[2], q[0], q[3])};
  }

  /// The same of a cell's flux, u q + p (0, 1, 0, 0, u), given w = project(q).
  HEDDLE_INLINE State<V> project_flux(const Cell<V>& cell, const State<V>& w) const {
    using detail::mad;
    const V u = cell.velocity[0], work = detail::product(u - u_[0], half_b_);
    return {mad(u, w[0], (work - half_slowness_) * cell.pressure),
            mad(u, w[1], V(-2) * work * cell.pressure),
            mad(u, w[2], (work + half_slowness_) * cell.pressure), u * w[3], u * w[4]};
  }

  /// The right eigenvectors times w.
  HEDDLE_INLINE State<V> expand(const State<V>& w) const {
    using detail::mad;
    const V both = w[0] + w[2], all = both + w[1], sound = sound_ * (w[2] - w[0]);
    const V energy = mad(u_[0], sound, mad(enthalpy_, both, kinetic_ * w[1]));
    return {all, mad(u_[0], all, sound), mad(u_[1], all, w[3]), mad(u_[2], all, w[4]),
            mad(u_[2], w[4], mad(u_[1], w[3], energy))};
  }

  /// Of the average, and the inverse of its speed of sound.
  HEDDLE_INLINE const V& density() const { return density_; }
  HEDDLE_INLINE V slowness() const { return half_slowness_ + half_slowness_; }

 private:
  Triple<V> u_;
  V density_, sound_, half_slowness_, half_b_, kinetic_, enthalpy_;  ///< b = (gamma - 1) / c^2
};

/// When a reconstruction is suspect: if, in one of these fields and for either wind, it differs
/// from the upwind cell's value by more than `threshold` times that value.
struct Watch {
  unsigned fields = 0;  ///< bit n for field n of Roe
  double threshold = 0.9;
};

template <simd::Lanes V>
struct FaceFlux {
  State<V> flux;
  V excess;  ///< positive if it is suspect
};

namespace detail {

HEDDLE_BEGIN_CALLBACKS
/// For cells that are turned already. It reconstructs twice the split fluxes, and halves the
/// result, which is yet to be limited.
template <int Order, Lanes V, std::invocable<int> Cells>
HEDDLE_INLINE FaceFlux<V> convect(const Gas& gas, const Cells& cells, const Watch& watch,
                                  Weights weights) {
  constexpr int r = reach(Order), s = (Order + 1) / 2;
  const Roe<V> roe(gas, cells(-1), cells(0));
  State<V> w[2 * r], f[2 * r], speed{V(0), V(0), V(0)};
  HEDDLE_UNROLL
  for (int n = -r; n < r; ++n) {
    const Cell<V> cell = cells(n);
    w[r + n] = roe.project(cell.q), f[r + n] = roe.project_flux(cell, w[r + n]);
    if (n < -s || n >= s) continue;
    speed[0] = simd::max(speed[0], simd::abs(cell.velocity[0] - cell.sound));
    speed[1] = simd::max(speed[1], simd::abs(cell.velocity[0]));
    speed[2] = simd::max(speed[2], simd::abs(cell.velocity[0] + cell.sound));
  }
  speed[3] = speed[4] = speed[1];

  // WENO's epsilon is in units of rho c, times c for the shears, so no result depends on the user's
  // units. Where cold gas meets a blast, a larger unit keeps the weights finite.
  const V mach = simd::max(speed[0], speed[2]) * roe.slowness();
  const V inverse =
      roe.slowness() / (roe.density() * simd::max(constant<V>(1e-6) * mach * (mach * mach), V(1)));
  const V shear = inverse * roe.slowness();
  // A float lacks the range for the squares of some units, so there the fluxes are scaled instead.
  constexpr bool narrow = sizeof(NumberOf<V>) == 4;
  const V first = narrow ? inverse : inverse * inverse, second = narrow ? shear : shear * shear;
  const State<V> scales{first, first, first, second, second};

  State<V> g;
  V excess = V(0);
  HEDDLE_DEVICE_UNROLL
  for (int k = 0; k < variables; ++k) {
    V up[2 * r], down[2 * r];
    const V by = scales[k], rate = narrow ? speed[k] * by : speed[k];
    HEDDLE_UNROLL
    for (int n = 0; n < 2 * r; ++n) {
      const V flux = narrow ? product(by, f[n][k]) : f[n][k];
      up[n] = mad(rate, w[n][k], flux), down[2 * r - 1 - n] = mad(-rate, w[n][k], flux);
    }
    const V scale = narrow ? V(1) : by;
    const V a = reconstruct<Order>(up, 4 * weno_epsilon, scale, weights),
            b = reconstruct<Order>(down, 4 * weno_epsilon, scale, weights);
    g[k] = product(narrow ? V(0.5f) / by : V(0.5f), a + b);
    if (watch.fields >> k & 1) {
      const V limit = constant<V>(-watch.threshold);
      excess = simd::max(excess, mad(limit, simd::abs(up[r - 1]), simd::abs(a - up[r - 1])));
      excess = simd::max(excess, mad(limit, simd::abs(down[r - 1]), simd::abs(b - down[r - 1])));
    }
  }
  return {roe.expand(g), excess};
}

/// For cells and spacings that are turned already.
template <Lanes V, std::invocable<int, int, int> Cells>
HEDDLE_INLINE State<V> diffuse(const Gas& gas, const Cells& cells,
                               const Triple<V>& inverse_spacing) {
  const Cell<V> low = cells(-1, 0, 0), high = cells(0, 0, 0);
  const auto across = [&](int y, int z, int component) HEDDLE_LAMBDA_INLINE {
    const V a = cells(-1, y, z).velocity[component] - cells(-1, -y, -z).velocity[component];
    const V b = cells(0, y, z).velocity[component] - cells(0, -y, -z).velocity[component];
    return (a + b) * (V(0.25f) * inverse_spacing[y + 2 * z]);
  };
  const auto along = [&](int d) HEDDLE_LAMBDA_INLINE { return high.velocity[d] - low.velocity[d]; };
  const V factor =
      transport_factor(gas, V(0.5f) * mad(low.sound, low.sound, high.sound * high.sound));
  const V h = inverse_spacing[0], mu = constant<V>(gas.viscosity) * factor,
          third = constant<V>(-2.0 / 3);
  const V stretch =
      mad(third, across(1, 0, 1), mad(third, across(0, 1, 2), constant<V>(4.0 / 3) * h * along(0)));
  const Triple<V> stress{product(mu, stretch), product(mu, mad(h, along(1), across(1, 0, 0))),
                         product(mu, mad(h, along(2), across(0, 1, 0)))};
  const Triple<V> twice{low.velocity[0] + high.velocity[0], low.velocity[1] + high.velocity[1],
                        low.velocity[2] + high.velocity[2]};
  // T = c^2 / (gamma R)
  const V heat = constant<V>(gas.conductivity / (gas.gamma * gas.constant)) * factor * h *
                 ((high.sound - low.sound) * (high.sound + low.sound));
  return {V(0), -stress[0], -stress[1], -stress[2], mad(V(-0.5f), dot(twice, stress), -heat)};
}

}  // namespace detail

/// Characteristic WENO with local Lax-Friedrichs splitting and a limiter for positivity, through a
/// face across Axis. cells(n) is the Cell that lies n steps above the face, from -reach(Order) to
/// reach(Order) - 1.
template <int Order, int Axis, std::invocable<int> Cells>
HEDDLE_INLINE auto convective_flux(const Gas& gas, const Cells& cells, const Watch& watch = {},
                                   Weights weights = Weights::jiang_shu) {
  static_assert(Axis >= 0 && Axis < 3, "Heddle: an axis is 0, 1 or 2");
  using V = std::remove_cvref_t<decltype(cells(0).pressure)>;
  const auto in_frame = [&](int n) HEDDLE_LAMBDA_INLINE { return turned(cells(n), Axis); };
  const FaceFlux<V> face = detail::convect<Order, V>(gas, in_frame, watch, weights);
  return FaceFlux<V>{turned_back(detail::limit(gas, in_frame(-1), in_frame(0), face.flux), Axis),
                     face.excess};
}

/// What stress and heat add to that flux, to second order. cells(i, j, k) is the Cell at those
/// offsets from the one above the face: -1 or 0 along Axis, and up to 1 along one other axis.
template <int Axis, simd::Lanes V, std::invocable<int, int, int> Cells>
HEDDLE_INLINE State<V> diffusive_flux(const Gas& gas, const Cells& cells,
                                      const Triple<V>& inverse_spacing) {
  static_assert(Axis >= 0 && Axis < 3, "Heddle: an axis is 0, 1 or 2");
  const auto in_frame = [&](int x, int y, int z) HEDDLE_LAMBDA_INLINE {
    const Triple<int> at = detail::turned(Triple<int>{x, y, z}, (3 - Axis) % 3);
    return turned(cells(at[0], at[1], at[2]), Axis);
  };
  return turned_back(detail::diffuse(gas, in_frame, detail::turned(inverse_spacing, Axis)), Axis);
}
HEDDLE_END_CALLBACKS

}  // namespace heddle::flow
