#include "common/memory.hpp"
#include "flow/solver.hpp"

namespace solver {
namespace {

template <heddle::ExecutionSpace S>
double device_bytes([[maybe_unused]] const S& space) {
  if constexpr (requires { space.cuda_device_prop(); }) {
    return static_cast<double>(space.cuda_device_prop().totalGlobalMem);
  } else if constexpr (requires { space.hip_device_prop(); }) {
    return static_cast<double>(space.hip_device_prop().totalGlobalMem);
  } else {
    return std::numeric_limits<double>::infinity();
  }
}

}  // namespace

// Beside the lasting fields there is room for the largest passing need: the old state during an
// adaptation, or the copies that output takes.
void check_memory(const Case& c, const Machine& machine, const flow::BlockShape& shape,
                  double blocks) {
  const auto with_ghosts = [&](int layers) {
    return static_cast<double>(flow::BlockShape{shape.extents(layers)}.size());
  };
  const double cells = with_ghosts(0),
               state = flow::variables * with_ghosts(flow::reach(c.scheme.order));
  const double copies = std::max(3 * cells * flow::variables, state + 11 * cells * c.output.orders);
  double values = state +
                  cells * flow::variables * flow::Stepper<Space, double>::field_count(c.method) +
                  10 * cells / shape.cells[1];
  if (!c.solids.empty()) values += with_ghosts(std::max(1, c.scheme.solid_reach));
  if (!c.adaptation.markers.empty()) values += 60 * cells / std::ranges::min(shape.cells.at);
  constexpr double list_bytes = 6000, leaf_bytes = 400;
  const double share = std::ceil(blocks / machine.ranks.size()),
               lists = share * list_bytes + blocks * leaf_bytes;
  const double fields = share * sizeof(double) * (values + copies);
  const double host =
      lists + (heddle::detail::on_host<Space> ? fields : share * sizeof(double) * copies);

  // The ranks of a node may run other cases, so they cannot be asked.
  const int neighbours = std::min(machine.node.size(), machine.ranks.size());
  const std::string things =
      heddle::detail::concat(c.name, ": ", std::fixed, std::setprecision(0), blocks, " blocks of ",
                             shape.cells[0], " x ", shape.cells[1], " x ", shape.cells[2],
                             " cells ([grid] ni, nj, nk; [amr] iu_ref_levels, max_level)");
  heddle::comm::together(machine.ranks, [&] {
    examples::check_fit(host * neighbours, things);
    examples::check_fit(host, things, examples::process_bytes(), "this process may have");
    const double faces = 18.0 * sizeof(double) *
                         std::max(1.0 * (1 << 22), (shape.cells[0] + 1.0) * (shape.cells[1] + 1) *
                                                       (shape.cells[2] + 1));
    examples::check_fit(fields + faces, things, device_bytes(Space()), "the device has");
  });
}

}  // namespace solver
