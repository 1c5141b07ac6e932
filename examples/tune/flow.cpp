// The family flow: the tiles and launch shapes of Residual, in double on the default space.
#include "common/residual.hpp"
#include "tune/verdict.hpp"

namespace tuner {
namespace {

namespace flow = heddle::flow;
using Space = Kokkos::DefaultExecutionSpace;

std::vector<std::int64_t> sides{16, 32, 64, 8}, orders{5};

/// On enough blocks to fill the machine.
heddle::tune::Choice plan(int side, const flow::Scheme& scheme,
                          const heddle::PlanOptions& options) {
  const flow::BlockShape shape{{side, side, side}};
  const int blocks = flow::detail::trial_size(Space(), shape, flow::max_blocks).second;
  const flow::Grid<Space, double> grid(
      Space(), shape, std::vector<flow::Placement>(blocks, {{0, 0, 0}, {1, 1, 1}}));
  return flow::Residual<Space, double>(grid, scheme, options).choice();
}

std::vector<Job> jobs() {
  std::vector<Job> all;
  for (const std::int64_t side : sides) {
    for (const std::int64_t order : orders) {
      for (const double viscosity : {0.0, 0.01}) {
        const flow::Scheme scheme{{.viscosity = viscosity}, static_cast<int>(order)};
        all.push_back({heddle::detail::concat("flow/residual/order", order,
                                              viscosity > 0 ? "/viscous/" : "/inviscid/", side),
                       [=](const Context& context) {
                         return retune(context,
                                       std::bind_front(plan, static_cast<int>(side), scheme));
                       }});
      }
    }
  }
  return all;
}

[[maybe_unused]] const Registration family(
    {"flow",
     {{"--block", "Cells along each side of a block", 1, 256, &sides},
      {"--weno", "The orders of WENO", 1, flow::max_order, &orders}},
     jobs});

}  // namespace
}  // namespace tuner
