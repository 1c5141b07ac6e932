// What heddle-tune tells its user.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "common/progress.hpp"
#include "tune/family.hpp"

namespace tuner {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Progress {
 public:
  explicit Progress(bool speaks) : speaks_(speaks), line_(speaks) {}

  void show(const std::string& title, std::size_t done, std::size_t all, double seconds_left) {
    line_.show(heddle::detail::concat(done + 1, '/', all, ", up to ",
                                      std::lround(std::ceil(seconds_left)), " s left: ", title),
               done == 0 ? 0 : 5);
  }

  void warn(const std::string& text) const {
    if (!speaks_) return;
    line_("");
    std::cerr << "heddle-tune: warning: " << text << '\n';
  }

 private:
  bool speaks_;
  examples::ProgressLine line_;
};

struct Outcome {
  std::string family;
  std::vector<Finding> findings = {};
  std::size_t left_out = 0;  ///< for lack of time
};

/// A row for each value that has changed, then one for the family.
inline void print_table(const std::vector<Outcome>& outcomes) {
  using heddle::detail::concat;
  std::size_t width = 8;
  for (const Outcome& outcome : outcomes) {
    for (const Finding& one : outcome.findings) width = std::max(width, one.choice.key.size());
  }
  const auto row = [&](const std::string& name, const auto& before, const auto& after,
                       const auto& speed, const std::string& change) {
    std::cout << std::left << std::setw(static_cast<int>(width)) << name << std::right << std::fixed
              << std::setprecision(1) << std::setw(13) << before << std::setw(13) << after
              << std::setprecision(2) << std::setw(7) << speed << "  " << change << '\n';
  };
  row("search", "before (us)", "after (us)", "speed", "change");
  for (const Outcome& outcome : outcomes) {
    double before = 0, after = 0;
    int changed = 0;
    for (const Finding& one : outcome.findings) {
      if (std::isfinite(one.seconds_before))
        before += one.seconds_before, after += one.seconds_after;
      if (one.choice.name == one.before) continue;
      ++changed;
      row(one.choice.key, 1e6 * one.seconds_before, 1e6 * one.seconds_after,
          one.seconds_before / one.seconds_after, one.before + " -> " + one.choice.name);
    }
    row(outcome.family, 1e6 * before, 1e6 * after, after > 0 ? before / after : 1,
        concat(changed, " of ", outcome.findings.size(), " changed",
               outcome.left_out > 0 ? concat("; ", outcome.left_out, " more need a larger --budget")
                                    : ""));
  }
}

}  // namespace tuner
