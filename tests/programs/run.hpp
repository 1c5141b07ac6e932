// Starts a program as a user would.
#pragma once

#include <sys/wait.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/environment.hpp"

using Catch::Matchers::ContainsSubstring;
using heddle::detail::concat;

struct Outcome {
  int status;
  std::string out, err;
};

/// Paths reach the shell as variables, so that no character in them needs quoting.
inline Outcome run_line(const std::string& line, const std::filesystem::path& file = {}) {
  const ScratchFile out(".out"), err(".err");
  const Variable bin("BIN", HEDDLE_PROGRAM_DIR), given("FILE", file.c_str());
  const Variable out_path("OUT", out.path.c_str()), err_path("ERR", err.path.c_str());
  const int status = std::system(concat(line, " >\"$OUT\" 2>\"$ERR\"").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(out.path), contents(err.path)};
}

inline Outcome run(const std::string& command, const std::filesystem::path& file = {}) {
  // MPI never frees all that it takes.
  const bool starts_mpi = command.starts_with("heddle-poisson") ||
                          command.starts_with("heddle-navier-stokes") ||
                          command.starts_with("heddle-tune") || command.starts_with("heddle-flow");
  return run_line(concat(starts_mpi ? "ASAN_OPTIONS=detect_leaks=0 " : "", "\"$BIN\"/", command),
                  file);
}

inline void check_refusal(const Outcome& outcome, const std::string& cause) {
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
}
