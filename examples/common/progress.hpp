#pragma once

#include <unistd.h>

#include <iostream>
#include <string>

namespace examples {

/// One line of a terminal that is rewritten as the work goes on, and cleared at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { (*this)(""); }

  void operator()(const std::string& text) const {
    if (terminal_) std::cerr << "\r\033[K" << text << std::flush;
  }

  bool visible() const { return terminal_; }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace examples
