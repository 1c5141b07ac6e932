#include <heddle/comm.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#include "interface/support.hpp"

namespace interface::of_sem {

using namespace heddle::sem;
using heddle::any_size;
using Box = Geometry<Host, double, Affine>;

template <template <class, class, heddle::Sizes, class> class Operator>
using Plan = Operator<Host, double, any_size, heddle::Auto>;

static_assert(AnyGeometry<Box> && std::same_as<Box::execution_space, Host> &&
              std::same_as<Box::value_type, double>);
static_assert(GeometryPolicy<Cheapest> && Trilinear::allows(GeometryKind::trilinear) &&
              std::same_as<Stored, GeometryKinds<GeometryKind::stored>>);
static_assert(std::same_as<Box::View, SharedView<Host, double>> &&
              std::same_as<GeometricFactors<Host, double>::View, Box::View>);
static_assert(std::convertible_to<std::array<Field<Host, double>, 3>, VectorRef<Host, double>> &&
              std::convertible_to<int, Coefficient<Host, double>>);
static_assert(heddle::Policy<heddle::OneOf<AlongI<Rows::tuned, Prefetch::tuned>,
                                           AlongI<Rows::broadcast, Prefetch::off>,
                                           AlongI<Rows::transpose>, Across<Prefetch::on>>>);
static_assert(heddle::Policy<
              heddle::OneOf<OneD<256>, KStep<2>, Dmma<4>, DmmaTma<4>, DmmaTmaBatch<4>,
                            Mfma<4, Tile::tuned>, Mfma<4, Tile::m4n4k4>, Mfma<4, Tile::m16n16k4>>>);
static_assert(usual_sizes.count() >= 15 && max_lx >= 128 && dealiased_lx(8) == 12 &&
              LaneArray<double[8]>);

/// Two elements that fill the unit cube, at lx = 3.
struct Cube {
  heddle::mesh::Mesh mesh = heddle::mesh::box({.elements = {2, 1, 1}});
  Box geometry{Host(), mesh, 3};
  heddle::comm::GatherScatter<Host> gs{Host(), mesh.global_ids(3)};
  Field<Host, double> x = geometry.coordinate(Axis::x), y = geometry.coordinate(Axis::y),
                      z = geometry.coordinate(Axis::z), out = geometry.make_field();
  std::array<Field<Host, double>, 3> position{x, y, z};
};

double inner(const Field<Host, double>& a, const Field<Host, double>& b) {
  Host().fence();
  return std::inner_product(a.data(), a.data() + a.size(), b.data(), 0.0);
}

TEST_CASE("the operators' settings") {
  using namespace heddle::settings;
  CHECK(variables({autotune, simd_rows, simd_prefetch, chunks, eb, eb_tune, dmma_nw, dmma_tma_nw,
                   mfma_nwf, mfma_tile, mfma_tune}) ==
        "AUTOTUNE SIMD_ROWS SIMD_PREFETCH CHUNKS EB EB_TUNE DMMA_NW DMMA_TMA_NW MFMA_NWF MFMA_TILE "
        "MFMA_TUNE");
}

TEST_CASE_METHOD(Cube, "bases and geometry") {
  const Basis basis(2, Nodes::gauss_lobatto), gauss(3, Nodes::gauss);
  CHECK((basis.size() == 2 && basis.weights()[0] == 1 && basis.derivative()[0] == -0.5));
  CHECK(basis.interpolation(gauss.nodes().subspan(1, 1)) == std::vector{0.5, 0.5});

  CHECK((geometry.kind() == GeometryKind::affine && to_string(geometry.kind()) == "affine"));
  CHECK((geometry.lx() == geometry.basis().size() && geometry.elements() == 2 &&
         geometry.points() == 54));
  CHECK(geometry.cofactor(0, Axis::x)(0, 0, 0, 0) == near(0.25));
  CHECK(geometry.stiffness(0, 1)(0, 0, 0, 0) == near(0));
  Box own(geometry.space(), 3, x, y, z);
  own.refresh(y, z, x);
  own.refresh();
  CHECK(own.volume() == near(1));
  const Geometry<Host, double, Stored> given(
      Host(), 3,
      GeometricFactors<Host, double>{.mass = geometry.mass(),
                                     .stiffness = {},
                                     .cofactors = {},
                                     .cofactors_lack_jacobian = false});
  CHECK(given.volume() == near(1));
}

TEST_CASE_METHOD(Cube, "the operators in one line") {
  CHECK(inner(x, helmholtz<any_size>(geometry, x, {.h1 = 2, .h2 = 3})) == near(3));
  CHECK(inner(y, vector_helmholtz<any_size>(geometry, position)[1]) == near(1));
  CHECK(inner(y, stress_helmholtz<any_size>(geometry, {x, y, z})[1]) == near(2));
  CHECK(inner(x, opgrad<any_size>(geometry, y)[1]) == near(0.5));
  CHECK(inner(y, cdtp<any_size>(geometry, x, Axis::y)) == near(0.5));
  CHECK(inner(x, mass(geometry, x)) == near(1.0 / 3));
  CHECK(dudxyz<any_size>(geometry, z, Axis::z)(0, 0, 0, 0) == near(1));
  CHECK(lambda2<any_size>(geometry, position)(0, 0, 0, 0) == near(1));
  CHECK(conv1<any_size>(geometry, position, x)(0, 0, 0, 2) == near(0.5));
  CHECK(convect_scalar<any_size>(geometry, gs, position, x)(0, 0, 0, 2) == near(0.5));
  CHECK(interpolate(geometry, x, 2)(0, 0, 0, 1) == near(0.5));
}

TEST_CASE_METHOD(Cube, "the operators as plans") {
  const Host space;
  const heddle::PlanOptions untimed{.search = false};
  const std::array three{geometry.make_field(), geometry.make_field(), geometry.make_field()};
  const Plan<Helmholtz> scalar(space, geometry, untimed);
  scalar.diagonal(out, Coefficients<Host, double>{.h1 = x, .h2 = 1});
  CHECK(scalar.describe() == scalar.choice().describe());
  Plan<VectorHelmholtz>(space, geometry, untimed).diagonal(three, {.h1 = x, .h2 = 1});
  CHECK(inner(x, three[2]) == near(inner(x, out)));
  Plan<StressHelmholtz>(space, geometry, untimed).diagonal(three, {.h1 = 0, .h2 = 1});
  Plan<Mass>(space, geometry, untimed)(x, out);
  CHECK(inner(x, three[0]) == near(0.5));
  CHECK(inner(y, out) == near(0.25));
  Plan<Opgrad>(space, geometry, untimed)(y, three);
  Plan<Cdtp>(space, geometry, untimed)(x, out, Axis::y);
  CHECK(inner(x, three[1]) == near(inner(y, out)));
  Plan<Dudxyz>(space, geometry, untimed)(x, three[0], Axis::x);
  Plan<Lambda2>(space, geometry, untimed)(position, three[1]);
  CHECK(inner(three[0], three[1]) == near(54));

  Plan<Conv1>(space, geometry, untimed)(position, x, three[0]);
  Plan<ConvectScalar> convect(space, geometry, gs,
                              ConvectOptions{.fine_lx = 4, .search = false, .settings = {}});
  convect.set_velocity(position);
  convect(Plan<ConvectScalar>::In(x), out);
  CHECK((out(0, 0, 0, 2) == near(three[0](0, 0, 0, 2)) &&
         convect.describe() == convect.choice().describe()));

  const Interpolation<Host, double> refine(space, 2, geometry.basis(), convect.fine_basis());
  const Field<Host, double> fine("fine", 2, 4, 4, 4);
  refine(x, fine);
  refine.transpose(fine, out);
  CHECK(inner(x, out) == near(inner(fine, fine)));
}

TEST_CASE("an element inside a kernel") {
  const double d[] = {-0.5, -0.5, 0.5, 0.5}, u[] = {0, 2, 0, 2, 0, 2, 0, 2},
               g[6][8] = {{1, 1, 1, 1, 1, 1, 1, 1}};
  double ur[8], us[8], ut[8], back[8], stiff[8];
  SerialGradient<2>::invoke(d, u, ur, us, ut);
  SerialGradient<2>::transpose(d, ur, us, ut, back);
  SerialStiffness<2>::invoke(d, g, u, stiff);
  CHECK((ur[0] == 1 && back[1] == 1 && std::ranges::equal(back, stiff)));
}

TEST_CASE_METHOD(Cube, "a solve") {
  using Solver = ConjugateGradient<Host, double>;
  const Plan<Helmholtz> a(Host(), geometry, {.search = false});
  a.diagonal(out);
  const Jacobi<Host, double> jacobi(Host(), gs, out);
  CHECK(jacobi.inverse_diagonal()(0) * out(0, 0, 0, 0) == near(1));
  const Mask<Host> mask(Host(), gs, 3, mesh.boundary());
  CHECK(
      (!mask.empty() && mask.components() == 1 && mask.size() == 54 && mask.points().size() == 50));

  const auto b = geometry.make_field(), u = geometry.make_field();
  mask(b);
  mask.copy(x, u);
  int calls = 0;
  const CgResult result = Solver(mask.space(), gs, mask)(
      [&](const Solver::Vector& in, const Solver::Vector& to) { a(in, to); }, jacobi, b, u,
      CgOptions{.tolerance = 1e-12,
                .absolute_tolerance = 0,
                .max_iterations = 9,
                .null_space = NullSpace::none,
                .monitor = [&](int, double) { ++calls; }});
  CHECK((result.converged() && to_string(result.status) == "converged" &&
         u(0, 1, 1, 1) == near(0.25)));
  CHECK((calls >= result.iterations && result.residual < result.initial_residual &&
         !result.removed_mean));
  CHECK((result.reference > 0 && result.status != CgResult::Status::stagnated));
  static_assert(NullSpace::detect != NullSpace::constant &&
                CgResult::Status::iteration_limit != CgResult::Status::breakdown);
}

TEST_CASE_METHOD(Cube, "a function space and its solvers") {
  const FunctionSpace scalars(mesh, geometry);
  const auto held = scalars.with_dirichlet(mesh.boundary());
  const auto vectors = scalars.vectors().with_dirichlet(mesh.boundary(), Axis::z);
  const VectorField<Host, double> v = geometry.make_vector();
  vectors.assemble(v), vectors.average(position), vectors.apply_inverse_mass(v);
  CHECK((vectors.components() == 3 && vectors.size() == 3 * vectors.points() &&
         vectors.norm(v) == 0 && vectors.l2_norm(v) == 0 && vectors.max_norm(position) == 1 &&
         scalars.dot(x, out) == 0 && scalars.l2_dot(x, y) == near(0.25) &&
         scalars.integral(x) == near(scalars.mean(x) * scalars.volume())));
  CHECK((scalars.multiplicity()(0) == 1 && scalars.inverse_mass()(0) > 0 &&
         scalars.communicator().size() == 1));
  scalars.remove_mean(out);
  CHECK(FunctionSpace(geometry, gs, mesh.periodic_frames(3)).with(held.mask()).gs().points() == 54);

  const Plan<Helmholtz> a(scalars.space(), geometry, {.search = false});
  Multigrid<Host, double, any_size> multigrid(
      held, {.h1 = 1},
      MultigridOptions{.search = false,
                       .settings = {},
                       .cycle = Cycle{.smoother = Smoother::schwarz,
                                      .coarsening = Coarsening::two_thirds,
                                      .degree = 2,
                                      .lower = 0.1},
                       .large_coarse_solver = {}});
  CHECK((multigrid.cycle().coarsening != Coarsening::half &&
         multigrid.cycle().smoother != Smoother::jacobi && multigrid.kernel_choices().size() == 2 &&
         !multigrid.describe().empty()));
  CHECK(multigrid.tune(a, x).name == multigrid.choice().name);
  Projection projection(held, 4);
  CHECK(projection(ConjugateGradient(held), a, multigrid, x, out, {}).converged());
  CHECK(projection.size() == 1);
  projection.reset();
  CHECK(FlexibleConjugateGradient(held)(a, Jacobi(held, geometry.mass()), y, out).converged());
}

TEST_CASE_METHOD(Cube, "the rest of a time step") {
  const FunctionSpace scalars(mesh, geometry);
  const Surface surface(scalars, mesh.boundary());
  CHECK((surface.faces() == 10 && surface.area() == near(6) && surface.flux(position) == near(3) &&
         surface.integral(surface.trace(x)) == near(3) &&
         surface.areas().size() == surface.normal(Axis::x).size()));
  surface.add_neumann(1, out), surface.add_flux(position, out, -1), surface.add_robin(x, out);
  const Load load = surface.load(x, position, 1.0, {0, 0.5, 0.5});
  CHECK((load.pressure.x == near(1) && load.force().x == near(1) &&
         norm(load.viscous + load.torque) < 1e-12));

  CHECK((curl<any_size>(geometry, position)[0](0, 0, 0, 0) == 0 &&
         divergence<any_size>(geometry, position)(0, 0, 0, 0) == near(3) &&
         strain_rate<any_size>(geometry, position)[1](0, 0, 0, 0) == near(1)));
  static_assert(std::movable<Plan<Curl>> && std::movable<Plan<Divergence>> &&
                std::movable<Plan<StrainRate>>);
  CHECK(Cfl(scalars)(position, 1) == near(8));
  Filter(geometry, modal_filter(3, 1, 0.5))(x);
  Filter(geometry, modal_filter(std::array{1.0, 1.0, 0.0}))(x, out);
  const Probes probes(scalars, std::array{heddle::mesh::Point{0.3, 0.4, 0.5}}, 1e-6);
  CHECK((probes.found(0) && probes(out)[0] == near(0.3)));
}

}  // namespace interface::of_sem
