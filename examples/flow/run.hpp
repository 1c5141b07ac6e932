// A run from its start or its restart to its end, with all of its output.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "flow/solver.hpp"

namespace solver {

struct Outcome {
  std::unique_ptr<Solver> solver;
  bool finished;  ///< or else it was stopped, and has left a restart file
  std::filesystem::path restart;
  double seconds;  ///< of its steps, without the output
};

/// What a run does about the files of an earlier one, unless its case asks for a restart.
enum class Earlier { refuse, overwrite, resume };

/// Collective. The run stops after a step on which `must_stop` is true for any rank.
Outcome run(const Case& c, const Machine& machine, const std::filesystem::path& folder,
            Earlier earlier, const std::function<bool()>& must_stop);

/// Collective. A hash of the leaves and of the state, which does not depend on the ranks.
std::uint64_t checksum(const Solver& solver);

}  // namespace solver
