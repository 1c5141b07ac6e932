// The grid of a case, and how it adapts.
#include <heddle/core/log.hpp>

#include "flow/sections.hpp"

namespace solver {
namespace {

flow::Marker read_marker(const Section& s, const Case& c) {
  flow::Marker marker{.fine = s["delta_fine"].positive(),
                      .coarse = s["delta_coarse"].positive(),
                      .margin = c.ghosts};
  if (const int axis = s["delta_type"].choice({"x", "y", "z", "max"}, 3);
      axis < 3 && !c.domain.block.flat[axis])
    marker.axis = axis;
  const int solids = static_cast<int>(c.solids.size());
  if (s["mode"].integer(1, 2) == 1) {
    if (solids == 0) s["mode"].refuse("a geometric marker needs a solid, and [solids] number is 0");
    marker.body = s["solid"].integer(1, solids, 1) - 1;
  } else {
    const bool auxiliary = s["field"].integer(1, 2) == 2;
    const int variable =
        s["var"].integer(1, auxiliary ? flow::auxiliary_variables : flow::variables) - 1;
    marker.quantity = flow::Quantity(auxiliary ? flow::variables + variable : variable);
    marker.tolerance = s["tol"].not_negative();
  }
  return marker;
}

}  // namespace

/// Pruning keeps the blocks of one level up to some indices, which count from 0. They become the
/// roots. A null axis has one cell, whatever the case says.
void read_grid(const Ini& ini, Case& c) {
  const Section grid{ini, "grid"}, amr{ini, "amr"};
  const int pruned = std::max(0, amr["l_prune"].integer(-any, flow::max_level, 0));
  flow::Domain& domain = c.domain;
  domain.block.cells = counts(grid, flow::max_side, flow::max_block_cells);
  domain.lower = point(grid, "emin_"), domain.upper = point(grid, "emax_");
  for (int d = 0; d < 3; ++d) {
    domain.block.flat[d] = grid[concat("null_", axes[d])].flag(false);
    const double length = domain.upper[d] - domain.lower[d];
    if (!(length > 0 && std::isfinite(length)))
      grid[concat("emax_", axes[d])].refuse("must be more than emin_", axes[d]);
    if (pruned == 0) continue;
    domain.roots[d] = 1 + amr[concat(indices[d], "_prune")].integer(0, (1 << pruned) - 1);
    if (domain.roots[d] < 1 << pruned)
      domain.upper[d] = domain.lower[d] + std::ldexp(length * domain.roots[d], -pruned);
  }
  for (int d = 0; d < 3; ++d) {
    if (domain.block.flat[d]) domain.block.cells[d] = domain.roots[d] = 1;
  }
  if (domain.block.flat == Triple<bool>{true, true, true})
    grid["null_x"].refuse("one axis must be left to flow along");
  const int reach = flow::reach(c.scheme.order);
  c.ghosts = grid["ngc"].integer(reach, flow::max_ghosts, reach);
  c.first_level = std::max(0, amr["iu_ref_levels"].integer(-1, flow::max_level, 0) - pruned);
  c.adaptation.max_level = std::max(0, amr["max_level"].integer(0, flow::max_level, 0) - pruned);
}

void read_adaptation(const Ini& ini, Case& c) {
  const Section amr{ini, "amr"};
  flow::Adaptation& a = c.adaptation;
  a.interval = interval(amr["frequency"], 5);
  a.rounds = amr["iters"].integer(0, any, 1);
  a.initial_rounds = Key(ini, "initial_conditions", "amr_iterations").integer(0, any, a.max_level);
  for (int n = 0, count = count_of(ini, "amr_marker", amr["markers_number"]); n < count; ++n)
    a.markers.push_back(read_marker(numbered(ini, "amr_marker", n), c));
  if (!a.markers.empty() && !amr["max_level"].given())
    amr["max_level"].refuse("the markers need a level to refine to");
  if (!a.markers.empty() && std::max(c.first_level, a.max_level) == 0) {
    heddle::logging::warn(amr["max_level"].where(), " leaves the markers no level to refine to");
    a.markers.clear();
  }

  const bool adapts = !a.markers.empty();
  for (int d = 0; d < 3; ++d) {
    const Key key(ini, "grid", concat('n', indices[d]));
    const int cells = c.domain.block.cells[d],
              least = (adapts ? 2 : 1) * c.domain.block.ghosts(d, flow::reach(c.scheme.order));
    if (c.domain.block.flat[d]) continue;
    if (adapts && cells % 2) key.refuse("must be even on a grid that adapts");
    if (cells < least)
      key.refuse("must be at least ", least, " at order ", c.scheme.order,
                 adapts ? " on a grid that adapts" : "", ", unless null_", axes[d], " is set");
  }
}

}  // namespace solver
