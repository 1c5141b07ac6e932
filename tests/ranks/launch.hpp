#pragma once

#include <string>

#include "programs/run.hpp"

/// Runs `mpiexec ARGUMENTS`, with `variables` added. A job that hangs gets the status 124.
inline Outcome launch(const std::string& arguments, const std::string& variables = "",
                      const std::filesystem::path& file = {}) {
  const Variable launcher("MPIEXEC", HEDDLE_MPIEXEC);
  // The guard must do without the tests' own remedy for OpenSHMEM.
  return run_line(concat("env " HEDDLE_MPI_ENVIRONMENT
                         " env -u OMPI_MCA_memory OMPI_MCA_odls_base_sigkill_timeout=0 ",
                         variables, " timeout 200 \"$MPIEXEC\" ", arguments, " </dev/null"),
                  file);
}

inline int occurrences(const std::string& text, const std::string& part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

inline void check_failure(const Outcome& outcome, const std::string& cause) {
  INFO(outcome.err);
  CHECK(outcome.status == 1);
  CHECK(occurrences(outcome.err, cause) == 1);
}

/// Skips the test unless heddle-info lists it.
inline void need_built(const std::string& name) {
  const std::string info = run("heddle-info").out;
  if (info.substr(0, info.find("\nSettings")).find(name) == std::string::npos)
    SKIP(name + " was not built");
}
