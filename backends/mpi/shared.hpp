// SHM: a rank reads the send buffers of its node's peers where they lie. Other peers go by MPI.
#pragma once

#include <atomic>
#include <cstring>
#include <vector>

#include <heddle/backends/mpi/segments.hpp>
#include <heddle/backends/mpi/window.hpp>
#include <heddle/comm/detail/first_fit.hpp>

namespace heddle::mpi::detail {

/// A segment holds the number of its last round, and two send buffers that take turns. A rank packs
/// round r + 2 only after each peer has started r + 1, and so has read r.
class SharedBuffers {
 public:
  SharedBuffers(const Communicator& comm, const Layout& layout, const Memory& memory)
      : comm_(comm),
        most_bytes_(layout.item_bytes),
        own_items_(layout.send),
        in_(comm::together(comm,
                           [&] {
                             comm::detail::FirstFit(comm::detail::shared_heap_bytes())
                                 .take(buffer_at(2, own_items_));
                             return memory.allocate(layout.receive * layout.item_bytes);
                           })),
        segments_(comm, buffer_at(2, own_items_),
                  [&](int rank) {
                    return std::ranges::binary_search(layout.peers, rank, {}, &Layout::Peer::rank);
                  }),
        own_(segments_.of(comm.rank())),
        far_(comm, sort_out(layout)) {}

  std::byte* send_buffer() const { return own_ + buffer_at((round_ + 1) % 2, own_items_); }

  void start(std::int64_t item_bytes) {
    const std::byte* const out = send_buffer();
    item_bytes_ = item_bytes;
    last_round(own_).store(++round_, std::memory_order_release);
    far_.receive_all(in_.get(), item_bytes);
    for (int n = 0; n < far_.size(); ++n) far_.send(out, n);
  }

  const std::byte* finish() {
    for (const auto& [peer, segment] : near_) {
      const auto theirs = last_round(segment);
      comm::detail::spin_until([&] { return theirs.load(std::memory_order_acquire) >= round_; },
                               [&] { make_progress(comm_); });
      std::memcpy(
          in_.get() + peer.receive_at * item_bytes_,
          segment + buffer_at(round_ % 2, peer.their_send) + peer.their_send_at * item_bytes_,
          peer.receive * item_bytes_);
    }
    far_.finish();
    return in_.get();
  }

 private:
  static_assert(std::atomic_ref<std::int64_t>::is_always_lock_free,
                "it must work between processes");

  static std::atomic_ref<std::int64_t> last_round(std::byte* segment) {
    return std::atomic_ref(*reinterpret_cast<std::int64_t*>(segment));
  }

  /// Nothing shares a cache line.
  std::int64_t buffer_at(std::int64_t which, std::int64_t items) const {
    return 128 + which * ((items * most_bytes_ + 127) / 128 * 128);
  }

  /// Keeps the near peers, and returns the far ones.
  std::vector<Layout::Peer> sort_out(const Layout& layout) {
    std::vector<Layout::Peer> far;
    for (const Layout::Peer& peer : layout.peers) {
      if (std::byte* const segment = segments_.of(peer.rank)) {
        near_.emplace_back(peer, segment);
      } else {
        far.push_back(peer);
      }
    }
    return far;
  }

  Communicator comm_;
  std::int64_t most_bytes_, own_items_, item_bytes_ = 0, round_ = 0;
  Memory::Buffer in_;
  Segments segments_;
  std::byte* own_;
  std::vector<std::pair<Layout::Peer, std::byte*>> near_;
  Posts far_;
};

}  // namespace heddle::mpi::detail
