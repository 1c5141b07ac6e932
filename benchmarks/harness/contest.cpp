#include "harness/contest.hpp"

#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/tune/search.hpp>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;
using Targets = std::map<std::string, double>;

struct Case {
  std::string name;
  std::function<Contest()> make;
  Targets targets;
};

std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double rate_of(double points, double seconds, const Unit& unit) {
  return (unit.time ? seconds / points : points / seconds) / unit.size;
}

/// Checks every side, then times each once in every round, or in every fifth if it is far slower
/// than Heddle. Returns a row for each peer.
std::vector<Json> hold(benchmark::State& state, const Case& entry, const Unit& unit) {
  const Contest contest = entry.make();
  std::vector<const Runner*> runners{&contest.heddle};
  for (const Peer& peer : contest.peers) {
    for (const Runner& variant : peer.variants) runners.push_back(&variant);
  }
  for (const Runner* runner : runners) {
    try {
      runner->check();
    } catch (const heddle::Error& error) {
      heddle::detail::fail(runner->name, " is wrong: ", error.what());
    }
  }

  std::map<const Runner*, std::vector<double>> seconds;
  for (int round = 0; state.KeepRunning(); ++round) {
    for (const Runner* runner : runners) {
      std::vector<double>& times = seconds[runner];
      if (round % 5 != 0 && times[0] > 5 * seconds[&contest.heddle][0]) continue;
      times.push_back(heddle::tune::seconds_of(runner->run));
    }
    state.SetIterationTime(seconds[&contest.heddle].back());
  }

  const auto typical = [&](const Runner& runner) { return median(seconds[&runner]); };
  std::vector<Json> rows;
  for (const Peer& peer : contest.peers) {
    Json& row =
        rows.emplace_back(Json{{"case", entry.name}, {"peer", peer.name}, {"ratio", nullptr}});
    if (entry.targets.contains(peer.name) && entry.targets.at(peer.name) > 0) {
      row["target"] = entry.targets.at(peer.name);
    }
    row["points"] = contest.points;
    row["seconds"] = typical(contest.heddle);
    row["rate"] = rate_of(contest.points, typical(contest.heddle), unit);
    row["kernel"] = contest.heddle.name;
    if (peer.variants.empty()) continue;
    const Runner& best = *std::ranges::min_element(peer.variants, {}, typical);
    row["ratio"] = typical(best) / typical(contest.heddle);
    row["peer_seconds"] = typical(best);
    row["peer_kernel"] = best.name;
  }
  return rows;
}

void print(const Json& row, const Unit& unit) {
  const auto rate = [&](const char* key) { return rate_of(row["points"], row[key], unit); };
  const int digits = rate("seconds") < 10 ? 3 : 1;
  std::printf("%-34s %-10s %9.*f ", row["case"].get<std::string>().c_str(),
              row["peer"].get<std::string>().c_str(), digits, rate("seconds"));
  if (row["ratio"].is_null()) {
    std::printf("%9s\n", "missing");
    return;
  }
  const double ratio = row["ratio"];
  const double target = row.value("target", 0.0);
  std::printf("%9.*f %6.2f %6s %-5s %s | %s\n", digits, rate("peer_seconds"), ratio,
              target > 0 ? heddle::detail::concat(target).c_str() : "",
              ratio < target ? "below" : "", row["kernel"].get<std::string>().c_str(),
              row["peer_kernel"].get<std::string>().c_str());
  std::fflush(stdout);
}

/// The rows are printed as they come, in place of Google Benchmark's own table.
class TableHead : public benchmark::BenchmarkReporter {
 public:
  explicit TableHead(const Unit& unit) : unit_(unit) {}

 private:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetOutputStream(), context);
    std::printf("\nIn %s; ratio = peer's time / Heddle's time\n", unit_.name);
    std::printf("%-34s %-10s %9s %9s %6s %6s       %s\n", "case", "peer", "heddle", "peer", "ratio",
                "target", "kernels");
    return true;
  }
  void ReportRuns(const std::vector<Run>&) override {}

  Unit unit_;
};

}  // namespace

void add_case(const std::string& name, const std::function<Contest()>& make,
              const Targets& targets) {
  cases().push_back({name, make, targets});
}

int run_cases(int argc, char** argv, int threads, const Unit& unit, const Drawing* drawing) {
  CLI::App app("Times Heddle beside its peers.");
  std::string json_file;
  std::string filter = ".";
  int rounds = drawing ? 7 : 21;
  bool list = false;
  app.add_option("--json", json_file, "Write the rows to this file");
  app.add_option("--filter", filter, "Run the cases that match this regular expression");
  app.add_option("--rounds", rounds, "Turns of each side")->check(CLI::Range(1, 10000));
  app.add_flag("--list", list, "Print the name of every case, and run none");
  std::uint64_t seed = 1;
  int count = 300;
  if (drawing) {
    app.add_option("--seed", seed, "Draw the cases from this number");
    app.add_option("--cases", count, "Draw so many")->check(CLI::Range(1, 100000));
  }
  CLI11_PARSE(app, argc, argv);
  if (drawing) drawing->add_cases(seed, count);
  if (list) {
    for (const Case& entry : cases()) std::puts(entry.name.c_str());
    return 0;
  }

  int program_name_only = 1;
  setenv("KOKKOS_NUM_THREADS", std::to_string(threads).c_str(), 1);
  setenv("HEDDLE_LOG_LEVEL", "0", 0);
  const Kokkos::ScopeGuard kokkos(program_name_only, argv);
  benchmark::Initialize(&program_name_only, argv);

  Json rows = Json::array();
  bool failed = false;
  for (const Case& entry : cases()) {
    const auto run = [&](benchmark::State& state) {
      try {
        for (const Json& row : hold(state, entry, unit)) print(rows.emplace_back(row), unit);
      } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", entry.name.c_str(), error.what());
        state.SkipWithError(error.what());
        failed = true;
      }
    };
    benchmark::RegisterBenchmark(entry.name.c_str(), run)->Iterations(rounds)->UseManualTime();
  }
  TableHead head(unit);
  benchmark::RunSpecifiedBenchmarks(&head, filter);
  std::vector<Outcome> outcomes;
  for (const Json& row : rows) {
    if (row["ratio"].is_null()) continue;
    outcomes.push_back({row["case"], row["ratio"],
                        row["peer_seconds"].get<double>() / row["points"].get<double>()});
  }
  if (drawing) drawing->summarise(outcomes);

  const Json results{{"cpu", heddle::tune::detail::this_cpu()},
                     {"isa", heddle::simd::Native::name},
                     {"space", Kokkos::DefaultExecutionSpace::name()},
                     {"compiler", heddle::tune::detail::this_compiler()},
                     {"unit", unit.name},
                     {"rows", rows}};
  try {
    if (!json_file.empty()) heddle::detail::replace_file(json_file, results.dump(1) + '\n');
  } catch (const heddle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    failed = true;
  }
  return failed ? 1 : 0;
}

}  // namespace bench
