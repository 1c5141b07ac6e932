// What the runtimes have in common whose memory is symmetric over the whole job.
#pragma once

#include <optional>
#include <string>

#include <heddle/backends/mpi/communicator.hpp>

namespace heddle::mpi {

/// Whether a runtime's guard starts and ends it, or only tells Heddle that the program does.
enum class Ownership { start, adopt };

namespace detail {

/// Why such a runtime cannot serve this communicator. `number` and `count` are its own, if it runs.
inline std::optional<std::string> world_mismatch(const Communicator& comm, bool running, int number,
                                                 int count) {
  if (!running) return "its runtime has not been started";
  if (number != comm.rank() || count != comm.size())
    return "it needs all of the job's ranks, in their order";
  return std::nullopt;
}

}  // namespace detail
}  // namespace heddle::mpi
