#include "flow/run.hpp"

#include <iomanip>

#include <heddle/core/log.hpp>
#include <heddle/tune/search.hpp>

#include "common/progress.hpp"
#include "flow/folder.hpp"
#include "flow/recorder.hpp"

namespace solver {
namespace {

namespace fs = std::filesystem;
using heddle::comm::all_reduce;
using heddle::comm::Op;
using heddle::detail::concat;
using heddle::detail::fail;

/// Throws if the file's grid is not the case's.
heddle::hdf5::Restart read_restart(const Case& c, const Machine& machine, const fs::path& path) {
  heddle::comm::together(machine.ranks, [&] {
    if (!fs::exists(path)) fail(c.name, ": [IO] restart is set, but there is no ", path.string());
  });
  heddle::hdf5::Restart restart =
      heddle::hdf5::read_restart(path, machine.ranks, std::bind_front(check_memory, c, machine));
  const flow::Domain &saved = restart.saved.tree.domain(),
                     now = flow::detail::continued(c.domain, saved);
  const auto compare = [&](const char* keys, const auto& is, const auto& was) {
    if (is == was) return;
    fail(std::setprecision(17), c.name, " has another grid than ", path.string(), ": ", keys,
         " are (", is[0], ", ", is[1], ", ", is[2], "), but were (", was[0], ", ", was[1], ", ",
         was[2], ')');
  };
  compare("[grid] null_x, null_y and null_z", now.block.flat, saved.block.flat);
  compare("[grid] ni, nj and nk", now.block.cells, saved.block.cells);
  compare("the roots from [amr] i_prune, j_prune and k_prune", now.roots, saved.roots);
  compare("[grid] emin_x, emin_y and emin_z", now.lower, saved.lower);
  compare("[grid] emax_x, emax_y and emax_z", now.upper, saved.upper);
  compare("the periodic axes of [bc_x_min], [bc_y_min] and [bc_z_min]", now.periodic,
          saved.periodic);
  if (restart.saved.first_level != c.first_level)
    fail(c.name, " has another grid than ", path.string(),
         ": [amr] iu_ref_levels refines the roots ", c.first_level, " times, but did so ",
         restart.saved.first_level, " times");
  return restart;
}

/// Steps end on the times at which output is due.
double next_stop(const Case& c, double now) {
  double until = c.output.snapshots.next(now, c.end_time);
  for (const Slice& slice : c.output.slices) until = slice.interval.next(now, until);
  return until;
}

std::string progress_text(const Case& c, const Solver& solver, double dt, double seconds_per_step) {
  const double steps = c.max_steps > 0 ? static_cast<double>(c.max_steps - solver.steps())
                                       : (c.end_time - solver.time()) / dt;
  const auto left = static_cast<std::int64_t>(std::min(std::ceil(steps * seconds_per_step), 1e15));
  return concat("step ", solver.steps(), ", time ", std::setprecision(5), solver.time(), ", ",
                solver.tree().size(), " blocks, ", left / 3600, ':', std::setfill('0'),
                std::setw(2), left / 60 % 60, ':', std::setw(2), left % 60, " left");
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
  examples::ProgressLine progress(ranks.rank() == 0 &&
                                  heddle::logging::enabled(heddle::logging::Level::information));
  Attempts attempt;
  for (bool stepped = false;; stepped = true) {
    outcome.finished =
        c.max_steps > 0 ? solver.steps() >= c.max_steps : solver.time() >= c.end_time;
    const bool stops = !outcome.finished && stepped && all_reduce(ranks, must_stop(), Op::max) > 0;
    const bool due =
        stops || (outcome.finished ? out.restarts.steps > 0 || keeps_restart
                                   : stepped && out.restarts.is_due(solver.steps(), solver.time()));
    // The restart comes first, and is tried after any other output has failed.
    const auto save = [&] { return attempt([&] { recorder.write_restart(); }); };
    bool saved = due && save();
    attempt([&] { recorder.write_fields(outcome.finished); });
    if (attempt.failed()) {
      if (!due && stepped) saved = save();
      fail(attempt.text(),
           saved ? "; go on from " + outcome.restart.string() + " with --resume" : "");
    }
    if (stops || outcome.finished) return;

    flow::State<double> residuals{};
    const double seconds = heddle::tune::seconds_of([&] {
      residuals =
          solver.step(next_stop(c, solver.time()), out.history.is_due(solver.steps() + 1, 0));
      dt = solver.time_step();
    });
    attempt([&] { recorder.write_histories(residuals); });
    outcome.seconds += seconds;
    pace = stepped ? 0.95 * pace + 0.05 * seconds : seconds;
    progress.show(progress_text(c, solver, dt, pace), 10);
  }
}

}  // namespace

Outcome run(const Case& c, const Machine& machine, const fs::path& path, Earlier earlier,
            const std::function<bool()>& must_stop) {
  const Ranks& ranks = machine.ranks;
  Outcome outcome{{}, false, (path / c.output.restart_name).string() + ".h5", 0};
  using heddle::hdf5::detail::on_first;

  // A case that is refused makes no folder, and replaces nothing.
  Folder folder(path, c.output);
  bool locked = false, resumes = c.output.resume;
  const auto claim = [&] {
    if (!resumes && earlier == Earlier::refuse) folder.check_empty();
    if (!std::exchange(locked, true)) folder.lock();
  };
  on_first(ranks, [&] {
    if (fs::exists(outcome.restart.parent_path())) claim();
    resumes |= earlier == Earlier::resume && fs::exists(outcome.restart);
  });
  resumes = all_reduce(ranks, resumes, Op::max) > 0;

  std::optional<std::vector<heddle::hdf5::Frame>> frames;
  if (resumes) {
    const heddle::hdf5::Restart from = read_restart(c, machine, outcome.restart);
    outcome.solver = std::make_unique<Solver>(setup_of<Space>(c, machine), from.saved, ranks);
    frames = from.frames;
  } else {
    outcome.solver = std::make_unique<Solver>(setup_of<Space>(c, machine), ranks);
    outcome.solver->time_step();  // refuses a state that is not physical
  }

  on_first(ranks, [&] {
    claim();
    if (!resumes && earlier == Earlier::overwrite) folder.remove_earlier();
    folder.set_aside(resumes ? std::optional(outcome.solver->steps()) : std::nullopt);
  });
  Recorder recorder(c, *outcome.solver, path, frames);
  try {
    march(c, ranks, recorder, resumes || earlier == Earlier::resume, must_stop, outcome);
  } catch (const flow::Unphysical& error) {
    fail(error.what(), recorder.save_failure());
  }
  return outcome;
}

std::uint64_t checksum(const Solver& solver) {
  return heddle::hdf5::detail::checksum(solver.communicator(), solver.tree(), solver.state());
}

}  // namespace solver
