#include "flow/run.hpp"

#include <iomanip>

#include <heddle/core/log.hpp>
#include <heddle/tune/search.hpp>

#include "common/memory.hpp"
#include "common/progress.hpp"
#include "flow/folder.hpp"
#include "flow/restart.hpp"
#include "flow/tables.hpp"

namespace solver {
namespace {

namespace fs = std::filesystem;
using heddle::comm::all_reduce;
using heddle::comm::Op;
using heddle::detail::concat;
using heddle::detail::fail;

bool is_due(std::int64_t step, int interval) { return interval > 0 && step % interval == 0; }

/// The files of a run.
class Recorder {
 public:
  Recorder(const Case& c, const Ranks& ranks, const fs::path& folder,
           const std::optional<Restart>& from, std::vector<Path> paths)
      : case_(c),
        paths_(std::move(paths)),
        ranks_(ranks),
        base_(folder / c.output.name),
        restart_base_(folder / c.output.restart_name),
        snapshots_(ranks, c, base_, from ? from->frames : std::vector<Frame>()) {
    const auto resumed = from ? std::optional(from->state.step) : std::nullopt;
    if (c.output.history_interval == 0) return;
    history_.emplace(ranks, base_ + "-residuals.csv",
                     "time,blocks,rho,rhu,rhv,rhw,rhe,mass,energy,kinetic_energy", resumed);
    if (c.output.memory)
      memory_.emplace(ranks, base_ + "-memory.csv", "blocks,peak_bytes,peak_bytes_of_a_rank",
                      resumed);
    if (c.output.orders)
      orders_.emplace(ranks, base_ + "-orders.csv",
                      "order1,order2,order3,order4,order5,order6,order7,order8,order9", resumed);
  }

  void write_histories(const Solver& solver, const flow::State<double>& r) const {
    const double blocks = solver.tree().size();
    const flow::Totals all = solver.totals();
    if (history_)
      history_->add(solver.steps(), {solver.time(), blocks, r[0], r[1], r[2], r[3], r[4],
                                     all.integrals[0], all.integrals[4], all.kinetic_energy});
    const double peak = examples::peak_bytes();
    if (memory_)
      memory_->add(solver.steps(),
                   {blocks, all_reduce(ranks_, peak, Op::add), all_reduce(ranks_, peak, Op::max)});
    if (orders_) orders_->add(solver.steps(), faces_by_order(solver));
  }

  void write_fields(Solver& solver, bool last) {
    const Output& out = case_.output;
    if (is_due(solver.steps(), out.snapshot_interval) || (last && out.last_snapshot))
      snapshots_.write(solver);
    for (std::size_t n = 0; n < out.slices.size(); ++n) {
      if (last || is_due(solver.steps(), out.slices[n].interval))
        write_slice(ranks_, case_, out.slices[n], solver,
                    at_step(concat(base_, "-slice", n + 1), solver.steps()) + ".csv");
    }
  }

  void write_restart(const Solver& solver) const {
    save(restart_base_, {solver.steps(), solver.time(), solver.tree(), solver.state()},
         snapshots_.frames_up_to(solver));
  }

  /// Names the first cell that is not physical, and saves the states before and after the step.
  [[noreturn]] void fail_on_state(const Solver& solver, std::optional<double> earlier_time) const {
    std::string text =
        concat("the state is not physical ", earlier_time ? "after" : "at", " step ",
               solver.steps(), ", at time ", solver.time(), ": ", first_bad_cell(solver));
    try {
      Snapshots failure(ranks_, case_, base_ + "-failed");
      failure.write(solver);
      text += "; see " + failure.index();
      if (earlier_time) {
        save(restart_base_ + "-before-failure",
             {solver.steps() - 1, *earlier_time, solver.tree(), solver.earlier_state()},
             snapshots_.frames());
        text += ", or go on from " + restart_base_ + "-before-failure.h5";
      }
    } catch (const heddle::Error& error) {
      text += concat("; also, ", error.what());
    }
    fail(text);
  }

 private:
  void save(const std::string& base, Saved state, std::vector<Frame> frames) const {
    solver::write_restart(
        ranks_, base + ".h5",
        {std::move(state), case_.adaptation.first_level, std::move(frames), paths_});
  }

