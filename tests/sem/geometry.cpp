#include <heddle/mesh/read.hpp>

#include "sem/support.hpp"
#include "support/data.hpp"

namespace {

using Factors = sem::GeometricFactors<Space, double>;

/// A few operators that between them read every factor.
template <class G>
std::array<Field, 4> outputs(const G& geometry) {
  const Field u = random_field(geometry, 1);
  const Vector v = random_vector(geometry, 2), stress = random_vector(geometry, 3);
  const std::array out{geometry.make_field(), geometry.make_field(), geometry.make_field(),
                       stress[1]};
  const heddle::PlanOptions untimed{.search = false,
                                    .settings = {{heddle::settings::simd_prefetch, 1}}};
  sem::Helmholtz<Space, double, 5>(Space{}, geometry, untimed)(u, out[0], {.h2 = 50});
  sem::Cdtp<Space, double, 5>(Space{}, geometry, untimed)(u, out[1], Axis::y);
  reference<sem::Conv1>(geometry)(v, u, out[2]);
  reference<sem::StressHelmholtz>(geometry)(v, stress);
  return out;
}

template <class A, class B>
void check_alike(const A& a, const B& b) {
  const auto found = outputs(a), expected = outputs(b);
  for (int n = 0; n < 4; ++n) CHECK(difference(found[n], expected[n]) < 1e-13);
}

constexpr std::pair<int, int> stiffness_order[] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

}  // namespace

TEMPLATE_TEST_CASE("the cheapest exact kind is chosen", "", float, double) {
  const Kind kind = GENERATE(Kind::affine, Kind::trilinear, Kind::stored);
  const auto geometry = skewed<TestType>(kind, GENERATE(3, 8));
  CHECK(geometry.kind() == kind);
  CHECK(difference(geometry.volume(), 1) < 100 * std::numeric_limits<TestType>::epsilon());
}

TEST_CASE("one slightly displaced node makes a geometry stored") {
  const auto [x, y, z] = coordinates(skewed(Kind::affine, 4));
  y(7, 1, 2, 1) += 1e-12;
  CHECK(Geometry(Space{}, 4, x, y, z).kind() == Kind::stored);
}

TEST_CASE("a more general policy gives the same operators, and a narrower one is refused") {
  const auto [x, y, z] = coordinates(skewed(Kind::affine, 5));
  const sem::Geometry<Space, double, sem::Stored> stored(Space{}, 5, x, y, z);
  const sem::Geometry<Space, double, sem::Trilinear> trilinear(Space{}, 5, x, y, z);
  CHECK(stored.kind() == Kind::stored);
  CHECK(trilinear.kind() == Kind::trilinear);
  check_alike(stored, Geometry(Space{}, 5, x, y, z));
  check_alike(stored, trilinear);
  CHECK_ERROR((sem::Geometry<Space, double, sem::Trilinear>(Space{}, cube(Kind::stored), 5)),
              "needs stored geometry");
}

TEST_CASE("the factors of a stretched box match their formulas") {
  const Geometry geometry(Space{}, heddle::mesh::box({.upper = {2, 4, 8}}), 2);
  CHECK(geometry.mass()(0, 0, 0, 0) == 8);
  CHECK(geometry.cofactor(1, Axis::y)(0, 1, 0, 1) == 4);
  CHECK(geometry.cofactor(1, Axis::x)(0, 1, 0, 1) == 0);
  CHECK(geometry.stiffness(2, 2)(0, 0, 1, 0) == 0.5);
  CHECK_ERROR(geometry.stiffness(0, 3), "must be 0, 1 or 2");
}

TEST_CASE("plans follow a refreshed geometry through every kind") {
  const Vector xyz = coordinates(skewed(Kind::affine, 5));
  Geometry geometry(Space{}, 5, xyz[0], xyz[1], xyz[2]);
  const sem::Helmholtz<Space, double, 5> plan(Space{}, geometry, {.search = false});
  const Field u = random_field(geometry, 1), out = geometry.make_field(),
              expected = geometry.make_field();

  for (const Kind kind : {Kind::stored, Kind::trilinear, Kind::stored, Kind::affine}) {
    const Geometry target = skewed(kind, 5);
    for (int m = 0; m < 3; ++m) Kokkos::deep_copy(xyz[m], target.coordinate(static_cast<Axis>(m)));
    geometry.refresh();
    CHECK(geometry.kind() == kind);
    plan(u, out, {.h2 = 9});
    reference<sem::Helmholtz>(target)(u, expected, {.h2 = 9});
    CHECK(difference(out, expected) < 1e-14);
  }
}

