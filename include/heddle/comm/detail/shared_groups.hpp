// Finds the ids that other ranks hold too. No rank sees more than its share of all ids.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <heddle/comm/communicator.hpp>
#include <heddle/comm/detail/groups.hpp>

namespace heddle::comm::detail {

/// Each rank sends its partial result for a shared id to every other holder. A slot is one such
/// value's place in the send buffer, and that of the peer's answer in the receive buffer.
struct SharedGroups {
  std::vector<bool> is_shared;  ///< by first point
  GroupList groups;
  std::vector<int> peers;
  std::vector<Local> peer_start;  ///< the first slot of each peer, then the number of slots
  GroupList slots;                ///< of each group, by ascending rank; this rank's is `none`

  template <Communicator Comm>
  SharedGroups(const Comm& comm, std::span<const std::int64_t> ids, const Copies& copies)
      : is_shared(ids.size()) {
    std::vector<Link> links;
    if (comm.size() > 1) links = find_links(comm, ids, copies);

    // Both ends order a message by id.
    std::ranges::sort(links, {}, [](const Link& l) { return std::array{l.peer, l.id}; });
    for (Local slot = 0; slot < links.size(); ++slot) {
      links[slot].slot = slot;
      if (!peers.empty() && peers.back() == links[slot].peer) continue;
      peers.push_back(static_cast<int>(links[slot].peer));
      peer_start.push_back(slot);
    }
    peer_start.push_back(static_cast<Local>(links.size()));

    std::ranges::sort(links, {}, [](const Link& l) { return std::array{l.first, l.peer}; });
    for (auto link = links.begin(); link != links.end();) {
      const std::int64_t first = link->first;
      is_shared[first] = true;
      groups.add(static_cast<Local>(first), copies, ids);
      const auto add_slots_below = [&](int rank) {
        for (; link != links.end() && link->first == first && link->peer < rank; ++link) {
          slots.points.push_back(link->slot);
        }
      };
      add_slots_below(comm.rank());
      slots.points.push_back(none);
      add_slots_below(comm.size());
      slots.start.push_back(static_cast<Local>(slots.points.size()));
    }
  }

 private:
  struct Link {
    std::int64_t id, first, peer;
    Local slot = 0;
  };

  /// Every id has a meeting rank, which learns its holders and tells each of the others.
  template <Communicator Comm>
  static std::vector<Link> find_links(const Comm& comm, std::span<const std::int64_t> ids,
                                      const Copies& copies) {
    Parcels claims(comm.size());
    for (Local p = 0; p < ids.size(); ++p) {
      if (!copies.is_first[p]) continue;
      const std::int64_t id = std::abs(ids[p]);
      auto& parcel =
          claims[(static_cast<std::uint64_t>(id) * 0x9E3779B97F4A7C15ULL >> 32) % comm.size()];
      parcel.insert(parcel.end(), {id, p});
    }

    std::vector<Link> holders;
    claims = comm.all_to_all(claims);
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (std::size_t n = 0; n < claims[rank].size(); n += 2) {
        holders.push_back({claims[rank][n], claims[rank][n + 1], rank});
      }
    }
    std::ranges::sort(holders, {}, &Link::id);
    Parcels news(comm.size());
    for (auto run = holders.begin(), end = run; run != holders.end(); run = end) {
      end = std::find_if(run, holders.end(), [&](const Link& l) { return l.id != run->id; });
      for (auto to = run; to != end; ++to) {
        for (auto other = run; other != end; ++other) {
          if (other != to)
            news[to->peer].insert(news[to->peer].end(), {to->id, to->first, other->peer});
        }
      }
    }

    std::vector<Link> links;
    for (const auto& parcel : comm.all_to_all(news)) {
      for (std::size_t n = 0; n < parcel.size(); n += 3) {
        links.push_back({parcel[n], parcel[n + 1], parcel[n + 2]});
      }
    }
    return links;
  }
};

}  // namespace heddle::comm::detail
