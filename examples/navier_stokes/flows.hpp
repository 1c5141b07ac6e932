// The two flows that the program knows.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <numbers>

#include "stepper.hpp"

namespace navier_stokes {

using Velocity = Kokkos::Array<double, 3>;

/// An exact solution on any domain (Ethier and Steinman, 1994).
struct Ethier {
  double viscosity;

  KOKKOS_FUNCTION Velocity operator()(double x, double y, double z, double t) const {
    constexpr double a = std::numbers::pi / 4, d = std::numbers::pi / 2;
    const double size = -a * exp(-viscosity * d * d * t);
    return {size * (exp(a * x) * sin(a * y + d * z) + exp(a * z) * cos(a * x + d * y)),
            size * (exp(a * y) * sin(a * z + d * x) + exp(a * x) * cos(a * y + d * z)),
            size * (exp(a * z) * sin(a * x + d * y) + exp(a * y) * cos(a * z + d * x))};
  }
};

/// The start of the vortex, in a periodic box of side 2 pi (Taylor and Green, 1937).
struct TaylorGreen {
  KOKKOS_FUNCTION Velocity operator()(double x, double y, double z, double) const {
    return {sin(x) * cos(y) * cos(z), -cos(x) * sin(y) * cos(z), 0};
  }
};

/// Sets v to a flow's velocity at time t.
template <std::invocable<double, double, double, double> Flow>
void sample(const Flow& flow, const std::array<Field, 3>& nodes, double t, const Vector& v) {
  const double *x = nodes[0].data(), *y = nodes[1].data(), *z = nodes[2].data();
  const std::size_t n = nodes[0].size();
  Kokkos::parallel_for(
      Points(0, n), KOKKOS_LAMBDA(std::size_t p) {
        const Velocity u = flow(x[p], y[p], z[p], t);
        for (int c = 0; c < 3; ++c) v.data()[c * n + p] = u[c];
      });
}

}  // namespace navier_stokes
