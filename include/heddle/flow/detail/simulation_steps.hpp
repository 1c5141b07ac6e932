// A simulation's steps, and what it tells of its state.
#pragma once

#include <heddle/flow/simulation.hpp>

namespace heddle::flow::inline HEDDLE_BUILD {

/// Above a CFL number of 2 no step is taken again, since that would only hide an instability.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
State<double> Simulation<Space, T, F, Highest>::step(double until, bool measure) {
  const heddle::detail::ProfilingRegion region("flow", "simulation");
  if (!(until > time_)) detail::fail("until must be after the time, ", time_, ", but is ", until);
  const double before = time_;
  double dt = time_step();
  State<double> norms{};
  for (int retries = setup_.cfl <= 2 ? 10 : 0;; --retries) {
    const double end = std::min(before + dt, until);
    if (end == before)
      detail::fail("the time step has fallen to ", dt, " at step ", steps_,
                   ", which is too small for the time ", before);
    norms = advance(end, measure);
    dt_ = find_time_step();
    if (*dt_ > 0) break;
    if (retries == 0) {
      failed_from_ = before;
      fail_on_state();
    }
    copy(grid_, stepper_->initial(), q_);
    --steps_;
    time_ = before;
    dt = (end - before) / 2;
  }
  watch_.lap(Phase::update);

  if (shapes_.move()) {
    plans_->move_bodies(q_, time_, time_ - before);
    plans_->line_walls(q_);
    if (plans_->cuts()) volume_scale_ = plans_->cuts()->scale();
    dt_.reset();
    watch_.lap(Phase::immersed);
    refine_walls(true);
    if (!plans_) make_plans();
  }
  const Adaptation& adaptation = setup_.adaptation;
  if (adaptation.interval > 0 && steps_ % adaptation.interval == 0 && !adaptation.markers.empty()) {
    for (int round = 0; round < adaptation.rounds && adapt_once(true); ++round) make_plans();
    if (setup_.wall == Wall::eikonal) detail::warn_of_thin_solids(shapes_, tree(), time_);
  }
  watch_.lap(Phase::adaptation);
  return norms;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
State<double> Simulation<Space, T, F, Highest>::advance(double until, bool measure) {
  const double dt = until - time_;
  const std::vector<double> weights = detail::stage_weights(setup_.method);
  State<double> norms{};
  watch_.start();
  (*stepper_)(q_, dt, [&](const Field& rates, int stage, double elapsed) {
    watch_.lap(Phase::update);
    plans_->find_rates(q_, rates, {time_ + elapsed, dt, weights[stage], stage == 0}, watch_);
    if (stage > 0 || !measure) return;
    for (const State<double>& block : gather(comm_, tree(), sums_of_squares(grid_, rates)))
      norms = detail::combined(1.0, block, norms);
  });
  watch_.lap(Phase::update);
  plans_->line_walls(q_);
  watch_.lap(Phase::immersed);
  cell_stages_ +=
      1.0 * stepper_->stages() * tree().size() * static_cast<double>(grid_.shape().size());
  ++steps_;
  time_ = until;
  for (double& norm : norms.at) norm = std::sqrt(norm);
  return norms;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
double Simulation<Space, T, F, Highest>::time_step() {
  if (!dt_) dt_ = find_time_step();
  if (!(*dt_ > 0)) fail_on_state();
  return *dt_;
}

/// A moving wall adds twice its speed, which the gas may gain from it.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
double Simulation<Space, T, F, Highest>::find_time_step() const {
  const std::vector<double> steps = time_steps(grid_, setup_.scheme.gas, q_),
                            beyond = plans_->side_rates(q_, time_);
  double least = 1 / plans_->wall_rate(q_);
  for (int b = 0; b < grid_.blocks(); ++b) {
    const Placement& block = grid_.placement(b);
    double walls = 0;
    for (const detail::Shape& shape : shapes_.all()) {
      double rate = 0;
      for (int d = 0; d < 3; ++d)
        rate +=
            grid_.shape().flat[d] ? 0 : 4 * std::abs(shape.solid.velocity[d]) / block.spacing[d];
      if (rate > walls &&
          (has_cut_cells() || touches({&shape.solid, 1}, grid_.shape(), block, time_)))
        walls = rate;
    }
    least = std::min(least, 1 / (std::max(1 / steps[b], beyond[b]) + walls));
  }
  return setup_.cfl * comm::all_reduce(comm_, least, comm::Op::min);
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::fail_on_state() const {
  std::optional<std::string> cause;
  for (const auto& own :
       detail::bad_cells(setup_.scheme.gas, tree(), comm_.rank(), state(), fraction())) {
    if (int from = 0; !cause) cause = comm::detail::first_text(comm_, own, from);
  }
  const bool has_functions =
      std::ranges::any_of(setup_.sides, [](const auto& side) { return bool(side); });
  throw Unphysical(detail::concat(
      "the state is not physical ", failed_from_ ? "after" : "at", " step ", steps_, ", at time ",
      time_, ": ", cause.value_or("its speeds are too large for a time step"),
      has_functions
          ? "; see also that the sides' functions give a positive density and pressure then"
          : ""));
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
Totals Simulation<Space, T, F, Highest>::totals() const {
  const std::vector<Totals> blocks =
      gather(comm_, tree(),
             flow::totals(grid_, setup_.scheme.gas, q_, plans_->solid(), plans_->fraction()));
  Totals all = blocks[0];
  for (const Totals& one : std::span(blocks).subspan(1)) all += one;
  return all;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<Load> Simulation<Space, T, F, Highest>::loads() {
  return plans_->loads(q_);
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<State<double>> Simulation<Space, T, F, Highest>::sample(
    const std::vector<Point>& points) {
  const Domain& domain = setup_.domain;
  std::vector<Probe> probes;
  std::vector<std::size_t> places;
  for (std::size_t n = 0; n < points.size(); ++n) {
    for (int d = 0; d < 3; ++d) {
      const double slack = 1e-9 * (domain.upper[d] - domain.lower[d]), x = points[n][d];
      if (!domain.block.flat[d] && !(x >= domain.lower[d] - slack && x <= domain.upper[d] + slack))
        detail::fail("point ", n, " must be in the domain, but has ", "xyz"[d], " = ", x);
    }
    const int leaf = tree().locate(points[n]);
    if (tree().owner(leaf) != comm_.rank()) continue;
    probes.push_back({leaf - tree().first(comm_.rank()), points[n]});
    places.push_back(n);
  }
  plans_->fill_first_ghosts(q_, time_);
  const std::vector<State<double>> found = flow::sample(grid_, q_, probes);
  std::vector<State<double>> all(points.size());
  for (std::size_t n = 0; n < found.size(); ++n) all[places[n]] = found[n];
  if (!all.empty()) comm_.all_reduce({all[0].at, variables * all.size()}, comm::Op::add);
  return all;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<double> Simulation<Space, T, F, Highest>::distance(
    const std::vector<Point>& points) const {
  std::vector<double> all(points.size());
  std::ranges::transform(shapes_(points, time_), all.begin(), &detail::Nearest::depth);
  return all;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<double> Simulation<Space, T, F, Highest>::fraction() const {
  if (setup_.bodies.empty()) return {};
  if (has_cut_cells()) return to_host(plans_->fraction());
  std::vector<double> all = to_host(plans_->solid());
  for (double& value : all) value = value > 0 ? 0 : 1;
  return all;
}

/// A stage changes the solid cells, so it gets a copy.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<double> Simulation<Space, T, F, Highest>::orders() const {
  const Field q = grid_.make_field(reach(setup_.scheme.order)), found = grid_.make_field(0, 3);
  copy(grid_, q_, q);
  detail::Stopwatch<Space> unread(grid_.space(), false);
  plans_->find_rates(q, grid_.make_field(), {time_, 0}, unread, found);
  return to_host(found);
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<double> Simulation<Space, T, F, Highest>::to_host(
    const typename Grid<Space, T>::Input& field) const {
  const Field plain = grid_.make_field(0, static_cast<int>(field.extent[1]));
  copy(grid_, field, plain);
  const auto host = heddle::detail::download(grid_.space(), plain);
  return {host.data(), host.data() + host.size()};
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
Saved Simulation<Space, T, F, Highest>::saved_as(std::int64_t step, double time,
                                                 const Field& q) const {
  Saved all{step, time, tree(), to_host(q), setup_.level, {}, volume_scale_};
  for (const detail::Shape& shape : shapes_.all())
    all.paths.push_back({shape.declared, shape.solid.centre, shape.solid.velocity});
  return all;
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::optional<Saved> Simulation<Space, T, F, Highest>::saved_before_failure() const {
  if (!failed_from_) return std::nullopt;
  return saved_as(steps_ - 1, *failed_from_, stepper_->initial());
}

}  // namespace heddle::flow::inline HEDDLE_BUILD