  std::vector<double> faces_by_order(const Solver& solver) const {
    const std::vector<double> orders = solver.orders();
    const flow::BlockShape& shape = case_.domain.block;
    std::vector<double> counts(flow::max_order);
    for (std::int64_t n = 0; n < std::ssize(orders); ++n) {
      if (!shape.flat[static_cast<int>(n / shape.size() % 3)])
        counts.at(static_cast<int>(orders[n]) - 1) += 1;
    }
    ranks_.all_reduce(counts, Op::add);
    return counts;
  }

  /// Of the gas. One with numbers is preferred, since those that are NaN have caught it from a
  /// neighbour.
  std::string first_bad_cell(const Solver& solver) const {
    const std::vector<double> q = solver.state(), depth = solver.distance();
    const flow::BlockShape& shape = case_.domain.block;
    std::optional<std::string> found[2];
    for (std::int64_t n = 0; n < std::ssize(q) / flow::variables && !found[0]; ++n) {
      const auto block = static_cast<int>(n / shape.size()),
                 place = static_cast<int>(n % shape.size());
      flow::State<double> state;
      for (int v = 0; v < flow::variables; ++v)
        state[v] = q[(block * flow::variables + v) * shape.size() + place];
      const auto cell = flow::cell_of(case_.scheme.gas, state);
      auto& text = found[std::isnan(cell.pressure) ? 1 : 0];
      if (flow::is_physical(cell) || text || (!depth.empty() && depth[n] > 0)) continue;
      const int leaf = solver.tree().first(ranks_.rank()) + block;
      const Triple<double> x = solver.tree().placement(leaf).centre(shape.cell(place));
      text = concat("the cell at (", x[0], ", ", x[1], ", ", x[2], "), in block ", leaf,
                    ", has density ", state[0], " and pressure ", cell.pressure);
    }
    int from = 0;
    for (const auto& own : found) {
      if (const auto text = heddle::comm::detail::first_text(ranks_, own, from)) return *text;
    }
    return "its speeds are too large for a time step";
  }

  const Case& case_;
  std::vector<Path> paths_;
  Ranks ranks_;
  std::string base_, restart_base_;
  Snapshots snapshots_;
  std::optional<History> history_, memory_, orders_;
};

std::string progress_text(const Case& c, const Solver& solver, double dt, double seconds_per_step) {
  const double steps = c.max_steps > 0 ? static_cast<double>(c.max_steps - solver.steps())
                                       : (c.end_time - solver.time()) / dt;
  const auto left = static_cast<std::int64_t>(std::min(std::ceil(steps * seconds_per_step), 1e15));
  return concat("step ", solver.steps(), ", time ", std::setprecision(5), solver.time(), ", ",
                solver.tree().size(), " blocks, ", left / 3600, ':', std::setfill('0'),
                std::setw(2), left / 60 % 60, ':', std::setw(2), left % 60, " left");
}

/// Takes a step of dt, and returns the next one's. A step that leaves the gas unphysical is taken
/// again at half its length, as speeds may grow many times within one. Above a CFL number of 2 it
/// is not, since that would only hide an instability.
double take_step(const Case& c, Solver& solver, double dt, bool measured,
                 flow::State<double>& residuals) {
  const double before = solver.time();
  for (int retries = c.cfl <= 2 ? 10 : 0;; --retries, solver.take_back()) {
    const double until = std::min(before + dt, c.end_time);
    if (until == before)
      fail("the time step has fallen to ", dt, " at step ", solver.steps(),
           ", which is too small for the time ", before);
    residuals = solver.advance(until, measured);
    if (const double next = solver.time_step(); next > 0 || retries == 0) return next;
    dt = (until - before) / 2;
  }
}

/// Goes on after an error, which is the same on all ranks, and keeps its text.
class Attempts {
 public:
  template <std::invocable Work>
  bool operator()(const Work& work) try {
    return work(), true;
  } catch (const heddle::Error& error) {
    text_ += (failed() ? "; also, " : "") + std::string(error.what());
    return false;
  }

