#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <optional>
#include <string>

namespace examples {

/// One line of a terminal that is rewritten as the work goes on, and cleared at the end.
class ProgressLine {
 public:
  explicit ProgressLine(bool wanted = true)
      : wanted_(wanted), terminal_(wanted && isatty(STDERR_FILENO) != 0) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { (*this)(""); }

  void operator()(const std::string& text) const {
    if (terminal_) std::cerr << "\r\033[K" << text << std::flush;
  }

  /// The same on a terminal. A file gets a new line instead, if the last is this many seconds old.
  void show(const std::string& text, int seconds) {
    if (terminal_ || !wanted_) return (*this)(text.substr(0, 79));
    const auto now = std::chrono::steady_clock::now();
    if (last_ && now - *last_ < std::chrono::seconds(seconds)) return;
    std::cerr << text + '\n';
    last_ = now;
  }

 private:
  bool wanted_, terminal_;
  std::optional<std::chrono::steady_clock::time_point> last_;
};

}  // namespace examples
