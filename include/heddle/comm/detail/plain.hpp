// The transport that any communicator has.
#pragma once

#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/transport.hpp>

namespace heddle::comm::detail {

/// A buffer each way, for a transport that needs no more.
struct BufferPair {
  Memory::Buffer out, in;

  template <Communicator Comm>
  BufferPair(const Comm& comm, const Layout& layout, const Memory& memory) {
    together(comm, [&] {
      out = memory.allocate(layout.send * layout.item_bytes);
      in = memory.allocate(layout.receive * layout.item_bytes);
    });
  }
};

template <Communicator Comm>
class PlainTransport {
 public:
  PlainTransport(const Comm& comm, const Layout& layout, const Memory& memory)
      : comm_(comm),
        peers_(layout.peers),
        buffers_(comm, layout, memory),
        messages_(peers_.size()) {}

  std::byte* send_buffer() const { return buffers_.out.get(); }

  void start(std::int64_t item_bytes) {
    const auto part = [=](const Memory::Buffer& whole, std::int64_t at, std::int64_t count) {
      return std::span(whole.get() + at * item_bytes, count * item_bytes);
    };
    for (std::size_t n = 0; n < peers_.size(); ++n) {
      const Layout::Peer& peer = peers_[n];
      messages_[n] = {peer.rank, part(buffers_.out, peer.send_at, peer.send),
                      part(buffers_.in, peer.receive_at, peer.receive)};
    }
  }

  const std::byte* finish() const {
    comm_.exchange(messages_);
    return buffers_.in.get();
  }

 private:
  Comm comm_;
  std::vector<Layout::Peer> peers_;
  BufferPair buffers_;
  std::vector<Message> messages_;
};

/// A communicator whose namespace has a `transports(comm, memory)` has those instead.
template <Communicator Comm>
std::vector<TransportFactory<Comm>> transports_of(const Comm& comm,
                                                  [[maybe_unused]] const Memory& memory) {
  if constexpr (requires { transports(comm, memory); }) {
    return transports(comm, memory);
  } else {
    return {offer<PlainTransport<Comm>, Comm>("PLAIN")};
  }
}

}  // namespace heddle::comm::detail