TEST_CASE("an inverted element is named, and a failed refresh keeps the old factors") {
  const Vector xyz = coordinates(skewed(Kind::stored, 4));
  Geometry geometry(Space{}, 4, xyz[0], xyz[1], xyz[2]);
  const auto plan = reference<sem::Helmholtz>(geometry);
  const Field u = random_field(geometry, 1), before = geometry.make_field(),
              after = geometry.make_field();
  plan(u, before);

  xyz[0](7, 1, 1, 1) += GENERATE(1.0, std::nan(""), HUGE_VAL);
  CHECK_ERROR(geometry.refresh(), "the element at index 7 is inverted");
  plan(u, after);
  CHECK(difference(after, before) == 0);
}

TEST_CASE("Neko's factor arrays are used in place") {
  const Geometry own = skewed(Kind::stored, 5);
  const Field mass = own.mass();
  Factors factors{.mass = Kokkos::View<const double*, Kokkos::HostSpace>(mass.data(), mass.size())};
  for (int n = 0; n < 6; ++n)
    factors.stiffness[n] = own.stiffness(stiffness_order[n].first, stiffness_order[n].second);
  for (int n = 0; n < 9; ++n) factors.cofactors[n] = own.cofactor(n / 3, static_cast<Axis>(n % 3));
  const Geometry given(Space{}, 5, factors);
  check_alike(given, own);

  mass(0, 0, 0, 0) += 1;
  CHECK(difference(given.volume(), 2) < 1e-13);
}

TEST_CASE("nekRS's factor arrays are used in place") {
  // ggeo(e, n, p) holds G00, G01, G11, G12, G02, G22 and W J; vgeo(e, n, p) starts with dr/dx.
  const Geometry own = skewed(Kind::stored, 5);
  const Kokkos::View<double***, Kokkos::HostSpace> ggeo("ggeo", 12, 7, 125),
      vgeo("vgeo", 12, 12, 125);
  const auto part = [](const auto& all, int n) {
    return Kokkos::subview(all, Kokkos::ALL, n, Kokkos::ALL);
  };
  const auto put = [&](const auto& all, int n, const Field& field) {
    for (int p = 0; p < 12 * 125; ++p) all(p / 125, n, p % 125) = field.data()[p];
    return part(all, n);
  };
  Factors factors{.mass = put(ggeo, 6, own.mass()), .cofactors_lack_jacobian = true};
  constexpr int place[] = {0, 2, 5, 1, 4, 3};
  for (int n = 0; n < 6; ++n) {
    factors.stiffness[n] =
        put(ggeo, place[n], own.stiffness(stiffness_order[n].first, stiffness_order[n].second));
  }
  const auto w = own.basis().weights();
  for (int n = 0; n < 9; ++n) {
    factors.cofactors[n] = put(vgeo, n, own.cofactor(n / 3, static_cast<Axis>(n % 3)));
    for (int p = 0; p < 12 * 125; ++p) {
      vgeo(p / 125, n, p % 125) *=
          w[p % 5] * w[p / 5 % 5] * w[p / 25 % 5] / ggeo(p / 125, 6, p % 125);
    }
  }
  check_alike(Geometry(Space{}, 5, factors), own);
}

TEST_CASE("a factor that was not given is named when it is needed") {
  const Geometry own = skewed(Kind::stored, 5);
  Factors factors;
  CHECK_ERROR(Geometry(Space{}, 5, factors), "at least one array");
  for (auto& array : factors.stiffness) array = own.mass();
  const Geometry given(Space{}, 5, factors);
  const auto helmholtz = reference<sem::Helmholtz>(given);
  const Field u = given.make_field(), out = given.make_field();
  helmholtz(u, out);
  CHECK_ERROR(helmholtz(u, out, {.h2 = 1}), "helmholtz needs the geometry's mass");
  CHECK_ERROR(reference<sem::Opgrad>(given), "opgrad needs the geometry's cofactors");
  CHECK_ERROR(given.coordinate(Axis::x), "has no coordinates");
}

