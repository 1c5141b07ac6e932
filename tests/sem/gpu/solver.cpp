// Set-up, gather-scatter, masks and the solver on a GPU, against the same on the host.
#include <numbers>
#include <numeric>

#include "sem/gpu/support.hpp"
#include "support/thread_communicator.hpp"
#include "support/threads.hpp"

namespace {

/// The product of sines that vanishes on the unit cube's faces, from its Poisson equation.
template <class S, class Tag>
auto solve_for_sines(const S& space, const heddle::mesh::Mesh& mesh) {
  constexpr int lx = 8;
  const sem::Geometry<S, double> geometry(space, mesh, lx);
  const heddle::comm::GatherScatter<S> gs(space, mesh.global_ids(lx));
  const sem::Mask<S> mask(space, gs, lx, mesh.boundary());
  const sem::Helmholtz<S, double, lx, Tag> a(space, geometry, {.search = false});
  constexpr double pi = std::numbers::pi;
  const auto exact = sample(geometry, [](double x, double y, double z) {
    return std::sin(pi * x) * std::sin(pi * y) * std::sin(pi * z);
  });
  const auto b = geometry.make_field(), x = geometry.make_field(), d = geometry.make_field();
  a(exact, b, {.h1 = 0, .h2 = 3 * pi * pi});
  a.diagonal(d);
  const auto result = sem::ConjugateGradient<S, double>(space, gs, mask)(
      a, sem::Jacobi<S, double>(space, gs, d), b, x, {.tolerance = 1e-8});
  CHECK(result.converged());
  CHECK(difference(x, exact) < 1e-4);
  return std::pair(to_vector(x), result.iterations);
}

}  // namespace

TEST_CASE("a GPU computes the host's geometry") {
  const Kind kind = GENERATE(Kind::affine, Kind::trilinear, Kind::stored);
  const Geometry host = skewed(kind, 7, {2, 2, 2});
  const auto [x, y, z] = coordinates(host);
  const sem::Geometry<Gpu, double> geometry(Gpu{}, 7, to_gpu(x), to_gpu(y), to_gpu(z));
  CHECK(geometry.kind() == kind);
  CHECK(difference(geometry.mass(), host.mass()) < 1e-13);
  CHECK(difference(geometry.stiffness(0, 2), host.stiffness(0, 2)) < 1e-13);
  CHECK(difference(geometry.cofactor(1, Axis::z), host.cofactor(1, Axis::z)) < 1e-13);

  x(3, 1, 1, 1) += 5;
  CHECK_ERROR((sem::Geometry<Gpu, double>(Gpu{}, 7, to_gpu(x), to_gpu(y), to_gpu(z))),
              "the element at index 3 is inverted");
}

TEST_CASE("a GPU's gather-scatter gives the host's bits") {
  auto ids = cube(Kind::affine, {3, 3, 3}).global_ids(4);
  for (std::size_t p = 0; p < ids.size(); p += 7) ids[p] = p % 2 == 0 ? 0 : -ids[p];
  const heddle::comm::GatherScatterOptions options{
      GENERATE(heddle::comm::Op::add, heddle::comm::Op::min), GENERATE(false, true)};
  const Field u = random_field(skewed(Kind::affine, 4, {3, 3, 3}), 1);
  const auto found = to_gpu(u);
  heddle::comm::GatherScatter<Space>(Space{}, ids)(u, options);
  heddle::comm::GatherScatter<Gpu>(Gpu{}, ids)(found, options);
  CHECK(to_vector(found) == to_vector(u));
}

TEST_CASE("a GPU adds up vectors of any length") {
  const int size = GENERATE(0, 1, 1025, 40001, 1100003);
  std::vector<double> values(size);
  for (int p = 0; p < size; ++p) values[p] = p % 2 == 0 ? p : -p;
  const auto a = to_gpu(values);
  const sem::detail::VectorPass<Gpu, double, heddle::simd::Native> pass(Gpu{}, size);
  CHECK(pass.sum(heddle::comm::SingleProcess{}, sem::detail::Moments<double>{a.data()}) ==
        std::array{std::floor(size / 2.0), size * (size - 1.0) / 2});
}

TEST_CASE("the same code solves Poisson's equation on a GPU") {
  const auto mesh = cube(Kind::stored, {2, 2, 2});
  const auto [expected, host_iterations] = solve_for_sines<Space, Reference>(Space{}, mesh);
  const auto [found, iterations] =
      solve_for_sines<Gpu, heddle::Auto>(GENERATE(gpus().back(), another_instance()), mesh);
  CHECK(std::abs(iterations - host_iterations) <= 1);
  CHECK(difference(found, expected) < 1e-8);
}

