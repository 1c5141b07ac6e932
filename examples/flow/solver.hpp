// The state of a run, and its steps.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>
#include <heddle/flow/reductions.hpp>

#include "flow/case.hpp"

namespace solver {

using Ranks = heddle::mpi::Communicator;

/// All that a run needs in order to go on, with this rank's q(b, v, k, j, i) and no ghosts.
struct Saved {
  std::int64_t step;
  double time;
  flow::Octree tree;
  std::vector<double> q;
};

enum class Phase { fluxes, ghosts, immersed, reflux, update, adaptation };
inline constexpr std::array phase_names{"fluxes", "ghosts", "immersed",
                                        "reflux", "update", "adaptation"};
using Seconds = std::array<double, phase_names.size()>;

/// Every call that is not a plain question is collective. Arrays are x(b, v, k, j, i) of this
/// rank's blocks, on the host and without ghosts.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual const flow::Octree& tree() const = 0;
  virtual std::int64_t steps() const = 0;
  virtual double time() const = 0;

  /// The step that the CFL number allows, or 0 if the state is not physical.
  virtual double time_step() const = 0;
  /// Takes a step up to this time. With `measure`, it returns the root of the sum of the squares of
  /// the first stage's rates.
  virtual flow::State<double> advance(double until, bool measure) = 0;
  /// Undoes the last step, but for its sweeps into the solids.
  virtual void take_back() = 0;
  /// Refines and coarsens by the markers.
  virtual void adapt() = 0;

  virtual std::vector<double> state() const = 0;
  /// As the last step found it, unless the grid has changed since.
  virtual std::vector<double> earlier_state() const = 0;
  virtual std::vector<double> auxiliaries() const = 0;
  /// Empty without solids.
  virtual std::vector<double> distance() const = 0;
  /// At each cell's three upper faces, in a stage from the present state.
  virtual std::vector<double> orders() const = 0;

  virtual flow::Totals totals() const = 0;
  virtual std::vector<flow::State<double>> sample(const std::vector<Triple<double>>& points) = 0;

  /// By Phase, on this rank.
  virtual const Seconds& seconds() const = 0;
  virtual double cell_stages() const = 0;
  virtual std::string kernel() const = 0;
  virtual std::string transport() const = 0;
};

struct Setup {
  Ranks ranks;
  Ranks node;          ///< the ranks that share this one's memory
  bool timed = false;  ///< waits for the device after each phase, so that `seconds` is right
};

/// Collective. Throws, before anything is allocated, if this many blocks do not fit.
void check_memory(const Case& c, const Setup& setup, double blocks);

/// On Kokkos's default space, from the saved state or else from the case's initial one.
std::unique_ptr<Solver> make_solver(const Case& c, const Setup& setup,
                                    const Saved* saved = nullptr);

}  // namespace solver