TEST_CASE("the volumes of subsets add up, and an empty one is harmless") {
  const auto mesh = cube(Kind::stored);
  double total = 0;
  for (const auto& elements :
       std::vector<std::vector<std::int64_t>>{{11, 0, 5}, {}, {1, 2, 3, 4, 6, 7, 8, 9, 10}}) {
    const Geometry part(Space{}, mesh.subset(elements), 5);
    total += part.volume();
    outputs(part);
  }
  CHECK(difference(total, 1) < 1e-13);
}

TEST_CASE("real meshes have their known volumes") {
  const auto [file, volume, kind] = GENERATE(table<const char*, double, Kind>({
      {"ethier.re2", 4.12529370105, Kind::stored},
      {"eddy_inside.re2", 0.02385649705, Kind::stored},
      {"conj_ht.re2", 16, Kind::affine},
      {"tgv512.nmsh", 512, Kind::affine},
      {"periodic-torus-sector.msh", 6.58267725032, Kind::stored},
  }));
  const Geometry geometry(Space{}, heddle::mesh::read(test_mesh(file)), 8);
  CHECK(difference(geometry.volume(), volume) < 1e-10);
  CHECK(geometry.kind() == kind);
}

TEST_CASE("a thin wedge far from the origin is not taken for a parallelepiped") {
  const auto [x, y, z] =
      coordinates(sem::Geometry<Space, float>(Space{}, cube(Kind::affine, {10, 1, 1}), 3));
  for (std::size_t p = 0; p < x.size(); ++p) {
    x.data()[p] += 1;
    y.data()[p] *= 1e-5F * x.data()[p];
  }
  CHECK(sem::Geometry<Space, float>(Space{}, 3, x, y, z).kind() == Kind::trilinear);
}

TEST_CASE("no factor is computed from nodes that a refresh has refused") {
  const auto [x, y, z] = coordinates(skewed(Kind::stored, 4));
  Geometry geometry(Space{}, 4, x, y, z);
  x(3, 1, 1, 1) += 5;
  CHECK_ERROR(geometry.refresh(), "inverted");
  CHECK_ERROR(reference<sem::Opgrad>(geometry), "until a refresh succeeds");
  x(3, 1, 1, 1) -= 5;
  geometry.refresh();
  CHECK(difference(geometry.volume(), 1) < 1e-6);
}

TEST_CASE("a float geometry's accuracy depends on neither the origin nor the units") {
  const auto mesh = [](Kind kind, double origin, double size) {
    return heddle::mesh::box({.elements = {2, 3, 2},
                              .lower = {origin, -origin, origin},
                              .upper = {origin + size, size - origin, origin + size},
                              .deformation = kind == Kind::affine ? 0 : 0.1,
                              .curved = kind == Kind::stored});
  };
  const auto stiffness = [](const auto& geometry, double size) {
    const auto u = field_of(geometry,
                            [](std::size_t p) { return std::sin(0.37 * static_cast<double>(p)); }),
               out = geometry.make_field();
    reference<sem::Helmholtz>(geometry)(u, out);
    std::vector<double> values(out.data(), out.data() + out.size());
    for (double& value : values) value /= size;
    return values;
  };
  for (const Kind kind : {Kind::affine, Kind::trilinear, Kind::stored}) {
    const std::vector<double> right = stiffness(Geometry(Space{}, mesh(kind, 0, 1), 6), 1);
    for (const auto& [origin, size] : {std::pair{1e4, 1.0}, {0, 1e-10}, {1e15, 1e11}}) {
      CAPTURE(kind, origin, size);
      const sem::Geometry<Space, float> geometry(Space{}, mesh(kind, origin, size), 6);
      CHECK(geometry.kind() == kind);
      CHECK(difference(stiffness(geometry, size), right) < 1e-5);
      CHECK(geometry.coordinate(Axis::x)(0, 0, 0, 0) == static_cast<float>(origin));
    }
    for (const double size : {1e-14, 1e14})
      CHECK_ERROR((sem::Geometry<Space, float>(Space{}, mesh(kind, 0, size), 6)),
                  "has a volume that a float cannot hold");
  }
}
