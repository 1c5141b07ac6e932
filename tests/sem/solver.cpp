#include <numbers>

#include "sem/support.hpp"
#include "support/thread_communicator.hpp"

namespace {

using heddle::mesh::Mesh;
using Status = sem::CgResult::Status;
constexpr double wave = 2 * std::numbers::pi;

/// Periodic in the unit cube, with a Laplacian of -3 wave^2 times itself.
double ripple(double x, double y, double z) {
  return std::sin(wave * x + 1) * std::sin(wave * y + 2) * std::cos(wave * z);
}

/// -laplacian u + h2 u = f for the ripple, which is prescribed on the whole boundary.
template <class T = double, class S = Space, class Comm = heddle::comm::SingleProcess>
struct Problem {
  Problem(const Mesh& mesh, int lx, double h2_given = 0, const Comm& comm = {})
      : h2(h2_given),
        geometry(S{}, mesh, lx),
        gs(S{}, mesh.global_ids(lx), comm),
        mask(S{}, gs, lx, mesh.boundary()) {
    for (std::size_t p = 0; p < b.size(); ++p)
      b.data()[p] *= static_cast<T>((3 * wave * wave + h2) * exact.data()[p]);
    mask.copy(exact, x);
    helmholtz.diagonal(diagonal, {.h2 = h2});
  }

  template <class Preconditioner>
  sem::CgResult solve_with(const Preconditioner& precondition,
                           const sem::CgOptions& options = {}) const {
    const auto a = [&](const auto& u, const auto& out) { helmholtz(u, out, {.h2 = h2}); };
    return sem::ConjugateGradient<S, T, Comm>(S{}, gs, mask)(a, precondition, b, x, options);
  }
  sem::CgResult solve(const sem::CgOptions& options = {}) const {
    return solve_with(sem::Jacobi<S, T>(S{}, gs, diagonal), options);
  }

  double h2;
  sem::Geometry<S, T> geometry;
  heddle::comm::GatherScatter<S, Comm> gs;
  sem::Mask<S> mask;
  sem::Helmholtz<S, T, any_size> helmholtz{S{}, geometry};
  sem::Field<S, T> exact = sample(geometry, ripple), b = geometry.mass(), x = geometry.make_field(),
                   diagonal = geometry.make_field();
};

Mesh periodic_cube(bool all) {
  return heddle::mesh::box(
      {.elements = {3, 3, 3}, .periodic = {true, all, true}, .deformation = 0.05});
}

}  // namespace

TEST_CASE("a mask holds exactly the points on the chosen faces") {
  const Mesh mesh = cube(Kind::affine);
  const Geometry geometry(Space{}, mesh, 3);
  const heddle::comm::GatherScatter<Space> gs(Space{}, mesh.global_ids(3));
  const Field u = sample(geometry, [](double, double, double) { return 1; });

  // One element's face: its edges have copies in elements that were not listed.
  const std::array face{
      heddle::mesh::BoundaryFace{.element = 1, .face = 1, .label = 0, .name = ""}};
  const sem::Mask<Space> mask(Space{}, gs, 3, face);
  mask(u);
  const auto kept = [](double x, double y, double z) {
    return x > 0.99 && y < 0.34 && z < 0.51 ? 0 : 1;
  };
  CHECK(difference(u, sample(geometry, kept)) == 0);
  CHECK(mask.points().size() == 16);
  CHECK(sem::Mask<Space>(Space{}, gs).empty());
  CHECK_ERROR(sem::Mask<Space>(Space{}, gs, std::array<std::int64_t, 1>{324}),
              "must be from 0 to 323");
  CHECK_ERROR(sem::Mask<Space>(Space{}, gs, 4, face), "whole elements of lx = 4");
}

TEST_CASE("the solution of Poisson's equation converges spectrally") {
  const Mesh mesh = GENERATE(cube(Kind::stored, {3, 3, 3}), periodic_cube(false));
  double last = 1;
  for (const int lx : {4, 7, 10}) {
    const Problem problem(mesh, lx);
    const auto result = problem.solve({.tolerance = 1e-11});
    CHECK((result.converged() && !result.removed_mean));
    const double error = difference(problem.x, problem.exact);
    CHECK(error < last / 30);
    last = error;
  }
  CHECK(last < 1e-6);
}

