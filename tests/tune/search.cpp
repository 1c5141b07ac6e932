#include <thread>

#include "tune/race.hpp"

TEST_CASE("the fastest candidate wins, and is remembered for its key") {
  const CapturedLog log(2);
  Race race("fastest");
  const auto choice = tune::choose(race.search);
  CHECK(choice.name == "A(size=2)");
  CHECK(choice.origin == Origin::search);
  CHECK(race.checked == std::vector<std::size_t>{0, 1, 2, 3});
  CHECK(log.count("B(size=1, depth=2): 5000.00 us") == 1);

  race.timed.clear();
  race.seconds[0] = 1e-9;
  const auto again = tune::choose(race.search);
  CHECK(again.index == 1);
  CHECK(again.origin == Origin::cache);
  CHECK(race.timed.empty());

  race.search.key = "another";
  CHECK(tune::choose(race.search).index == 0);
}

TEST_CASE("a fast and wrong candidate is dropped, logged and never timed") {
  const CapturedLog log;
  Race race("wrong");
  race.wrong[1] = true;
  CHECK(tune::choose(race.search).index == 0);
  CHECK(log.count("warning: wrong: A(size=2): dropped, because it is off") == 1);
  for (const auto& [candidate, calls] : race.timed) CHECK(candidate != 1);
}

TEST_CASE("a candidate that throws is dropped") {
  const CapturedLog log;
  Race race("throws");
  race.search.check = [](std::size_t c) -> std::optional<std::string> {
    if (c < 2) throw Error("no memory");
    return {};
  };
  CHECK(tune::choose(race.search).index == 2);
  CHECK(log.count("no memory") == 2);
}

TEST_CASE("when all are wrong the fallback is taken, or else it is an error") {
  const CapturedLog log;
  Race race("all wrong");
  race.wrong.assign(5, true);
  CHECK(tune::choose(race.search).name == "PLAIN");
  race.search.candidates.pop_back();
  CHECK_ERROR(tune::choose(race.search), "no candidate for all wrong is right");
}

TEST_CASE("rounds are interleaved, and a candidate scores its best round") {
  const CapturedLog log;
  const SettingsScope scope{{settings::tune_rounds, 2}, {settings::tune_iters, 7}};
  Race race("rounds");
  race.search.time = [&, plain = race.search.time](std::size_t c, int calls) {
    const bool lucky = c == 3 && race.timed.size() < 4;
    return plain(c, calls) / (lucky ? 10 : 1);
  };
  const auto choice = tune::choose(race.search);
  CHECK(choice.index == 3);
  CHECK(race.timed ==
        decltype(race.timed){{0, 7}, {1, 7}, {2, 7}, {3, 7}, {0, 7}, {1, 7}, {2, 7}, {3, 7}});
}

TEST_CASE("by default a quick candidate is called until a round takes 2 ms") {
  const CapturedLog log;
  Race race("iterations");
  race.seconds.assign(5, 1.0 / (1 << 16));
  tune::choose(race.search);
  CHECK(race.timed.back().second == 132);
}

TEST_CASE("by default only the faster half of slow candidates is timed again") {
  const CapturedLog log;
  Race race("slow");
  for (double& seconds : race.seconds) seconds *= 10;
  CHECK(tune::choose(race.search).index == 1);
  CHECK(race.timed ==
        decltype(race.timed){
            {0, 1}, {1, 1}, {2, 1}, {3, 1}, {0, 1}, {1, 1}, {0, 1}, {1, 1}, {0, 1}, {1, 1}});
}

TEST_CASE("a pinned formulation still has its shape swept, and a pinned shape skips the search") {
  const CapturedLog log;
  Race race("pins");
  race.search.pins.formulation = "B";
  CHECK(tune::choose(race.search).name == "B(size=1, depth=1)");
  CHECK(race.checked == std::vector<std::size_t>{2, 3});

  race.checked.clear();
  race.timed.clear();
  race.search.pins.knobs = {{"depth", "2"}};
  const auto choice = tune::choose(race.search);
  CHECK(choice.index == 3);
  CHECK(choice.origin == Origin::pin);
  CHECK((race.checked.empty() && race.timed.empty()));

  race.search.pins = {.formulation = "PLAIN"};
  CHECK(tune::choose(race.search).index == 4);

  race.search.pins = {.knobs = {{"size", "1"}}};
  CHECK(tune::choose(race.search).index == 0);
}

