// NCCL's communicators. Each takes seconds to make and hundreds of MiB to keep, so all plans on the
// same ranks and stream share one, which lives until Kokkos ends.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <vector>

#ifdef KOKKOS_ENABLE_HIP
#include <rccl/rccl.h>
#else
#include <nccl.h>
#endif

#include <heddle/backends/mpi/communicator.hpp>

namespace heddle::nccl::detail {

inline void succeed(ncclResult_t status, const char* task) {
  if (status != ncclSuccess)
    heddle::detail::fail("NCCL could not ", task, ": ", ncclGetErrorString(status));
}

class Communicators {
 public:
  /// Collective. Each rank needs a device of its own, which must be the current one.
  static ncclComm_t of(const mpi::Communicator& comm, void* stream) {
    static Communicators all;
    const std::vector<int> ranks = world_ranks(comm);
    // A new stream may have an old one's address on some ranks only, so all must name the same.
    const std::optional<Entry> own = all.find(ranks, stream);
    const double serial = own ? own->serial : 0;
    std::array most{serial, -serial, all.last_serial()};
    comm.all_reduce(most, comm::Op::max);
    if (own && most[0] == -most[1]) return own->nccl;
    return all.keep({ranks, stream, most[2] + 1, make(comm)});
  }

 private:
  struct Entry {
    std::vector<int> ranks;
    void* stream;
    double serial;  ///< from 1, and the same on all of its ranks
    ncclComm_t nccl;
  };

  Communicators() {
    Kokkos::push_finalize_hook([this] {
      for (const Entry& entry : entries_) ncclCommDestroy(entry.nccl);
      entries_.clear();
    });
  }

  static std::vector<int> world_ranks(const mpi::Communicator& comm) {
    int own = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    std::vector<int> ranks(comm.size());
    mpi::detail::succeed(MPI_Allgather(&own, 1, MPI_INT, ranks.data(), 1, MPI_INT, comm.get()),
                         "gather");
    return ranks;
  }

  static ncclComm_t make(const mpi::Communicator& comm) {
    ncclUniqueId id{};
    comm::together(comm, [&] {
      if (comm.rank() == 0) succeed(ncclGetUniqueId(&id), "make an id");
    });
    mpi::detail::succeed(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, comm.get()), "broadcast");
    ncclComm_t nccl = nullptr;
    const ncclResult_t status = ncclCommInitRank(&nccl, comm.size(), id, comm.rank());
    try {
      comm::together(comm, [&] { succeed(status, "make a communicator"); });
    } catch (const Error&) {
      if (status == ncclSuccess) ncclCommAbort(nccl);
      throw;
    }
    return nccl;
  }

  /// The latest that fits.
  std::optional<Entry> find(const std::vector<int>& ranks, void* stream) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
      return entry.ranks == ranks && entry.stream == stream;
    });
    return found == entries_.rend() ? std::nullopt : std::optional(*found);
  }

  double last_serial() {
    const std::lock_guard lock(mutex_);
    return entries_.empty() ? 0 : entries_.back().serial;
  }

  ncclComm_t keep(const Entry& entry) {
    const std::lock_guard lock(mutex_);
    return entries_.emplace_back(entry).nccl;
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace heddle::nccl::detail
