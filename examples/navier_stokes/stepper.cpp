#include "stepper.hpp"

#include <algorithm>

#include "common/coarse_solver.hpp"
#include "common/helmholtz.hpp"
#include "common/multigrid.hpp"

namespace navier_stokes {
namespace {

/// du/dt = (newest u[n + 1] - sum_j earlier[j] u[n - j]) / dt, and u[n + 1] = sum_j ahead[j] u[n -
/// j].
struct Scheme {
  double newest, earlier[3], ahead[3];
};

/// Of order 1, 2 and 3.
constexpr Scheme schemes[] = {{1, {1, 0, 0}, {1, 0, 0}},
                              {1.5, {2, -0.5, 0}, {2, -1, 0}},
                              {11.0 / 6, {3, -1.5, 1.0 / 3}, {3, -3, 1}}};

/// v = B v - minus, or without `minus`, B v.
void weigh(const Field& mass, const Vector& v, const Vector& minus = {}) {
  const std::size_t n = mass.size();
  Kokkos::parallel_for(
      Points(0, n), KOKKOS_LAMBDA(std::size_t p) {
        for (std::size_t at = p; at < 3 * n; at += n)
          v.data()[at] = mass.data()[p] * v.data()[at] - (minus.data() ? minus.data()[at] : 0);
      });
}

/// The extrapolated velocity, and all that is explicit in the momentum equation.
void extrapolate(const Scheme scheme, double dt, const std::array<Vector, 3>& velocities,
                 const std::array<Vector, 3>& convected, const Vector& guess,
                 const Vector& source) {
  const Kokkos::Array<const double*, 3> u{velocities[0].data(), velocities[1].data(),
                                          velocities[2].data()};
  const Kokkos::Array<const double*, 3> c{convected[0].data(), convected[1].data(),
                                          convected[2].data()};
  const double rate = 1 / dt;
  Kokkos::parallel_for(
      Points(0, guess.size()), KOKKOS_LAMBDA(std::size_t p) {
        double ahead = 0;
        double known = 0;
        for (int j = 0; j < 3; ++j) {
          ahead += scheme.ahead[j] * u[j][p];
          known += rate * scheme.earlier[j] * u[j][p] - scheme.ahead[j] * c[j][p];
        }
        guess.data()[p] = ahead;
        source.data()[p] = known;
      });
}

int iterations_of(const sem::CgResult& result, const char* unknown) {
  if (result.converged()) return result.iterations;
  throw heddle::Error(std::string("the solve for the ") + unknown + " ended as " +
                      std::string(to_string(result.status)) + "; try a shorter step");
}

}  // namespace

Stepper::Stepper(const heddle::mesh::Mesh& mesh, const Geometry& geometry, const Functions& scalars,
                 const Parameters& parameters)
    : parameters_(parameters),
      scalars_(scalars),
      vectors_(scalars.vectors().with_dirichlet(mesh.boundary())),
      boundary_(scalars, mesh.boundary()),
      laplacian_(Space{}, geometry),
      helmholtz_(Space{}, geometry),
      convect_(Space{}, geometry, scalars.gs()),
      curl_(Space{}, geometry),
      gradient_(Space{}, geometry),
      cdtp_(Space{}, geometry),
      multigrid_(scalars, {},
                 {.large_coarse_solver = examples::large_coarse_solver(scalars.communicator())}),
      projection_(scalars),
      pressure_cg_(scalars),
      velocity_cg_(vectors_),
      mass_(geometry.mass()),
      pressure_(geometry.make_field()),
      rhs_(geometry.make_field()) {
  for (Vector* v : {&source_, &guess_, &work_, &more_work_}) *v = geometry.make_vector();
  for (Vector& v : velocities_) v = geometry.make_vector();
  for (Vector& v : convected_) v = geometry.make_vector();
}

void Stepper::push(const Vector& next) {
  std::ranges::rotate(velocities_, velocities_.end() - 1);
  std::ranges::rotate(convected_, convected_.end() - 1);
  known_ = std::min(known_ + 1, 3);
  Kokkos::deep_copy(Space{}, velocities_[0], next);
  convect_.set_velocity(next);
  for (int c = 0; c < 3; ++c) convect_.weak(component(next, c), component(convected_[0], c));
  vectors_.apply_inverse_mass(convected_[0]);
}

void Stepper::step(const Vector& next) {
  const Scheme& scheme = schemes[known_ - 1];
  extrapolate(scheme, parameters_.dt, velocities_, convected_, guess_, source_);
  solve_pressure(next, scheme.newest / parameters_.dt);
  solve_velocity(next, scheme.newest / parameters_.dt);
  push(guess_);
}

void Stepper::curl(const Vector& v, const Vector& out) const {
  curl_(v, out);
  weigh(mass_, out);
  vectors_.apply_inverse_mass(out);
}

/// The divergence of the momentum equation, with the viscous term as -viscosity curl curl u:
/// (grad q, grad p) = (grad q, source - viscosity curl curl u) - rate (q, u . n) on the boundary.
void Stepper::solve_pressure(const Vector& next, double rate) {
  curl(guess_, more_work_);
  curl(more_work_, work_);
  combine(1, source_, -parameters_.viscosity, work_, work_);
  cdtp_(component(work_, 0), rhs_, sem::Axis::x);
  for (const sem::Axis axis : {sem::Axis::y, sem::Axis::z}) {
    cdtp_(component(work_, static_cast<int>(axis)), component(more_work_, 0), axis);
    combine(1, rhs_, 1, component(more_work_, 0), rhs_);
  }
  boundary_.add_flux(next, rhs_, -rate);
  pressure_iterations += iterations_of(
      projection_(pressure_cg_, laplacian_, multigrid_, rhs_, pressure_,
                  {.tolerance = parameters_.tolerance, .null_space = sem::NullSpace::constant}),
      "pressure");
}

/// rate u - viscosity laplacian u = source - grad p, into the guess.
void Stepper::solve_velocity(const Vector& next, double rate) {
  const sem::Coefficients<Space, double> h{.h1 = parameters_.viscosity, .h2 = rate};
  if (rate != jacobi_rate_) {
    helmholtz_.diagonal(work_, h);
    jacobi_ = std::make_unique<sem::Jacobi<Space, double>>(vectors_, work_);
    jacobi_rate_ = rate;
  }
  gradient_(pressure_, work_);
  weigh(mass_, source_, work_);
  vectors_.mask().copy(next, guess_);
  const auto apply = [&](const auto& u, const auto& out) { helmholtz_(u, out, h); };
  velocity_iterations += iterations_of(
      velocity_cg_(apply, *jacobi_, source_, guess_, {.tolerance = parameters_.tolerance / 100}),
      "velocity");
}

}  // namespace navier_stokes
