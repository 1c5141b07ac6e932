// On an execution space that Heddle does not know, plain kernels give the host's results.
#include "support/foreign_space.hpp"

#include <heddle/flow.hpp>

#include "sem/poisson.hpp"

namespace {

namespace flow = heddle::flow;

TEST_CASE("a foreign space solves Poisson's equation by multigrid") {
  const auto mesh = cube(Kind::stored);
  const Poisson host(mesh, 4, mesh.boundary());
  const Poisson<double, Foreign> foreign(mesh, 4, mesh.boundary());
  const sem::Multigrid<Foreign, double, any_size> multigrid(foreign.functions, {},
                                                            {.search = false});
  CHECK(host.solve(host.jacobi()).converged());
  CHECK(foreign.solve(multigrid).converged());
  CHECK(difference(foreign.x, host.x) < 1e-6);
}

TEST_CASE("a foreign space steps a flow") {
  const auto wave = [](const flow::Point& x, double time) {
    return flow::conserved({}, 1 + 0.1 * std::sin(x[0] - 2 * time), flow::Point{2, 0, 0}, 1.0);
  };
  flow::Setup<Foreign, double> setup{.domain = {.block = {{16, 1, 1}, {false, true, true}}}};
  setup.sides[0] = setup.sides[1] = setup.initial = flow::OnHost{wave};
  flow::Simulation<Foreign, double, flow::FixedForest<>, 5> run(setup);
  run.run(0.1);
  CHECK(std::abs(run.sample({{0.5, 0, 0}})[0][0] - wave({0.5, 0, 0}, 0.1)[0]) < 1e-4);
}

}  // namespace
