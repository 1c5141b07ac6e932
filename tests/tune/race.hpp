#pragma once

#include <heddle/tune.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"

using namespace heddle;
using Origin = tune::Choice::Origin;
using Catch::Matchers::ContainsSubstring;

/// Candidates whose speed and faults are made up, with a record of what the tuner did.
struct Race {
  std::vector<double> seconds{3e-3, 2e-3, 4e-3, 5e-3, 1e-3};
  std::vector<bool> wrong = std::vector<bool>(5);
  std::vector<std::size_t> checked;
  std::vector<std::pair<std::size_t, int>> timed;
  tune::Search search;

  explicit Race(const std::string& key) {
    tune::clear_cache();
    search = {.key = key,
              .candidates = {{"A", {{"size", "1"}}},
                             {"A", {{"size", "2"}}},
                             {"B", {{"size", "1"}, {"depth", "1"}}, 1},
                             {"B", {{"size", "1"}, {"depth", "2"}}},
                             {.formulation = "PLAIN", .fallback = true}},
              .check = [this](std::size_t c) -> std::optional<std::string> {
                checked.push_back(c);
                return wrong[c] ? std::optional("it is off") : std::nullopt;
              },
              .time =
                  [this](std::size_t c, int calls) {
                    timed.emplace_back(c, calls);
                    return seconds[c] * calls;
                  }};
  }
};
