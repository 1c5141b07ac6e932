// The start and the end of a program that runs on several ranks, if it was built with MPI.
#pragma once

#include <functional>

#include <heddle/comm/collectives.hpp>

#include "common/program.hpp"

#ifdef HEDDLE_WITH_MPI
#include <heddle/backends/mpi.hpp>
#endif

namespace examples {

#ifdef HEDDLE_WITH_MPI
using Communicator = heddle::mpi::Communicator;
#else
using Communicator = heddle::comm::SingleProcess;
#endif

struct Ranks {
  Communicator all;   ///< that share the problem
  Communicator node;  ///< of the whole job, that share this one's memory
};

/// As `run_program`, on every rank. An error on any ends the job.
int run_on_ranks(CLI::App& app, int argc, char** argv,
                 const std::function<void(const Ranks&)>& body);

}  // namespace examples
