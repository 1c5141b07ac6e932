#pragma once

#include <cstddef>
#include <iomanip>
#include <optional>
#include <string>
#include <vector>

#include <heddle/core/text.hpp>
#include <heddle/tune/hardware.hpp>

namespace heddle::tune {

/// One parameter of a formulation's shape.
struct Knob {
  std::string name;
  std::string value;
  bool operator==(const Knob&) const = default;
};

struct Candidate {
  std::string formulation;
  std::vector<Knob> knobs = {};
  int preference = 0;     ///< the highest is taken where nothing may be timed
  bool fallback = false;  ///< taken only when it is pinned, or no other is right
  std::optional<std::string> unsupported_reason = {};  ///< why it cannot run here, and is left out

  /// As in "ALONG_I(rows=TRANSPOSE, prefetch=1)".
  std::string name() const {
    std::string text = formulation;
    for (const Knob& knob : knobs)
      text +=
          heddle::detail::concat(&knob == knobs.data() ? "(" : ", ", knob.name, '=', knob.value);
    return knobs.empty() ? text : text += ')';
  }
};

/// What a search learnt of one candidate.
struct Score {
  std::string name;
  double seconds = 0;                     ///< for one call, in its best round
  std::optional<std::string> fault = {};  ///< why it was dropped

  std::string describe() const {
    if (fault) return name + ": dropped, because " + *fault;
    return heddle::detail::concat(name, ": ", std::fixed, std::setprecision(2), 1e6 * seconds,
                                  " us");
  }
};

/// The outcome of a search.
struct Choice {
  enum class Origin { search, cache, pin, only, preference, fallback, profile };

  std::string key;
  std::size_t index = 0;  ///< into the candidates
  std::string name;
  Origin origin = Origin::only;
  std::vector<Score> scores = {};
  std::vector<std::string> notes = {};  ///< such as why a candidate was left out
  Hardware hardware = {};

  /// One line: the kernel, and why.
  std::string summary() const {
    constexpr const char* reasons[] = {"the fastest in a search",
                                       "the fastest in an earlier search",
                                       "pinned",
                                       "the only candidate",
                                       "the usual winner, untimed",
                                       "no other candidate is right",
                                       "from the profile"};
    return key + ": " + name + ", " + reasons[static_cast<int>(origin)];
  }

  /// The summary, then a line for each score and each note.
  std::string describe() const {
    std::string text = summary() + '\n';
    for (const Score& score : scores) text += "  " + score.describe() + '\n';
    for (const std::string& note : notes) text += "  " + note + '\n';
    return text;
  }
};

namespace detail {

/// "sem" for "sem/helmholtz/f64".
inline std::string family_of(const std::string& key) { return key.substr(0, key.find('/')); }

}  // namespace detail
}  // namespace heddle::tune
