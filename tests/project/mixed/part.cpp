// Compiled twice, for two CPUs, as the function PART. It uses each family on the same types.
#include <heddle/batched.hpp>
#include <heddle/blas.hpp>
#include <heddle/comm.hpp>
#include <heddle/flow.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#ifndef PART
#define PART part
#endif

/// A sum of errors.
double PART() {
  using Space = Kokkos::DefaultHostExecutionSpace;
  namespace flow = heddle::flow;
  const Space space;
  const Kokkos::View<double**, Space> a("a", 40, 40), c("c", 40, 40);
  Kokkos::deep_copy(a, 1.0);
  heddle::blas::Gemm<Space, double>(space, {40, 40, 40})(a, a, c);
  double error = std::abs(heddle::eigh(c).w(39) - 1600);

  const auto mesh = heddle::mesh::box({.elements = {2, 2, 2}, .deformation = 0.1});
  const heddle::sem::Geometry<Space, double> geometry(space, mesh, 5);
  const auto x = geometry.coordinate(heddle::sem::Axis::x), out = geometry.make_field();
  heddle::sem::Helmholtz<Space, double, 5>(space, geometry)(x, out);
  heddle::comm::GatherScatter<Space>(space, mesh.global_ids(5))(out);
  error += std::abs(out(0, 4, 4, 4));

  const flow::Octree tree({.block = {{16, 16, 4}}}, {{0, {0, 0, 0}}});
  const flow::Grid<Space, double> grid(space, tree.domain().block, tree.placements());
  const auto q = grid.make_field(2), rates = grid.make_field();
  Kokkos::deep_copy(q, 1.0);
  flow::conserved(grid, {}, q, q);
  flow::Ghosts<Space, double>(grid, tree, {}, {.depth = 2})(q);
  flow::Residual<Space, double, 3>(grid, {.order = 3})(q, rates);
  return error + flow::sums_of_squares(grid, rates)[0][4];
}
