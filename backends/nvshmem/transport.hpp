// NVSHMEM 3, through its host library: puts and signals on the space's stream. Link
// heddle::nvshmem.
#pragma once

#include <nvshmem_host.h>

#include <vector>

#include <heddle/backends/mpi/two_sided.hpp>
#include <heddle/backends/mpi/world.hpp>
#include <heddle/comm/detail/one_sided.hpp>

namespace heddle::nvshmem {
namespace detail {

using comm::Layout;

inline bool running() {
  const int status = nvshmemx_init_status();
  return status >= NVSHMEM_STATUS_IS_INITIALIZED && status != NVSHMEM_STATUS_INVALID;
}

/// The outbox is symmetric too, since a network may read only registered memory.
class Mailboxes {
 public:
  Mailboxes(const mpi::Communicator& comm, const Layout& layout, const comm::Memory& memory)
      : peers_(layout.peers),
        stream_(static_cast<cudaStream_t>(memory.stream)),
        signal_bytes_((layout.most_peers / 16 + 1) * 128),
        half_(comm::detail::mailbox_bytes(layout) / 2),
        all_(static_cast<std::byte*>(nvshmem_calloc(signal_bytes_ + 3 * half_, 1))) {
    comm::together(comm, [&] {
      if (!all_) heddle::detail::fail("NVSHMEM's heap is full, so raise NVSHMEM_SYMMETRIC_SIZE");
    });
  }

  Mailboxes(const Mailboxes&) = delete;
  Mailboxes& operator=(const Mailboxes&) = delete;

  ~Mailboxes() {
    if (running()) nvshmem_free(all_);
  }

  std::byte* inbox() const { return all_ + signal_bytes_; }
  std::byte* outbox() const { return inbox() + 2 * half_; }

  /// Its signal follows its data, and the stream goes on once the outbox is free.
  void put(const Layout::Peer& peer, std::int64_t at, const std::byte* from,
           std::int64_t bytes) const {
    nvshmemx_putmem_signal_on_stream(inbox() + at, from, bytes, signals() + peer.their_index,
                                     round_ + 1, NVSHMEM_SIGNAL_SET, peer.rank, stream_);
  }

  /// For the peers that get no data.
  void signal(std::int64_t round) {
    round_ = round;
    for (const Layout::Peer& peer : peers_) {
      if (peer.send == 0)
        nvshmemx_signal_op_on_stream(signals() + peer.their_index, round, NVSHMEM_SIGNAL_SET,
                                     peer.rank, stream_);
    }
  }

  void await(std::int64_t round) const {
    for (std::size_t n = 0; n < peers_.size(); ++n)
      nvshmemx_signal_wait_until_on_stream(signals() + n, NVSHMEM_CMP_GE, round, stream_);
    nvshmemx_quiet_on_stream(stream_);  // or the next round's signal could overtake this one's
  }

 private:
  std::uint64_t* signals() const { return reinterpret_cast<std::uint64_t*>(all_); }

  std::vector<Layout::Peer> peers_;
  cudaStream_t stream_;
  std::int64_t signal_bytes_, half_, round_ = 0;
  std::byte* all_;
};

inline comm::TransportFactory<mpi::Communicator> offer(const mpi::Communicator& comm,
                                                       const comm::Memory& memory) {
  auto made = comm::offer<comm::detail::OneSided<Mailboxes>, mpi::Communicator>(
      "NVSHMEM", comm::Buffers::stream);
  const bool runs = running();
  made.usual = false;
  made.candidate.unsupported_reason = mpi::detail::world_mismatch(
      comm, runs, runs ? nvshmem_my_pe() : 0, runs ? nvshmem_n_pes() : 0);
  if (!memory.on_device) made.candidate.unsupported_reason = "it needs a GPU's execution space";
  return made;
}

}  // namespace detail

/// Starts NVSHMEM on all ranks, after MPI and Kokkos. A program that starts it itself needs none.
class Runtime {
 public:
  /// Collective.
  Runtime() {
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    attributes.mpi_comm = &world_;
    if (nvshmemx_hostlib_init_attr(NVSHMEMX_INIT_WITH_MPI_COMM, &attributes) != 0)
      heddle::detail::fail("NVSHMEM could not be started");
  }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { nvshmemx_hostlib_finalize(); }

 private:
  MPI_Comm world_ = MPI_COMM_WORLD;
};

}  // namespace heddle::nvshmem
