// SHMEM, on OpenSHMEM 1.4. Link heddle::shmem.
#pragma once

#include <shmem.h>

#include <atomic>
#include <vector>

#include <heddle/backends/mpi/two_sided.hpp>
#include <heddle/backends/mpi/world.hpp>
#include <heddle/comm/detail/one_sided.hpp>

namespace heddle::shmem {
namespace detail {

using comm::Layout;

/// OpenSHMEM 1.4 cannot be asked.
inline std::atomic<bool> running = false;
/// Whether the Runtime that started it was granted the thread level that MPI has.
inline std::atomic<bool> has_level_of_mpi = true;

class Mailboxes {
 public:
  Mailboxes(const mpi::Communicator& comm, const Layout& layout, const comm::Memory& memory)
      : peers_(layout.peers),
        signal_bytes_((layout.most_peers / 16 + 1) * 128),
        out_(
            comm::together(comm, [&] { return memory.allocate(layout.send * layout.item_bytes); })),
        all_(static_cast<std::byte*>(
            shmem_malloc(signal_bytes_ + comm::detail::mailbox_bytes(layout)))) {
    comm::together(comm, [&] {
      if (!all_) heddle::detail::fail("OpenSHMEM's heap is full, so raise SHMEM_SYMMETRIC_SIZE");
      std::memset(all_, 0, signal_bytes_);
    });
    shmem_barrier_all();
  }

  Mailboxes(const Mailboxes&) = delete;
  Mailboxes& operator=(const Mailboxes&) = delete;

  ~Mailboxes() {
    if (running) shmem_free(all_);
  }

  std::byte* outbox() const { return out_.get(); }
  std::byte* inbox() const { return all_ + signal_bytes_; }

  void put(const Layout::Peer& peer, std::int64_t at, const std::byte* from,
           std::int64_t bytes) const {
    shmem_putmem(inbox() + at, from, bytes, peer.rank);
  }

  /// The fence orders each peer's puts before its signal, and the quiet sends the signals off.
  void signal(std::int64_t round) const {
    shmem_fence();
    for (const Layout::Peer& peer : peers_)
      shmem_long_atomic_set(signals() + peer.their_index, round, peer.rank);
    shmem_quiet();
  }

  void await(std::int64_t round) const {
    for (std::size_t n = 0; n < peers_.size(); ++n)
      shmem_long_wait_until(signals() + n, SHMEM_CMP_GE, round);
  }

 private:
  long* signals() const { return reinterpret_cast<long*>(all_); }

  std::vector<Layout::Peer> peers_;
  std::int64_t signal_bytes_;
  comm::Memory::Buffer out_;
  std::byte* all_;
};

inline comm::TransportFactory<mpi::Communicator> offer(const mpi::Communicator& comm) {
  auto made = comm::offer<comm::detail::OneSided<Mailboxes>, mpi::Communicator>("SHMEM");
  made.usual = false;
  made.candidate.unsupported_reason = mpi::detail::world_mismatch(
      comm, running, running ? shmem_my_pe() : 0, running ? shmem_n_pes() : 0);
  return made;
}

}  // namespace detail

/// While it lives, plans may use OpenSHMEM. It comes after MPI's start, and its end may end MPI
/// too.
class Runtime {
 public:
  /// Collective. It asks for the thread level that MPI has.
  explicit Runtime(mpi::Ownership ownership = mpi::Ownership::start)
      : owns_(ownership == mpi::Ownership::start) {
    if (owns_) {
      int level = MPI_THREAD_SINGLE;
      MPI_Query_thread(&level);
      const int wanted = level == MPI_THREAD_MULTIPLE     ? SHMEM_THREAD_MULTIPLE
                         : level == MPI_THREAD_SERIALIZED ? SHMEM_THREAD_SERIALIZED
                         : level == MPI_THREAD_FUNNELED   ? SHMEM_THREAD_FUNNELED
                                                          : SHMEM_THREAD_SINGLE;
      int granted = SHMEM_THREAD_SINGLE;
      if (shmem_init_thread(wanted, &granted) != 0)
        heddle::detail::fail("OpenSHMEM could not be started");
      detail::has_level_of_mpi = granted >= wanted;
    }
    detail::running = true;
  }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  ~Runtime() {
    detail::running = false;
    if (owns_) shmem_finalize();
  }

 private:
  bool owns_;
};

}  // namespace heddle::shmem
