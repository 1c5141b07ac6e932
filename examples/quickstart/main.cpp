#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>
#include <iostream>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  using Space = Kokkos::DefaultExecutionSpace;

  auto mesh = heddle::mesh::box({.elements = {8, 8, 8}, .deformation = 0.1});  // or read(file)
  heddle::sem::Geometry<Space, double> geometry(Space{}, mesh, 8);
  heddle::sem::Helmholtz<Space, double, 8> helmholtz(Space{}, geometry);  // checks, then times

  auto u = geometry.coordinate(heddle::sem::Axis::x);  // a Kokkos::View, u(e, k, j, i)
  auto out = geometry.make_field();
  helmholtz(u, out, {.h1 = 1.0, .h2 = 0.5});  // each a constant or a field
  std::cout << helmholtz.describe();          // which kernel won, and by how much
}
