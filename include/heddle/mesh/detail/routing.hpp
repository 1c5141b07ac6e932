// Records of a mesh, on their way between ranks.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/mesh/detail/packing.hpp>

namespace heddle::mesh::detail {

/// Lists for some ranks, or from some ranks.
template <std::copyable T>
using Mail = std::map<int, std::vector<T>>;

/// Collective.
template <comm::Communicator Comm, std::copyable T>
Mail<T> deliver(const Comm& comm, Mail<T> mail) {
  comm::Parcels parcels = comm.all_to_all(comm::together(comm, [&] {
    comm::Parcels packed;
    for (auto& [rank, list] : mail) packed[rank] = pack(std::move(list));
    return packed;
  }));
  comm::together(comm, [&] {
    mail.clear();
    for (auto& [rank, words] : parcels) mail[rank] = unpack<std::vector<T>>(std::move(words));
  });
  return mail;
}

/// Collective. What arrives as one list, in the order of its senders.
template <comm::Communicator Comm, std::copyable T>
std::vector<T> collect(const Comm& comm, Mail<T> mail) {
  std::vector<T> all;
  for (auto& [rank, list] : deliver(comm, std::move(mail))) {
    for (T& item : std::exchange(list, {})) all.push_back(std::move(item));
  }
  return all;
}

/// Collective. Rank 0's value, as a sum with zeros. A double holds half of a word exactly.
template <comm::Communicator Comm, std::copyable T>
T broadcast(const Comm& comm, T value) {
  std::vector<std::int64_t> words;
  if (comm.rank() == 0) words = pack(std::move(value));
  words.resize(comm::all_reduce(comm, static_cast<double>(words.size()), comm::Op::max));
  std::vector<double> halves;
  for (const std::int64_t word : words)
    halves.insert(halves.end(),
                  {static_cast<double>(word >> 32), static_cast<double>(word & 0xFFFFFFFF)});
  comm.all_reduce(halves, comm::Op::add);
  for (std::size_t n = 0; n < words.size(); ++n)
    words[n] = static_cast<std::int64_t>(halves[2 * n]) << 32 |
               static_cast<std::int64_t>(halves[2 * n + 1]);
  return unpack<T>(std::move(words));
}

}  // namespace heddle::mesh::detail
