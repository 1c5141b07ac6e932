#include <thread>

#include "ranks/launch.hpp"

namespace {
const std::string guarded = " \"$BIN\"/../tests/guarded ";
}

TEST_CASE("the guard splits a job by HEDDLE_COMM_ID, and each part's rank 0 logs") {
  const Outcome outcome = launch("-n 2" + guarded + ": -n 3 env HEDDLE_COMM_ID=7" + guarded);
  CHECK(outcome.status == 0);
  CHECK(occurrences(outcome.out, " of 2, sum 1, 5 on the node") == 2);
  CHECK(occurrences(outcome.out, " of 3, sum 9, 5 on the node") == 3);
  CHECK(occurrences(outcome.err, "a line of the log") == 2);
}

TEST_CASE("the guard asks for the thread level that is set, or that threads need") {
  CHECK_THAT(launch("-n 1" + guarded, "OMP_NUM_THREADS=2 HEDDLE_MPI_THREAD_LEVEL=Multiple").out,
             ContainsSubstring("level multiple"));
  const std::string usual = launch("-n 1" + guarded, "OMP_NUM_THREADS=2").out;
  CHECK_THAT(usual, ContainsSubstring("level serialized") || ContainsSubstring(" 1 threads"));
  check_failure(launch("-n 2" + guarded, "HEDDLE_MPI_THREAD_LEVEL=many"),
                "HEDDLE_MPI_THREAD_LEVEL is \"many\"");
}

TEST_CASE("a thread level that is not granted is an error only if it was demanded") {
  CHECK(launch("-n 1" + guarded + "stingy", "OMP_NUM_THREADS=2").status == 0);
  check_failure(launch("-n 2" + guarded + "stingy", "HEDDLE_MPI_THREAD_LEVEL=multiple"),
                "HEDDLE_MPI_THREAD_LEVEL is MULTIPLE, but MPI grants only FUNNELED");
}

TEST_CASE("the guard shares the cores among ranks, and leaves users' transports to the plans") {
  const Outcome outcome =
      launch("-n 3" + guarded, "HEDDLE_GS_COMM=mine HEDDLE_GS_TUNE=+Yours env -u OMP_NUM_THREADS");
  REQUIRE(outcome.status == 0);
  const int threads = std::stoi(outcome.out.substr(outcome.out.rfind(',') + 1));
  CHECK(threads <= std::max<int>(1, std::thread::hardware_concurrency() / 3));
}

TEST_CASE("an error that all ranks share is reported once") {
  check_failure(launch("-n 3" + guarded + "throw"), "the task failed");
  check_failure(launch("-n 1" + guarded + ": -n 1 env HEDDLE_COMM_ID=-1" + guarded),
                "on rank 1, HEDDLE_COMM_ID is \"-1\"");
  const Outcome mixed = launch("-n 2" + guarded + "throw : -n 1" + guarded + "fail");
  check_failure(mixed, "the task failed");
  check_failure(mixed, "on rank 2, another cause");
  const Outcome caught = launch("-n 2" + guarded + "escape");
  CHECK(caught.status == 0);
  CHECK(occurrences(caught.out, "caught outside") == 2);
}

TEST_CASE("an error on one rank alone ends the job") {
  check_failure(launch("-n 2" + guarded + ": -n 1" + guarded + "throw"),
                "on rank 2, the task failed");
  check_failure(launch("-n 1" + guarded + ": -n 1" + guarded + "escape"),
                "on rank 1, an exception has left");
}

TEST_CASE("HEDDLE_BACKTRACE shows where a rank threw or crashed") {
  need_built("Boost.Stacktrace");
  const Outcome thrown = launch("-n 2" + guarded + "throw", "HEDDLE_BACKTRACE=1");
  check_failure(thrown, "backtrace of rank 0 (the task failed)");
  CHECK(occurrences(thrown.err, "misbehave") == 1);

  const ScratchFile folder("-traces");
  std::filesystem::create_directory(folder.path);
  const Outcome crashed =
      launch("-n 1" + guarded + ": -n 1" + guarded + "crash",
             "HEDDLE_BACKTRACE=1 HEDDLE_BACKTRACEFILE=\"$FILE\"/trace-%r.txt", folder.path);
  CHECK((crashed.status != 0 && crashed.status != 124));
  CHECK_THAT(contents(folder.path / "trace-1.txt"),
             ContainsSubstring("(signal 11)") && ContainsSubstring("misbehave"));
  CHECK(occurrences(crashed.err, "misbehave") == 0);
}

TEST_CASE("HEDDLE_BACKTRACE_GDB shows every thread") {
  const Outcome absent = launch("-n 1" + guarded + "throw", "HEDDLE_BACKTRACE_GDB='no gdb; true'");
  check_failure(absent, "HEDDLE_BACKTRACE_GDB is 'no gdb; true', which could not be run");

  const Outcome crashed = launch("-n 1" + guarded + "crash-twice", "HEDDLE_BACKTRACE_GDB=gdb");
  CHECK((crashed.status != 0 && crashed.status != 124));
  if (occurrences(crashed.err, "which could not") > 0)
    SKIP("gdb is missing, or may not attach here");
  CHECK_THAT(crashed.err, ContainsSubstring("(signal 11)") && ContainsSubstring("misbehave"));
  CHECK_THAT(crashed.err, ContainsSubstring("Thread 1 (") && ContainsSubstring("Thread 2 ("));
}
