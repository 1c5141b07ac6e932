#include "sem/support.hpp"

using GatherScatter = heddle::comm::GatherScatter<Space>;

TEMPLATE_TEST_CASE("interpolation is exact on polynomials, and has its transpose", "", Reference,
                   heddle::Auto) {
  const auto [from, to] =
      GENERATE(table<int, int>({{4, 4}, {4, 6}, {9, 4}, {5, 17}, {20, 7}, {4, 2}, {8, 12}}));
  const auto mesh = cube(Kind::trilinear);
  const Geometry a(Space{}, mesh, from), b(Space{}, mesh, to);
  const sem::Interpolation<Space, double, TestType> interpolate(Space{}, a.elements(), a.basis(),
                                                                b.basis());
  const auto cubic = [](double x, double y, double z) { return x * y * z - 2 * x * x + y * y * y; };
  const Field ju = b.make_field(), jv = a.make_field();
  interpolate(sample(a, cubic), ju);
  CHECK(difference(ju, sample(b, cubic)) < 1e-14);

  const Field u = random_field(a, 1), v = random_field(b, 2);
  interpolate(u, ju);
  interpolate.transpose(v, jv);
  CHECK(difference(dot(v, ju), dot(u, jv)) < 1e-12);
  CHECK_ERROR(interpolate(Field("u", 1, from, from, from), ju), "u must have extents");
}

TEST_CASE("dealiased convection integrates products that the coarse grid cannot") {
  const auto mesh = cube(Kind::affine, {1, 2, 1});
  const Geometry geometry(Space{}, mesh, 5);
  const GatherScatter gs(Space{}, mesh.global_ids(5));
  const auto power = [&](int a, int b, int c) {
    return sample(geometry, [=](double x, double y, double z) {
      return std::pow(x, a) * std::pow(y, b) * std::pow(z, c);
    });
  };
  const Field out = geometry.make_field(), weak = geometry.make_field(),
              zero = geometry.make_field();
  sem::ConvectScalar<Space, double, any_size, Reference> convect(Space{}, geometry, gs);
  convect.set_velocity({power(4, 0, 4), zero, power(0, 4, 0)});
  convect(power(4, 0, 4), out);

  // w (v . grad u) = x^4 z^4 (4 x^7 z^8 + 4 x^4 y^4 z^3).
  reference<sem::Mass>(geometry)(out, weak);
  CHECK(difference(dot(power(4, 0, 4), weak), 4.0 / (12 * 13) + 4.0 / (9 * 5 * 8)) < 1e-13);
}

TEST_CASE("dealiased convection converges to v . grad u, and follows a moving mesh") {
  constexpr int lx = 12;
  const auto mesh = cube(Kind::affine);
  const GatherScatter gs(Space{}, mesh.global_ids(lx));
  Geometry geometry(Space{}, mesh, lx);
  sem::ConvectScalar<Space, double, lx> convect(Space{}, geometry, gs, {.search = false});
  const Field out = geometry.make_field();

  for (const Kind kind : {Kind::stored, Kind::trilinear, Kind::affine}) {
    const auto [x, y, z] = coordinates(skewed(kind, lx));
    geometry.refresh(x, y, z);
    const Field u =
        sample(geometry, [](double a, double b, double c) { return std::sin(a + 2 * b - c); });
    CHECK_ERROR(convect(u, out), "set_velocity must be called");
    convect.set_velocity({y, z, x});
    convect(u, out);
    const auto exact = [](double a, double b, double c) {
      return (b + 2 * c - a) * std::cos(a + 2 * b - c);
    };
    CHECK(difference(out, sample(geometry, exact)) < (kind == Kind::stored ? 1e-6 : 1e-10));
  }
}

TEMPLATE_TEST_CASE("tuned convection agrees with the reference, from either grid", "", float,
                   double) {
  const int fine_lx = GENERATE(0, 8);
  const auto geometry = skewed<TestType>(GENERATE(Kind::affine, Kind::stored), 4);
  const GatherScatter gs(Space{}, cube(Kind::affine).global_ids(4));
  const auto v = random_vector(geometry, 1);
  const auto u = random_field(geometry, 2), expected = geometry.make_field(),
             out = geometry.make_field();
  sem::ConvectScalar<Space, TestType, any_size, Reference> oracle(Space{}, geometry, gs, {fine_lx});
  oracle.set_velocity(v);
  oracle(u, expected);

  const heddle::Settings quiet{{heddle::settings::log_level, 0}};
  sem::ConvectScalar<Space, TestType, 4> tuned(Space{}, geometry, gs,
                                               {.fine_lx = fine_lx, .settings = quiet});
  for (const auto& score : tuned.choice().scores) CHECK_FALSE(score.fault);
  const int n = tuned.fine_basis().size();
  CHECK(n == (fine_lx ? fine_lx : 6));
  const sem::Field<Space, TestType> fine_u("fine", geometry.elements(), n, n, n);
  sem::Interpolation<Space, TestType>(Space{}, geometry.elements(), geometry.basis(),
                                      tuned.fine_basis())(u, fine_u);
  tuned.set_velocity(v);
  for (const auto& input : {u, fine_u}) {
    tuned(input, out);
    CHECK(difference(out, expected) < 40 * std::numeric_limits<TestType>::epsilon());
  }
}
