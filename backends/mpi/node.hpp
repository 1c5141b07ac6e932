// The ranks of one machine.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <random>
#include <thread>

#include <heddle/backends/mpi/communicator.hpp>

namespace heddle::mpi::detail {

struct Descriptor {
  int number = -1;

  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
};

inline Communicator machine_of(const Communicator& comm) {
  return Made{"find the node's ranks", [&](MPI_Comm* part) {
                return MPI_Comm_split_type(comm.get(), MPI_COMM_TYPE_SHARED, comm.rank(),
                                           MPI_INFO_NULL, part);
              }};
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
inline constexpr bool windows_collide = true;
#else
inline constexpr bool windows_collide = false;
#endif

/// Open MPI 4 names a window's shared file after a number that two communicators may both have. So
/// while this lives, no other communicator of Heddle's makes a window on the same machines.
class WindowTurn {
 public:
  /// Collective. It takes all its machines' locks or none, so that two cannot wait for each other.
  explicit WindowTurn(const Communicator& comm) {
    int everyone = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &everyone);
    if (!windows_collide || comm.size() == everyone) return;
    if (machine_of(comm).rank() == 0) folder_.number = open("/dev/shm", O_RDONLY | O_CLOEXEC);
    std::minstd_rand random(getpid());
    for (int tries = 0; tries < 3000; ++tries) {
      const bool busy = folder_.number >= 0 && flock(folder_.number, LOCK_EX | LOCK_NB) != 0;
      if (comm::all_reduce(comm, busy ? 1 : 0, comm::Op::max) == 0) return;
      if (folder_.number >= 0) flock(folder_.number, LOCK_UN);
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 20));
    }
    fail("another process keeps /dev/shm locked");
  }

 private:
  Descriptor folder_;
};

}  // namespace heddle::mpi::detail
