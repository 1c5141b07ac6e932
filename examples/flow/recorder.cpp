#include "flow/recorder.hpp"
#include <heddle/core/log.hpp>

#include "common/memory.hpp"

namespace solver {
namespace {

namespace hdf5 = heddle::hdf5;

/// The run has made sure that the folder holds nothing of another.
hdf5::SnapshotOptions options_of(const Output& out, const std::vector<hdf5::Frame>& earlier = {}) {
  return {out.variables, out.orders, out.single, earlier, true};
}

}  // namespace

Recorder::Recorder(const Case& c, Solver& solver, const std::filesystem::path& folder,
                   const std::optional<std::vector<hdf5::Frame>>& resumed)
    : case_(c),
      solver_(solver),
      ranks_(solver.communicator()),
      base_(folder / c.output.name),
      restart_base_(folder / c.output.restart_name),
      snapshots_(solver, base_,
                 options_of(c.output, resumed.value_or(std::vector<hdf5::Frame>()))) {
  const Output& out = c.output;
  const auto open = [&](std::optional<History>& history, const char* name,
                        const std::string& columns) {
    history.emplace(ranks_, base_ + '-' + name + ".csv", columns,
                    resumed ? std::optional(solver.steps()) : std::nullopt);
  };
  if (out.loads.steps > 0 && !c.solids.empty() && c.wall == flow::Wall::cut_cells)
    open(loads_, "loads", "time,solid,force_x,force_y,force_z,torque_x,torque_y,torque_z,heat");
  if (out.probes.steps > 0 && !out.probe_points.empty())
    open(probes_, "probes", std::string("time,probe,") + point_columns);
  for (int n = 0; const double depth : solver.distance(out.probe_points)) {
    if (++n; depth > 1e-9 * (c.domain.upper[0] - c.domain.lower[0]))
      heddle::logging::warn(c.name, ": [probe_", n,
                            "] is inside a solid, where its values mean nothing");
  }
  if (out.history.steps == 0) return;
  open(history_, "residuals", "time,blocks,rho,rhu,rhv,rhw,rhe,mass,energy,kinetic_energy");
  if (out.memory) open(memory_, "memory", "blocks,peak_bytes,peak_bytes_of_a_rank");
  if (out.orders)
    open(orders_, "orders", "order1,order2,order3,order4,order5,order6,order7,order8,order9");
}

void Recorder::write_histories(const flow::State<double>& residuals) {
  using heddle::comm::Op;
  const Output& out = case_.output;
  const std::int64_t step = solver_.steps();
  const double time = solver_.time(), blocks = solver_.tree().size();
  if (loads_ && out.loads.is_due(step, time)) {
    Rows rows;
    for (const auto& [force, torque, heat] : solver_.loads())
      rows.push_back({time, static_cast<double>(rows.size() + 1), force[0], force[1], force[2],
                      torque[0], torque[1], torque[2], heat});
    loads_->add(step, rows);
  }
  if (probes_ && out.probes.is_due(step, time)) {
    Rows rows = point_rows(solver_, out.probe_points);
    for (std::size_t n = 0; n < rows.size(); ++n)
      rows[n].insert(rows[n].begin(), {time, static_cast<double>(n + 1)});
    probes_->add(step, rows);
  }
  if (!history_ || !out.history.is_due(step, time)) return;
  const flow::Totals all = solver_.totals();
  const auto& r = residuals;
  history_->add(step, {{time, blocks, r[0], r[1], r[2], r[3], r[4], all.integrals[0],
                        all.integrals[4], all.kinetic_energy}});
  const double peak = examples::peak_bytes();
  if (memory_)
    memory_->add(step, {{blocks, heddle::comm::all_reduce(ranks_, peak, Op::add),
                         heddle::comm::all_reduce(ranks_, peak, Op::max)}});
  if (orders_) orders_->add(step, {faces_by_order()});
}

void Recorder::write_fields(bool last) {
  const Output& out = case_.output;
  const auto is_due = [&](const Interval& interval) {
    return interval.is_due(solver_.steps(), solver_.time());
  };
  if (is_due(out.snapshots) || (last && out.last_snapshot)) snapshots_.write();
  for (std::size_t n = 0; n < out.slices.size(); ++n) {
    if (last || is_due(out.slices[n].interval))
      write_slice(
          out.slices[n], solver_,
          hdf5::detail::at_step(heddle::detail::concat(base_, "-slice", n + 1), solver_.steps()) +
              ".csv");
  }
}

void Recorder::write_restart() const {
  hdf5::write_restart(restart_base_ + ".h5", {solver_.saved(), snapshots_.frames()}, ranks_);
}

std::string Recorder::save_failure() const {
  std::string text;
  try {
    hdf5::Snapshots<Solver> failure(solver_, base_ + "-failed",
                                    {.orders = case_.output.orders, .overwrite = true});
    failure.write();
    text += "; see " + failure.index();
    if (std::optional<flow::Saved> before = solver_.saved_before_failure()) {
      std::vector<hdf5::Frame> frames = snapshots_.frames();
      frames.pop_back();
      const std::string path = restart_base_ + "-before-failure.h5";
      hdf5::write_restart(path, {std::move(*before), frames}, ranks_);
      text += ", or go on from " + path;
    }
  } catch (const heddle::Error& error) {
    text += heddle::detail::concat("; also, ", error.what());
  }
  return text;
}

std::vector<double> Recorder::faces_by_order() const {
  const std::vector<double> orders = solver_.orders();
  const flow::BlockShape& shape = solver_.grid().shape();
  std::vector<double> counts(flow::max_order);
  for (std::int64_t n = 0; n < std::ssize(orders); ++n) {
    if (!shape.flat[static_cast<int>(n / shape.size() % 3)])
      counts.at(static_cast<int>(orders[n]) - 1) += 1;
  }
  ranks_.all_reduce(counts, heddle::comm::Op::add);
  return counts;
}

}  // namespace solver