TEMPLATE_TEST_CASE("without a mask the mean is removed, unless h2 fixes it", "", float, double) {
  const double h2 = GENERATE(0.0, 2.0);
  const Problem<TestType> problem(periodic_cube(true), 8, h2);
  // Adds 1 to f. Without h2 no solution fits that; with it, the solution rises by 1 / h2.
  const auto mass = problem.geometry.mass();
  const auto copies = sample(problem.geometry, [](double, double, double) { return 1; });
  problem.gs(copies);
  for (std::size_t p = 0; p < mass.size(); ++p)
    problem.b.data()[p] += h2 == 0 ? 1 / copies.data()[p] / 1000 : mass.data()[p];

  const auto result = problem.solve();
  CHECK(result.converged());
  CHECK(result.removed_mean == (h2 == 0));
  double mean = 0, offset = 0, points = 0;
  for (std::size_t p = 0; p < mass.size(); ++p) {
    points += 1 / copies.data()[p];
    mean += problem.x.data()[p] / copies.data()[p];
    offset += (problem.x.data()[p] - problem.exact.data()[p]) / copies.data()[p];
  }
  CHECK(std::abs(h2 == 0 ? mean / points : offset / points - 0.5) < 1e-4);
  for (std::size_t p = 0; p < mass.size(); ++p)
    problem.x.data()[p] -= static_cast<TestType>(offset / points);
  CHECK(difference(problem.x, problem.exact) < 1e-4);
}

TEST_CASE("any preconditioner serves, and Jacobi's fused form changes nothing") {
  const Mesh mesh = cube(Kind::stored);
  const Problem fused(mesh, 6), apart(mesh, 6), plain(mesh, 6);
  const sem::Jacobi<Space, double> jacobi(Space{}, apart.gs, apart.diagonal);
  const int iterations = fused.solve({.tolerance = 1e-10}).iterations;
  CHECK(apart.solve_with([&](const auto& r, const auto& z) { jacobi(r, z); }, {.tolerance = 1e-10})
            .iterations == iterations);
  CHECK(plain
            .solve_with([](const auto& r, const auto& z) { Kokkos::deep_copy(z, r); },
                        {.tolerance = 1e-10})
            .iterations > iterations);
  CHECK(difference(apart.x, fused.x) < 1e-9);
  CHECK(difference(plain.x, fused.x) < 1e-8);
}

TEST_CASE("the reported residual is the true one, also at the iteration limit") {
  const Problem problem(cube(Kind::stored), 5);
  int calls = 0;
  const auto result =
      problem.solve({.max_iterations = 7, .monitor = [&](int, double) { ++calls; }});
  CHECK(result.status == Status::iteration_limit);
  CHECK(result.iterations == 7);
  CHECK(calls == 8);
  CHECK(difference(problem.solve({.max_iterations = 0}).initial_residual, result.residual) < 1e-10);
}

TEMPLATE_TEST_CASE("a solve is measured against its problem, and claims only what is true", "",
                   float, double) {
  const double ulp = std::numeric_limits<TestType>::epsilon();
  for (const double tolerance : {0.0, std::sqrt(ulp)}) {
    const Problem<TestType> problem(cube(Kind::stored), 8);
    const auto cold = problem.solve({.tolerance = tolerance}),
               warm = problem.solve({.tolerance = tolerance});
    CHECK((cold.converged() && cold.initial_residual == cold.reference && cold.iterations > 20));
    CHECK((warm.converged() && warm.iterations == 0 && warm.reference == cold.reference &&
           warm.residual == cold.residual));
    const auto beyond = problem.solve({.tolerance = 1e-30});
    CHECK(beyond.status == Status::stagnated);
    CHECK((beyond.residual > 1e-2 * ulp * cold.reference &&
           beyond.residual < 100 * ulp * cold.reference));
  }

  // With nothing on the right or on the boundary, any guess gives zero.
  const Problem<TestType> empty(cube(Kind::affine), 4);
  Kokkos::deep_copy(empty.b, 0), Kokkos::deep_copy(empty.x, 0);
  empty.x(0, 1, 1, 1) = 1;
  CHECK((empty.solve().converged() && empty.x(0, 1, 1, 1) == 0));
}

