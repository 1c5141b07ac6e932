// The search for the eigen and SVD solvers' knobs, on whatever runs them. It needs no Kokkos.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <heddle/batched/detail/knob_table.hpp>

#include "tune/family.hpp"

namespace tuner {

enum class Driver { eigh, eigh_values, svd, svd_values };

struct Problem {
  heddle::batched::detail::ScalarType type;
  Driver driver;
  int n;
  bool lanes = false;  ///< the batch must fill SIMD lanes
};

/// A plan and its operands.
struct Solver {
  std::function<std::optional<std::string>()> check;  ///< runs it, and says what is wrong
  std::function<double(int)> time;                    ///< of a number of calls
};

struct Bench {
  /// It throws an Error for knobs that cannot run.
  using Planner = std::function<Solver(const heddle::batched::detail::Knobs&)>;

  std::string gpu;                                 ///< the architecture; empty for the host
  std::function<Planner(const Problem&)> prepare;  ///< makes the operands
};

/// A job for each knob of this kind of space, in each scalar type and bucket.
std::vector<Job> knob_jobs(const Bench& bench);

}  // namespace tuner
