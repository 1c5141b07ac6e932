// heddle-tune: searches kernels and knobs on this machine, and writes them to a profile.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

#include <heddle/backends/json/profile.hpp>
#include <heddle/info.hpp>
#include <heddle/simd/target.hpp>
#include <heddle/tune/profile_scope.hpp>

#include "common/ranks.hpp"
#include "tune/header.hpp"
#include "tune/report.hpp"

namespace {

namespace fs = std::filesystem;
namespace settings = heddle::settings;
using heddle::detail::concat;
using heddle::detail::fail;
using heddle::tune::Profile;
using namespace tuner;

struct Request {
  std::vector<std::string> families;
  std::string output;
  double budget = 60;  ///< seconds for each family
  double tie = 5;      ///< per cent
};

std::string named(const fs::path& file) { return concat("the profile \"", file.string(), '"'); }

/// An empty file, as from mktemp, is a new profile too.
Profile existing(const fs::path& file) {
  const bool fresh = !fs::exists(file) || (fs::is_regular_file(file) && fs::is_empty(file));
  return fresh ? Profile{} : heddle::json::read_profile(file);
}

/// Finds out before the search, not after it, that its result has no place to go.
void check_writable(const fs::path& file) {
  if (!file.has_filename()) fail("--output must name a file, but is the folder ", file);
  const fs::path target = fs::absolute(file);
  for (const fs::path& path : {target.parent_path() / "", target}) {
    if (access(path.c_str(), W_OK) == 0 || (path == target && errno == ENOENT)) continue;
    fail(named(file), " cannot be written: ", std::generic_category().message(errno));
  }
}

bool is_pin(const heddle::Setting& setting) {
  const auto holds = [&](const auto& table) {
    return std::ranges::count(table, setting.name, &heddle::Setting::name) > 0;
  };
  return std::ranges::any_of(heddle::batched::detail::knob_table,
                             [&](const auto& knob) { return knob.setting.name == setting.name; }) ||
         holds(heddle::detail::sem_table) || setting.name == settings::gs_comm.name;
}

/// A pin would hide its rivals from the search, and the log would repeat the table.
heddle::Settings neutral_settings(const Progress& progress) {
  const auto is_set = [](const heddle::Setting& one) { return read(one).origin != "default"; };
  heddle::Settings neutral;
  for (const heddle::Setting& setting : heddle::all_settings()) {
    if (!is_set(setting) || !is_pin(setting)) continue;
    progress.warn(concat(setting.name, " is ignored here, but wins over the profile elsewhere"));
    neutral.set({setting, setting.fallback});
  }
  if (!is_set(settings::log_level)) neutral.set({settings::log_level, 0});
  return neutral;
}

/// The first job always runs, and none starts after the budget has. `later` is the others' budget.
Outcome search(const std::string& family, std::vector<Job> jobs, Context context, double budget,
               double later, Progress& progress) {
  const double end = seconds_now() + budget;
  Outcome outcome{family, {}, jobs.size()};
  const auto in_time = [&] {
    return heddle::comm::all_reduce(context.ranks->all, seconds_now() - end,
                                    heddle::comm::Op::max) < 0;
  };
  bool failed = false;  // a problem with only one kernel gives no finding either
  for (std::size_t n = 0; n < jobs.size() && (n == 0 || in_time()); ++n) {
    const Job job = std::move(jobs[n]);  // its operands go with it
    progress.show(job.title, n, jobs.size(), std::max(0.0, end - seconds_now()) + later);
    --outcome.left_out;
    try {
      for (const Finding& found : job.run(context)) {
        for (const auto& score : found.choice.scores) {
          if (score.fault) progress.warn(concat(found.choice.key, ": ", score.describe()));
        }
        context.profile.record(found.choice);
        outcome.findings.push_back(found);
      }
    } catch (const std::exception& error) {
      progress.warn(concat(job.title, " is skipped: ", error.what()));
      failed = true;
    }
  }
  if (failed && outcome.findings.empty())
    fail("no search of the family ", family, " gave a result");
  return outcome;
}

/// The file is read again, for what another run may have added meanwhile.
void save(const Outcome& outcome, const fs::path& file) {
  Profile profile = existing(file);
  for (const Finding& found : outcome.findings) profile.record(found.choice);
  heddle::json::write_profile(profile, file);
}

/// Unless some are named, those that suit the number of ranks.
bool is_wanted(const Family& family, const Request& request, int ranks) {
  const bool suits = family.between_ranks == (ranks > 1);
  if (request.families.empty()) return suits;
  if (std::ranges::count(request.families, family.name) == 0) return false;
  if (!suits) {
    fail("the family ", family.name, " needs ",
         family.between_ranks ? "several ranks, as from mpirun" : "one rank", ", but there ",
         ranks > 1 ? concat("are ", ranks) : "is one");
  }
  return true;
}

/// Only rank 0 touches the file.
std::vector<Outcome> tune(const Request& request, const examples::Ranks& ranks) {
  const bool first = ranks.all.rank() == 0;
  Context context{{}, request.tie / 100, &ranks};
  heddle::comm::together(ranks.all, [&] {
    if (first) check_writable(request.output), context.profile = existing(request.output);
  });
  std::erase_if(context.profile.tables, [](const Profile::Table& table) {
    return table.hardware.cpu != heddle::tune::detail::this_cpu() ||
           table.hardware.isa != heddle::simd::Native::name;
  });
  std::vector<std::pair<std::string, std::vector<Job>>> work;
  for (const Family& family : families()) {
    if (!is_wanted(family, request, ranks.all.size())) continue;
    for (const Profile::Table& table : context.profile.tables) {
      if (table.family == family.name && family.check) family.check(table, named(request.output));
    }
    work.emplace_back(family.name, family.jobs());
  }

  Progress progress(first);
  const heddle::SettingsScope scope(neutral_settings(progress));
  std::vector<Outcome> outcomes;
  for (auto& [family, jobs] : work) {
    const double later = request.budget * static_cast<double>(work.size() - outcomes.size() - 1);
    outcomes.push_back(search(family, std::move(jobs), context, request.budget, later, progress));
    heddle::comm::together(ranks.all, [&] {
      if (first) save(outcomes.back(), request.output);
    });
  }
  return outcomes;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Searches Heddle's kernels and knobs on this machine, and writes a profile.",
               "heddle-tune");
  Request request;
  std::string header;
  std::vector<std::string> names;
  for (const Family& family : families()) names.push_back(family.name);
  auto* const chosen = app.add_option("family", request.families,
                                      "The default is comm on several ranks, and else the others")
                           ->transform(CLI::IsMember(names, CLI::ignore_case));
  auto* const output =
      app.add_option("--output", request.output, "The profile. Entries that are not searched stay")
          ->type_name("FILE");
  app.add_option("--budget", request.budget, "Seconds for each family")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  app.add_option("--tie", request.tie, "A gain of up to so many per cent changes nothing")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  auto* const generate =
      app.add_option("--header", header, "Search nothing; print a profile as the shipped tables")
          ->type_name("FILE")
          ->excludes(chosen, output);
  for (const Family& family : families()) {
    for (const Option& option : family.options) {
      app.add_option(option.name, *option.values, option.help)
          ->check(CLI::Range(option.least, option.most))
          ->delimiter(',')
          ->allow_extra_args(false)
          ->capture_default_str()
          ->group("Family " + family.name);
    }
  }

  // HEDDLE_PROFILE may well name the file that is about to be written.
  const heddle::tune::ProfileScope none({});
  return examples::run_on_ranks(app, argc, argv, [&](const examples::Ranks& ranks) {
    if (*generate) {
      if (ranks.all.rank() == 0)
        std::cout << shipped_header(heddle::json::read_profile(header), named(header));
      return;
    }
    if (request.output.empty()) fail("--output must name the profile's file");
    if (std::isnan(request.budget + request.tie)) fail("--budget and --tie must be numbers");
    const std::vector<Outcome> outcomes = tune(request, ranks);
    if (ranks.all.rank() > 0) return;
    print_table(outcomes);
    std::cout << "\nTo use the profile, set HEDDLE_PROFILE to "
              << fs::absolute(request.output).string() << '\n';
  });
}
