// The calls of the spectral elements and of gather-scatter.
#include <heddle/comm.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#include "common/helmholtz.hpp"
#include "common/multigrid.hpp"
#include "launches/support.hpp"
#include "support/errors.hpp"

namespace {

namespace sem = heddle::sem;

struct Elements {
  int lx;
  Gpu gpu = GENERATE(Gpu(), another_instance());
  heddle::mesh::Mesh mesh = heddle::mesh::box({.elements = {5, 3, 2}, .deformation = 0.1});
  sem::Geometry<Gpu, double, sem::Stored> geometry{gpu, mesh, lx};
  sem::Field<Gpu, double> u = geometry.make_field(), out = geometry.make_field();
  std::array<sem::Field<Gpu, double>, 3> vector{u, u, u},
      outs{geometry.make_field(), geometry.make_field(), geometry.make_field()};
  heddle::comm::GatherScatter<Gpu> gs{gpu, mesh.global_ids(lx)};

  /// With the generic kernel, which is quick to compile.
  template <template <class, class, heddle::Sizes, class> class Operator>
  auto plan() const {
    return Operator<Gpu, double, heddle::any_size, heddle::Auto>(gpu, geometry, untimed);
  }
};

}  // namespace

TEST_CASE("Helmholtz launches a tuned kernel at every order") {
  const Elements e{GENERATE(range(2, 19))};
  const sem::Helmholtz<Gpu, double> plan(e.gpu, e.geometry, untimed);
  check_call("Helmholtz", "simt::gpu::run", [&] { plan(e.u, e.out, {.h1 = e.u, .h2 = 1}); });
  plan.diagonal(e.out);  // which is rare, and may allocate
}

TEST_CASE("Helmholtz launches each formulation") {
  const auto [name, kernel] = GENERATE(table<const char*, const char*>(
      {{"1D", "OneD"}, {"KSTEP", "KStep"}, {"DMMA", "Dmma"}, {"DMMA_TMA", "Dmma"}}));
  const Elements e{8};
  const sem::Helmholtz<Gpu, double> plan(
      e.gpu, e.geometry, {.search = false, .settings = {{heddle::settings::autotune, name}}});
  CHECK(plan.choice().name.starts_with(name));
  check_call(name, kernel, [&] { plan(e.u, e.out); });
}

TEST_CASE("the other operators launch tuned kernels") {
  const Elements e{6};
  const auto check = [](const char* name, const auto& plan, const auto&... arguments) {
    check_call(name, "simt::gpu::run", [&] { plan(arguments...); });
  };
  check("Opgrad", e.plan<sem::Opgrad>(), e.u, e.outs);
  check("Dudxyz", e.plan<sem::Dudxyz>(), e.u, e.out, sem::Axis::y);
  check("Conv1", e.plan<sem::Conv1>(), e.vector, e.u, e.out);
  check("Cdtp", e.plan<sem::Cdtp>(), e.u, e.out, sem::Axis::z);
  check("Mass", e.plan<sem::Mass>(), e.u, e.out);
  check("Lambda2", e.plan<sem::Lambda2>(), e.vector, e.out);
  check("StressHelmholtz", e.plan<sem::StressHelmholtz>(), e.vector, e.outs);
  check("VectorHelmholtz",
        sem::VectorHelmholtz<Gpu, double, 6, sem::KStep<1>>(e.gpu, e.geometry, untimed), e.vector,
        e.outs);

  const sem::Field<Gpu, double> fine("fine", e.mesh.elements(), 9, 9, 9);
  check("Interpolation",
        sem::Interpolation<Gpu, double>(e.gpu, e.mesh.elements(), sem::Basis(6), sem::Basis(9)),
        e.u, fine);
  sem::ConvectScalar<Gpu, double, heddle::any_size> convect(e.gpu, e.geometry, e.gs,
                                                            {.search = false});
  check_call("set_velocity", "simt::gpu::run", [&] { convect.set_velocity(e.vector); });
  check("ConvectScalar", convect, e.u, e.out);
}

TEST_CASE("the parts of a solve launch their kernels") {
  const Elements e{4};
  const sem::Mask<Gpu> mask(e.gpu, e.gs, e.lx, e.mesh.boundary());
  const sem::Jacobi<Gpu, double> jacobi(e.gpu, e.gs, e.u);
  const sem::Helmholtz<Gpu, double> a(e.gpu, e.geometry, untimed);
  const sem::ConjugateGradient<Gpu, double> cg(e.gpu, e.gs, mask);
  check_call("GatherScatter", "heddle::comm", [&] { e.gs(e.u); });
  check_call("GatherScatter of three", "heddle::comm", [&] { e.gs(e.outs); });
  check_call("Mask", "heddle::sem", [&] { mask(e.u); });
  check_call("Jacobi", "heddle::sem", [&] { jacobi(e.u, e.out); });
  // Its sums come to the host.
  check_call(
      "ConjugateGradient", "heddle::sem", [&] { static_cast<void>(cg(a, jacobi, e.u, e.out)); },
      stand_in::Waits::allowed);
  CHECK_ERROR(sem::Mask<Gpu>(another_instance(), e.gs), "built on the same instance");
}

// Multigrid cannot be built here: its set-up reads what kernels compute, and none runs.
TEST_CASE("the parts of a time step launch their kernels") {
  const Elements e{8};
  const auto f = sem::FunctionSpace(e.geometry, e.gs).with_dirichlet(e.mesh.boundary());
  const auto vectors = f.vectors();
  vectors.apply_inverse_mass(e.outs);  // which computes the mass
  check_call("apply_inverse_mass", "heddle::sem", [&] { vectors.apply_inverse_mass(e.outs); });
  const sem::Surface surface(f, e.mesh.boundary());
  check_call("add_flux", "heddle::sem", [&] { surface.add_flux(e.vector, e.out); });
  const sem::Filter filter(e.geometry, sem::modal_filter(e.lx, 2, 0.1));
  check_call("Filter", "simt::gpu::run", [&] { filter(e.out); });
  const auto curl = e.plan<sem::Curl>();
  check_call("Curl", "simt::gpu::run", [&] { curl(e.vector, e.outs); });
  // This brings a number to the host.
  const sem::Cfl cfl(f);
  check_call("Cfl", "heddle::sem", [&] { cfl(e.vector, 1); }, stand_in::Waits::allowed);
}

TEST_CASE("the flags of this build draw no warning") {
  const CapturedLog log;
  const heddle::tune::detail::Guard<Kokkos::DefaultHostExecutionSpace> plan;
  CHECK(log.text().empty());
}
