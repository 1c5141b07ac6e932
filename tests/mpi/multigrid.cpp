// Multigrid's iterations on any number of ranks, with each solver of the coarsest level. With
// HEDDLE_TEST_SWEEPS the boxes have 10^5 elements, and the counts are printed.
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <iostream>

#include <heddle/mesh.hpp>

#include "common/coarse_solver.hpp"
#include "common/helmholtz.hpp"
#include "common/multigrid.hpp"
#include "sem/poisson.hpp"

#ifdef HEDDLE_TEST_SWEEPS
constexpr std::int64_t large = 47;
#else
constexpr std::int64_t large = 22;
#endif

TEST_CASE("multigrid's iterations stay flat") {
  using S = Kokkos::DefaultExecutionSpace;
  const examples::Communicator comm(MPI_COMM_WORLD);
  const auto [x, y] =
      GENERATE(table<std::int64_t, std::int64_t>({{8, 8}, {30 * large, 3}, {large, large}}));
  const double length = static_cast<double>(x) / static_cast<double>(y);
  const auto mesh = heddle::mesh::distribute(comm, [x = x, y = y, length] {
    return heddle::mesh::box(
        {.elements = {x, y, y}, .upper = {length, 1, 1}, .deformation = x == y ? 0.1 : 0});
  });
  for (const char* held : {"x+", "none"}) {
    const Poisson<double, S, examples::Communicator> problem(mesh, 4, side(mesh, held), comm);
    for (const auto& solver :
         {heddle::sem::MakeCoarseSolver(), examples::large_coarse_solver(comm)}) {
      const sem::Multigrid multigrid(problem.functions, {},
                                     {.search = false, .large_coarse_solver = solver});
      const auto result = problem.solve(multigrid, {}, {.tolerance = 1e-6});
      const std::string text = multigrid.describe();
      if (comm.rank() == 0) {
        std::cout << x << " x " << y << " x " << y << ", held at " << held << ": "
                  << result.iterations << " iterations;" << text.substr(text.rfind(':') + 1);
      }
      CHECK(result.converged());
      CHECK(result.iterations <= 10);
    }
  }
}

TEST_CASE("prescribed values reach the ranks that only touch their faces") {
  const examples::Communicator comm(MPI_COMM_WORLD);
  const auto mesh = heddle::mesh::distribute(comm, [] { return cube(Kind::stored); });
  check_values_on_faces(mesh, Faces(mesh.boundary()).first(comm.rank() == 0 ? 1 : 0),
                        Kokkos::DefaultExecutionSpace(), comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = Catch::Session().run(argc, argv);
  }
  MPI_Finalize();
  return status;
}
