// Where the knobs' values come from, and that each reaches the kernel that it names.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <set>

#include "batched/support.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace knob_tests {

using batched::detail::knob_table;
using batched::detail::KnobInfo;
using batched::detail::Knobs;
using batched::detail::Tuning;
using Catch::Matchers::ContainsSubstring;
using Names = std::set<std::string>;

heddle::tune::Profile profile_with(const std::map<std::string, std::string>& values) {
  heddle::tune::Profile profile;
  auto& table = profile.table(
      "batched", {heddle::tune::detail::this_cpu(), std::string(heddle::simd::Native::name)});
  for (const auto& [key, value] : values) table.entries[key] = {value};
  return profile;
}

/// Wider than any band that heddle-tune picks, which would leave the first stage nothing to do.
constexpr Index order = 61;

/// The outputs of each driver, as numbers that are equal only if their bits are.
std::map<std::string, std::vector<std::complex<double>>> outputs(const heddle::Settings& knobs) {
  const auto a = batch_of<double>(Samples::of<double>().random(order, order).hermitian());
  // A matrix that splits is left to divide and conquer, even for its values alone.
  for (Index i = 1; i < order; ++i) a(0, i, 0) = a(0, 0, i) = 0;
  a(0, 0, 0) = 1;
  const auto list = [](const auto& view) {
    return std::vector<std::complex<double>>(view.data(), view.data() + view.size());
  };
  const auto pairs = heddle::eigh(a, {.settings = knobs});
  const auto values = heddle::eigh(a, {.job = heddle::Job::values, .settings = knobs});
  const auto triplets = heddle::svd(a, {.settings = knobs});
  const auto singular = heddle::svd(a, {.factors = heddle::Factors::none, .settings = knobs});
  return {{"w", list(pairs.w)},    {"v", list(pairs.v)},    {"w alone", list(values.w)},
          {"s", list(triplets.s)}, {"u", list(triplets.u)}, {"s alone", list(singular.s)}};
}

/// A knob, two of its values, and the outputs whose roundings depend on it. Those tell the kernel:
/// a back-transform, for one, touches no value. The first of two stages is made of geqrf.
struct Reach {
  heddle::Setting setting;
  int first, second;
  Names one_stage, two_stages;
};

std::vector<Reach> reaches() {
  const Names eigen{"w", "v", "w alone"}, svd{"s", "u", "s alone"};
  const Names all{"w", "v", "w alone", "s", "u", "s alone"};
  return {{settings::tune_ormqr_block_size, 3, 7, {"v", "u"}, {"u", "w", "v", "w alone"}},
          {settings::tune_gebrd_block_size, 3, 7, svd, svd},
          {settings::tune_sytrd_block_size, 3, 7, eigen, {}},
          {settings::tune_sytrd_fuse_panel_update, 0, 1, eigen, {}},
          {settings::tune_sy2sb_bandwidth, 8, 11, {}, eigen},
          {settings::tune_sy2sb_ormqr_nb, 3, 7, {}, {"v"}},
          {settings::tune_sb2st_back_tile, 1, 2, {}, {"v"}},
          {settings::tune_stedc_recursion_threshold, 6, 16, all, all}};
}

Names changed_by(const heddle::Setting& setting, int first, int second, heddle::Settings knobs) {
  knobs.set({setting, first});
  const auto before = outputs(knobs);
  knobs.set({setting, second});
  Names changed;
  for (const auto& [name, numbers] : outputs(knobs)) {
    if (numbers != before.at(name)) changed.insert(name);
  }
  return changed;
}

heddle::Settings blocked(int two_stages_from) {
  heddle::Settings knobs{{settings::tune_two_stage_from, two_stages_from},
                         {settings::tune_two_stage_values_from, two_stages_from}};
  for (const KnobInfo& knob : knob_table) {
    if (knob.on == KnobInfo::On::host) knobs.set({knob.setting, 0});
  }
  return knobs;
}

TEST_CASE("each width reaches its own kernel and no other, whatever the other knobs are") {
  const bool two_stages = GENERATE(false, true);
  const int others = GENERATE(0, 1, 2);  // as shipped, all at their first value, or their second
  heddle::Settings knobs = blocked(two_stages ? 0 : 9999);
  for (const Reach& other : reaches()) {
    if (others > 0) knobs.set({other.setting, others == 1 ? other.first : other.second});
  }
  for (const Reach& reach : reaches()) {
    CAPTURE(reach.setting.name, two_stages, others);
    CHECK(changed_by(reach.setting, reach.first, reach.second, knobs) ==
          (two_stages ? reach.two_stages : reach.one_stage));
  }
  CHECK(std::ssize(reaches()) == std::ranges::count_if(knob_table, [](const KnobInfo& knob) {
          return knob.applies(false) && knob.kind == KnobInfo::Kind::bucketed;
        }));
}

TEST_CASE("each border changes its own driver's route, at the order that it names") {
  const int stages_from = GENERATE(0, 9999);
  const auto check = [&](const heddle::Setting& setting, int last, const Names& names) {
    CAPTURE(setting.name);
    CHECK(changed_by(setting, last - 1, last, blocked(stages_from)) == names);
    CHECK(changed_by(setting, 0, last - 1, blocked(stages_from)).empty());
    CHECK(changed_by(setting, last, 256, blocked(stages_from)).empty());
  };
  check(settings::tune_eigh_lanes_up_to, order, {"w", "v"});
  check(settings::tune_eigh_values_lanes_up_to, order, {"w alone"});
  check(settings::tune_svd_lanes_up_to, order, {"s", "u"});
  check(settings::tune_svd_values_lanes_up_to, order, {"s alone"});
  check(settings::tune_two_stage_from, order + 1, {"w", "v"});
  check(settings::tune_two_stage_values_from, order + 1, {"w alone"});
}

