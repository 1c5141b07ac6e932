// HDF5 files of all cells, and the XDMF index that makes them a time series.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flow/solver.hpp"

namespace solver {

class Hdf5File;

/// What the index says of one snapshot.
struct Frame {
  static constexpr int with_distance = 1, with_orders = 2;

  std::int64_t step;
  double time;
  int blocks;
  int extras;
};

/// As in "sod-000000120".
std::string at_step(const std::filesystem::path& base, std::int64_t step);

/// Collective. The array `leaves`, with the level and the three indices of each.
void write_leaves(const Hdf5File& file, const Ranks& ranks, const flow::Octree& tree);

class Snapshots {
 public:
  /// Goes on from those of the earlier frames whose files are still there.
  Snapshots(const Ranks& ranks, const Case& c, std::filesystem::path base,
            const std::vector<Frame>& earlier = {});

  /// Collective. Does nothing if this step has its snapshot.
  void write(const Solver& solver);

  const std::vector<Frame>& frames() const { return frames_; }
  /// With one for this step, whose file may be yet to come.
  std::vector<Frame> frames_up_to(const Solver& solver) const;
  std::string index() const { return base_.string() + ".xdmf"; }

 private:
  Frame frame_of(const Solver& solver) const;
  std::string describe(const Frame& frame) const;
  void write_index() const;

  Ranks ranks_;
  const Case& case_;
  std::filesystem::path base_;
  std::vector<Frame> frames_;
};

}  // namespace solver