TEST_CASE("the parts of a solver must share an instance") {
  const auto ids = cube(Kind::affine).global_ids(2);
  const Gpu other = another_instance();
  const heddle::comm::GatherScatter<Gpu> gs(Gpu{}, ids), other_gs(other, ids);
  CHECK_ERROR(sem::Mask<Gpu>(other, gs), "gs must have been built on the same instance");
  CHECK_ERROR((sem::Jacobi<Gpu, double>(other, gs, GpuArray<double>("diagonal", ids.size()))),
              "same instance");
  CHECK_ERROR((sem::ConjugateGradient<Gpu, double>(Gpu{}, gs, sem::Mask<Gpu>(other, other_gs))),
              "mask must have been built on the same instance");
}

TEST_CASE("ranks exchange a GPU's values") {
  if (!launches_from_any_thread()) SKIP("Kokkos 3 launches from one host thread only");
  const auto ids = cube(Kind::affine).global_ids(3);
  std::vector<int> expected(ids.size()), found(ids.size());
  std::iota(expected.begin(), expected.end(), 0);
  ThreadCommunicator::run(2, [&](const ThreadCommunicator& comm) {
    const std::size_t count = ids.size() / 2, first = count * comm.rank();
    const auto u = to_gpu(std::span(expected).subspan(first, count));
    heddle::comm::GatherScatter<Gpu, ThreadCommunicator>(
        Gpu{}, std::span(ids).subspan(first, count), comm)(u);
    std::ranges::copy(to_vector(u), &found[first]);
  });
  heddle::comm::GatherScatter<Space>(
      Space{}, ids)(Kokkos::View<int*, Kokkos::HostSpace>(expected.data(), ids.size()));
  CHECK(found == expected);
}

TEST_CASE("interpolation on a GPU is the host's, also where shared memory is too small") {
  const Gpu gpu = EACH_GPU();
  const auto [from, to] = GENERATE(table<int, int>({{2, 3}, {9, 4}, {8, 12}, {16, 24}}));
  const sem::Basis a(from), b(to);
  const Field u = random_field(skewed(Kind::affine, from, {1, 1, 3}), 1);
  const Field expected("expected", 3, to, to, to);
  const GpuArray<double> found("found", expected.size());
  sem::Interpolation<Space, double, Reference>(Space{}, 3, a, b)(u, expected);
  const auto given = to_gpu(u);
  sem::Interpolation<Gpu, double>(gpu, 3, a, b)(given, found);
  CHECK(difference(found, expected) < 1e-14);
}

TEST_CASE("dealiased convection on a GPU is the host's") {
  const auto mesh = cube(GENERATE(Kind::trilinear, Kind::stored), {2, 2, 2});
  const auto convect = [&]<class Tag, class S>(Tag, const S& space, const char* formulation) {
    const sem::Geometry<S, double> geometry(space, mesh, 4);
    const heddle::comm::GatherScatter<S> gs(space, mesh.global_ids(4));
    sem::ConvectScalar<S, double, 4, Tag> plan(
        space, geometry, gs,
        {.search = false,
         .settings = {{heddle::settings::autotune, formulation},
                      {heddle::settings::log_level, 0}}});
    CHECK(plan.choice().name.starts_with(formulation));
    const auto out = geometry.make_field();
    plan.set_velocity(random_vector(geometry, 1));
    plan(random_field(geometry, 2), out);
    return to_vector(out);
  };
  const auto expected = convect(Reference{}, Space{}, "REFERENCE");
  CHECK(difference(convect(heddle::Auto{}, Gpu{}, GENERATE("1D", "KSTEP")), expected) < 1e-13);
}

TEMPLATE_TEST_CASE("fields in unified or pinned memory are used in place", "", UnifiedSpace,
                   PinnedSpace) {
  const auto geometry = skewed_on(Gpu{}, Kind::stored, 8, 3);
  const sem::Helmholtz<Gpu, double, 8> plan(Gpu{}, geometry, {.search = false});
  const auto u = random_field(geometry, 1), expected = geometry.make_field();
  const Kokkos::View<double*, TestType> in("in", u.size()), out("out", u.size());
  std::ranges::copy(to_vector(u), in.data());
  plan(u, expected);
  plan(in, out);
  Kokkos::fence();
  CHECK(difference(std::span(out.data(), out.size()), expected) == 0);
}
