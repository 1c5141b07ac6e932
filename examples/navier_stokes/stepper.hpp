// The incompressible Navier-Stokes equations by the Pn-Pn splitting (Tomboulides, Lee and Orszag,
// 1997), with third-order backward differences and extrapolation, BDF3/EXT3. The velocity is
// prescribed on all of the mesh's boundary.
#pragma once

#include <array>
#include <memory>

#include <heddle/mesh/mesh.hpp>
#include <heddle/sem.hpp>

#include "common/ranks.hpp"

namespace navier_stokes {

namespace sem = heddle::sem;
using Space = Kokkos::DefaultExecutionSpace;
using Communicator = examples::Communicator;
using Geometry = sem::Geometry<Space, double>;
using Functions = sem::FunctionSpace<Space, double, Communicator>;
using Field = sem::Field<Space, double>;
using Vector = sem::VectorField<Space, double>;

inline Field component(const Vector& v, int c) {
  return Kokkos::subview(v, c, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
}

using Points = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::size_t>>;

/// out = a u + b v
template <heddle::AnyView View>
void combine(double a, const View& u, double b, const View& v, const View& out) {
  Kokkos::parallel_for(
      Points(0, out.size()),
      KOKKOS_LAMBDA(std::size_t p) { out.data()[p] = a * u.data()[p] + b * v.data()[p]; });
}

struct Parameters {
  double viscosity = 0;
  double dt = 0;
  double tolerance = 0;  ///< of the linear solves
};

class Stepper {
 public:
  /// Collective, as its calls are.
  Stepper(const heddle::mesh::Mesh& mesh, const Geometry& geometry, const Functions& scalars,
          const Parameters& parameters);

  /// Takes `next` as the velocity one step later. Call it once to start, or three times to start at
  /// full order.
  void push(const Vector& next);

  /// `next` holds the velocity on the boundary  at the end of the step.
  void step(const Vector& next);

  /// The continuous curl.
  void curl(const Vector& v, const Vector& out) const;

  const Vector& velocity() const { return velocities_[0]; }
  const Field& pressure() const { return pressure_; }

  /// Of all steps so far.
  int pressure_iterations = 0;
  int velocity_iterations = 0;

 private:
  /// Only the usual order gets kernels of its own, which keeps the compile time short.
  static constexpr heddle::Sizes usual{8, 8};

  void solve_pressure(const Vector& next, double rate);
  void solve_velocity(const Vector& next, double rate);

  Parameters parameters_;
  Functions scalars_, vectors_;
  sem::Surface<Space, double, Communicator> boundary_;
  sem::Helmholtz<Space, double> laplacian_;
  sem::VectorHelmholtz<Space, double, usual> helmholtz_;
  sem::ConvectScalar<Space, double, usual> convect_;
  sem::Curl<Space, double, usual> curl_;
  sem::Opgrad<Space, double, usual> gradient_;
  sem::Cdtp<Space, double, usual> cdtp_;
  sem::Multigrid<Space, double, sem::usual_sizes, Communicator> multigrid_;
  sem::Projection<Space, double, Communicator> projection_;
  sem::ConjugateGradient<Space, double, Communicator> pressure_cg_, velocity_cg_;
  std::unique_ptr<sem::Jacobi<Space, double>> jacobi_;
  double jacobi_rate_ = 0;

  int known_ = 0;                                 // earlier velocities
  std::array<Vector, 3> velocities_, convected_;  // the latest first
  Vector source_, guess_, work_, more_work_;
  Field mass_, pressure_, rhs_;
};

}  // namespace navier_stokes
