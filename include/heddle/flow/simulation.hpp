// A whole compressible flow: its grid, its state and its steps.
#pragma once

#include <memory>

#include <heddle/flow/detail/checks.hpp>
#include <heddle/flow/detail/markers.hpp>
#include <heddle/flow/detail/plans.hpp>
#include <heddle/flow/regrid.hpp>
#include <heddle/flow/runge_kutta.hpp>
#include <heddle/flow/sample.hpp>

namespace heddle::flow {

/// The gas has lost its density or its pressure. The simulation keeps that state, to be looked at.
class Unphysical : public Error {
 public:
  using Error::Error;
};

inline namespace HEDDLE_BUILD {

/// Its fields stay in the space's memory. Every call that is not a plain question is collective,
/// and no result depends on the ranks or the threads. WENO is compiled up to the order Highest.
template <ExecutionSpace Space, Real T, Forest F = FixedForest<>, int Highest = max_order>
class Simulation {
 public:
  using Comm = typename F::Comm;
  using Field = typename Grid<Space, T>::Field;

  explicit Simulation(const Setup<Space, T>& setup, const Comm& comm = {})
      : Simulation(setup, nullptr, comm) {}

  /// Goes on from a saved state. The setup may differ in all but its domain.
  Simulation(const Setup<Space, T>& setup, const Saved& saved, const Comm& comm = {})
      : Simulation(setup, &saved, comm) {}

  // Its plans refer to its members.
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Takes one step, to `until` at the most, and adapts if that is due. A step that leaves the gas
  /// unphysical is taken again at half its length, as speeds may grow many times within one; then
  /// it throws Unphysical. With `measure`, it returns the root of the sum over the cells of the
  /// squares of the first stage's rates.
  State<double> step(double until = std::numeric_limits<double>::infinity(), bool measure = false);

  /// Steps up to a time. hook(simulation) follows each step, and may return false to stop.
  template <std::invocable<Simulation&> Hook>
  void run(double until, const Hook& hook) {
    for (bool goes_on = true; goes_on && time_ < until;) {
      step(until);
      if constexpr (std::is_void_v<std::invoke_result_t<const Hook&, Simulation&>>) {
        hook(*this);
      } else {
        goes_on = hook(*this);
      }
    }
  }

  void run(double until) {
    run(until, [](Simulation&) {});
  }

  std::int64_t steps() const { return steps_; }
  double time() const { return time_; }
  /// The next step's length. It throws Unphysical if there is none.
  double time_step();

  const Comm& communicator() const { return comm_; }
  const Setup<Space, T>& setup() const { return setup_; }
  const Octree& tree() const { return forest_.tree(); }
  /// This rank's blocks. An adaptation replaces them, and q.
  const Grid<Space, T>& grid() const { return grid_; }

  /// q(b, v, k, j, i), with ghost layers. It may be changed until the next call.
  const Field& q() {
    dt_.reset();
    return q_;
  }

  Totals totals() const;
  /// For each body. The eikonal wall gives none.
  std::vector<Load> loads();
  /// By trilinear interpolation. All ranks give the same points, and get all states.
  std::vector<State<double>> sample(const std::vector<Point>& points);
  /// From each point to the nearest surface, and positive inside a body.
  std::vector<double> distance(const std::vector<Point>& points) const;

  // These are x(b, v, k, j, i) of this rank's blocks, on the host and without ghosts.

  std::vector<double> state() const { return to_host(q_); }
  /// The part of each cell that is gas, or nothing without bodies.
  std::vector<double> fraction() const;
  /// At each cell's three upper faces, in a stage from the present state.
  std::vector<double> orders() const;

  Saved saved() const { return saved_as(steps_, time_, q_); }
  /// After a step has thrown Unphysical, the state that it started from.
  std::optional<Saved> saved_before_failure() const;

  /// By Phase, on this rank.
  const Seconds& seconds() const { return watch_.seconds(); }
  /// Of all ranks' cells, counted once for each stage since it was made.
  double cell_stages() const { return cell_stages_; }
  std::string kernel() const { return plans_->residual().choice().name; }
  const std::string& transport() const { return transport_; }

 private:
  using Plans = detail::Plans<Space, T, Comm, Highest>;

  Simulation(const Setup<Space, T>& setup, const Saved* saved, const Comm& comm);

  bool has_cut_cells() const { return !setup_.bodies.empty() && setup_.wall == Wall::cut_cells; }
  const Leaf* own_leaves() const { return tree().leaves().data() + tree().first(comm_.rank()); }
  void check_size(double blocks) const;
  F plant(const Saved* saved) const;
  void make_plans();
  void start();
  void resume(const Saved& saved);

  State<double> advance(double until, bool measure);
  /// Or 0 if the state is not physical.
  double find_time_step() const;
  [[noreturn]] void fail_on_state() const;

  /// With `keeps_state`, q follows the leaves. If they change, the old plans are gone.
  bool change_leaves(const std::vector<Wish>& wishes, bool keeps_state);
  /// Those that bring the blocks at cut cells to the finest level, and keep them there.
  std::vector<Wish> wishes_of_walls(int more_margin, Wish elsewhere) const;
  void refine_walls(bool keeps_state);
  bool adapt_once(bool keeps_state);

  std::vector<double> to_host(const typename Grid<Space, T>::Input& field) const;
  Saved saved_as(std::int64_t step, double time, const Field& q) const;

  Comm comm_;
  Setup<Space, T> setup_;
  detail::Shapes shapes_;
  detail::Stopwatch<Space> watch_;
  std::int64_t steps_;
  double time_, volume_scale_, cell_stages_ = 0;
  std::optional<double> dt_, failed_from_;
  F forest_;
  int wall_level_;
  Grid<Space, T> grid_;
  Field q_;
  std::string transport_;
  int searched_size_ = 0;
  std::unique_ptr<Plans> plans_;
  std::unique_ptr<Stepper<Space, T>> stepper_;
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow

// Outside the class, so that `extern template` keeps a translation unit from compiling them.
#include <heddle/flow/detail/simulation_grid.hpp>
#include <heddle/flow/detail/simulation_steps.hpp>
