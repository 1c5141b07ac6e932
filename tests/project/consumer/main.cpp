// Built with no flags at all, so this also runs the portable kernels without optimisation.
#include <heddle/comm.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

namespace sem = heddle::sem;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  using Space = Kokkos::DefaultHostExecutionSpace;
  const Space space;
  const auto mesh = heddle::mesh::box({.elements = {2, 2, 2}, .deformation = 0.1});
  const sem::Geometry<Space, double> geometry(space, mesh, 4);
  const heddle::comm::GatherScatter<Space> gs(space, mesh.global_ids(4));
  const sem::Mask<Space> mask(space, gs, 4, mesh.boundary());
  const sem::Helmholtz<Space, double, 4> laplacian(space, geometry);

  // Laplace's equation, with the boundary values of x.
  const auto exact = geometry.coordinate(sem::Axis::x);
  const auto u = geometry.make_field(), b = geometry.make_field(), diagonal = geometry.make_field();
  laplacian.diagonal(diagonal);
  mask.copy(exact, u);
  const sem::ConjugateGradient<Space, double> cg(space, gs, mask);
  const auto result = cg(laplacian, sem::Jacobi<Space, double>(space, gs, diagonal), b, u);
  return result.converged() && std::abs(u(0, 2, 2, 2) - exact(0, 2, 2, 2)) < 1e-3 ? 0 : 1;
}
