#include "flow/limits.hpp"

#include <heddle/core/log.hpp>
#include <heddle/flow/immersed.hpp>
#include <heddle/flow/reductions.hpp>

namespace solver {

double inflow_rate(const Case& c, const flow::Leaf& leaf) {
  double most = 0;
  for (int side = 0; side < 6; ++side) {
    const int d = side / 2, last = (c.domain.roots[d] << leaf.level) - 1;
    const flow::Boundary& boundary = c.boundaries[side];
    if (boundary.kind != flow::Boundary::Kind::inflow || c.domain.block.flat[d] ||
        leaf.at[d] != side % 2 * last)
      continue;
    const auto cell = flow::cell_of(c.scheme.gas, boundary.state);
    most =
        std::max(most, flow::step_rate(c.scheme.gas, cell, flow::placement(c.domain, leaf).spacing,
                                       c.domain.block.flat));
  }
  return most;
}

double wall_rate(const Case& c, const flow::Placement& block, double time) {
  double most = 0;
  for (const flow::Solid& solid : c.solids) {
    double rate = 0;
    for (int d = 0; d < 3; ++d)
      rate += c.domain.block.flat[d] ? 0 : 4 * std::abs(solid.velocity[d]) / block.spacing[d];
    if (rate > most && flow::touches({&solid, 1}, c.domain.block, block, time)) most = rate;
  }
  return most;
}

void check_solids(const Case& c, const flow::Octree& tree, double time) {
  const flow::BlockShape& shape = c.domain.block;
  for (const flow::Solid& solid : c.solids) {
    bool travels = false;
    for (int d = 0; d < 3; ++d) {
      const double x = solid.centre[d] + solid.velocity[d] * time;
      travels |= solid.velocity[d] != 0 && solid.period[d] == 0 &&
                 (x <= c.domain.lower[d] || x >= c.domain.upper[d]);
    }
    const auto has_cell = [&](const flow::Leaf& leaf) {
      const flow::Placement block = flow::placement(c.domain, leaf);
      if (!flow::touches({&solid, 1}, shape, block, time)) return false;
      int n = 0;
      while (n < shape.size() && solid.distance(block.centre(shape.cell(n)), time) <= 0) ++n;
      return n < shape.size();
    };
    if (travels || std::ranges::any_of(tree.leaves(), has_cell)) continue;
    heddle::detail::fail(c.name, ": [solid_", &solid - c.solids.data() + 1,
                         "] holds no cell's centre; refine the grid there, or move it. Along a "
                         "null axis, put it in the middle of the domain");
  }
}

void warn_of_thin_solids(const Case& c, const flow::Octree& tree, double time) {
  using Shape = flow::Solid::Shape;
  for (const flow::Solid& solid : c.solids) {
    const auto is_thin = [&](const flow::Leaf& leaf) {
      const flow::Placement block = flow::placement(c.domain, leaf);
      bool thin = false;
      for (int d = 0; d < 3; ++d) {
        if (c.domain.block.flat[d] || (solid.shape != Shape::sphere && d == solid.axis)) continue;
        thin = thin || (solid.shape == Shape::rectangle ? solid.edges[d - (d > solid.axis)]
                                                        : 2 * solid.radius) < 2 * block.spacing[d];
      }
      return thin && flow::touches({&solid, 1}, c.domain.block, block, time);
    };
    if (std::ranges::any_of(tree.leaves(), is_thin))
      heddle::logging::warn(
          c.name, ": [solid_", &solid - c.solids.data() + 1,
          "] is under two cells thick, so gas will leak through it; refine the grid there");
  }
}

}  // namespace solver
