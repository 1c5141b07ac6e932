// Multigrid and the rest of a time step on a GPU, against the same on the host.
#include "sem/gpu/support.hpp"
#include "sem/poisson.hpp"

namespace {

TEST_CASE("multigrid on a GPU is the host's") {
  const auto mesh = cube(GENERATE(Kind::affine, Kind::stored));
  const auto [lx, smoother] = GENERATE(table<int, sem::Smoother>(
      {{5, sem::Smoother::schwarz}, {4, sem::Smoother::jacobi}, {7, sem::Smoother::schwarz}}));
  const auto faces = side(mesh, lx == 5 ? "none" : "x-");
  const sem::MultigridOptions options{.search = lx == 5,
                                      .settings = {{heddle::settings::log_level, 0},
                                                   {heddle::settings::tune_rounds, 1},
                                                   {heddle::settings::tune_iters, 1}},
                                      .cycle = sem::Cycle{.smoother = smoother}};
  const Poisson host(mesh, lx, faces);
  const Poisson<double, Gpu> device(mesh, lx, faces, {},
                                    GENERATE(gpus().back(), another_instance()));
  const sem::Multigrid<Gpu, double, heddle::Sizes{3, 5}> multigrid(device.functions, {}, options);
  if (smoother == sem::Smoother::schwarz)
    CHECK(multigrid.kernel_choices()[1].name.starts_with(lx == 5 ? "LINES" : "REFERENCE"));
  for (const auto& choice : multigrid.kernel_choices()) {
    for (const auto& score : choice.scores) CHECK(!score.fault);
  }
  const auto expected =
      host.solve(sem::Multigrid<Space, double, any_size>(host.functions, {}, options));
  const auto found = device.solve(multigrid);
  CHECK((found.converged() && std::abs(found.iterations - expected.iterations) <= 1));
  CHECK(difference(device.x, host.x) < 1e-7);
}

TEST_CASE("a GPU's solve stops where the host's does, though it looks less often") {
  const auto mesh = cube(Kind::stored);
  const Poisson host(mesh, 4, mesh.boundary());
  const Poisson<double, Gpu> device(mesh, 4, mesh.boundary());
  const sem::CgOptions options{.tolerance = 1e-3, .max_iterations = GENERATE(3, 100)};
  const auto expected = host.solve(host.jacobi(), {}, options);
  const auto found = device.solve(device.jacobi(), {}, options);
  CHECK((found.status == expected.status && found.iterations == expected.iterations));
  CHECK(difference(device.x, host.x) < 1e-12);
}

TEST_CASE("on a GPU, prescribed values reach the elements that only touch their faces") {
  const auto mesh = cube(Kind::stored, {1, 2, 2});
  check_values_on_faces(mesh, Faces(side(mesh, "x-")).first(1), another_instance());
}

template <class S>
std::vector<double> rest_of_a_step(const heddle::mesh::Mesh& mesh) {
  const Poisson<double, S> problem(mesh, 4, mesh.boundary());
  const auto u = random_field(problem.geometry, 1), b = problem.source();
  const auto v = random_vector(problem.geometry, 2);
  const auto vectors = sem::FunctionSpace(problem.geometry, problem.functions.gs(),
                                          {{5, {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}}}})
                           .vectors();
  vectors.apply_inverse_mass(v);
  sem::Filter(problem.geometry, sem::modal_filter(4, 1, 0.5))(u);
  const sem::Surface surface(problem.functions, mesh.boundary());
  surface.add_flux(v, u);
  sem::Projection projection(problem.functions, 2);
  for (const auto& source : {b, u, v[0]})
    CHECK(projection(problem.cg, problem.a, problem.jacobi(), source, problem.x).converged());
  const auto again = projection(problem.cg, problem.a, problem.jacobi(), u, problem.x);
  CHECK(again.initial_residual < 1e-9 * again.reference);
  const std::array points{heddle::mesh::Point{0.3, 0.6, 0.2}};
  return {vectors.l2_norm(v),
          vectors.max_norm(v),
          surface.load(u, v, 2).torque.x,
          sem::Cfl(problem.functions)(v, 0.1),
          sem::Probes(problem.functions, points)(u)[0],
          problem.functions.norm(problem.x)};
}

TEST_CASE("the rest of a time step on a GPU is the host's") {
  const auto mesh = cube(Kind::stored);
  const auto expected = rest_of_a_step<Space>(mesh), found = rest_of_a_step<Gpu>(mesh);
  for (std::size_t n = 0; n < found.size(); ++n) CHECK(difference(found[n], expected[n]) < 1e-10);
}

}  // namespace
