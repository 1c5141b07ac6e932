// Faces, first derivatives of vectors, the Courant number, filters and probes.
#include <numbers>

#include <heddle/mesh/read.hpp>

#include "sem/poisson.hpp"
#include "support/data.hpp"
#include "support/thread_communicator.hpp"

namespace time_step_tests {

using heddle::mesh::Mesh;
using heddle::mesh::Point;
using Functions = sem::FunctionSpace<Space, double>;

Vector sample_vector(const Geometry& geometry, Point (*f)(double, double, double)) {
  const auto part = [&](int m) {
    return sample(geometry, [&](double x, double y, double z) { return f(x, y, z)[m]; });
  };
  return {part(0), part(1), part(2)};
}

Point quadratic(double x, double y, double z) {
  return {x * y + 2 * z, y * y - x * z, 3 * x * x + y * z};
}

TEST_CASE("curl, divergence and strain rate are those of the formulas") {
  const Geometry geometry = skewed(GENERATE(Kind::affine, Kind::trilinear), 4);
  const Vector v = sample_vector(geometry, quadratic);
  const Vector curl = sem::curl<any_size>(geometry, v);
  const auto strain = sem::strain_rate<any_size>(geometry, v);
  const Vector expected[] = {
      sample_vector(geometry,
                    [](double x, double, double z) { return Point{z + x, 2 - 6 * x, -z - x}; }),
      sample_vector(geometry, [](double, double y, double) { return Point{y, 2 * y, y}; }),
      sample_vector(geometry,
                    [](double x, double, double z) { return Point{x - z, 2 + 6 * x, z - x} / 2; })};
  for (int m = 0; m < 3; ++m) {
    CHECK(difference(curl[m], expected[0][m]) < 1e-12);
    CHECK(difference(strain[m], expected[1][m]) < 1e-12);
    CHECK(difference(strain[3 + m], expected[2][m]) < 1e-12);
  }
  CHECK(difference(sem::divergence<any_size>(geometry, v),
                   sample(geometry, [](double, double y, double) { return 4 * y; })) < 1e-12);
  CHECK_ERROR(reference<sem::StrainRate>(geometry)(v, curl, curl), "must not share memory");
}

TEST_CASE("a surface obeys the divergence theorem") {
  const Mesh mesh = cube(Kind::stored);
  const Geometry given = skewed(Kind::stored, 11);
  sem::GeometricFactors<Space, double> factors{.mass = given.mass()};
  for (int n = 0; n < 9; ++n)
    factors.cofactors[n] = given.cofactor(n / 3, static_cast<Axis>(n % 3));
  const bool from_factors = GENERATE(false, true);
  const Functions f(mesh, from_factors ? Geometry(Space{}, 11, factors) : given);
  const sem::Surface surface(f, mesh.boundary());
  const Vector v = sample_vector(given, quadratic);
  CHECK(difference(surface.flux(v), 4 * f.integral(given.coordinate(Axis::y))) < 1e-9);

  // p = x z, and the divergence of grad v + grad v' is (0, 6, 6).
  const Field p = sample(given, [](double x, double, double z) { return x * z; });
  const sem::Load load = surface.load(p, v, 0.5, {1, 0, 0});
  const auto integral = [&](auto g) { return f.integral(sample(given, g)); };
  const Point centre{f.integral(given.coordinate(Axis::x)), 0,
                     f.integral(given.coordinate(Axis::z))};
  CHECK(norm(load.pressure - Point{centre.z, 0, centre.x}) < 1e-8);
  CHECK(norm(load.viscous - Point{0, -3, -3}) < 1e-7);
  const double torque = integral([](double x, double y, double z) {
    return cross(Point{x - 1, y, z}, Point{z, -3, x - 3}).y;
  });
  CHECK((from_factors ? std::isnan(load.torque.y) : difference(load.torque.y, torque) < 1e-7));
}

TEST_CASE("a surface has the areas and normals of its faces") {
  const Mesh mesh =
      heddle::mesh::box({.elements = {2, 3, 2}, .upper = {1, 2, 3}, .deformation = 0.1});
  const Geometry geometry(Space{}, mesh, 5);
  const Functions f(mesh, geometry);
  const sem::Surface surface(f, side(mesh, "y-"));
  CHECK(difference(surface.area(), 3) < 1e-14);
  CHECK(difference(surface.integral(geometry.coordinate(Axis::z)), 4.5) < 1e-14);
  CHECK(difference(surface.integral(surface.normal(Axis::y)), -3) < 1e-14);
  CHECK(difference(dot(surface.areas(), surface.trace(geometry.coordinate(Axis::x))), 1.5) < 1e-14);
  CHECK_ERROR(sem::Surface(f, std::array{mesh.boundary()[0], mesh.boundary()[0]}), "twice");
}

TEST_CASE("Neumann and Robin terms give a known solution") {
  const Mesh mesh = cube(Kind::stored);
  const Poisson problem(mesh, 9, {});
  const Geometry& geometry = problem.geometry;
  const Field exact =
      sample(geometry, [](double x, double y, double z) { return x * x + y * z + 1; });
  const Vector gradient =
      sample_vector(geometry, [](double x, double y, double z) { return Point{2 * x, z, y}; });
  const Field b = sem::mass(geometry, sample(geometry, [](double, double, double) { return -2; }));
  const Field h2 = geometry.make_field();
  // du/dn is given on all sides but one, where du/dn + u is.
  sem::Surface(problem.functions, mesh.boundary()).add_flux(gradient, b);
  const sem::Surface robin(problem.functions, side(mesh, "x+"));
  robin.add_neumann(exact, b);
  robin.add_robin(1, h2);
  const auto a = [&](const auto& u, const auto& out) { problem.a(u, out, {.h2 = h2}); };
  const auto result =
      problem.cg(a, sem::Multigrid(problem.functions, {.h2 = h2}, {.search = false}), b, problem.x,
                 {.tolerance = 1e-10});
  CHECK((result.converged() && !result.removed_mean && result.iterations < 16));
  CHECK(difference(problem.x, exact) < 1e-7);
}

TEST_CASE("the Courant number is set by the closest nodes") {
  const Mesh mesh = heddle::mesh::box({.elements = {2, 4, 1}});
  const Geometry geometry(Space{}, mesh, 6);
  const sem::Cfl cfl(Functions(mesh, geometry));
  const Vector v = sample_vector(geometry, [](double, double, double) { return Point{1, -3, 0}; });
  const double gap = (geometry.basis().nodes()[1] + 1) / 2;
  CHECK(difference(cfl(v, 0.01), 0.01 * (1 * 2 + 3 * 4) / gap) < 1e-13);
}

TEST_CASE("a modal filter scales its modes, and keeps a field continuous") {
  const Mesh mesh = heddle::mesh::box({.lower = {-1, -1, -1}});
  const Geometry element(Space{}, mesh, 6);
  const auto field = [&](double high, double next) {
    return sample(element, [=](double x, double y, double z) {
      const auto mode = [](unsigned k, double at) {
        return std::legendre(k, at) - std::legendre(k - 2, at);
      };
      return x * y * y * y + high * mode(5, x) + high * next * mode(5, y) * mode(4, z);
    });
  };
  const Field u = field(1, 1), out = element.make_field();
  const sem::Filter filter(element, sem::modal_filter(6, 2, 0.2));
  filter(u, out);
  filter(u);
  CHECK(difference(u, field(0.8, 0.95)) < 1e-14);
  CHECK(difference(out, u) == 0);

  const Mesh several = cube(Kind::stored);
  const Geometry geometry(Space{}, several, 6);
  const Functions f(several, geometry);
  const Field rough = random_field(geometry, 1), averaged = geometry.make_field();
  f.average(rough);
  sem::Filter(geometry, sem::modal_filter(std::array{1.0, 1.0, 0.5, 0.0, 2.0, 0.1}))(rough);
  Kokkos::deep_copy(averaged, rough);
  f.average(averaged);
  CHECK(difference(rough, averaged) < 1e-14);
  CHECK_ERROR(sem::Filter(geometry, sem::modal_filter(5, 1, 0.1)), "must hold 36 values");
}

double wave(Point p) { return std::sin(2 * p.x + p.y) * std::exp(p.z); }

/// Inside the unit cube, on its corners, and last of all outside.
std::vector<Point> probe_points(unsigned seed) {
  std::minstd_rand engine(seed);
  std::uniform_real_distribution<> uniform;
  std::vector<Point> points{{0, 0, 0}, {1, 1, 1}, {0.5, 1 + 1e-9, 0.5}};
  while (points.size() < 200) points.push_back({uniform(engine), uniform(engine), uniform(engine)});
  points.insert(points.end(), {{1.001, 0.5, 0.5}, {9, 9, 9}});
  return points;
}

template <class S, class Comm = heddle::comm::SingleProcess>
void check_probes(const Mesh& mesh, const std::vector<Point>& points, const Comm& comm = {}) {
  const sem::Geometry<S, double> geometry(S{}, mesh, 11);
  const sem::Probes probes(sem::FunctionSpace(mesh, geometry, comm), points);
  const auto values =
      probes(sample(geometry, [](double x, double y, double z) { return wave({x, y, z}); }));
  REQUIRE(values.size() == points.size());
  for (std::size_t n = 0; n < points.size(); ++n) {
    CHECK(probes.found(n) == (n < 200));
    CHECK((n < 200 ? std::abs(values[n] - wave(points[n])) < 1e-8 : std::isnan(values[n])));
  }
}

TEST_CASE("probes give a field's values anywhere") {
  const Mesh mesh = cube(Kind::stored);
  check_probes<Space>(mesh, probe_points(1));
#ifdef KOKKOS_ENABLE_SERIAL
  ThreadCommunicator::run(4, [&](const ThreadCommunicator& comm) {
    std::vector<std::int64_t> mine;  // the last rank has no elements, and the first no points
    for (std::int64_t e = comm.rank(); e < 12 && comm.rank() < 3; e += 3) mine.push_back(e);
    check_probes<Kokkos::Serial>(mesh.subset(mine),
                                 comm.rank() > 0 ? probe_points(comm.rank()) : std::vector<Point>(),
                                 comm);
  });
#endif
}

TEST_CASE("probes and torques in float do not depend on the origin") {
  const auto measure = [](double at) {
    const Mesh mesh = heddle::mesh::box({.elements = {2, 2, 2},
                                         .lower = {at, at, at},
                                         .upper = {at + 1, at + 1, at + 1},
                                         .deformation = 0.1});
    const sem::Geometry<Space, float> geometry(Space{}, mesh, 4);
    const sem::FunctionSpace f(mesh, geometry);
    const auto u = random_field(geometry, 1);
    const Point p{at + 0.31, at + 0.52, at + 0.77};
    return std::array<double, 2>{
        sem::Probes(f, std::array{p})(u)[0],
        sem::Surface(f, mesh.boundary()).load(u, {u, u, u}, 1, p).torque.x};
  };
  CHECK(difference(measure(1e6), measure(0)) < 1e-4);
}

TEST_CASE("probes find every point of thin and curved elements") {
  const Mesh mesh = heddle::mesh::read(test_mesh(GENERATE("hemi.re2", "ethier.re2")));
  const Geometry geometry(Space{}, mesh, 5);
  std::array<Field, 3> between;
  for (int m = 0; m < 3; ++m)
    between[m] = sem::interpolate(geometry, geometry.coordinate(static_cast<Axis>(m)), 4);
  std::vector<Point> points;
  for (std::size_t p = 0; p < between[0].size(); p += 5)
    points.push_back({between[0].data()[p], between[1].data()[p], between[2].data()[p]});
  const auto ys = sem::Probes(Functions(mesh, geometry), points)(geometry.coordinate(Axis::y));
  std::vector<double> expected;
  std::ranges::transform(points, std::back_inserter(expected), &Point::y);
  CHECK(difference(ys, expected) < 1e-7);
}

}  // namespace time_step_tests