TEST_CASE("a mask refuses an lx that its gather-scatter does not have") {
  const Mesh mesh = cube(Kind::affine, {2, 2, 2});
  const std::array face{mesh.boundary()[0]};
  for (const int built : {2, 4, 8}) {
    const heddle::comm::GatherScatter<Space> gs(Space{}, mesh.global_ids(built));
    for (const int given : {2, 4, 8}) {
      CAPTURE(built, given);
      if (given != built)
        CHECK_ERROR(sem::Mask<Space>(Space{}, gs, given, face),
                    heddle::detail::concat("lx = ", given));
    }
    CHECK(!sem::Mask<Space>(Space{}, gs, built, face).empty());
  }
}

TEST_CASE("a solve reports what it cannot do") {
  const Problem indefinite(cube(Kind::affine), 4, -500);
  CHECK(indefinite.solve().status == Status::breakdown);

  const Problem problem(cube(Kind::affine), 4);
  CHECK_ERROR(problem.solve({.tolerance = -1}), "must not be negative");
  CHECK_ERROR(problem.solve({.null_space = sem::NullSpace::constant}), "an empty mask");
  problem.b(5, 1, 1, 1) = std::nan("");
  CHECK(problem.solve().status == Status::breakdown);
  CHECK(largest(problem.x) <= 1);

  Kokkos::deep_copy(problem.b, 0.0);
  Kokkos::deep_copy(problem.x, 0.0);
  const auto trivial = problem.solve();
  CHECK((trivial.converged() && trivial.iterations == 0));
}

TEST_CASE("a solve in float does not depend on the problem's units") {
  const Problem<float> plain(cube(Kind::stored), 5), scaled(cube(Kind::stored), 5);
  const float unit = GENERATE(0x1p-70F, 0x1p70F);
  for (const auto& field : {scaled.b, scaled.x}) {
    for (std::size_t p = 0; p < field.size(); ++p) field.data()[p] *= unit;
  }
  const auto expected = plain.solve(), found = scaled.solve();
  CHECK((found.converged() && found.iterations == expected.iterations));
  CHECK(found.residual == unit * expected.residual);
  CHECK(largest(scaled.x) == unit * largest(plain.x));
}

TEST_CASE("the null space of a stored matrix is detected") {
  // Springs of two kinds in a ring. The rows' sums are the same rounding error in every element.
  constexpr int elements = 20;
  std::vector<std::int64_t> ids(3 * elements);
  for (int p = 0; p < 3 * elements; ++p) ids[p] = 1 + (p - p / 3) % (2 * elements);
  const heddle::comm::GatherScatter<Space> gs(Space{}, ids);
  const auto springs = [](const auto& u, const auto& out) {
    for (int p = 0; p < 3 * elements; p += 3) {
      out(p) = 0.1 * u(p) - 0.1 * u(p + 1);
      out(p + 1) = 0.3 * u(p + 1) - 0.1 * u(p) - 0.2 * u(p + 2);
      out(p + 2) = 0.2 * u(p + 2) - 0.2 * u(p + 1);
    }
  };
  const Kokkos::View<double*, Kokkos::HostSpace> b("b", ids.size()), x("x", ids.size());
  b(1) = 1;
  const sem::ConjugateGradient<Space, double> cg(Space{}, gs, sem::Mask<Space>(Space{}, gs));
  const auto result = cg(springs, [](const auto& r, const auto& z) { Kokkos::deep_copy(z, r); }, b,
                         x, {.tolerance = 1e-10});
  CHECK((result.converged() && result.removed_mean));

  ids[0] = -1;
  CHECK_ERROR(sem::Mask<Space>(Space{}, heddle::comm::GatherScatter<Space>(Space{}, ids)),
              "no negative ids");
}

