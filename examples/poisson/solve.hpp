#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <heddle/mesh/mesh.hpp>

#include "common/ranks.hpp"

namespace poisson {

struct Job {
  int lx = 8;
  double tolerance = 0;  ///< as far as rounding allows
  int max_iterations = 100000;
  std::string preconditioner = "multigrid";  ///< or "jacobi"
  std::string output;                        ///< a .vtu or .pvtu file, or empty
  std::function<void(const std::string&)> progress;
};

/// Of all ranks together, but for the policy and the threads, which are this rank's.
struct Report {
  std::int64_t elements = 0;
  int ranks = 1;
  std::string transport;
  std::string geometry;
  std::string policy;
  std::string space;
  int threads = 0;
  double volume = 0;  ///< or a plane mesh's area
  int iterations = 0;
  double max_error = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double operator_rate = 0;  ///< local points a second
  double iteration_rate = 0;
};

/// Collective. Solves -laplacian u = f for a manufactured u, prescribed on all of the mesh's
/// boundary.
Report solve(const examples::Communicator& comm, const heddle::mesh::Mesh& mesh, const Job& job);

}  // namespace poisson
