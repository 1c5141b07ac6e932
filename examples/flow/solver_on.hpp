// The solver on one execution space. Its fields stay in that space's memory.
#pragma once

#include <limits>

#include "flow/limits.hpp"
#include "flow/markers.hpp"
#include "flow/stage.hpp"
#include "flow/start.hpp"

namespace solver {

template <heddle::ExecutionSpace Space>
class SolverOn final : public Solver {
 public:
  SolverOn(const Case& c, const Setup& setup, const Saved* saved = nullptr)
      : case_(c),
        setup_(setup),
        watch_(setup.timed),
        steps_(saved ? saved->step : 0),
        time_(saved ? saved->time : 0),
        forest_(saved ? heddle::p4est::Forest(setup.ranks, saved->tree) : plant(c, setup)),
        grid_(make_grid()) {
    if (saved) {
      start_from(saved->q);
      warn_of_thin_solids(c, tree(), time_);
      return;
    }
    for (int round = 0;; ++round) {
      start_from(heddle::comm::together(
          ranks(), [&] { return initial_state(case_, tree(), ranks().rank()); }));
      if (round == c.start.adaptations || !adapt_forest()) break;
      q_ = Field(), grid_ = make_grid();
    }
    check_solids(c, tree(), time_);
    warn_of_thin_solids(c, tree(), time_);
  }

  const flow::Octree& tree() const override { return forest_.tree(); }
  std::int64_t steps() const override { return steps_; }
  double time() const override { return time_; }

  double time_step() const override {
    const std::vector<double> steps = flow::time_steps(grid_, case_.scheme.gas, q_);
    double least = std::numeric_limits<double>::infinity();
    for (int b = 0; b < grid_.blocks(); ++b) {
      const flow::Leaf& leaf = tree().leaves()[tree().first(ranks().rank()) + b];
      least = std::min(least, 1 / (std::max(1 / steps[b], inflow_rate(case_, leaf)) +
                                   wall_rate(case_, grid_.placement(b), time_)));
    }
    return case_.cfl * heddle::comm::all_reduce(ranks(), least, heddle::comm::Op::min);
  }

  flow::State<double> advance(double until, bool measure) override {
    flow::State<double> norms{};
    watch_.start();
    (*stepper_)(q_, until - time_, [&](const Field& rates, int stage, double) {
      watch_.lap(Phase::update);
      (*stage_)(q_, rates, watch_);
      if (stage == 0 && measure) norms = norms_of(rates);
    });
    watch_.lap(Phase::update);
    cell_stages_ +=
        1.0 * stepper_->stages() * tree().size() * static_cast<double>(grid_.shape().size());
    ++steps_, earlier_time_ = std::exchange(time_, until);
    stage_->move_solids(time_, watch_);
    return norms;
  }

  void take_back() override {
    watch_.start();
    flow::copy(grid_, stepper_->initial(), q_);
    --steps_, time_ = earlier_time_;
    stage_->move_solids(time_, watch_);
  }

  void adapt() override {
    watch_.start();
    for (int round = 0; round < case_.adaptation.rounds; ++round) {
      const flow::Octree before = tree();
      if (!adapt_forest()) break;
      grid_ = make_grid();
      const Field next = grid_.make_field(flow::reach(case_.scheme.order));
      flow::regrid(grid_, before, tree(), q_, next, ranks());
      q_ = next;
      make_plans();
    }
    warn_of_thin_solids(case_, tree(), time_);
    watch_.lap(Phase::adaptation);
  }

  std::vector<double> state() const override { return to_host(q_); }
  std::vector<double> earlier_state() const override { return to_host(stepper_->initial()); }
  std::vector<double> distance() const override { return to_host(stage_->distance()); }

  /// A stage changes the solid cells, so it gets a copy.
  std::vector<double> orders() const override {
    const Field q = grid_.make_field(flow::reach(case_.scheme.order)),
                orders = grid_.make_field(0, 3), rates = grid_.make_field();
    flow::copy(grid_, q_, q);
    Stopwatch<Space> unread(false);
    (*stage_)(q, rates, unread, orders);
    return copied(orders);
  }

  std::vector<double> auxiliaries() const override {
    const Field all = grid_.make_field(0, flow::auxiliary_variables);
    flow::auxiliaries(grid_, case_.scheme.gas, q_, all);
    return copied(all);
  }

  flow::Totals totals() const override {
    const auto blocks = flow::gather(ranks(), tree(),
                                     flow::totals(grid_, case_.scheme.gas, q_, stage_->distance()));
    flow::Totals all = blocks[0];
    for (const flow::Totals& one : std::span(blocks).subspan(1)) all += one;
    return all;
  }

