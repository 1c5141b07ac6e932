// What a transport is: a way to exchange packed buffers with a list of peers.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <heddle/comm/communicator.hpp>
#include <heddle/tune/candidate.hpp>

namespace heddle::comm {

/// The items that go to a peer in each round, and those that come from it. Peers list each other.
struct Neighbour {
  int rank;
  std::int64_t send, receive;
};

/// Where the messages lie. A buffer holds them end to end, in the order of the peers. All places
/// count items, whose size is given for each round.
struct Layout {
  struct Peer : Neighbour {
    std::int64_t send_at = 0, receive_at = 0;
    /// For transports that reach into the peer's memory: this rank's place in the peer's list and
    /// in its buffers, and the length of its send buffer.
    std::int64_t their_index = 0, their_send_at = 0, their_receive_at = 0, their_send = 0;
  };

  std::vector<Peer> peers;
  std::int64_t send = 0, receive = 0;           ///< the lengths of the buffers
  std::int64_t most_items = 0, most_peers = 0;  ///< in any rank's buffer, and in any rank's list
  std::int64_t item_bytes = 0;                  ///< the most in any round; a multiple of 8
};

/// The memory that a transport's buffers are in.
struct Memory {
  using Buffer = std::shared_ptr<std::byte[]>;

  bool on_device = false;
  void* stream = nullptr;  ///< of CUDA or HIP
  std::function<Buffer(std::int64_t bytes)> allocate = [](std::int64_t bytes) {
    return Buffer(std::make_unique_for_overwrite<std::byte[]>(bytes));
  };
  /// Queues a copy within this memory.
  std::function<void(std::byte* to, const std::byte* from, std::int64_t bytes)> copy =
      [](std::byte* to, const std::byte* from, std::int64_t bytes) {
        std::memcpy(to, from, bytes);
      };
  std::function<void()> fence = [] {};
};

/// All ranks build one together, from (communicator, Layout, Memory), and it throws on all or none.
/// In each round, all of them pack `send_buffer()`, call `start` and then `finish`. That returns
/// the receive buffer, which must hold until the next `start`.
template <class X>
concept Transport = requires(X& x, std::int64_t item_bytes) {
  { x.send_buffer() } -> std::same_as<std::byte*>;
  x.start(item_bytes);
  { x.finish() } -> std::same_as<const std::byte*>;
};

/// One that may overlap its messages with their packing. If it `sends_singly`, then `start` sends
/// nothing, and `send(n)` follows once peer n's message is packed. If it `arrives_singly`, then
/// `next_arrival`, which gives the receive buffer and a peer's index, is called once for each peer
/// before `finish`.
template <class X>
concept PiecewiseTransport = Transport<X> && requires(X& x, int n) {
  { x.sends_singly() } -> std::same_as<bool>;
  { x.arrives_singly() } -> std::same_as<bool>;
  x.send(n);
  { x.next_arrival() } -> std::same_as<std::pair<const std::byte*, int>>;
};

/// Where a transport's buffers are.
enum class Buffers {
  host,    ///< a device's data is staged through them
  device,  ///< in the plan's space, which is idle when `start` is called
  stream   ///< the same, but the transport queues its work on the space's stream
};

namespace detail {

struct AnyTransport {
  AnyTransport() = default;
  AnyTransport(const AnyTransport&) = delete;
  AnyTransport& operator=(const AnyTransport&) = delete;
  virtual ~AnyTransport() = default;

  virtual std::byte* send_buffer() = 0;
  virtual void start(std::int64_t item_bytes) = 0;
  virtual void send(int n) = 0;
  virtual std::pair<const std::byte*, int> next_arrival() = 0;
  virtual const std::byte* finish() = 0;

  bool sends_singly = false, arrives_singly = false;
};

template <Transport X>
struct Held final : AnyTransport {
  X x;

  template <std::copy_constructible... Arguments>
  explicit Held(const Arguments&... arguments) : x(arguments...) {
    if constexpr (PiecewiseTransport<X>)
      sends_singly = x.sends_singly(), arrives_singly = x.arrives_singly();
  }

  std::byte* send_buffer() override { return x.send_buffer(); }
  void start(std::int64_t item_bytes) override { x.start(item_bytes); }
  const std::byte* finish() override { return x.finish(); }

  void send([[maybe_unused]] int n) override {
    if constexpr (PiecewiseTransport<X>) x.send(n);
  }

  std::pair<const std::byte*, int> next_arrival() override {
    if constexpr (PiecewiseTransport<X>) {
      return x.next_arrival();
    } else {
      return {};
    }
  }
};

}  // namespace detail

/// A transport as a candidate of a plan's search.
template <Communicator Comm>
struct TransportFactory {
  tune::Candidate candidate;  ///< its formulation is the name that settings use
  Buffers buffers = Buffers::host;
  bool usual = true;  ///< whether it is searched without being named
  std::function<std::unique_ptr<detail::AnyTransport>(const Comm&, const Layout&, const Memory&)>
      make;
};

/// `more` goes to the transport's constructor, after the usual three.
template <Transport X, Communicator Comm, std::copy_constructible... More>
  requires std::constructible_from<X, const Comm&, const Layout&, const Memory&, const More&...>
TransportFactory<Comm> offer(const std::string& name, Buffers buffers = Buffers::host,
                             const More&... more) {
  return {{name}, buffers, true, [=](const Comm& comm, const Layout& layout, const Memory& memory) {
            return std::make_unique<detail::Held<X>>(comm, layout, memory, more...);
          }};
}

}  // namespace heddle::comm
