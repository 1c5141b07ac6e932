#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace heddle::comm {

enum class Op { add, mul, min, max };

/// Words for some ranks, or from some ranks.
using Parcels = std::map<int, std::vector<std::int64_t>>;

/// Two buffers in host memory: one goes to a peer, and the other comes from it.
struct Message {
  int peer;
  std::span<const std::byte> send;
  std::span<std::byte> receive;
};

/// The processes that share a problem. Every rank makes the same calls in the same order. If it has
/// a `duplicate()`, each plan works on a duplicate of its own.
template <class C>
concept Communicator =
    std::copyable<C> && requires(const C& comm, std::span<double> values, Op op,
                                 const Parcels& parcels, std::span<const Message> messages) {
      { comm.rank() } -> std::convertible_to<int>;
      { comm.size() } -> std::convertible_to<int>;
      comm.all_reduce(values, op);  // in place; every rank gets the same bits
      { comm.all_to_all(parcels) } -> std::same_as<Parcels>;  // for set-up
      comm.exchange(messages);  // returns when all have arrived; peers list each other
    };

/// One process on its own.
struct SingleProcess {
  int rank() const { return 0; }
  int size() const { return 1; }
  void all_reduce(std::span<double>, Op) const {}
  Parcels all_to_all(const Parcels& parcels) const { return parcels; }
  void exchange(std::span<const Message> messages) const {
    for (const Message& message : messages)
      std::ranges::copy(message.send, message.receive.begin());
  }
};

}  // namespace heddle::comm
