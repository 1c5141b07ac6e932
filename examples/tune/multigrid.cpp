#include "tune/multigrid.hpp"

#include <utility>

#include "common/helmholtz.hpp"
#include "common/multigrid.hpp"
#include "tune/verdict.hpp"

namespace tuner {

namespace sem = heddle::sem;
using heddle::tune::Choice;

std::vector<Finding> tune_solve(const Context& context, const heddle::mesh::Mesh& mesh, int lx) {
  using Space = Kokkos::DefaultExecutionSpace;
  const sem::Geometry<Space, double> geometry(Space{}, mesh, lx);
  const auto functions = sem::FunctionSpace(mesh, geometry).with_dirichlet(mesh.boundary());
  std::vector<Finding> found;
  Context so_far = context;
  const auto keep = [&](std::vector<Finding> more) {
    for (Finding& one : more) so_far.profile.record(found.emplace_back(std::move(one)).choice);
  };
  const auto multigrid = [&](const heddle::PlanOptions& options, std::optional<sem::Cycle> cycle) {
    return sem::Multigrid(functions, {}, {options.search, options.settings, cycle});
  };

  keep(retune(context, [&](const heddle::PlanOptions& options) {
    return sem::Helmholtz<Space, double>(Space{}, geometry, options).choice();
  }));
  // Between them, these two have all the levels of any cycle.
  keep(retune_all(context, [&](const heddle::PlanOptions& options) {
    std::vector<Choice> all;
    for (const auto coarsening : {sem::Coarsening::half, sem::Coarsening::two_thirds}) {
      for (const Choice& one : multigrid(options, {{.coarsening = coarsening}}).kernel_choices()) {
        if (std::ranges::count(all, one.key, &Choice::key) == 0) all.push_back(one);
      }
    }
    return all;
  }));

  // The cycles race on the kernels that will serve them.
  const heddle::tune::ProfileScope scope(so_far.profile);
  const sem::Helmholtz<Space, double> laplacian(Space{}, geometry, {.search = false});
  auto preconditioner = multigrid({.search = false}, {});
  const std::string before = preconditioner.choice().name;
  const Choice choice = preconditioner.tune(laplacian, geometry.mass(), {.tolerance = 1e-8});
  if (lx > 2) found.push_back(settle(choice, before, context.tie));
  return found;
}

}  // namespace tuner
