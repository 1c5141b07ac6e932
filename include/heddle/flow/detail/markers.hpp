// Which blocks are to be refined or coarsened.
#pragma once

#include <heddle/flow/detail/shapes.hpp>
#include <heddle/flow/forest.hpp>
#include <heddle/flow/reductions.hpp>
#include <heddle/flow/setup.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// One marker's wish for a block.
inline Wish wish_of(const Marker& marker, bool triggered, const BlockShape& shape,
                    const Placement& block) {
  double spacing = 0;
  for (int d = 0; d < 3; ++d) {
    if (marker.axis ? d == *marker.axis : !shape.flat[d])
      spacing = std::max(spacing, block.spacing[d]);
  }
  const double target = triggered ? marker.fine : marker.coarse;
  return spacing > target ? Wish::refine : 2.2 * spacing < target ? Wish::coarsen : Wish::keep;
}

/// The finest that a block has, or that a marker may ask for.
inline int finest_level(const Adaptation& adaptation, const Octree& tree) {
  int level = std::ranges::max(tree.leaves(), {}, &Leaf::level).level;
  const auto refines = [&](const Marker& marker) {
    const Placement block = placement(tree.domain(), {level, {}});
    return std::max(wish_of(marker, true, tree.domain().block, block),
                    wish_of(marker, false, tree.domain().block, block)) == Wish::refine;
  };
  while (level < adaptation.max_level && std::ranges::any_of(adaptation.markers, refines)) ++level;
  return level;
}

/// Whether a body's surface passes within the marker's margin of a leaf.
inline bool is_near_surface(const Shapes& shapes, int body, int margin, const Domain& domain,
                            const Leaf& leaf, double time) {
  const Shape& shape = shapes.all()[body];
  if (shape.custom) {
    const Lattice lattice(domain, leaf.level);
    return shapes.classify(lattice, {lattice.box(leaf, margin)}, time, body)[0] == 0;
  }
  const Placement block = placement(domain, leaf);
  const BlockShape& b = domain.block;
  const Triple<int> low{-b.ghosts(0, margin), -b.ghosts(1, margin), -b.ghosts(2, margin)};
  return shape.solid.crosses(
      block.corner(low),
      block.corner({b.cells[0] - low[0], b.cells[1] - low[1], b.cells[2] - low[2]}), time);
}

/// A block gets the finest that any marker wishes, so that none undoes another. q needs its ghosts.
template <ExecutionSpace Space, Real T>
std::vector<Wish> wishes(const Setup<Space, T>& setup, const Shapes& shapes,
                         const Grid<Space, T>& grid, const Leaf* leaves,
                         const typename Grid<Space, T>::Input& q, double time) {
  std::vector<Wish> all(grid.blocks(), Wish::coarsen);
  for (const Marker& marker : setup.adaptation.markers) {
    const int body = marker.body.value_or(-1);
    const auto slopes =
        body >= 0 ? std::vector<double>() : steepness(grid, setup.scheme.gas, q, marker.quantity);
    for (int b = 0; b < grid.blocks(); ++b) {
      const bool triggered =
          body >= 0 ? is_near_surface(shapes, body, marker.margin, setup.domain, leaves[b], time)
                    : slopes[b] > marker.tolerance;
      all[b] = std::max(all[b], wish_of(marker, triggered, grid.shape(), grid.placement(b)));
    }
  }
  for (int b = 0; b < grid.blocks(); ++b) {
    if (leaves[b].level >= setup.adaptation.max_level) all[b] = std::min(all[b], Wish::keep);
  }
  return all;
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
