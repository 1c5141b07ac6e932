#pragma once

#include <unistd.h>

#include <iostream>
#include <string>

namespace examples {

/// One line of a terminal that is rewritten as the work goes on, and cleared at the end.
class ProgressLine {
 public:
  explicit ProgressLine(bool wanted = true) : terminal_(wanted && isatty(STDERR_FILENO) != 0) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { (*this)(""); }

  void operator()(const std::string& text) const {
    if (terminal_) std::cerr << "\r\033[K" << text << std::flush;
  }

  bool visible() const { return terminal_; }

 private:
  bool terminal_;
};

}  // namespace examples
