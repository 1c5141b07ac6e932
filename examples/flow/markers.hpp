// Which blocks are to be refined or coarsened.
#pragma once

#include <vector>

#include <heddle/backends/p4est/forest.hpp>
#include <heddle/flow/reductions.hpp>

#include "flow/case.hpp"

namespace solver {

/// One marker's wish for a block.
inline heddle::p4est::Wish wish_of(const Marker& marker, bool triggered,
                                   const flow::BlockShape& shape, const flow::Placement& block) {
  using heddle::p4est::Wish;
  double spacing = 0;
  for (int d = 0; d < 3; ++d) {
    if (marker.axis ? d == *marker.axis : !shape.flat[d])
      spacing = std::max(spacing, block.spacing[d]);
  }
  const double target = triggered ? marker.fine : marker.coarse;
  return spacing > target ? Wish::refine : 2.2 * spacing < target ? Wish::coarsen : Wish::keep;
}

/// A block gets the finest that any marker wishes, so that none undoes another. q needs its ghosts.
template <heddle::ExecutionSpace Space>
std::vector<heddle::p4est::Wish> wishes(const Case& c, const flow::Grid<Space, double>& grid,
                                        const flow::Leaf* leaves,
                                        const typename flow::Grid<Space, double>::Input& q,
                                        double time) {
  using heddle::p4est::Wish;
  const flow::BlockShape& shape = grid.shape();
  const Triple<int> low{-shape.ghosts(0, c.ghosts), -shape.ghosts(1, c.ghosts),
                        -shape.ghosts(2, c.ghosts)};
  const Triple<int> high{shape.cells[0] - low[0], shape.cells[1] - low[1], shape.cells[2] - low[2]};
  std::vector<Wish> all(grid.blocks(), Wish::coarsen);
  for (const Marker& marker : c.adaptation.markers) {
    const auto* const solid = marker.solid ? &c.solids[*marker.solid] : nullptr;
    const auto slopes =
        solid ? std::vector<double>() : flow::steepness(grid, c.scheme.gas, q, marker.quantity);
    for (int b = 0; b < grid.blocks(); ++b) {
      const flow::Placement& block = grid.placement(b);
      const bool triggered = solid ? solid->crosses(block.corner(low), block.corner(high), time)
                                   : slopes[b] > marker.tolerance;
      all[b] = std::max(all[b], wish_of(marker, triggered, shape, block));
    }
  }
  for (int b = 0; b < grid.blocks(); ++b) {
    if (leaves[b].level >= c.adaptation.max_level) all[b] = std::min(all[b], Wish::keep);
  }
  return all;
}

}  // namespace solver
