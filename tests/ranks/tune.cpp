#include "ranks/launch.hpp"

TEST_CASE("heddle-tune finds a transport that heddle-poisson then takes without a search") {
  const ScratchFile file("-comm.json");
  const std::string tune = " \"$BIN\"/heddle-tune --budget 0 --output \"$FILE\"";
  const Outcome tuned = launch("-n 2" + tune, "HEDDLE_GS_COMM=MPI", file.path);
  INFO(tuned.err);
  CHECK((tuned.status == 0 && occurrences(tuned.out, "To use the profile") == 1));
  CHECK(occurrences(contents(file.path), "\"comm/exchange/ranks2/") == 1);

  const Outcome solved =
      launch("-n 2 \"$BIN\"/heddle-poisson --tolerance 0.5",
             "HEDDLE_PROFILE=\"$FILE\" HEDDLE_LOG_LEVEL=2 HEDDLE_AUTOTUNE=ALONG_I", file.path);
  CHECK((solved.status == 0 && occurrences(solved.err, ", from the profile") == 1));

  check_failure(launch("-n 2" + tune + " sem", "", file.path),
                "sem needs one rank, but there are 2");
  check_failure(run_line(tune + " comm", file.path), "comm needs several ranks");
}
