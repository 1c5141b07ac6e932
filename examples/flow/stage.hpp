// The plans and fields that belong to one octree, and the right-hand side that they make up.
#pragma once

#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include <heddle/backends/mpi.hpp>
#include <heddle/flow.hpp>

#include "flow/solver.hpp"

namespace solver {

template <heddle::ExecutionSpace Space>
class Stopwatch {
 public:
  explicit Stopwatch(bool fences) : fences_(fences) {}

  void start() { last_ = Clock::now(); }

  /// Gives the phase the time since the last call.
  void lap(Phase phase) {
    if (fences_) Space().fence();
    const Clock::time_point before = std::exchange(last_, Clock::now());
    seconds_.at(static_cast<int>(phase)) += std::chrono::duration<double>(last_ - before).count();
  }

  const Seconds& seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  bool fences_;
  Clock::time_point last_;
  Seconds seconds_{};
};

template <heddle::ExecutionSpace Space>
class Stage {
 public:
  using Grid = flow::Grid<Space, double>;
  using Field = typename Grid::Field;
  using Ghosts = flow::Ghosts<Space, double, Ranks>;

  /// Without a transport's name, it searches for one.
  Stage(const Case& c, const Ranks& ranks, const flow::Octree& tree, const Grid& grid, double time,
        const std::string& transport)
      : case_(c),
        ranks_(ranks),
        tree_(tree),
        grid_(grid),
        residual_(grid, c.scheme),
        ghosts_(grid, tree, ranks,
                {.depth = flow::reach(c.scheme.order),
                 .diagonal = c.scheme.gas.diffuses() || !c.output.slices.empty(),
                 .boundaries = c.boundaries,
                 .exchange = on(transport)}) {
    const auto [coarsest, finest] = std::ranges::minmax(tree.leaves(), {}, &flow::Leaf::level);
    if (coarsest.level != finest.level) {
      reflux_.emplace(grid, tree, ranks, on(ghosts_.transport()));
      sides_ = grid.make_sides(), options_.sides = sides_;
    }

    if (c.solids.empty()) return;
    immersed_.emplace(grid, c.solids, time, c.scheme.solid_reach);
    options_.solid = immersed_->distance();
    find_solids(time);
  }

  void move_solids(double time, Stopwatch<Space>& watch) {
    const auto moves = [](const flow::Solid& solid) { return solid.velocity != Triple<double>{}; };
    if (!immersed_ || std::ranges::none_of(case_.solids, moves)) return;
    immersed_->move_to(time);
    find_solids(time), watch.lap(Phase::immersed);
  }

  /// Messages travel while the blocks that need none are computed.
  void operator()(const Field& q, const Field& rates, Stopwatch<Space>& watch,
                  const typename Grid::Output& orders = {}) {
    options_.orders = orders;
    if (immersed_ && near_ghosts_) {
      for (int sweep = 0; sweep < case_.sweeps; ++sweep) (*near_ghosts_)(q), immersed_->sweep(q);
      immersed_->mirror(q), watch.lap(Phase::immersed);
    }
    ghosts_.start(q), watch.lap(Phase::ghosts);
    options_.blocks = ghosts_.inner();
    residual_(q, rates, options_), watch.lap(Phase::fluxes);
    ghosts_.finish(q), watch.lap(Phase::ghosts);
    options_.blocks = ghosts_.outer();
    residual_(q, rates, options_), watch.lap(Phase::fluxes);
    if (reflux_) (*reflux_)(sides_, rates, options_.solid), watch.lap(Phase::reflux);
    if (immersed_) immersed_->mirror(q), watch.lap(Phase::immersed);
  }

  const Ghosts& ghosts() const { return ghosts_; }
  const flow::Residual<Space, double>& residual() const { return residual_; }
  /// Of rank 0 if there is no solid.
  typename Grid::Input distance() const { return options_.solid; }

 private:
  heddle::comm::ExchangeOptions<Ranks> on(const std::string& transport) const {
    if (transport.empty() || ranks_.size() == 1) return {};
    return {.search = false, .settings = {{heddle::settings::gs_comm, transport}}};
  }

  /// The sweeps exchange one layer, and only for the blocks that a solid touches.
  void find_solids(double time) {
    std::vector<bool> near(tree_.size());
    for (int leaf = 0; leaf < tree_.size(); ++leaf)
      near[leaf] = flow::touches(case_.solids, grid_.shape(), tree_.placement(leaf), time);
    if (near == near_) return;
    near_ = near;
    near_ghosts_.emplace(
        grid_, tree_, ranks_,
        flow::GhostOptions<Ranks>{1, 0, case_.boundaries, near, on(ghosts_.transport())});
  }

  const Case& case_;
  Ranks ranks_;
  const flow::Octree& tree_;
  Grid grid_;
  flow::Residual<Space, double> residual_;
  flow::ResidualOptions<Space, double> options_;
  Ghosts ghosts_;
  std::optional<flow::Reflux<Space, double, Ranks>> reflux_;
  Field sides_;
  std::optional<flow::Immersed<Space, double>> immersed_;
  std::vector<bool> near_;
  std::optional<Ghosts> near_ghosts_;
};

}  // namespace solver