TEST_CASE("a pin that cannot be honoured gives one warning, and the search goes on") {
  const CapturedLog log;
  Race race("unavailable");
  race.search.pins.formulation = "C";
  CHECK(tune::choose(race.search).index == 1);
  race.search.key = "unavailable too";
  CHECK(tune::choose(race.search).index == 1);
  CHECK(log.count("warning: C is not available") == 1);
}

TEST_CASE("a fallback's only rival is checked, and no knob's pin selects the fallback") {
  const CapturedLog log;
  Race race("alone");
  race.search.candidates.erase(race.search.candidates.begin() + 1,
                               race.search.candidates.end() - 1);
  race.search.pins.knobs = {{"size", "3"}};
  CHECK(tune::choose(race.search).name == "A(size=1)");
  CHECK(log.count("warning: size=3 is not available") == 1);
  CHECK(race.timed.empty());
  race.wrong[0] = true;
  CHECK(tune::choose(race.search).name == "PLAIN");
}

TEST_CASE("a candidate with an unsupported_reason is never run, and its reason is logged") {
  const CapturedLog log(2);
  Race race("unsupported_reason");
  race.search.candidates[1].unsupported_reason = "it needs wings";
  race.search.pins.knobs = {{"size", "2"}};
  const auto choice = tune::choose(race.search);
  CHECK(choice.index == 0);
  CHECK(race.checked == std::vector<std::size_t>{0, 2, 3});
  CHECK(log.count("A(size=2): left out, because it needs wings") == 1);
  CHECK(log.count("warning: size=2 is not available") == 1);

  for (auto& candidate : race.search.candidates) candidate.unsupported_reason = "it needs wings";
  CHECK_ERROR(tune::choose(race.search),
              "no candidate for unsupported_reason can run; A(size=1): left out");
}

TEST_CASE("without a timer the preferred candidate is taken") {
  Race race("untimed");
  race.search.time = nullptr;
  CHECK(tune::choose(race.search).index == 2);
  CHECK(race.checked.empty());
}

TEST_CASE("ranks agree on faults and on times") {
  const CapturedLog log;
  Race race("ranks");
  int calls = 0;
  race.search.agree = [&](std::span<double> numbers) {
    // Elsewhere the second candidate is wrong and the first is slow.
    if (calls++ == 0) {
      numbers[1] = std::numeric_limits<double>::infinity();
    } else {
      numbers[0] = 1;
    }
  };
  CHECK(tune::choose(race.search).index == 2);
  CHECK(log.count("it failed on another rank") == 1);
}

TEST_CASE("threads that search at once get one winner") {
  tune::clear_cache();
  std::size_t winners[4] = {};
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::size_t t = 0; t < 4; ++t) {
      threads.emplace_back([&winners, t] {
        const SettingsScope quiet{{settings::log_level, 0}};
        winners[t] = tune::choose({.key = "threads",
                                   .candidates = {{"A"}, {"B"}, {"C"}, {"D"}},
                                   .time = [t](std::size_t c, int) { return c == t ? 1.0 : 2.0; }})
                         .index;
      });
    }
  }
  for (const std::size_t winner : winners) CHECK(winner == winners[0]);
}

TEST_CASE("a size is dispatched to its constant, or to the generic one") {
  const auto dispatched = [](int size) {
    int found = -1;
    tune::with_size<Sizes{4, 6}>(size, [&](auto constant) { found = constant; });
    return found;
  };
  CHECK(dispatched(4) == 4);
  CHECK(dispatched(6) == 6);
  CHECK(dispatched(7) == tune::dynamic);
  CHECK(tune::size_bucket(16) == 16);
  CHECK(tune::size_bucket(17) == 64);
}
