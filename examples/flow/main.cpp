// heddle-flow: solves the compressible Navier-Stokes equations for a case file of NASTO's.
#include <CLI/CLI.hpp>
#include <atomic>
#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "common/ranks.hpp"

#include "flow/run.hpp"

namespace {

using heddle::detail::concat;
using Json = nlohmann::ordered_json;

std::atomic<bool> signalled = false;

/// A limit on the size of files then gives an error, as a full disk does. A reader of the progress
/// that has gone must not keep the restart from being saved. Under nohup, a hangup stays ignored.
void catch_signals() {
  const auto note = [](int) { signalled = true; };
  for (const int signal : {SIGTERM, SIGUSR1, SIGINT}) std::signal(signal, note);
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
}

Json report(const solver::Ranks& ranks, const solver::Outcome& outcome, bool timings) {
  solver::Solver& run = *outcome.solver;
  const heddle::flow::Totals all = run.totals();
  const auto& q = all.integrals;
  Json object{
      {"time", run.time()},
      {"steps", run.steps()},
      {"finished", outcome.finished},
      {"blocks", run.tree().size()},
      {"cells", run.tree().size() * run.tree().domain().block.size()},
      {"mass", q[0]},
      {"momentum", {q[1], q[2], q[3]}},
      {"energy", q[4]},
      {"kinetic_energy", all.kinetic_energy},
      {"min_density", all.min_density},
      {"max_density", all.max_density},
      {"min_pressure", all.min_pressure},
      {"checksum", concat(std::hex, std::setw(16), std::setfill('0'), solver::checksum(run))},
      {"kernel", run.kernel()},
      {"space", Kokkos::DefaultExecutionSpace::name()},
      {"threads", Kokkos::DefaultExecutionSpace().concurrency()},
      {"ranks", ranks.size()},
      {"transport", run.transport()},
      {"seconds", outcome.seconds},
      {"cell_stages_per_second", outcome.seconds > 0 ? run.cell_stages() / outcome.seconds : 0}};
  for (const auto& [force, torque, heat] : run.loads())
    object["loads"].push_back({{"force", force.at}, {"torque", torque.at}, {"heat", heat}});
  if (!timings) return object;
  heddle::flow::Seconds sums = run.seconds();
  ranks.all_reduce(sums, heddle::comm::Op::add);
  for (std::size_t n = 0; n < sums.size(); ++n)
    object["phases"][heddle::flow::phase_names.at(n)] = sums.at(n) / ranks.size();
  return object;
}

void print_text(const Json& report) {
  for (const auto& [key, value] : report.items())
    std::cout << std::left << std::setw(24) << key
              << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const auto start = std::chrono::steady_clock::now();
  catch_signals();
  CLI::App app("Solves the compressible Navier-Stokes equations on an adaptive grid.",
               "heddle-flow");
  std::string file, folder = ".";
  std::vector<std::string> changes;
  double wall_time = 0;
  bool json = false, timings = false, overwrite = false, resume = false;
  app.add_option("CASE", file, "A case file, as NASTO reads it")->required()->type_name("FILE.ini");
  app.add_option("--set", changes, "Change or add a key of the case")
      ->type_name("SECTION.KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--output-dir", folder, "Where output and restart files are; made if it is absent")
      ->type_name("DIR");
  app.add_flag("--resume", resume, "Go on from the restart file, or start if there is none")
      ->excludes(app.add_flag("--overwrite", overwrite,
                              "Remove the files of an earlier run of this name"));
  const auto* limit =
      app.add_option("--max-wall-time", wall_time, "Then finish the step, save a restart and stop")
          ->transform(
              CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}})
                  .description(""))
          ->check(CLI::Range(0.0, 1e9).description(""))
          ->type_name("SECONDS, or as in 90m or 1.5h");
  app.add_flag("--timings", timings, "Report the seconds of each phase");
  app.add_flag("--json", json, "Print the results as one JSON object");

  return examples::run_on_ranks(app, argc, argv, [&](const examples::Ranks& ranks) {
    const solver::Case c =
        heddle::comm::together(ranks.all, [&] { return solver::read_case(file, changes); });
    const auto must_stop = [&] {
      return signalled || (*limit && std::chrono::steady_clock::now() - start >=
                                         std::chrono::duration<double>(wall_time));
    };
    using solver::Earlier;
    const Earlier earlier = resume      ? Earlier::resume
                            : overwrite ? Earlier::overwrite
                                        : Earlier::refuse;
    const solver::Outcome outcome =
        solver::run(c, {ranks.all, ranks.node, timings}, folder, earlier, must_stop);
    const Json results = report(ranks.all, outcome, timings);
    if (ranks.all.rank() > 0) return;
    if (!outcome.finished) {
      std::cerr << concat("heddle-flow: stopped after step ", outcome.solver->steps(),
                          " and saved ", outcome.restart.string(), "; go on with --resume\n");
    }
    if (json) {
      std::cout << results.dump(2) << '\n';
    } else {
      print_text(results);
    }
  });
}
