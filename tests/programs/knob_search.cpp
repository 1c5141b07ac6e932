// heddle-tune's search of the solvers' knobs, on a machine whose timings are made up.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include <heddle/batched/detail/tuning.hpp>
#include <heddle/tune/search.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"
#include "tune/knob_search.hpp"
#include "tune/verdict.hpp"

namespace knob_search_tests {

using heddle::batched::detail::Knobs;
using heddle::batched::detail::Tuning;
using tuner::Driver;
using tuner::Problem;

/// The seconds of a call. A negative number stands for a wrong result.
using Model = std::function<double(const Problem&, const Knobs&)>;

std::vector<tuner::Job> jobs_on(const Model& model, const std::string& gpu) {
  return tuner::knob_jobs({gpu, [model](const Problem& problem) {
                             return [=](const Knobs& knobs) -> tuner::Solver {
                               const auto time = [=](int calls) {
                                 return calls * model(problem, knobs);
                               };
                               const auto check = [=]() -> std::optional<std::string> {
                                 return time(1) < 0 ? std::optional("it is off") : std::nullopt;
                               };
                               return {check, time};
                             };
                           }});
}

/// The finding for a key whose value was `before`.
tuner::Finding search(const std::string& key, int before, const Model& model) {
  const CapturedLog log;
  tuner::Context context{{}, 0.05};
  context.profile.record(
      {.key = key,
       .name = std::to_string(before),
       .hardware = {heddle::tune::detail::this_cpu(), std::string(heddle::simd::Native::name)}});
  const auto jobs = jobs_on(model, "");
  const auto job = std::ranges::find(jobs, key, &tuner::Job::title);
  REQUIRE(job != jobs.end());
  return job->run(context).at(0);
}

const char* const width_key = "batched/c64/ormqr_block_size/n256";

TEST_CASE("the value in use is in every grid, and stays unless another gains more than a tie") {
  const auto [other, winner] =
      GENERATE(table<double, std::string>({{1.2, "13"}, {0.97, "13"}, {0.9, "48"}}));
  const auto found = search(width_key, 13, [other = other](const Problem& problem, const Knobs& k) {
    CHECK((problem.driver == Driver::eigh && problem.n > 128 && problem.n <= 256));
    CHECK((k.eigh_lanes_up_to < problem.n && k.two_stage_from > problem.n));
    return k.ormqr_block_size == 13 ? 1 : k.ormqr_block_size == 48 ? other : 2;
  });
  CHECK(found.choice.name == winner);
  CHECK(found.before == "13");
  CHECK(found.seconds_before == 1);
  CHECK(found.seconds_after == (winner == "48" ? other : 1));
  CHECK(found.choice.scores.size() == 6);
}

TEST_CASE("a value that is wrong, cannot run or wins only once is not taken") {
  int lucky_calls = 3;
  const auto found = search(width_key, 13, [&](const Problem&, const Knobs& k) {
    if (k.ormqr_block_size == 64) throw heddle::Error("too wide");
    if (k.ormqr_block_size == 32) return lucky_calls-- > 0 ? 0.5 : 1.5;
    return k.ormqr_block_size == 48 ? -1.0 : 1.0;
  });
  CHECK(found.choice.name == "13");
  CHECK(std::ranges::count_if(found.choice.scores, [](auto& s) { return s.fault.has_value(); }) ==
        2);

  const auto wrong_in_use = [](const Problem&, const Knobs& k) { return k.ormqr_block_size - 14; };
  CHECK(search(width_key, 13, wrong_in_use).choice.name == "16");
}

TEST_CASE("a border moves as far as the timings go, and then stays") {
  const auto lanes = [](const Problem& problem, const Knobs& k) {
    return problem.n <= k.svd_lanes_up_to ? std::pow(problem.n / 60.0, 2) : 1;
  };
  const char* const key = "batched/f64/svd_lanes_up_to";
  CHECK(search(key, 200, lanes).choice.name == "63");
  CHECK(search(key, 63, lanes).choice.name == "63");
  CHECK(search(key, 0, lanes).choice.name == "48");  // the last at which lanes gain 35%

  const auto stages = [](const Problem& problem, const Knobs& k) {
    return problem.n >= k.two_stage_values_from ? 500.0 / problem.n : 1;
  };
  CHECK(search("batched/f32/two_stage_values_from", 3000, stages).choice.name == "600");
  CHECK(search("batched/f32/two_stage_values_from", 0, stages).choice.name == "393");
}

TEST_CASE("a whole search gives every knob of its kind of space a value that plans accept") {
  const std::string gpu = GENERATE("", "sm_90");
  const CapturedLog log(0);
  tuner::Context context;
  const auto model = [](const Problem&, const Knobs& k) { return 1 + k.stedc_merge_variant; };
  heddle::tune::Profile profile;
  for (const tuner::Job& job : jobs_on(model, gpu)) {
    profile.record(job.run(context).at(0).choice);
  }
  const heddle::tune::ProfileScope scope(profile);
  for (const int n : {1, 100, 200, 400, 800}) {
    for (const int type : {0, 1, 2, 3}) {
      const Tuning tuning(type % 2 ? 8 : 4, type > 1, {}, gpu);
      CHECK_THAT(tuning.describe(n), !Catch::Matchers::ContainsSubstring("table"));
      CHECK(tuning.at(n).stedc_merge_variant == heddle::batched::detail::merge_fused);
    }
  }
}

TEST_CASE("a plan's own search is run afresh, and a tie keeps the profile's kernel") {
  const CapturedLog log;
  std::vector<double> seconds{1, 0.5};
  const auto plan = [&](const heddle::PlanOptions& options) {
    heddle::tune::Search race{"toy/race", {{"USUAL"}, {"OTHER"}}};
    if (options.search) race.time = [&](std::size_t c, int calls) { return calls * seconds[c]; };
    return heddle::tune::choose(race);
  };
  tuner::Context context{{}, 0.05};
  const auto retune = [&] {
    const auto found = tuner::retune(context, plan).at(0);
    context.profile.record(found.choice);
    return found.before + " -> " + found.choice.name;
  };
  CHECK(retune() == "USUAL -> OTHER");
  seconds = {0.49, 0.5};
  CHECK(retune() == "OTHER -> OTHER");
  seconds = {0.4, 0.5};
  CHECK(retune() == "OTHER -> USUAL");
}

}  // namespace knob_search_tests
