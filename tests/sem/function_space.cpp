#include <numbers>

#include <heddle/mesh/read.hpp>

#include "sem/poisson.hpp"
#include "support/data.hpp"

namespace function_space_tests {

using heddle::mesh::Mesh;
using Functions = sem::FunctionSpace<Space, double>;

TEST_CASE("a function space counts, averages and integrates") {
  const Mesh mesh = cube(GENERATE(Kind::affine, Kind::stored));
  const Geometry geometry(Space{}, mesh, 7);
  const Functions v(mesh, geometry);
  const Field one = sample(geometry, [](double, double, double) { return 1; });
  const Field f = sample(geometry, [](double x, double y, double z) { return x * y * y - z; });
  CHECK(v.dot(one, one) == Catch::Approx(mesh.unique_points(7)).epsilon(1e-14));
  CHECK(largest(v.multiplicity()) == 8);
  CHECK(difference(v.volume(), 1) < 1e-13);
  CHECK(difference(v.mean(f), 1.0 / 6 - 0.5) < 1e-7);
  CHECK(difference(v.l2_dot(f, f), 1.0 / 15 - 1.0 / 6 + 1.0 / 3) < 1e-7);
  CHECK(difference(v.max_norm(f), 1) < 1e-14);

  const Field weak = sem::mass(geometry, f), copy = sem::mass(geometry, f);
  v.apply_inverse_mass(weak);
  CHECK(difference(weak, f) < 1e-14);
  v.assemble(copy);
  CHECK(difference(v.dot(copy, one), v.integral(f)) < 1e-13);
  v.average(weak);
  CHECK(difference(weak, f) < 1e-14);
  v.remove_mean(weak);
  CHECK(std::abs(v.integral(weak)) < 1e-15);
  weak(3, 1, 1, 1) = std::nan("");
  CHECK(std::isinf(v.max_norm(weak)));
}

TEST_CASE("a function space follows its geometry") {
  const Mesh mesh = cube(Kind::affine);
  const auto [x, y, z] = coordinates(Geometry(Space{}, mesh, 3));
  Geometry geometry(Space{}, 3, x, y, z);
  const Functions v(mesh, geometry);
  CHECK(difference(v.volume(), 1) < 1e-14);
  for (std::size_t p = 0; p < x.size(); ++p) x.data()[p] *= 3;
  geometry.refresh();
  CHECK(difference(v.volume(), 3) < 1e-14);
}

TEST_CASE("a symmetry plane prescribes one component") {
  const Mesh mesh = cube(Kind::affine);
  const Geometry geometry(Space{}, mesh, 3);
  const Functions scalars(mesh, geometry);
  const auto v =
      scalars.vectors().with_dirichlet(side(mesh, "x-")).with_dirichlet(side(mesh, "z+"), Axis::z);
  const auto u = geometry.make_vector();
  Kokkos::deep_copy(u, 1.0);
  v.mask()(u);
  for (int c = 0; c < 3; ++c) {
    const auto kept = [&](double x, double, double z) {
      return x < 0.01 || (c == 2 && z > 0.99) ? 0 : 1;
    };
    CHECK(difference(std::span(&u(c, 0, 0, 0, 0), geometry.points()), sample(geometry, kept)) == 0);
  }
  CHECK_ERROR(scalars.with_dirichlet(mesh.boundary(), Axis::x), "space of vectors");
  CHECK_ERROR(scalars.average(random_vector(geometry, 1)), "vectors()");
  CHECK_ERROR(v.average(geometry.make_field()), "u must hold 972 values");
  CHECK_ERROR(Functions(scalars.gs(), scalars.mask()).volume(), "needs a geometry");
}

TEST_CASE("vectors turn across rotational periodicity") {
  const Mesh mesh = heddle::mesh::read(test_mesh("periodic-torus-sector.msh"));
  const Geometry geometry(Space{}, mesh, 7);
  const auto v = Functions(mesh, geometry).vectors();
  const auto swirl = [&] {
    return Vector{sample(geometry, [](double x, double y, double) { return 0.3 * x - y; }),
                  sample(geometry, [](double x, double y, double) { return x + 0.3 * y; }),
                  sample(geometry, [](double, double, double z) { return z; })};
  };
  const Vector expected = swirl(), found = swirl();
  v.average(found);
  for (int c = 0; c < 3; ++c) CHECK(difference(found[c], expected[c]) < 1e-8);
  CHECK_ERROR(v.with_dirichlet(mesh.boundary(), Axis::x), "turns x into y");

  // A linear field has a constant stress, so its boundary values bring it back.
  const auto walls = v.with_dirichlet(mesh.boundary());
  const auto stress = reference<sem::StressHelmholtz>(geometry);
  const auto exact = geometry.make_vector(), x = geometry.make_vector(),
             work = geometry.make_vector();
  for (int c = 0; c < 3; ++c)
    std::copy_n(expected[c].data(), geometry.points(), &exact(c, 0, 0, 0, 0));
  stress.diagonal(work);
  walls.mask().copy(exact, x);
  CHECK(sem::ConjugateGradient(walls)(stress, sem::Jacobi(walls, work), geometry.make_vector(), x,
                                      {.tolerance = 1e-9})
            .converged());
  CHECK(difference(x, exact) < 1e-6);
}

TEMPLATE_TEST_CASE("a pure Neumann problem loses its mass-weighted mean", "", float, double) {
  const Poisson<TestType> problem(cube(Kind::stored), 6, {});
  const auto jacobi = problem.jacobi();
  const auto x = problem.geometry.make_field();
  Kokkos::deep_copy(x, GENERATE(0, 5));
  const auto constant = problem.cg(problem.a, jacobi, problem.geometry.mass(), x);
  CHECK((constant.converged() && constant.removed_mean && largest(x) == 0));

  // f + 7 has the solution of f.
  using std::numbers::pi;
  const auto wave = [](double x, double y, double) { return std::cos(pi * x) * std::cos(pi * y); };
  const auto f = sample(problem.geometry, [&](double x, double y, double z) {
    return 2 * pi * pi * wave(x, y, z) + 7;
  });
  CHECK(problem.cg(problem.a, jacobi, sem::mass(problem.geometry, f), x).converged());
  CHECK(difference(x, sample(problem.geometry, wave)) < 5e-4);
  CHECK(std::abs(problem.functions.mean(x)) < 10 * std::numeric_limits<TestType>::epsilon());
}

TEST_CASE("flexible conjugate gradients take a preconditioner that varies") {
  const Mesh mesh = cube(Kind::stored);
  const Poisson problem(mesh, 6, mesh.boundary());
  const auto jacobi = problem.jacobi();
  int calls = 0;
  const auto varying = [&](const auto& r, const auto& z) {
    jacobi(r, z);
    const double phase = ++calls;
    const Field factor = sample(problem.geometry, [&](double x, double, double) {
      return 1 + 0.3 * std::sin(9 * x + phase);
    });
    for (std::size_t p = 0; p < z.size(); ++p) z(p) *= factor.data()[p];
  };
  const auto solve = [&](const auto& cg, const auto& precondition) {
    return cg(problem.a, precondition, problem.geometry.mass(), problem.geometry.make_field(),
              {.tolerance = 1e-8, .max_iterations = 500});
  };
  const sem::FlexibleConjugateGradient flexible(problem.functions);
  const auto found = solve(flexible, varying);
  CHECK(found.converged());
  CHECK(found.iterations < solve(problem.cg, varying).iterations * 3 / 4);
  const auto steady = [&](const auto& r, const auto& z) { jacobi(r, z); };
  CHECK(std::abs(solve(flexible, steady).iterations - solve(problem.cg, jacobi).iterations) <= 1);
}

TEST_CASE("projection finds what lies in the span of earlier solutions") {
  const Mesh mesh = cube(Kind::stored);
  const Poisson problem(mesh, 5, GENERATE(false, true) ? mesh.boundary() : Faces{});
  const auto jacobi = problem.jacobi();
  const int depth = GENERATE(3, 10);
  sem::Projection projection(problem.functions, depth);
  const auto solve = [&](const auto& f) {
    const Field b = sem::mass(problem.geometry, sample(problem.geometry, f));
    const Field x = problem.geometry.make_field(), plain = problem.geometry.make_field();
    const auto result = projection(problem.cg, problem.a, jacobi, b, x, {.tolerance = 1e-10});
    CHECK((result.converged() && problem.cg(problem.a, jacobi, b, plain).converged()));
    CHECK(difference(x, plain) < 1e-8);
    return result.initial_residual / result.reference;
  };
  const auto mode = [](int n) {
    return [n](double x, double y, double z) {
      return std::sin((n % 4 + 1) * x + 0.75 * (n - n % 4) * y + n * z);
    };
  };
  for (int n = 0; n < depth + 2; ++n) CHECK(solve(mode(n)) > 1e-5);
  CHECK(projection.size() == depth);
  // It holds the latest solutions, and has dropped the first.
  CHECK(solve([&](double x, double y, double z) {
          return mode(2)(x, y, z) - 2 * mode(depth + 1)(x, y, z);
        }) < 1e-7);
  CHECK(solve(mode(0)) > 1e-5);
  projection.reset();
  CHECK(solve(mode(0)) == 1);
  CHECK_ERROR(sem::Projection(problem.functions, 0), "depth must be from 1 to 31");
}

TEST_CASE("a problem without a solution does not converge") {
  const Mesh mesh = heddle::mesh::box({.elements = {5, 2, 2}});
  const Mesh pieces = mesh.subset(std::array<std::int64_t, 4>{0, 1, 3, 4});
  const Poisson problem(pieces, 5, side(pieces, "x-"));
  const sem::CgOptions options{.max_iterations = GENERATE(10, 1000)};
  CHECK(!problem.solve(problem.jacobi(), {}, options).converged());
  CHECK(!problem.solve(sem::Multigrid(problem.functions, {}, {.search = false}), {}, options)
             .converged());
}

TEMPLATE_TEST_CASE("stiff rows do not hide the others from the default tolerance", "", float,
                   double) {
  // A huge Robin coefficient holds x = 0 at 1, so that u = 1 + x - x^2 / 2.
  const Mesh mesh = cube(Kind::affine);
  const Poisson<TestType> problem(mesh, 5, {});
  const double alpha = sizeof(TestType) == 4 ? 1e8 : 1e20;
  const auto h2 = problem.geometry.make_field(), b = problem.geometry.mass();
  const sem::Surface wall(problem.functions, side(mesh, "x-"));
  wall.add_robin(alpha, h2);
  wall.add_neumann(alpha, b);
  const auto exact =
      sample(problem.geometry, [](double x, double, double) { return 1 + x - x * x / 2; });
  const int guess = GENERATE(0, 1);
  const auto solve = [&](const auto& precondition) {
    Kokkos::deep_copy(problem.x, guess);
    const auto a = [&](const auto& u, const auto& out) { problem.a(u, out, {.h2 = h2}); };
    CHECK(problem.cg(a, precondition, b, problem.x).converged());
    CHECK(difference(problem.x, exact) < (sizeof(TestType) == 4 ? 1e-3 : 1e-11));
  };
  solve(problem.jacobi({.h2 = h2}));
  solve(sem::Multigrid(problem.functions, {.h2 = h2}, {.search = false}));
}

TEST_CASE("prescribed values reach the elements that only touch their faces") {
  const Mesh mesh = cube(Kind::stored);
  check_values_on_faces(mesh, Faces(side(mesh, "x-")).first(GENERATE(1, 3)), Space{});
}

TEST_CASE("a prescribed vector turns as it reaches the other side of a periodic rotation") {
  const Mesh mesh = heddle::mesh::read(test_mesh("periodic-torus-sector.msh"));
  const Geometry geometry(Space{}, mesh, 3);
  const auto pair = mesh.periodic().front();
  const std::array<heddle::mesh::BoundaryFace, 1> face{{{pair.element, pair.face, 0, ""}}};
  const auto v = Functions(mesh, geometry).vectors().with_dirichlet(face);
  const auto [x, y, z] = coordinates(geometry);
  const auto exact = geometry.make_vector(), u = geometry.make_vector(),
             expected = geometry.make_vector(), work = geometry.make_vector();
  for (std::int64_t p = 0, n = geometry.points(); p < n; ++p)
    exact.data()[p] = -y.data()[p], exact.data()[n + p] = x.data()[p];
  for (const auto p : sem::detail::points_on(face, 3, geometry.points(), 3))
    u.data()[p] = exact.data()[p];
  v.mask().copy(exact, expected);
  CHECK(difference(u, expected) > 0.1);
  sem::detail::spread_prescribed(v, u.data(), work.data());
  CHECK(difference(u, expected) < 1e-8);
}

TEST_CASE("a tiny mass term is no null space, and a first guess may be discontinuous") {
  const Mesh mesh = cube(Kind::stored);
  const Poisson free(mesh, 5, {}), held(mesh, 5, mesh.boundary());
  const auto a = [&](const auto& u, const auto& out) { free.a(u, out, {.h2 = 1e-13}); };
  CHECK(
      !free.cg(a, free.jacobi(), free.geometry.mass(), free.x, {.max_iterations = 0}).removed_mean);

  const Field x = random_field(held.geometry, 1);
  held.functions.mask()(x);
  CHECK((held.cg(held.a, held.jacobi(), held.source(), x).converged() &&
         held.solve(held.jacobi(), {}, {}).converged()));
  CHECK(difference(x, held.x) < 1e-11);
}

}  // namespace function_space_tests
