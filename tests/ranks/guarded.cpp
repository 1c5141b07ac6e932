// A program around the scope guard. Each rank does what its argument says, and then reports.
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>

#include <heddle/backends/mpi/runtime.hpp>

namespace {

/// Stands for a plan, whose end is collective.
struct Collective {
  MPI_Comm comm;
  ~Collective() { MPI_Barrier(comm); }
};

[[gnu::noinline]] void misbehave(const std::string& task) {
  if (task == "throw") throw std::runtime_error("the task failed");
  if (task == "crash") std::raise(SIGSEGV);
  if (task == "crash-twice") {
    const std::jthread other(misbehave, "crash");
    std::raise(SIGSEGV);
  }
}

void work(int argc, char** argv, const std::string& task) {
  const heddle::mpi::Runtime runtime(argc, argv);
  if (task == "escape") throw std::runtime_error("caught outside");
  const auto& own = runtime.communicator();
  const auto plans = own.duplicate();
  const Collective plan{plans.get()};
  if (task == "fail") runtime.fail("another cause");
  misbehave(task);
  heddle::logging::warn("a line of the log");
  int level = 0;
  MPI_Query_thread(&level);
  const double sum = heddle::comm::all_reduce(own, runtime.world().rank(), heddle::comm::Op::add);
  std::printf("rank %d of %d, sum %.0f, %d on the node, level %s, %d threads\n", own.rank(),
              own.size(), sum, runtime.node().size(),
              level == MPI_THREAD_MULTIPLE     ? "multiple"
              : level == MPI_THREAD_SERIALIZED ? "serialized"
                                               : "lower",
              Kokkos::DefaultHostExecutionSpace().concurrency());
}

}  // namespace

/// Open MPI grants every level, so this plays an MPI that does not.
extern "C" int MPI_Init_thread(int* argc, char*** argv, int wanted, int* granted) {
  const bool stingy = *argc > 1 && std::string((*argv)[1]) == "stingy";
  return PMPI_Init_thread(argc, argv, stingy ? MPI_THREAD_FUNNELED : wanted, granted);
}

int main(int argc, char** argv) {
  const std::string task = argc > 1 ? argv[1] : "";
  if (task != "escape") {
    work(argc, argv, task);
    return 0;
  }
  try {
    work(argc, argv, task);
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