TEST_CASE("a profile's knobs reach the one-line calls") {
  heddle::Settings knobs = blocked(9999);
  const auto shipped = outputs(knobs);
  const heddle::tune::ProfileScope scope(profile_with({{"batched/f64/sytrd_block_size/n64", "3"}}));
  const auto tuned = outputs(knobs);
  knobs.set({settings::tune_sytrd_block_size, 3});
  CHECK(tuned == outputs(knobs));
  CHECK(tuned != shipped);
}

TEST_CASE("code wins over the environment, that over a profile, and that over the table") {
  const auto shows = [](const heddle::Settings& given, const char* text) {
    CHECK_THAT(Tuning(8, false, given).describe(100), ContainsSubstring(text));
  };
  const auto& width = settings::tune_gebrd_block_size;
  shows({}, " (table)\n  HEDDLE_TUNE_SYTRD_BLOCK_SIZE");
  const heddle::tune::ProfileScope scope(
      profile_with({{"batched/f64/gebrd_block_size/n128", "5"}}));
  shows({}, "GEBRD_BLOCK_SIZE = 5 (profile)");
  const Variable variable("HEDDLE_TUNE_GEBRD_BLOCK_SIZE", "6");
  shows({}, "GEBRD_BLOCK_SIZE = 6 (environment)");
  shows({{width, 7}}, "GEBRD_BLOCK_SIZE = 7 (code)");
  shows({{width, "auto"}}, "GEBRD_BLOCK_SIZE = 5 (profile)");
}

TEST_CASE("a profile's value is for one type, and for one bucket unless it is a border") {
  const Tuning shipped(4, true), other(8, true);
  const heddle::tune::ProfileScope scope(profile_with({{"batched/c64/ormqr_block_size/n256", "5"},
                                                       {"batched/c64/ormqr_block_size/larger", "6"},
                                                       {"batched/c64/gebrd_block_size/n64", "Auto"},
                                                       {"batched/c64/svd_lanes_up_to", "7"}}));
  const Tuning tuned(4, true);
  for (const int n : {1, 64, 65, 128, 129, 256, 257, 512, 513, 100000}) {
    CAPTURE(n);
    const int usual = shipped.at(n).ormqr_block_size;
    CHECK(tuned.at(n).ormqr_block_size == (n > 512 ? 6 : n > 128 && n <= 256 ? 5 : usual));
    CHECK(tuned.at(n).gebrd_block_size == shipped.at(n).gebrd_block_size);
    CHECK(tuned.at(n).svd_lanes_up_to == 7);
    CHECK(Tuning(8, true).describe(n) == other.describe(n));
    CHECK_THAT(Tuning(4, true, {}, "sm_90").describe(n), !ContainsSubstring("profile"));
  }
}

TEST_CASE("a wrong value in a profile is an error, and an unknown key a warning") {
  const CapturedLog log;
  const auto use = [](const char* key, const char* value) {
    const heddle::tune::ProfileScope scope(profile_with({{key, value}}));
    return Tuning(8, false).at(1);
  };
  CHECK_ERROR(use("batched/f32/sb2st_back_tile/n512", "3"),
              "batched/f32/sb2st_back_tile/n512 in the profile from code is \"3\", but must be one "
              "of AUTO, 1, 2, 4, 8");
  CHECK_ERROR(use("batched/f64/sytrd_block_size/n64", "0"), "an integer from 1 to 256");
  CHECK(use("batched/f64/sytrd_block_size/n65", "5").sytrd_block_size != 5);
  CHECK(log.count("n65 in the profile from code is not a knob") == 1);
}

TEST_CASE("each kind of space has a valid value for each of its knobs, and lists no others") {
  const bool gpu = GENERATE(false, true);
  for (const int type : {0, 1, 2, 3}) {
    const Tuning tuning(type % 2 ? 8 : 4, type > 1, {}, gpu ? "a new one" : "");
    for (const int n : {1, 100, 200, 400, 800}) {
      const std::string text = tuning.describe(n);
      for (const KnobInfo& knob : knob_table) {
        const std::string value = knob.text(tuning.at(n).*knob.member);
        const std::string line = heddle::detail::concat(knob.setting.name, " = ", value,
                                                        gpu ? " (untuned table)" : " (table)");
        CHECK((text.find(line) != std::string::npos) == knob.applies(gpu));
        if (knob.applies(gpu)) CHECK_NOTHROW(Tuning(8, false, {{knob.setting, value}}));
      }
    }
  }
}

TEST_CASE("a shipped table serves its own kind of hardware") {
  using batched::detail::serves;
  const char* const cpu = "Fast 7763, cpu family 25, model 1";
  CHECK(serves({"Fast, cpu family 25, model 1", "avx2", "", {}}, cpu, "avx2", ""));
  CHECK(!serves({"Fast, cpu family 25, model 17", "avx2", "", {}}, cpu, "avx2", ""));
  CHECK(!serves({"any", "avx512", "", {}}, cpu, "avx2", ""));
  CHECK(!serves({"any", "any", "", {}}, cpu, "avx2", "sm_90"));
  CHECK(serves({"another", "neon", "sm_90", {}}, cpu, "avx2", "sm_90"));
  CHECK(!serves({cpu, "avx2", "sm_90", {}}, cpu, "avx2", "sm_80"));
  CHECK(!serves({"any", "any", "any", {}}, cpu, "avx2", ""));
}

TEST_CASE("without heddle::json, HEDDLE_PROFILE is an error that names the component") {
  const Variable file("HEDDLE_PROFILE", "profile.json");
  CHECK_ERROR(outputs({}), "\"profile.json\", but only a program that links heddle::json");
}

}  // namespace knob_tests
