// What the boundaries and the solids ask of the time step and of the grid.
#pragma once

#include "flow/case.hpp"

namespace solver {

/// The largest flow::step_rate of the inflows that a leaf borders on.
double inflow_rate(const Case& c, const flow::Leaf& leaf);

/// What moving walls add to a block's rate: the mirrored gas gains twice their speed.
double wall_rate(const Case& c, const flow::Placement& block, double time);

/// Throws if a solid holds no cell's centre, unless it is outside and on the move.
void check_solids(const Case& c, const flow::Octree& tree, double time);

/// A solid cell can stand for only one side of a wall, so a thinner solid leaks.
void warn_of_thin_solids(const Case& c, const flow::Octree& tree, double time);

}  // namespace solver
