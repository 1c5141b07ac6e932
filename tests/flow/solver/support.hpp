// Runs heddle-flow as a user would, and reads what it leaves.
#pragma once

#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "ranks/launch.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Columns = std::map<std::string, std::vector<double>>;

inline fs::path example(const std::string& name) {
  return fs::path(HEDDLE_SOURCE_DIR) / "examples/flow/cases" / (name + ".ini");
}

/// A case with some changes, and a folder for its output.
struct Job {
  fs::path file;
  std::string changes;  ///< with blanks between them
  std::shared_ptr<ScratchFile> scratch = std::make_shared<ScratchFile>(concat("-flow", ++count()));

  bool overwrites = true;  ///< unless it resumes

  static int& count() {
    static int jobs = 0;
    return jobs;
  }

  fs::path folder() const { return scratch->path / "new folder"; }

  std::string command(const std::string& more = "") const {
    std::string line = "\"$BIN\"/heddle-flow \"$CASE\" --json --output-dir \"$FILE\"";
    std::istringstream words(changes + ' ' + more);
    for (std::string word; words >> word;)
      line += word.starts_with("--") ? ' ' + word : " --set '" + word + '\'';
    return overwrites && line.find("--resume") == std::string::npos ? line + " --overwrite" : line;
  }

  Outcome shell(const std::string& line) const {
    const Variable path("CASE", file.c_str());
    return run_line(concat("export " HEDDLE_MPI_ENVIRONMENT "; { ", line, "; }"), folder());
  }

  Outcome start(const std::string& more = "", int ranks = 1, int threads = 1) const {
    if (ranks == 1) return shell(concat("OMP_NUM_THREADS=", threads, ' ', command(more)));
    const Variable path("CASE", file.c_str());
    return launch(concat("-n ", ranks, ' ', command(more)), "", folder());
  }

  Json operator()(const std::string& more = "", int ranks = 1, int threads = 1) const {
    const Outcome outcome = start(more, ranks, threads);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.err, !ContainsSubstring("is not a"));
    return Json::parse(outcome.out);
  }

  std::string text(const std::string& name) const { return contents(folder() / name); }

  Columns table(const std::string& name) const {
    std::string all = text(name);
    std::ranges::replace(all, ',', ' ');
    std::istringstream head(all.substr(0, all.find('\n'))), rows(all.substr(all.find('\n') + 1));
    const std::vector<std::string> names{std::istream_iterator<std::string>(head), {}};
    REQUIRE(!names.empty());
    Columns columns;
    std::size_t n = 0;
    for (double value = 0; rows >> value; ++n) columns[names[n % names.size()]].push_back(value);
    return columns;
  }

  /// The first slice, at the end of a run.
  Columns slice(const Json& report) const {
    return table(concat(file.stem().string(), "-slice1-", std::setw(9), std::setfill('0'),
                        report["steps"].get<int>(), ".csv"));
  }
};

/// Small blocks on three levels, which refine and coarsen every few steps.
inline const std::string lively =
    "grid.ni=8 grid.nj=8 amr.max_level=4 amr.frequency=3 amr_marker_1.delta_fine=0.01 "
    "amr_marker_1.delta_coarse=0.05 "
    "amr_marker_1.tol=2.5 initial_conditions.amr_iterations=1 IO.it_save=0 slices.slices_number=0";
