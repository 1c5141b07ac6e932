#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/core/log.hpp>
#include <heddle/simd/target.hpp>
#include <heddle/tune/cache.hpp>
#include <heddle/tune/candidate.hpp>
#include <heddle/tune/profile_scope.hpp>
#include <heddle/tune/settings.hpp>

namespace heddle::tune {

/// What the user has fixed. A knob's pin applies to the candidates that have that knob.
struct Pins {
  std::string formulation = {};
  std::vector<Knob> knobs = {};
};

/// A question for the tuner. Callbacks get a candidate's index, and work on the caller's own
/// trial data; they are not called when the answer is pinned, cached or in the profile.
struct Search {
  std::string key;  ///< stable text that holds all that the winner depends on
  std::vector<Candidate> candidates;
  Pins pins = {};

  /// What is wrong with the candidate's output, if anything. An Error counts as a fault too.
  std::function<std::optional<std::string>(std::size_t)> check = {};
  /// The seconds that a number of calls take. Without a timer the choice goes by preference.
  std::function<double(std::size_t, int)> time = {};
  /// Replaces each number by one that all ranks share, such as their maximum. A fault is infinity.
  std::function<void(std::span<double>)> agree = {};

  /// Where the candidates run, which picks a profile's table. See Hardware.
  std::string_view isa = simd::Native::name;
  std::string gpu = {};
};

/// The wall-clock seconds that `work` takes.
template <std::invocable Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

namespace detail {

using Contenders = std::vector<std::size_t>;  // the candidates that are still in the race

inline constexpr double never = std::numeric_limits<double>::infinity();
inline constexpr double round_seconds = 2e-3;      // for one candidate
inline constexpr double long_round_seconds = 0.1;  // for all; then only the faster half goes on

/// Drops the candidates that the pins rule out, and fallbacks that have rivals. A pin that would
/// leave none of those that it applies to gives a warning, and is ignored.
inline void apply_pins(const Search& search, Contenders& contenders) {
  const auto narrow = [&](const std::string& pin, auto&& conflicts, auto&& matches) {
    const auto candidate = [&](std::size_t c) -> const Candidate& { return search.candidates[c]; };
    if (std::ranges::any_of(contenders, matches, candidate)) {
      std::erase_if(contenders, [&](std::size_t c) { return conflicts(candidate(c)); });
    } else if (std::ranges::any_of(contenders, conflicts, candidate)) {
      logging::warn(pin, " is not available for every kernel, and is ignored where it is not");
      logging::write(logging::Level::verbose, search.key, ": ", pin, " is ignored");
    }
  };
  if (const std::string& name = search.pins.formulation; !name.empty()) {
    const auto named = [&](const Candidate& c) { return c.formulation == name; };
    narrow(name, std::not_fn(named), named);
  }
  const auto is_fallback = [&](std::size_t c) { return search.candidates[c].fallback; };
  if (!std::ranges::all_of(contenders, is_fallback)) std::erase_if(contenders, is_fallback);
  for (const Knob& pin : search.pins.knobs) {
    const auto matches = [&](const Candidate& c) { return std::ranges::count(c.knobs, pin) > 0; };
    const auto conflicts = [&](const Candidate& c) {
      return !matches(c) && std::ranges::count(c.knobs, pin.name, &Knob::name) > 0;
    };
    narrow(pin.name + '=' + pin.value, conflicts, matches);
  }
}

/// Sets the scores' faults, and returns the positions of those that have none.
inline Contenders verify(const Search& search, const Contenders& contenders,
                         std::vector<Score>& scores) {
  std::vector<double> failures(contenders.size());
  for (std::size_t n = 0; n < contenders.size(); ++n) {
    try {
      if (search.check) scores[n].fault = search.check(contenders[n]);
    } catch (const Error& error) {
      scores[n].fault = error.what();
    }
    failures[n] = scores[n].fault ? never : 0;
  }
  if (search.agree) search.agree(failures);
  Contenders right;
  for (std::size_t n = 0; n < contenders.size(); ++n) {
    if (failures[n] == 0) {
      right.push_back(n);
    } else {
      if (!scores[n].fault) scores[n].fault = "it failed on another rank";
      logging::warn(search.key, ": ", scores[n].describe());
    }
  }
  return right;
}

/// Each candidate's best time for a call. Rounds are interleaved, so that a change in the
/// machine's load meets all candidates alike.
inline std::vector<double> race(const Search& search, const Contenders& contenders) {
  std::vector<double> best(contenders.size(), never);
  double limit = never;  // a candidate that is slower than this has dropped out
  const auto run_round = [&](int calls) {
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      if (best[n] <= limit) best[n] = std::min(best[n], search.time(contenders[n], calls) / calls);
    }
    if (search.agree) search.agree(best);
  };
  const int rounds = read(settings::tune_rounds).integer;
  int calls = read(settings::tune_iters).integer;
  if (calls == 0) {
    run_round(1);
    std::vector<double> sorted = best;
    std::ranges::sort(sorted);
    calls = static_cast<int>(std::clamp(std::ceil(round_seconds / sorted.back()), 1.0, 1e4));
    if (calls > 1) {
      std::ranges::fill(best, never);
    } else if (sorted.size() > 2 &&
               std::accumulate(best.begin(), best.end(), 0.0) > long_round_seconds) {
      limit = sorted[(sorted.size() - 1) / 2];
    }
  }
  for (int round = 0; round < rounds; ++round) run_round(calls);
  return best;
}

inline Choice pick(const Search& search, std::size_t index, Choice::Origin origin,
                   const std::vector<Score>& scores = {}) {
  return {search.key, index, search.candidates[index].name(), origin, scores};
}

inline Choice verify_and_race(const Search& search, const Contenders& contenders) {
  std::vector<Score> scores;
  for (const std::size_t c : contenders) scores.push_back({search.candidates[c].name()});
  const Contenders right = verify(search, contenders, scores);
  if (right.empty()) {
    for (std::size_t c = 0; c < search.candidates.size(); ++c) {
      if (search.candidates[c].fallback) return pick(search, c, Choice::Origin::fallback, scores);
    }
    heddle::detail::fail("no candidate for ", search.key, " is right; ", scores[0].describe());
  }
  if (contenders.size() == 1) return pick(search, contenders[0], Choice::Origin::only);
  Contenders runners;
  for (const std::size_t n : right) runners.push_back(contenders[n]);
  const std::vector<double> seconds = race(search, runners);
  for (std::size_t n = 0; n < right.size(); ++n) scores[right[n]].seconds = seconds[n];
  const auto winner = std::ranges::min_element(seconds) - seconds.begin();
  return pick(search, runners[winner], Choice::Origin::search, scores);
}

/// The profile's choice, or where that is ruled out the fastest of the rest. An entry does not
/// cover a contenders with a candidate that its own search never met.
inline std::optional<Choice> recall(const Search& search, const Contenders& contenders,
                                    const Named<Profile::Table>& table) {
  using heddle::detail::same_letters;
  if (!table.part) return std::nullopt;
  const auto found = table.part->entries.find(search.key);
  if (found == table.part->entries.end()) return std::nullopt;
  const Profile::Entry& entry = found->second;
  const auto is_named = [&](const Candidate& c) { return same_letters(c.name(), entry.value); };
  if (!entry.seconds.contains(entry.value) && std::ranges::none_of(search.candidates, is_named)) {
    logging::warn(table.name, " gives ", entry.value, " for ", search.key,
                  ", which is not a candidate and is ignored");
    return std::nullopt;
  }
  std::vector<Score> scores;
  std::optional<std::size_t> best;
  double least = never;
  for (const std::size_t c : contenders) {
    const std::string name = search.candidates[c].name();
    double rank = never;
    if (!entry.seconds.empty()) {
      const auto timed = entry.seconds.find(name);
      if (timed == entry.seconds.end()) return std::nullopt;
      rank = timed->second;
      scores.push_back({name, rank});
      if (rank == never) scores.back().fault = "it was wrong when the profile was made";
    }
    if (same_letters(name, entry.value)) rank = -1;
    if (rank < least) {
      best = c;
      least = rank;
    }
  }
  if (!best) return std::nullopt;
  return pick(search, *best, Choice::Origin::profile, scores);
}

inline std::vector<std::string> left_out(const Search& search) {
  std::vector<std::string> lines;
  for (const Candidate& c : search.candidates) {
    if (c.unsupported_reason)
      lines.push_back(c.name() + ": left out, because " + *c.unsupported_reason);
  }
  return lines;
}

/// By preference if nothing may be timed, and else by a race. Ranks that must agree race anew each
/// time, since their caches may differ.
inline Choice decide_among(const Search& search, const Contenders& contenders) {
  using Origin = Choice::Origin;
  const auto& candidates = search.candidates;
  if (!search.time) {
    const auto preference = [&](std::size_t c) { return candidates[c].preference; };
    return pick(search, *std::ranges::max_element(contenders, {}, preference), Origin::preference);
  }
  if (search.agree) return verify_and_race(search, contenders);

  std::string entry = search.key;
  for (const std::size_t c : contenders)
    entry += heddle::detail::concat('|', c, candidates[c].name());
  if (auto known = Cache<Choice>::instance().find(entry)) {
    known->origin = Origin::cache;
    return *known;
  }
  const Choice choice = verify_and_race(search, contenders);
  return choice.origin == Origin::search ? Cache<Choice>::instance().insert(entry, choice) : choice;
}

inline Choice decide(const Search& search) {
  using Origin = Choice::Origin;
  const auto& candidates = search.candidates;
  if (candidates.empty()) heddle::detail::fail("there is no candidate for ", search.key);
  const auto table = table_in_force(family_of(search.key), search.isa, search.gpu);

  Contenders contenders;
  int rivals = 0;
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    if (candidates[c].unsupported_reason) continue;
    contenders.push_back(c);
    rivals += !candidates[c].fallback;
  }
  if (contenders.empty()) {
    heddle::detail::fail("no candidate for ", search.key, " can run; ", left_out(search)[0]);
  }

