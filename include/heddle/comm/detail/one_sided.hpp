// The protocol of every transport that puts its messages into its peers' memory.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <thread>
#include <vector>

#include <heddle/comm/transport.hpp>

namespace heddle::comm::detail {

/// Waits until `done`. It gives up the core after a while, in case ranks share one.
template <std::predicate Done, std::invocable Idle>
void spin_until(const Done& done, const Idle& idle) {
  for (int tries = 0; !done(); tries += tries < 1000) {
    if (tries == 1000) idle(), std::this_thread::yield();
  }
}

/// Of a mailbox, which holds two rounds.
inline std::int64_t mailbox_bytes(const Layout& layout) {
  return 2 * layout.most_items * layout.item_bytes;
}

/// Each rank's mailbox, with a signal for each of its peers. A signal counts rounds from 1.
template <class W>
concept Mailboxes = requires(W& boxes, const Layout::Peer& peer, std::int64_t n, std::byte* from) {
  { boxes.outbox() } -> std::same_as<std::byte*>;
  { boxes.inbox() } -> std::same_as<std::byte*>;
  boxes.put(peer, n, from, n);  // to a byte of its mailbox, so many bytes
  boxes.signal(n);              // all peers, once the puts are there
  boxes.await(n);  // all peers' signals of that round or a later one; the outbox is then free
};

/// Rounds take turns in the two halves of a mailbox, and so need no acknowledgement. A rank writes
/// round r + 2 only after each peer's signal of round r + 1, whose start ended that peer's use of
/// r.
template <Mailboxes W>
class OneSided {
 public:
  template <Communicator Comm, std::copy_constructible... More>
  OneSided(const Comm& comm, const Layout& layout, const Memory& memory, const More&... more)
      : boxes_(comm, layout, memory, more...),
        peers_(layout.peers),
        half_(mailbox_bytes(layout) / 2) {}

  std::byte* send_buffer() { return boxes_.outbox(); }

  void start(std::int64_t item_bytes) {
    ++round_;
    for (const Layout::Peer& peer : peers_) {
      if (peer.send == 0) continue;
      boxes_.put(peer, round_ % 2 * half_ + peer.their_receive_at * item_bytes,
                 boxes_.outbox() + peer.send_at * item_bytes, peer.send * item_bytes);
    }
    boxes_.signal(round_);
  }

  /// A library's wait may be a plain spin, as Open MPI's OpenSHMEM's is. On Arm or POWER, only the
  /// fence then keeps the loads of the messages behind those of the signals.
  const std::byte* finish() {
    boxes_.await(round_);
    std::atomic_thread_fence(std::memory_order_acquire);
    return boxes_.inbox() + round_ % 2 * half_;
  }

 private:
  W boxes_;
  std::vector<Layout::Peer> peers_;
  std::int64_t half_, round_ = 0;
};

}  // namespace heddle::comm::detail
