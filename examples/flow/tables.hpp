// The output that is text: histories and slices, as CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flow/solver.hpp"

namespace solver {

using Rows = std::vector<std::vector<double>>;

/// Rows for each of some steps. Its calls are collective, and rank 0 writes.
class History {
 public:
  /// Of a run that goes on from a step, it keeps the rows up to that one.
  History(const Ranks& ranks, std::filesystem::path path, const std::string& columns,
          std::optional<std::int64_t> resumed);

  void add(std::int64_t step, const Rows& rows) const;

 private:
  Ranks ranks_;
  std::filesystem::path path_;
};

inline constexpr const char* point_columns = "x,y,z,rho,rhu,rhv,rhw,rhe,u,v,w,p";

/// Collective. With the point_columns.
Rows point_rows(Solver& solver, const std::vector<Point>& points);

/// Collective.
void write_slice(const Slice& slice, Solver& solver, const std::filesystem::path& path);

}  // namespace solver
