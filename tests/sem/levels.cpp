// The one-line calls and the in-kernel forms, against the plans.
#include <cstring>

#include "sem/support.hpp"
#include "support/environment.hpp"

TEST_CASE("one-line calls give the plans' results, and time nothing") {
  const CapturedLog log(10);
  const Geometry geometry = skewed(Kind::stored, 4);
  const Field u = random_field(geometry, 1), out = geometry.make_field();
  const Vector v = random_vector(geometry, 2), outs = random_vector(geometry, 3);

  reference<sem::Helmholtz>(geometry)(u, out, {2, v[0]});
  CHECK(difference(sem::helmholtz<4>(geometry, u, {.h1 = 2, .h2 = v[0]}), out) < 1e-14);
  reference<sem::VectorHelmholtz>(geometry)(v, outs, {2});
  CHECK(difference(sem::vector_helmholtz<4>(geometry, v, {2})[1], outs[1]) < 1e-14);
  reference<sem::StressHelmholtz>(geometry)(v, outs, {2});
  CHECK(difference(sem::stress_helmholtz<4>(geometry, v, {2})[2], outs[2]) < 1e-14);
  reference<sem::Opgrad>(geometry)(u, outs);
  CHECK(difference(sem::opgrad<4>(geometry, u)[1], outs[1]) < 1e-14);
  reference<sem::Dudxyz>(geometry)(u, out, Axis::z);
  CHECK(difference(sem::dudxyz<4>(geometry, u, Axis::z), out) < 1e-14);
  reference<sem::Cdtp>(geometry)(u, out, Axis::y);
  CHECK(difference(sem::cdtp<4>(geometry, u, Axis::y), out) < 1e-14);
  reference<sem::Conv1>(geometry)(v, u, out);
  CHECK(difference(sem::conv1<4>(geometry, {v[0], v[1], v[2]}, u), out) < 1e-14);
  reference<sem::Lambda2>(geometry)(v, out);
  CHECK(difference(sem::lambda2<4>(geometry, v), out) < 1e-14);
  reference<sem::Mass>(geometry)(u, out);
  CHECK(difference(sem::mass(geometry, u), out) < 1e-14);

  const heddle::comm::GatherScatter<Space> gs(Space{}, cube(Kind::stored).global_ids(4));
  sem::ConvectScalar<Space, double, any_size, Reference> convect(Space{}, geometry, gs);
  convect.set_velocity(v);
  convect(u, out);
  CHECK(difference(sem::convect_scalar<4>(geometry, gs, v, u), out) < 1e-14);

  const Geometry straight = skewed(Kind::trilinear, 4);
  CHECK(difference(sem::interpolate(straight, straight.coordinate(Axis::y), 7),
                   skewed(Kind::trilinear, 7).coordinate(Axis::y)) < 1e-14);

  CHECK(log.count("the usual winner, untimed") > 0);
  CHECK(log.count("search") == 0);
}

TEMPLATE_TEST_CASE("the serial stiffness runs in a user's kernel", "", double,
                   (heddle::simd::Pack<double, 2>)) {
  constexpr int lx = 4, cube = 64, lanes = std::same_as<TestType, double> ? 1 : 2;
  const Geometry geometry = skewed(Kind::stored, lx);
  const Field out = geometry.make_field(), expected = geometry.make_field();
  const std::array in{geometry.stiffness(0, 0), geometry.stiffness(1, 1), geometry.stiffness(2, 2),
                      geometry.stiffness(0, 1), geometry.stiffness(0, 2), geometry.stiffness(1, 2),
                      random_field(geometry, 1)};
  const double* d = geometry.basis().derivative().data();

  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, geometry.elements() / lanes), [&](int group) {
    const auto place = [&](int n) { return (group * lanes + n % lanes) * cube + n / lanes; };
    TestType local[8][cube];
    double values[cube * lanes];
    for (int a = 0; a < 7; ++a) {
      for (int n = 0; n < cube * lanes; ++n) values[n] = in[a].data()[place(n)];
      std::memcpy(static_cast<void*>(local[a]), values, sizeof(values));
    }
    const TestType* const g[] = {local[0], local[1], local[2], local[3], local[4], local[5]};
    sem::SerialStiffness<lx>::invoke(d, g, local[6], local[7]);
    std::memcpy(values, local[7], sizeof(values));
    for (int n = 0; n < cube * lanes; ++n) out.data()[place(n)] = values[n];
  });
  reference<sem::Helmholtz>(geometry)(in[6], expected);
  CHECK(difference(out, expected) < 1e-14);
}

TEST_CASE("the serial gradient takes views") {
  using Line = Kokkos::View<double*, Kokkos::HostSpace>;
  const sem::Basis basis(3);
  const auto z = basis.nodes();
  const Line u("u", 27), ur("ur", 27), us("us", 27), ut("ut", 27);
  for (int p = 0; p < 27; ++p) u(p) = z[p % 3] + 2 * z[p / 3 % 3] + z[p / 9] * z[p / 9];
  sem::SerialGradient<3>::invoke(basis.derivative().data(), u, ur, us, ut);
  for (int p = 0; p < 27; ++p) CHECK((ur(p) == 1 && us(p) == 2 && ut(p) == 2 * z[p / 9]));
}
