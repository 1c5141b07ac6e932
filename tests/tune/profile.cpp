// What a profile does to a search.
#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "tune/race.hpp"

namespace {

/// Of a search that A(size=2) won, and in which the last B was wrong.
tune::Profile profile_of_a_race(const std::string& gpu = {}) {
  const CapturedLog log;
  Race race("toy/race");
  race.search.gpu = gpu;
  race.wrong[3] = true;
  tune::Profile profile;
  profile.record(tune::choose(race.search));
  return profile;
}

}  // namespace

TEST_CASE("a search that a profile covers checks and times nothing") {
  const tune::ProfileScope scope(profile_of_a_race());
  const CapturedLog log;
  Race race("toy/race");
  race.seconds[0] = 1e-9;
  if (GENERATE(false, true)) race.search.time = {};
  const auto choice = tune::choose(race.search);
  CHECK(choice.name == "A(size=2)");
  CHECK(choice.origin == Origin::profile);
  CHECK_THAT(choice.describe(), ContainsSubstring("from the profile\n  A(size=1): 3000.00 us"));
  CHECK((race.checked.empty() && race.timed.empty() && log.text().empty()));
}

TEST_CASE("a pin wins over a profile, which still decides what the pin leaves open") {
  const tune::ProfileScope scope(profile_of_a_race());
  Race race("toy/race");
  race.search.pins.formulation = "B";
  CHECK(tune::choose(race.search).name == "B(size=1, depth=1)");
  race.search.pins.knobs = {{"depth", "2"}};
  CHECK(tune::choose(race.search).origin == Origin::pin);
  CHECK(race.timed.empty());
}

TEST_CASE("a profile covers neither another key nor a candidate that it never met") {
  const tune::ProfileScope scope(profile_of_a_race());
  const CapturedLog log;
  Race other("toy/other");
  CHECK_THAT(tune::choose(other.search).describe(),
             ContainsSubstring("in a search") && ContainsSubstring("the profile does not cover"));
  Race wider("toy/race");
  wider.search.candidates[4] = {"NEW"};
  CHECK(tune::choose(wider.search).name == "NEW");
  CHECK(log.count("warning") == 0);
}

TEST_CASE("a profile's value may be edited, in any letter case") {
  tune::Profile profile = profile_of_a_race();
  auto& value = profile.tables[0].entries["toy/race"].value;
  const CapturedLog log;
  Race race("toy/race");
  value = "a(SIZE=1)";
  const tune::ProfileScope outer(profile);
  {
    value = "C";
    const tune::ProfileScope inner(profile);
    CHECK(tune::choose(race.search).origin == Origin::search);
    CHECK(log.count("gives C for toy/race, which is not a candidate") == 1);
  }
  CHECK(tune::choose(race.search).name == "A(size=1)");
}

TEST_CASE("a profile from other hardware gives one warning") {
  const bool same_isa = GENERATE(true, false);
  tune::Profile profile = profile_of_a_race();
  profile.tables[0].hardware.cpu = "Z80";
  if (!same_isa) profile.tables[0].hardware.isa = "8 bits";
  const tune::ProfileScope scope(profile);
  const CapturedLog log;
  Race race("toy/race"), other("another/family");
  CHECK((tune::choose(race.search).origin == Origin::profile) == same_isa);
  tune::choose(race.search), tune::choose(other.search);
  CHECK(log.count("warning") == 1);
  CHECK(log.count("other hardware (Z80 with") == 1);
}

TEST_CASE("each architecture has its own table") {
  tune::Profile profile = profile_of_a_race("sm_90");
  profile.tables.push_back(profile_of_a_race().tables[0]);
  profile.tables[0].hardware.cpu = "the GPU's host, which does not matter";
  profile.tables[0].entries["toy/race"].value = "A(size=1)";
  const tune::ProfileScope scope(profile);
  const CapturedLog log;
  Race race("toy/race");
  CHECK(tune::choose(race.search).name == "A(size=2)");
  race.search.gpu = "sm_90";
  CHECK(tune::choose(race.search).name == "A(size=1)");
  CHECK(log.count("warning") == 0);
  race.search.gpu = "gfx942";
  CHECK(tune::choose(race.search).origin == Origin::search);
  CHECK(log.count("other hardware (sm_90;") == 1);
}

TEST_CASE("a CPU is known by its name and its numbers") {
  std::istringstream x86(
      "processor\t: 0\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763\n"
      "cpu MHz\t: 2445.4\n\nprocessor\t: 1\nmodel name\t: another\n");
  const std::string name = tune::detail::read_cpu(x86);
  CHECK(name == "AMD EPYC 7763, cpu family 25, model 1");
  CHECK(tune::detail::kind_of(name) == "cpu family 25, model 1");
  std::istringstream arm("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"), none;
  CHECK(tune::detail::read_cpu(arm) == "CPU implementer 0x41, CPU part 0xd4f");
  CHECK(tune::detail::read_cpu(none) == "an unknown CPU");
}
