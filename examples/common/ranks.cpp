#include "common/ranks.hpp"

#ifdef HEDDLE_WITH_MPI

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>

#include <heddle/backends/mpi/runtime.hpp>
#include <heddle/core/version.hpp>

#include "common/progress.hpp"

namespace examples {
namespace {

/// Without a launcher, Open MPI 4 would start a daemon that only MPI_Comm_spawn needs. Without
/// that, all such programs would share one folder, which the first to end removes.
void prepare_lone_start() {
  if (heddle::mpi::detail::any_is_set({"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"})) return;
  const char* const base = std::getenv("TMPDIR");
  const std::string folder =
      heddle::detail::concat(base ? base : "/tmp", "/ompi.heddle.", getuid(), '.', getpid());
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_top_session_dir", folder.c_str(), 0);
}

}  // namespace

// Nothing is caught here: the runtime needs to see an exception before the stack is unwound.
int run_on_ranks(CLI::App& app, int argc, char** argv,
                 const std::function<void(const Ranks&)>& body) {
  prepare_lone_start();
  quieten_kokkos();
  const auto report = [&](const std::string& cause) {
    ProgressLine{}("");
    std::cerr << app.get_name() + ": " + cause + '\n';
  };
  int program_name_only = 1;
  std::array<char*, 2> name{argv[0], nullptr};
  char** arguments = name.data();
  const heddle::mpi::Runtime runtime(program_name_only, arguments, {.report = report});
  const Ranks ranks{runtime.communicator(), runtime.node()};

  app.set_version_flag("--version", std::string(heddle::version));
  std::optional<int> status;
  std::ostringstream out, err;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    status = app.exit(error, out, err);
  }
  // The ranks of one job may have been given different arguments.
  const Communicator& world = runtime.world();
  const auto first =
      heddle::comm::all_reduce(world, status ? world.rank() : world.size(), heddle::comm::Op::min);
  if (first < world.size()) {
    if (first == world.rank()) std::cout << out.str() << std::flush, std::cerr << err.str();
    return static_cast<int>(
        heddle::comm::all_reduce(world, status.value_or(0), heddle::comm::Op::max));
  }

  heddle::comm::together(world, &check_environment);
  body(ranks);
  heddle::comm::together(ranks.all, &check_output_stream);
  return 0;
}

}  // namespace examples

#else

int examples::run_on_ranks(CLI::App& app, int argc, char** argv,
                           const std::function<void(const Ranks&)>& body) {
  return run_program(app, argc, argv, [&] { body({}); });
}

#endif
