#pragma once

#include <vector>

#include "flow/case.hpp"

namespace solver {

/// The initial state of the rank's blocks, as q(b, v, k, j, i) without ghosts.
std::vector<double> initial_state(const Case& c, const flow::Octree& tree, int rank);

}  // namespace solver
