// The files of a run.
#pragma once

#include <heddle/backends/hdf5/restart.hpp>

#include "flow/tables.hpp"

namespace solver {

/// Its calls are collective.
class Recorder {
 public:
  /// A run that is resumed has the frames of its restart file.
  Recorder(const Case& c, Solver& solver, const std::filesystem::path& folder,
           const std::optional<std::vector<heddle::hdf5::Frame>>& resumed);

  /// Those that are due after a step, whose residuals these are.
  void write_histories(const flow::State<double>& residuals);
  void write_fields(bool last);
  void write_restart() const;

  /// Saves the states before and after a step that failed, and says where.
  std::string save_failure() const;

 private:
  std::vector<double> faces_by_order() const;

  const Case& case_;
  Solver& solver_;
  const Ranks& ranks_;
  std::string base_, restart_base_;
  heddle::hdf5::Snapshots<Solver> snapshots_;
  std::optional<History> history_, memory_, orders_, loads_, probes_;
};

}  // namespace solver
