// A transport at work for an execution space: the order of packing, staging, fences and messages.
#pragma once

#include <exception>
#include <memory>
#include <tuple>

#include <heddle/comm/detail/plain.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::comm::detail {

/// All that an exchange needs of its execution space.
struct Place {
  using Copy = decltype(Memory::copy);
  Memory memory;
  Copy download, upload;  ///< queued too
  std::string name;
};

template <ExecutionSpace Space>
Place place_of(const Space& space) {
  Place place{{}, Memory().copy, Memory().copy, Space::name()};
  place.memory.fence = [space] { space.fence(); };
  if constexpr (!heddle::detail::on_host<Space>) {
    using Device = typename Space::memory_space;
    const auto copier = [space]<class To, class From>(To, From) {
      return [space](std::byte* to, const std::byte* from, std::int64_t bytes) {
        heddle::detail::copy_on(
            space, Kokkos::View<char*, To>(reinterpret_cast<char*>(to), bytes),
            Kokkos::View<const char*, From>(reinterpret_cast<const char*>(from), bytes));
      };
    };
    place.memory.on_device = true;
    place.memory.allocate = [space](std::int64_t bytes) {
      const auto array =
          heddle::detail::uninitialised<char>(space, "heddle::comm buffer", bytes + 1);
      return Memory::Buffer(reinterpret_cast<std::byte*>(array.data()), [array](std::byte*) {});
    };
    place.memory.copy = copier(Device(), Device());
    place.download = copier(Kokkos::HostSpace(), Device());
    place.upload = copier(Device(), Kokkos::HostSpace());
    place.memory.stream = heddle::detail::stream_of(space);
  }
  return place;
}

class Channel {
 public:
  /// Collective.
  template <Communicator Comm>
  Channel(const Comm& comm, const Layout& layout, const Place& place,
          const TransportFactory<Comm>& offer)
      : layout_(layout), place_(place), fenced_(offer.buffers != Buffers::stream) {
    const bool on_host = offer.buffers == Buffers::host;
    if (on_host && place.memory.on_device) staged_.emplace(comm, layout, place.memory);
    transport_ = offer.make(comm, layout, on_host ? Memory() : place.memory);
  }

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Freeing may be collective, and an exception may be this rank's alone. It then frees nothing,
  /// so that the rank lives to report its error.
  ~Channel() {
    if (std::uncaught_exceptions() > exceptions_) {
      std::ignore = transport_.release();
    } else {
      if (busy()) finish([](const std::byte*, int, int) {});
      place_.memory.fence();
    }
  }

  const Layout& layout() const { return layout_; }
  bool busy() const { return item_bytes_ > 0; }

  template <std::invocable<std::byte*, int, int> Pack>
  void start(std::int64_t item_bytes, const Pack& pack) {
    const auto prepare = [&](int first, int end) {
      std::byte* const to = transport_->send_buffer();
      pack(staged_ ? staged_->out.get() : to, first, end);
      if (staged_) stage(place_.download, to, staged_->out.get(), first, end, true);
      if (fenced_) place_.memory.fence();
    };
    item_bytes_ = item_bytes;
    if (!transport_->sends_singly) {
      prepare(0, peers());
      return transport_->start(item_bytes);
    }
    if (fenced_) place_.memory.fence();  // the last round's unpacking
    transport_->start(item_bytes);
    for (int n = 0; n < peers(); ++n) prepare(n, n + 1), transport_->send(n);
  }

  template <std::invocable<const std::byte*, int, int> Unpack>
  void finish(const Unpack& unpack) {
    const auto deliver = [&](const std::byte* from, int first, int end) {
      if (staged_)
        stage(place_.upload, staged_->in.get(), from, first, std::min(end, peers()), false);
      unpack(staged_ ? staged_->in.get() : from, first, end);
    };
    const int singly = transport_->arrives_singly ? peers() : 0;
    for (int count = 0; count < singly; ++count) {
      const auto [buffer, n] = transport_->next_arrival();
      deliver(buffer, n, n + 1);
    }
    deliver(transport_->finish(), singly, peers() + 1);
    item_bytes_ = 0;
  }

 private:
  int peers() const { return static_cast<int>(layout_.peers.size()); }

  void stage(const Place::Copy& copy, std::byte* to, const std::byte* from, int first, int end,
             bool sending) const {
    if (first >= end) return;
    const Layout::Peer &a = layout_.peers[first], &b = layout_.peers[end - 1];
    const std::int64_t at = (sending ? a.send_at : a.receive_at) * item_bytes_;
    const std::int64_t stop =
        (sending ? b.send_at + b.send : b.receive_at + b.receive) * item_bytes_;
    copy(to + at, from + at, stop - at);
  }

  Layout layout_;
  Place place_;
  bool fenced_;
  std::optional<BufferPair> staged_;
  std::unique_ptr<AnyTransport> transport_;
  std::int64_t item_bytes_ = 0;  ///< of the round under way
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace heddle::comm::detail
