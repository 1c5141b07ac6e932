// What HEDDLE_BACKTRACE asks for.
#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include <heddle/backends/posix/debugger.hpp>
#include <heddle/comm/runtime_settings.hpp>
#include <heddle/core/log.hpp>

#ifdef HEDDLE_WITH_BACKTRACE
#include <heddle/backends/backtrace/trace.hpp>
#endif

namespace heddle::mpi::detail {

#ifdef HEDDLE_WITH_BACKTRACE
inline constexpr std::string (*trace_here)() = backtrace::detail::here;
#else
inline constexpr std::string (*trace_here)() = nullptr;
#endif

/// While it lives, a crash gives a backtrace, if the settings ask for one. It comes after MPI's
/// start, which installs handlers of its own.
class Backtraces {
 public:
  explicit Backtraces(int rank)
      : rank_(rank), file_(file_of(rank)), gdb_(read(settings::backtrace_gdb).text) {
    if (read(settings::backtrace).integer == 0 && gdb_.empty()) return;
    if (!trace_ && gdb_.empty()) {
      logging::warn(settings::backtrace.name,
                    " is 1, but this program was built without Boost.Stacktrace");
      return;
    }
    active = this;
    spare_stack_.resize(1 << 20);  // for when the stack itself has run out
    stack_t stack{};
    stack.ss_sp = spare_stack_.data(), stack.ss_size = spare_stack_.size();
    sigaltstack(&stack, &earlier_stack_);
    struct sigaction action{};
    action.sa_handler = on_signal, action.sa_flags = SA_ONSTACK;
    for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &action, &earlier_[n]);
  }

  Backtraces(const Backtraces&) = delete;
  Backtraces& operator=(const Backtraces&) = delete;

  ~Backtraces() {
    if (active != this) return;
    for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &earlier_[n], nullptr);
    sigaltstack(&earlier_stack_, nullptr);
    active = nullptr;
  }

  /// To this rank's file. Without one it goes to stderr, unless another rank speaks for this one.
  static void write(const std::string& cause, bool speaks = true) {
    if (!active || (!speaks && active->file_.empty())) return;
    std::FILE* file = active->file_.empty() ? nullptr : std::fopen(active->file_.c_str(), "w");
    const std::string refusal =
        file || active->file_.empty() ? "" : ", since " + active->file_ + " cannot be written";
    active->write_to(file ? file : stderr,
                     heddle::detail::concat("heddle: backtrace of rank ", active->rank_, " (",
                                            cause, ')', refusal, ":\n"));
    if (file) std::fclose(file);
  }

 private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  static inline const Backtraces* active = nullptr;

  static std::string file_of(int rank) {
    std::string name = read(settings::backtracefile).text;
    if (!name.empty() && name.find("%r") == std::string::npos) name += ".%r";
    for (auto at = name.find("%r"); at != std::string::npos; at = name.find("%r", at)) {
      name.replace(at, 2, std::to_string(rank));
    }
    return name;
  }

  void write_to(std::FILE* file, std::string text) const {
    if (!gdb_.empty()) {
      std::fputs(text.c_str(), file);
      std::fflush(file);
      const auto start = std::chrono::steady_clock::now();
      const std::string fault = posix::detail::write_stacks(gdb_, fileno(file));
      // A launcher kills all ranks when the first has gone, and others may have crashed too.
      if (fault.empty())
        return std::this_thread::sleep_for(std::chrono::steady_clock::now() - start);
      text = heddle::detail::concat("heddle: ", settings::backtrace_gdb.name, " is '", gdb_,
                                    "', which ", fault, '\n');
    }
    if (trace_) text += trace_();
    std::fputs(text.c_str(), file);
  }

  /// Naming the frames allocates, which can block after a crash. The alarm then ends the rank.
  static void on_signal(int signal) {
    // The threads of a kernel often crash together. The first one reports, and ends the rest.
    static std::atomic_flag reporting;
    while (reporting.test_and_set()) pause();
    alarm(active && !active->gdb_.empty() ? 300 : 30);
    write("signal " + std::to_string(signal));
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  int rank_;
  std::string file_, gdb_;
  std::string (*trace_)() = trace_here;
  std::vector<char> spare_stack_;
  stack_t earlier_stack_{};
  std::array<struct sigaction, signals.size()> earlier_{};
};

}  // namespace heddle::mpi::detail
