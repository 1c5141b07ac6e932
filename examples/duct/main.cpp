// Laminar flow along a duct: -div grad u = 1 on its cross-section, with u = 0 on the walls.
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

namespace sem = heddle::sem;
using Space = Kokkos::DefaultExecutionSpace;
constexpr int lx = 8;  // nodes along each edge of an element

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw std::invalid_argument("usage: duct MESH");

  // 1. The mesh, its geometry, and the continuous functions that are prescribed on the walls.
  const heddle::mesh::Mesh mesh = heddle::mesh::read(argv[1]);
  const sem::Geometry<Space, double> geometry(Space{}, mesh, lx);
  std::vector walls(mesh.boundary().begin(), mesh.boundary().end());
  std::erase_if(walls, [](const auto& face) { return face.name == "symmetry"; });
  if (walls.empty()) throw std::invalid_argument("a duct needs a wall");
  const auto functions = sem::FunctionSpace(mesh, geometry).with_dirichlet(walls);

  // 2. The right-hand side, B f. The solution starts at zero, and keeps that value on the walls.
  const auto f = geometry.make_field(), u = geometry.make_field();
  Kokkos::deep_copy(f, 1.0);
  const auto b = sem::mass(geometry, f);

  // 3. The operator, its preconditioner, and the solve.
  const sem::Helmholtz<Space, double, lx> laplacian(Space{}, geometry);
  const sem::Multigrid<Space, double, lx> multigrid(functions);
  const sem::CgResult result = sem::ConjugateGradient(functions)(laplacian, multigrid, b, u);
  if (!result.converged()) throw std::runtime_error("the solve has not converged");

  std::cout << std::setprecision(5);
  std::cout << "walls          " << walls.size() << " of " << mesh.boundary().size() << " faces\n";
  std::cout << "mean velocity  " << functions.mean(u) << '\n';
  std::cout << "peak velocity  " << functions.max_norm(u) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
