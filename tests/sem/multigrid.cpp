#include <catch2/generators/catch_generators_range.hpp>

#include <heddle/mesh/read.hpp>

#include "common/kershaw.hpp"
#include "common/multigrid.hpp"
#include "sem/poisson.hpp"
#include "support/data.hpp"
#include "support/thread_communicator.hpp"

namespace multigrid_tests {

using heddle::mesh::box;
using heddle::mesh::Mesh;
using Multigrid = sem::Multigrid<Space, double>;
const sem::MultigridOptions untimed{.search = false};

/// Of a solve whose answer is Jacobi's.
int iterations(const Poisson<>& problem, const sem::Coefficients<Space, double>& h = {},
               const sem::MultigridOptions& options = untimed) {
  REQUIRE(problem.solve(problem.jacobi(h), h, {.tolerance = 1e-9}).converged());
  const std::vector expected(problem.x.data(), problem.x.data() + problem.x.size());
  const auto result = problem.solve(Multigrid(problem.functions, h, options), h);
  CHECK(result.converged());
  CHECK(difference(problem.x, expected) < 1e-6);
  return result.iterations;
}

TEST_CASE("multigrid takes few iterations at every order") {
  const int lx = GENERATE(range(2, 19));
  CAPTURE(lx);
  const Mesh mesh = cube(Kind::stored, lx < 9 ? std::array<std::int64_t, 3>{3, 3, 3}
                                              : std::array<std::int64_t, 3>{2, 2, 1});
  CHECK(iterations(Poisson(mesh, lx, mesh.boundary())) <= (lx == 2 ? 2 : lx < 9 ? 9 : 16));
}

TEST_CASE("multigrid takes any sides and coefficients") {
  const bool periodic = GENERATE(false, true);
  const Mesh mesh = box({.elements = {4, 3, GENERATE(1, 2, 3)},
                         .upper = {1, 1, 0.7},
                         .periodic = {false, periodic, periodic},
                         .deformation = GENERATE(0.0, 0.05)});
  const Poisson problem(mesh, 6, side(mesh, GENERATE("x-", "none")));
  const Field smooth =
      sample(problem.geometry, [](double x, double, double) { return std::exp(8 * x); });
  const Field jumps =
      field_of(problem.geometry, [](std::size_t p) { return p / 216 % 4 < 2 ? 1 : 1e4; });
  CHECK(iterations(problem) <= 13);
  CHECK(iterations(problem, {.h1 = 0.01, .h2 = 100}) <= 13);
  CHECK(iterations(problem, {.h1 = smooth, .h2 = jumps}) <= 13);
  CHECK(iterations(problem, {.h1 = jumps, .h2 = 100}) <= 14);
}

TEST_CASE("multigrid takes a lone element, a pinned point and a mass matrix") {
  const Mesh one = box();
  CHECK(iterations(Poisson(one, 8, {})) <= 8);
  CHECK(iterations(Poisson(one, 3, one.boundary())) <= 2);
  const Poisson problem(cube(Kind::stored), 5, {});
  CHECK(iterations(problem, {.h1 = 0, .h2 = 1}) <= 12);
  const std::array<std::int64_t, 1> point{GENERATE(0, 1, 62)};
  const auto pinned = problem.functions.with({Space{}, problem.functions.gs(), point});
  const auto result = sem::ConjugateGradient(pinned)(
      problem.a, Multigrid(pinned, {}, untimed), problem.source(), problem.x, {.tolerance = 1e-8});
  CHECK((result.converged() && result.iterations <= 20));
}

TEST_CASE("each cycle is symmetric, and near the inverse") {
  const Mesh mesh = cube(Kind::stored);
  const Poisson problem(mesh, 7, side(mesh, "y+"));
  const sem::Cycle cycle = GENERATE(from_range(sem::detail::usual_cycles));
  const Multigrid multigrid(problem.functions, {}, {.search = false, .cycle = cycle});
  CHECK(multigrid.cycle() == cycle);
  const auto [u, v, unused] = random_vector(problem.geometry, 1);
  const auto [mu, mv, r] = random_vector(problem.geometry, 2);
  for (const Field& field : {u, v}) {
    problem.functions.average(field);
    problem.functions.mask()(field);
  }
  multigrid(u, mu);
  multigrid(v, mv);
  const auto& f = problem.functions;
  CHECK(std::abs(f.dot(mu, v) - f.dot(u, mv)) < 1e-5 * std::sqrt(f.dot(mu, u) * f.dot(mv, v)));
  problem.a(u, r);
  f.assemble(r);
  multigrid(r, mu);
  CHECK(difference(f.dot(mu, r), f.dot(u, r)) < 0.3);
}

TEST_CASE("multigrid's iterations do not grow with the mesh") {
  const bool neumann = GENERATE(false, true);
  const auto [x, y, solver] = GENERATE(table<int, int, const char*>(
      {{4, 4, "Cholesky"}, {600, 2, "Cholesky"}, {21, 21, "smoothed aggregation"}}));
  const Mesh mesh = box({.elements = {x, y, y}, .upper = {1.0 * x / y, 1, 1}});
  const Poisson problem(mesh, 4, side(mesh, neumann ? "none" : "x+"));
  const Multigrid multigrid(problem.functions, {}, untimed);
  CHECK_THAT(multigrid.describe(), Catch::Matchers::ContainsSubstring(solver));
  const auto result = problem.solve(multigrid, {}, {.tolerance = 1e-7});
  CHECK((result.converged() && result.removed_mean == neumann));
  CHECK(result.iterations <= 11);
}

TEST_CASE("multigrid takes distorted meshes, and elements that are turned every way") {
  const Mesh kershaw = examples::kershaw(6, 0.3);
  const Poisson sheared(kershaw, 5, kershaw.boundary());
  CHECK(Multigrid(sheared.functions, {}, untimed).cycle().degree > 2);
  CHECK(iterations(sheared) <= 20);
  const Mesh mesh = heddle::mesh::read(test_mesh(
      GENERATE("ethier.re2", "eddy_inside.re2", "periodic-torus-sector.msh", "kov_stokes.rea")));
  CHECK(iterations(Poisson(mesh, 7, mesh.boundary())) <= 13);
}

TEMPLATE_TEST_CASE("multigrid does not depend on the units", "", float, double) {
  const Mesh mesh = cube(Kind::stored);
  const Poisson<TestType> problem(mesh, 5, mesh.boundary());
  const auto solve = [&](TestType h1) {
    const sem::Multigrid<Space, TestType> multigrid(problem.functions, {.h1 = h1}, untimed);
    const auto fused = problem.solve(multigrid, {.h1 = h1}, {.tolerance = 1e-5});
    const auto apart = problem.solve([&](const auto& r, const auto& z) { multigrid(r, z); },
                                     {.h1 = h1}, {.tolerance = 1e-5});
    CHECK((fused.converged() && apart.converged() && fused.iterations == apart.iterations));
    return std::pair(fused.iterations, largest(problem.x) * h1);
  };
  const TestType unit = std::ldexp(TestType(1), sizeof(TestType) == 4 ? 50 : 300);
  CHECK(solve(unit) == solve(1));
  CHECK(solve(1 / unit) == solve(1));
}

TEST_CASE("the Schwarz kernels and the transfers agree with the reference at every order") {
  const int lx = GENERATE(range(3, 19));
  const Mesh mesh = cube(Kind::stored, {3, 2, 1});
  const Poisson problem(mesh, lx, side(mesh, "x-"));
  const auto [r, expected, found] = random_vector(problem.geometry, 1);
  problem.functions.average(r);
  namespace settings = heddle::settings;
  const heddle::SettingsScope quiet{{settings::log_level, 0}};
  Multigrid(problem.functions, {},
            {.search = false, .settings = {{settings::autotune, "REFERENCE"}}})(r, expected);
  for (const char* prefetch : {"0", "1"}) {
    const Multigrid multigrid(problem.functions, {},
                              {.search = false, .settings = {{settings::simd_prefetch, prefetch}}});
    CHECK(multigrid.kernel_choices()[1].name.starts_with("ALONG_I"));
    multigrid(r, found);
    CHECK(difference(found, expected) < 1e-3);
  }
}

TEST_CASE("a tuned cycle goes into a profile, and comes back without a search") {
  const heddle::SettingsScope quick{{heddle::settings::log_level, 0},
                                    {heddle::settings::tune_rounds, 1}};
  const Mesh mesh = cube(Kind::stored);
  const Poisson problem(mesh, 5, mesh.boundary());
  Multigrid multigrid(problem.functions);
  heddle::tune::Choice choice = multigrid.tune(problem.a, problem.source());
  CHECK(choice.origin == heddle::tune::Choice::Origin::search);
  CHECK(std::ranges::none_of(choice.scores,
                             [](const auto& score) { return score.fault.has_value(); }));
  CHECK(problem.solve(multigrid).converged());
  choice.name = choice.scores.back().name;
  heddle::tune::Profile profile;
  profile.record(choice);
  const heddle::tune::ProfileScope scope(profile);
  CHECK(Multigrid(problem.functions).cycle().smoother == sem::Smoother::jacobi);
}

TEST_CASE("multigrid refuses what it cannot do") {
  const Poisson problem(cube(Kind::affine), 4, {}), other(cube(Kind::affine), 3, {});
  const auto& f = problem.functions;
  CHECK_ERROR(Multigrid(f.vectors()), "a space of scalars");
  CHECK_ERROR(Multigrid(sem::FunctionSpace<Space, double>(f.gs(), f.mask())), "with a geometry");
  CHECK_ERROR(Multigrid(f, {.h2 = -1}), "not negative");
  CHECK_ERROR(Multigrid(f, {.h1 = 0}), "not both zero");
  CHECK_ERROR(Multigrid(f, {.h1 = std::nan("")}), "finite");
  CHECK_ERROR(Multigrid(f, {}, {.cycle = sem::Cycle{.degree = 0}}), "degree must be from 1 to 8");
  CHECK_ERROR(other.solve(Multigrid(f, {}, untimed)), "the preconditioner must be for 324 values");
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST_CASE("ranks with parts of a mesh take one process's iterations") {
  using S = Kokkos::Serial;
  const Mesh mesh =
      box({.elements = {3, 3, 3}, .periodic = {true, false, false}, .deformation = 0.05});
  const char* const held = GENERATE("y-", "none");
  const Poisson whole(mesh, 5, side(mesh, held));
  const int expected = whole.solve(Multigrid(whole.functions, {}, untimed)).iterations;
  const Field joined = whole.geometry.make_field();
  ThreadCommunicator::run(4, [&](const ThreadCommunicator& comm) {
    std::vector<std::int64_t> mine;  // the first rank gets none
    for (std::int64_t e = comm.rank() - 1; e < 27 && comm.rank() > 0; e += 3)
      mine.push_back(26 - e);
    const Mesh own = mesh.subset(mine);
    const Poisson<double, S, ThreadCommunicator> part(own, 5, side(own, held), comm);
    const sem::Multigrid<S, double, any_size, ThreadCommunicator> multigrid(part.functions, {},
                                                                            untimed);
    CHECK(std::abs(part.solve(multigrid).iterations - expected) <= 1);
    for (std::size_t n = 0; n < mine.size(); ++n)
      std::copy_n(&part.x(n, 0, 0, 0), 125, &joined(mine[n], 0, 0, 0));
  });
  CHECK(difference(joined, whole.x) < 1e-7);
}
#endif

}  // namespace multigrid_tests
