// Finds the ids that other ranks hold too. No rank sees more than its share of all ids.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/detail/groups.hpp>
#include <heddle/comm/transport.hpp>

namespace heddle::comm::detail {

/// An id that this rank shares with a peer.
struct Link {
  std::int64_t id, first, peer;  ///< `first` is the id's first point here
  Local slot = 0;
};

inline Parcels claims_of(std::span<const std::int64_t> ids, const Copies& copies, int ranks) {
  Parcels claims;
  std::vector<std::int64_t>* parcel = nullptr;
  std::uint64_t last_run = 0;
  for (Local p = 0; p < ids.size(); ++p) {
    if (!copies.is_first[p]) continue;
    const std::int64_t id = std::abs(ids[p]);
    const std::uint64_t run = id >> 6;  // neighbouring ids meet at one rank
    if (!parcel || run != last_run)
      parcel = &claims[static_cast<int>((run * 0x9E3779B97F4A7C15ULL >> 32) % ranks)];
    last_run = run;
    parcel->insert(parcel->end(), {id, p});
  }
  return claims;
}

/// Tells each holder of an id of the others.
inline Parcels news_of(Parcels claims) {
  std::vector<Link> holders;
  for (auto& [rank, words] : claims) {
    for (std::size_t n = 0; n < words.size(); n += 2)
      holders.push_back({words[n], words[n + 1], rank});
    words = std::vector<std::int64_t>();
  }
  std::ranges::sort(holders, {}, &Link::id);
  Parcels news;
  for (auto run = holders.begin(), end = run; run != holders.end(); run = end) {
    end = std::find_if(run, holders.end(), [&](const Link& l) { return l.id != run->id; });
    for (auto to = run; to != end && end - run > 1; ++to) {
      auto& words = news[static_cast<int>(to->peer)];
      for (auto other = run; other != end; ++other) {
        if (other != to) words.insert(words.end(), {to->id, to->first, other->peer});
      }
    }
  }
  return news;
}

/// Collective. Every id has a meeting rank, which learns its holders.
template <Communicator Comm>
Parcels find_links(const Comm& comm, std::span<const std::int64_t> ids, const Copies& copies) {
  if (comm.size() == 1) return {};
  Parcels claims =
      comm.all_to_all(together(comm, [&] { return claims_of(ids, copies, comm.size()); }));
  return comm.all_to_all(together(comm, [&] { return news_of(std::move(claims)); }));
}

/// Each rank sends its partial result for a shared id to every other holder. A slot is one such
/// value's place in the send buffer, and that of the peer's answer in the receive buffer.
struct SharedGroups {
  std::vector<bool> is_shared;  ///< by first point
  GroupList groups;
  GroupList slots;  ///< of each group, by ascending rank; this rank's is `none`
  std::vector<Neighbour> neighbours;

  /// The group of each slot, and after the slots each group that has several.
  std::vector<Local> group_of;
  /// For each slot the commonest case: its group's only point, if that has a positive id and the
  /// group no other slot. Else `none`.
  std::vector<Local> lone;
  Local slots_below = 0;  ///< those of lower ranks

  SharedGroups(int rank, std::span<const std::int64_t> ids, const Copies& copies,
               const Parcels& news)
      : is_shared(ids.size()) {
    std::vector<Link> links;
    for (const auto& [from, words] : news) {
      for (std::size_t n = 0; n < words.size(); n += 3)
        links.push_back({words[n], words[n + 1], words[n + 2]});
    }

    // Both ends order a message by id.
    std::ranges::sort(links, {}, [](const Link& l) { return std::array{l.peer, l.id}; });
    for (Local slot = 0; slot < links.size(); ++slot) {
      const int peer = static_cast<int>(links[slot].peer);
      if (neighbours.empty() || neighbours.back().rank != peer) neighbours.push_back({peer, 0, 0});
      ++neighbours.back().send, ++neighbours.back().receive;
      links[slot].slot = slot, slots_below += peer < rank;
    }

    group_of.resize(links.size()), lone.resize(links.size(), none);
    std::ranges::sort(links, {}, [](const Link& l) { return std::array{l.first, l.peer}; });
    for (auto run = links.begin(), end = run; run != links.end(); run = end) {
      end = std::find_if(run, links.end(), [&](const Link& l) { return l.first != run->first; });
      const auto first = static_cast<Local>(run->first);
      const auto above = std::find_if(run, end, [&](const Link& l) { return l.peer > rank; });
      for (auto link = run; link != end; ++link) {
        if (link == above) slots.points.push_back(none);
        slots.points.push_back(link->slot);
        group_of[link->slot] = groups.size();
      }
      if (above == end) slots.points.push_back(none);
      slots.start.push_back(static_cast<Local>(slots.points.size()));
      if (end - run > 1) group_of.push_back(groups.size());
      if (end - run == 1 && copies.next[first] == none && ids[first] > 0) lone[run->slot] = first;
      is_shared[first] = true;
      groups.add(first, copies, ids);
    }
  }
};

}  // namespace heddle::comm::detail