  std::vector<flow::State<double>> sample(const std::vector<Triple<double>>& points) override {
    const int rank = ranks().rank();
    std::vector<flow::Probe> probes;
    std::vector<std::size_t> places;
    for (std::size_t n = 0; n < points.size(); ++n) {
      const int leaf = tree().locate(points[n]);
      if (tree().owner(leaf) == rank)
        probes.push_back({leaf - tree().first(rank), points[n]}), places.push_back(n);
    }
    stage_->ghosts()(q_);
    const auto found = flow::sample(grid_, q_, probes);
    std::vector<flow::State<double>> all(points.size());
    for (std::size_t n = 0; n < found.size(); ++n) all[places[n]] = found[n];
    ranks().all_reduce({all[0].at, flow::variables * all.size()}, heddle::comm::Op::add);
    return all;
  }

  const Seconds& seconds() const override { return watch_.seconds(); }
  double cell_stages() const override { return cell_stages_; }
  std::string kernel() const override { return stage_->residual().choice().name; }
  std::string transport() const override { return transport_; }

 private:
  using Grid = flow::Grid<Space, double>;
  using Field = typename Grid::Field;

  const Ranks& ranks() const { return setup_.ranks; }

  static heddle::p4est::Forest plant(const Case& c, const Setup& setup) {
    const Triple<int> roots = c.domain.roots;
    check_memory(c, setup,
                 std::ldexp(1.0 * roots[0] * roots[1] * roots[2], 3 * c.adaptation.first_level));
    return {setup.ranks, c.domain, c.adaptation.first_level};
  }

  Grid make_grid() const {
    return {Space(), case_.domain.block, tree().placements(ranks().rank())};
  }

  /// The search for a transport is repeated once the grid has grown or shrunk fourfold.
  void make_plans() {
    const int size = tree().size();
    if (size >= 4 * searched_size_ || 4 * size <= searched_size_)
      transport_.clear(), searched_size_ = size;
    stage_ = std::make_unique<Stage<Space>>(case_, ranks(), tree(), grid_, time_, transport_);
    transport_ = stage_->ghosts().transport();
    stepper_ = std::make_unique<flow::Stepper<Space, double>>(grid_, case_.method);
  }

  void start_from(const std::vector<double>& values) {
    q_ = grid_.make_field(flow::reach(case_.scheme.order));
    {
      const Field plain = grid_.make_field();
      heddle::detail::copy_on(
          Space(), plain,
          Kokkos::View<const double*****, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(),
                                                                                  plain.layout()));
      flow::copy(grid_, plain, q_);
      Space().fence();
    }
    make_plans();
  }

  /// If the leaves change, the old plans are gone.
  bool adapt_forest() {
    if (case_.adaptation.markers.empty()) return false;
    stage_->ghosts()(q_);
    if (!forest_.adapt(
            wishes(case_, grid_, tree().leaves().data() + tree().first(ranks().rank()), q_, time_)))
      return false;
    stage_.reset(), stepper_.reset();
    check_memory(case_, setup_, tree().size());
    return true;
  }

  flow::State<double> norms_of(const Field& rates) const {
    flow::State<double> norms{};
    for (const auto& block : flow::gather(ranks(), tree(), flow::sums_of_squares(grid_, rates))) {
      for (int v = 0; v < flow::variables; ++v) norms[v] += block[v];
    }
    for (double& norm : norms.at) norm = std::sqrt(norm);
    return norms;
  }

  static std::vector<double> copied(const Field& field) {
    std::vector<double> values(field.size());
    heddle::detail::copy_on(Space(),
                            Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace>(
                                values.data(), field.layout()),
                            field);
    Space().fence();
    return values;
  }

  std::vector<double> to_host(const typename Grid::Input& field) const {
    if (field.rank == 0) return {};
    const Field plain = grid_.make_field(0, static_cast<int>(field.extent[1]));
    flow::copy(grid_, field, plain);
    return copied(plain);
  }

  Case case_;
  Setup setup_;
  Stopwatch<Space> watch_;
  std::int64_t steps_;
  double time_, earlier_time_ = 0, cell_stages_ = 0;
  heddle::p4est::Forest forest_;
  Grid grid_;
  Field q_;
  std::string transport_;
  int searched_size_ = 0;
  std::unique_ptr<Stage<Space>> stage_;
  std::unique_ptr<flow::Stepper<Space, double>> stepper_;
};

}  // namespace solver