TEST_CASE("three coupled components are solved together") {
  const Mesh mesh = cube(Kind::stored);
  const Geometry geometry(Space{}, mesh, 4);
  const heddle::comm::GatherScatter<Space> gs(Space{}, mesh.global_ids(4));
  const sem::Mask<Space> mask(Space{}, gs, 4, mesh.boundary(), 3);
  const auto stress = reference<sem::StressHelmholtz>(geometry);
  using Stack = Kokkos::View<double**, Kokkos::HostSpace>;
  const Stack exact("u", 3, gs.points()), b("b", 3, gs.points()), x("x", 3, gs.points()),
      diagonal("d", 3, gs.points());
  for (std::size_t p = 0; p < exact.size(); ++p) exact.data()[p] = std::sin(p);
  gs(exact);
  stress(exact, b);
  stress.diagonal(diagonal);
  mask.copy(exact, x);
  const sem::ConjugateGradient<Space, double> cg(Space{}, gs, mask);
  CHECK(cg(stress, sem::Jacobi<Space, double>(Space{}, gs, diagonal), b, x).converged());
  CHECK(difference(x, exact) < 1e-11);
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST_CASE("a solve gives the same bits on any number of threads") {
  const Mesh mesh = cube(Kind::stored, {4, 4, 4});
  const Problem threaded(mesh, 6);
  const Problem<double, Kokkos::Serial> serial(mesh, 6);
  CHECK(threaded.solve().iterations == serial.solve().iterations);
  CHECK(difference(threaded.x, serial.x) == 0);
}

TEST_CASE("ranks with parts of a mesh find one process's solution") {
  const Mesh mesh = periodic_cube(GENERATE(false, true));
  const Problem whole(mesh, 4);
  CHECK(whole.solve().converged());
  const Field joined = whole.geometry.make_field();
  ThreadCommunicator::run(4, [&](const ThreadCommunicator& comm) {
    std::vector<std::int64_t> mine;  // the last rank gets none
    for (std::int64_t e = comm.rank(); e < 27 && comm.rank() < 3; e += 3) mine.push_back(26 - e);
    const Problem<double, Kokkos::Serial, ThreadCommunicator> part(mesh.subset(mine), 4, 0, comm);
    static_cast<void>(part.solve());
    for (std::size_t n = 0; n < mine.size(); ++n)
      std::copy_n(&part.x(n, 0, 0, 0), 64, &joined(mine[n], 0, 0, 0));
  });
  CHECK(difference(joined, whole.x) < 1e-11);
}

TEST_CASE("one rank's bad argument to a part of the solver is every rank's error") {
  using S = Kokkos::Serial;
  ThreadCommunicator::run(3, [&](const ThreadCommunicator& comm) {
    const bool odd = comm.rank() == 1;
    const std::vector<std::int64_t> ids(comm.rank() < 2 ? 8 : 0, 1), beyond(odd, 8);
    const heddle::comm::GatherScatter<S, ThreadCommunicator> gs(S{}, ids, comm),
        longer(S{}, std::vector<std::int64_t>(ids.size() + odd, 1), comm);
    const std::vector<heddle::mesh::BoundaryFace> faces(odd, {.element = 1, .name = {}});
    const auto jacobi = [&](std::size_t size) {
      const Kokkos::View<double*, S> diagonal("diagonal", size);
      Kokkos::deep_copy(S{}, diagonal, 1.0);
      return sem::Jacobi<S, double>(S{}, gs, diagonal).inverse_diagonal();
    };
    CHECK_ERROR(sem::Mask<S>(S{}, gs, beyond), "on rank 1, points must be from 0 to 7");
    CHECK_ERROR(sem::Mask<S>(S{}, gs, 2, faces), "on rank 1, faces must belong");
    CHECK_ERROR(sem::Mask<S>(S{}, gs, 2 - odd), "on rank 1, the mask must have 2 components");
    CHECK_ERROR(jacobi(ids.size() + odd), "on rank 1, diagonal must hold whole fields");
    CHECK_ERROR(jacobi(ids.size() * (2 - odd)), "on rank 1, diagonal must have 2 components");
    CHECK_ERROR(
        (sem::ConjugateGradient<S, double, ThreadCommunicator>(S{}, gs, sem::Mask<S>(S{}, longer))),
        "on rank 1, mask must be for 8 points");
    const auto inverse = jacobi(3 * ids.size());  // the empty rank learns that there are three
    if (!ids.empty()) CHECK(inverse(23) == 1.0 / 16);
  });
}
#endif