  bool failed() const { return !text_.empty(); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// `keeps_restart` saves one at the end, whatever the case says.
void march(const Case& c, const Ranks& ranks, Recorder& recorder, bool keeps_restart,
           const std::function<bool()>& must_stop, Outcome& outcome) {
  Solver& solver = *outcome.solver;
  const Output& out = c.output;
  double dt = solver.time_step(), pace = 0;
  if (!(dt > 0)) recorder.fail_on_state(solver, {});
  examples::ProgressLine progress(ranks.rank() == 0 &&
                                  heddle::logging::enabled(heddle::logging::Level::information));
  Attempts attempt;
  for (bool stepped = false;; stepped = true) {
    outcome.finished =
        c.max_steps > 0 ? solver.steps() >= c.max_steps : solver.time() >= c.end_time;
    const bool stops = !outcome.finished && stepped && all_reduce(ranks, must_stop(), Op::max) > 0;
    const bool due =
        stops || (outcome.finished ? out.restart_interval > 0 || keeps_restart
                                   : stepped && is_due(solver.steps(), out.restart_interval));
    // The restart comes first, and is tried after any other output has failed.
    const auto save = [&] { return attempt([&] { recorder.write_restart(solver); }); };
    bool saved = due && save();
    attempt([&] { recorder.write_fields(solver, outcome.finished); });
    if (attempt.failed()) {
      if (!due && stepped) saved = save();
      fail(attempt.text(),
           saved ? "; go on from " + outcome.restart.string() + " with --resume" : "");
    }
    if (stops || outcome.finished) return;

    const double before = solver.time();
    const bool measured = is_due(solver.steps() + 1, out.history_interval);
    flow::State<double> residuals{};
    double seconds =
        heddle::tune::seconds_of([&] { dt = take_step(c, solver, dt, measured, residuals); });
    if (!(dt > 0)) recorder.fail_on_state(solver, before);
    if (measured) attempt([&] { recorder.write_histories(solver, residuals); });
    if (is_due(solver.steps(), c.adaptation.interval) && !c.adaptation.markers.empty())
      seconds += heddle::tune::seconds_of([&] { solver.adapt(), dt = solver.time_step(); });
    outcome.seconds += seconds;
    pace = stepped ? 0.95 * pace + 0.05 * seconds : seconds;
    progress.show(progress_text(c, solver, dt, pace), 10);
  }
}

}  // namespace

Outcome run(Case c, const Setup& setup, const fs::path& path, Earlier earlier,
            const std::function<bool()>& must_stop) {
  const Ranks& ranks = setup.ranks;
  Outcome outcome{{}, false, (path / c.output.restart_name).string() + ".h5", 0};
  const auto on_first = [&](const auto& work) {
    heddle::comm::together(ranks, [&] {
      if (ranks.rank() == 0) work();
    });
  };

  // A case that is refused makes no folder, and replaces nothing.
  Folder folder(path, c.output);
  bool locked = false, resumes = c.output.resume;
  const auto claim = [&] {
    if (!resumes && earlier == Earlier::refuse) folder.check_empty();
    if (!std::exchange(locked, true)) folder.lock();
  };
  on_first([&] {
    if (fs::exists(outcome.restart.parent_path())) claim();
    resumes |= earlier == Earlier::resume && fs::exists(outcome.restart);
  });
  resumes = all_reduce(ranks, resumes, Op::max) > 0;

  std::optional<Restart> from;
  if (resumes) from = read_restart(c, setup, outcome.restart);
  const std::vector<flow::Solid> declared = c.solids;
  if (from) continue_paths(*from, c.solids);
  std::vector<Path> paths(declared.size());
  for (std::size_t n = 0; n < paths.size(); ++n)
    paths[n] = {declared[n].centre, c.solids[n].centre, c.solids[n].velocity};
  outcome.solver = make_solver(c, setup, from ? &from->state : nullptr);

  on_first([&] {
    claim();
    if (!from && earlier == Earlier::overwrite) folder.remove_earlier();
    folder.set_aside(from ? std::optional(from->state.step) : std::nullopt);
  });
  Recorder recorder(c, ranks, path, from, paths);
  from.reset();
  march(c, ranks, recorder, resumes || earlier == Earlier::resume, must_stop, outcome);
  return outcome;
}

}  // namespace solver
