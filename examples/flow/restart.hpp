// Restart files, whose format docs/flow-output.md gives.
#pragma once

#include <filesystem>

#include "flow/snapshots.hpp"

namespace solver {

/// Of the files that this release writes. It reads all up to this one.
inline constexpr int restart_version = 2;

/// How a solid has moved.
struct Path {
  Triple<double> declared;          ///< its centre in the case
  Triple<double> centre, velocity;  ///< of its present motion, traced back to time 0
};

struct Restart {
  Saved state;
  int first_level;
  std::vector<Frame> frames;  ///< the snapshots so far
  std::vector<Path> paths = {};
};

/// Lets each solid move on from where the restart has it, unless the case now gives another centre.
void continue_paths(const Restart& restart, std::vector<flow::Solid>& solids);

/// Collective. A hash of the leaves and of q, which does not depend on the ranks.
std::uint64_t checksum(const Ranks& ranks, const flow::Octree& tree, const std::vector<double>& q);

/// Collective. The file at `path` is replaced only by a whole one.
void write_restart(const Ranks& ranks, const std::filesystem::path& path, const Restart& restart);

/// Collective. The state is shared among the ranks as a Forest shares it. Throws if the file's grid
/// is not the case's.
Restart read_restart(const Case& c, const Setup& setup, const std::filesystem::path& path);

}  // namespace solver
