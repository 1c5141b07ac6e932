// The output that is text: histories and slices, as CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flow/solver.hpp"

namespace solver {

/// A row for each of some steps. Its calls are collective, and rank 0 writes.
class History {
 public:
  /// Of a run that goes on from a step, it keeps the rows up to that one.
  History(const Ranks& ranks, std::filesystem::path path, const std::string& columns,
          std::optional<std::int64_t> resumed);

  void add(std::int64_t step, const std::vector<double>& values) const;

 private:
  Ranks ranks_;
  std::filesystem::path path_;
};

/// Collective.
void write_slice(const Ranks& ranks, const Case& c, const Slice& slice, Solver& solver,
                 const std::filesystem::path& path);

}  // namespace solver