  // One kernel alone was pinned from code, which wins over any other pin.
  if (candidates.size() == 1 && rivals == 1) return pick(search, 0, Origin::only);

  const bool alone = contenders.size() == 1;
  apply_pins(search, contenders);
  if (alone) return pick(search, contenders[0], Origin::only);
  if (contenders.size() == 1 &&
      (rivals > 1 || candidates[contenders[0]].formulation == search.pins.formulation)) {
    return pick(search, contenders[0], Origin::pin);
  }
  if (auto known = recall(search, contenders, table)) return *known;
  return decide_among(search, contenders);
}

/// Completes a choice, and logs it. One that was not searched for has the level `untimed`.
inline Choice report(const Search& search, Choice choice, logging::Level untimed) {
  choice.notes = left_out(search);
  choice.hardware = {this_cpu(), std::string(search.isa), search.gpu};
  const bool searched = choice.origin == Choice::Origin::search;
  logging::write(searched ? logging::Level::information : untimed, choice.summary());
  if (searched && profile_in_force().part) {
    choice.notes.emplace_back("the profile does not cover this plan");
  }
  const logging::detail::Indent indent;
  for (const Score& score : choice.scores) {
    if (searched) logging::write(logging::Level::verbose, score.describe());
  }
  for (const std::string& note : choice.notes) {
    logging::write(searched ? logging::Level::verbose : logging::Level::debug, note);
  }
  return choice;
}

}  // namespace detail

/// Narrows the candidates by the pins, drops those whose output is wrong, times the rest and
/// remembers the winner for the run. A kernel that the user has pinned, or that the profile
/// names, is taken as it is.
inline Choice choose(const Search& search) {
  const Choice choice = detail::decide(search);
  const bool recalled = choice.origin == Choice::Origin::profile && search.time;
  return detail::report(search, choice, recalled ? logging::Level::verbose : logging::Level::debug);
}

}  // namespace heddle::tune
