#pragma once

#include <vector>

#include <heddle/mesh/mesh.hpp>

#include "tune/family.hpp"

namespace tuner {

/// Every plan of a Poisson solve on this mesh: the operator, multigrid's kernels, and its cycle.
std::vector<Finding> tune_solve(const Context& context, const heddle::mesh::Mesh& mesh, int lx);

}  // namespace tuner
