// A window that stays locked, and on it the mailboxes of MPIRMA.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include <heddle/backends/mpi/node.hpp>
#include <heddle/backends/mpi/two_sided.hpp>
#include <heddle/comm/detail/one_sided.hpp>

namespace heddle::mpi::detail {

/// Its start and its end are collective.
class Window {
 public:
  /// Over the given memory, or if that is null over memory from MPI.
  Window(const Communicator& comm, std::int64_t bytes, std::byte* memory = nullptr)
      : data_(memory) {
    const WindowTurn turn(comm);
    const int status = memory
                           ? MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, comm.get(), &window_)
                           : MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm.get(),
                                              static_cast<void*>(&data_), &window_);
    comm::together(comm, [&] { succeed(status, "make a window"); });
    MPI_Win_set_errhandler(window_, MPI_ERRORS_RETURN);
    succeed(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_), "lock a window");
  }

  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  ~Window() {
    if (running()) MPI_Win_unlock_all(window_), MPI_Win_free(&window_);
  }

  MPI_Win get() const { return window_; }
  std::byte* data() const { return data_; }

  void flush(int rank) const { succeed(MPI_Win_flush(rank, window_), "flush"); }
  void flush_all() const { succeed(MPI_Win_flush_all(window_), "flush"); }

  /// Between this rank's own loads and stores, and what others put and get.
  void sync() const { succeed(MPI_Win_sync(window_), "synchronise a window"); }

 private:
  std::byte* data_;
  MPI_Win window_ = MPI_WIN_NULL;
};

/// The symmetric heaps of the ranks on other nodes.
struct FarHeaps {
  FarHeaps() = default;
  FarHeaps(const FarHeaps&) = delete;
  FarHeaps& operator=(const FarHeaps&) = delete;
  virtual ~FarHeaps() = default;

  /// Copies `out` to byte `at` of that rank's heap, or else from there. It is done on return.
  virtual void move(bool out, int rank, std::int64_t at, std::byte* local,
                    std::int64_t bytes) const = 0;

  /// As Window's.
  virtual void sync() const = 0;
};

class WindowHeaps final : public FarHeaps {
 public:
  WindowHeaps(const Communicator& comm, std::int64_t bytes, std::byte* memory)
      : window_(comm, bytes, memory) {}

  void move(bool out, int rank, std::int64_t at, std::byte* local,
            std::int64_t bytes) const override {
    constexpr std::int64_t piece = 1 << 30;
    for (std::int64_t done = 0; done < bytes; done += piece) {
      const int count = static_cast<int>(std::min(piece, bytes - done));
      const MPI_Win window = window_.get();
      succeed(
          out ? MPI_Put(local + done, count, MPI_BYTE, rank, at + done, count, MPI_BYTE, window)
              : MPI_Get(local + done, count, MPI_BYTE, rank, at + done, count, MPI_BYTE, window),
          out ? "put" : "get");
    }
    window_.flush(rank);
  }

  void sync() const override { window_.sync(); }

 private:
  Window window_;
};

/// Many an MPI moves one-sided data only while its target is inside a call.
inline void make_progress(const Communicator& comm) {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, Tag::never, comm.get(), &found, MPI_STATUS_IGNORE);
}

/// Only atomic operations touch the signals, which lie before the mailbox.
class RmaMailboxes {
 public:
  RmaMailboxes(const Communicator& comm, const Layout& layout, const Memory& memory, bool flush_all)
      : comm_(comm),
        peers_(layout.peers),
        flush_all_(flush_all),
        signal_bytes_((layout.most_peers / 16 + 1) * 128),
        seen_(peers_.size()),
        out_(
            comm::together(comm, [&] { return memory.allocate(layout.send * layout.item_bytes); })),
        window_(comm, signal_bytes_ + comm::detail::mailbox_bytes(layout)) {
    std::memset(window_.data(), 0, signal_bytes_);
    window_.sync();
    comm::detail::barrier(comm);
  }

  std::byte* outbox() const { return out_.get(); }
  std::byte* inbox() const { return window_.data() + signal_bytes_; }

  void put(const Layout::Peer& peer, std::int64_t at, const std::byte* from,
           std::int64_t bytes) const {
    const int count = static_cast<int>(bytes);
    succeed(MPI_Put(from, count, MPI_BYTE, peer.rank, signal_bytes_ + at, count, MPI_BYTE,
                    window_.get()),
            "put");
  }

  /// Puts are not ordered with anything, so a flush stands between them and their signal.
  void signal(std::int64_t round) const {
    if (peers_.empty()) return;
    if (flush_all_) window_.flush_all();
    for (const Layout::Peer& peer : peers_) {
      if (!flush_all_) window_.flush(peer.rank);
      succeed(MPI_Accumulate(&round, 1, MPI_INT64_T, peer.rank, 8 * peer.their_index, 1,
                             MPI_INT64_T, MPI_REPLACE, window_.get()),
              "signal");
      if (!flush_all_) window_.flush(peer.rank);
    }
    if (flush_all_) window_.flush_all();
  }

  void await(std::int64_t round) {
    if (peers_.empty()) return;
    const int count = static_cast<int>(seen_.size()), self = comm_.rank();
    for (;; make_progress(comm_)) {
      succeed(MPI_Get_accumulate(nullptr, 0, MPI_INT64_T, seen_.data(), count, MPI_INT64_T, self, 0,
                                 count, MPI_INT64_T, MPI_NO_OP, window_.get()),
              "read the signals");
      window_.flush(self);
      if (std::ranges::min(seen_) >= round) return window_.sync();
    }
  }

 private:
  Communicator comm_;
  std::vector<Layout::Peer> peers_;
  bool flush_all_;
  std::int64_t signal_bytes_;
  std::vector<std::int64_t> seen_;
  Memory::Buffer out_;
  Window window_;
};

}  // namespace heddle::mpi::detail
