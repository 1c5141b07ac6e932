// What a family of kernels tells heddle-tune.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <heddle/tune/profile.hpp>

namespace examples {
struct Ranks;
}

namespace tuner {

struct Context {
  heddle::tune::Profile profile;  ///< this machine's entries, with those found so far
  double tie = 0;                 ///< the largest gain that changes nothing, as a fraction
  const examples::Ranks* ranks = nullptr;
};

/// The outcome of one search. The choice's name is the value for the profile.
struct Finding {
  heddle::tune::Choice choice;
  std::string before;
  double seconds_before = 0, seconds_after = 0;
};

struct Job {
  std::string title;
  std::function<std::vector<Finding>(const Context&)> run;  ///< none, if there is no choice
};

/// An option of the command line that takes numbers with commas between them.
struct Option {
  std::string name, help;
  std::int64_t least, most;
  std::vector<std::int64_t>* values;  ///< holds the defaults
};

struct Family {
  std::string name;
  std::vector<Option> options;
  /// The most useful and the quickest come first, since the time may run out.
  std::function<std::vector<Job>()> jobs;
  /// Throws if a table of an existing profile has a wrong value. The text names the profile.
  std::function<void(const heddle::tune::Profile::Table&, const std::string&)> check = {};
  /// Its jobs are collective, and need several ranks. The other families need a machine to
  /// themselves.
  bool between_ranks = false;
};

inline std::vector<Family>& families() {
  static std::vector<Family> all;
  return all;
}

struct Registration {
  explicit Registration(Family family) { families().push_back(std::move(family)); }
};

}  // namespace tuner
