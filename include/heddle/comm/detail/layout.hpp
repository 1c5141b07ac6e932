// From each rank's neighbours to a layout on which all agree.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/transport.hpp>

namespace heddle::comm::detail {

/// MPI counts bytes in an int.
inline constexpr std::int64_t max_buffer_bytes = std::numeric_limits<int>::max();

inline Layout local_layout(std::span<const Neighbour> neighbours, int rank, int ranks) {
  Layout layout;
  for (const Neighbour& one : neighbours) {
    const int least = layout.peers.empty() ? 0 : layout.peers.back().rank + 1;
    if (one.rank < least || one.rank >= ranks || one.rank == rank) {
      heddle::detail::fail("neighbours must be other ranks below ", ranks,
                           " in rising order, but hold ", one.rank);
    }
    if (std::min(one.send, one.receive) < 0 || std::max(one.send, one.receive) > max_buffer_bytes) {
      heddle::detail::fail("a message must have from 0 to ", max_buffer_bytes,
                           " items, but those of rank ", one.rank, " have ", one.send, " and ",
                           one.receive);
    }
    layout.peers.push_back({one, layout.send, layout.receive});
    layout.send += one.send, layout.receive += one.receive;
  }
  return layout;
}

/// Collective. It has no size of item yet.
template <Communicator Comm>
Layout agree_on_layout(const Comm& comm, std::span<const Neighbour> neighbours) {
  Layout layout =
      together(comm, [&] { return local_layout(neighbours, comm.rank(), comm.size()); });
  Parcels cards;
  for (const Layout::Peer& peer : layout.peers) {
    cards[peer.rank] = {peer.send,    peer.receive,    &peer - layout.peers.data(),
                        peer.send_at, peer.receive_at, layout.send};
  }
  cards = comm.all_to_all(cards);
  together(comm, [&] {
    for (Layout::Peer& peer : layout.peers) {
      const auto& card = cards[peer.rank];
      if (card.empty()) heddle::detail::fail("neighbour ", peer.rank, " does not list this rank");
      if (card[0] != peer.receive) {
        heddle::detail::fail("neighbour ", peer.rank, " sends ", card[0], " items, but ",
                             peer.receive, " are expected");
      }
      peer.their_index = card[2], peer.their_send_at = card[3];
      peer.their_receive_at = card[4], peer.their_send = card[5];
    }
  });
  std::array most{static_cast<double>(std::max(layout.send, layout.receive)),
                  static_cast<double>(layout.peers.size())};
  comm.all_reduce(most, Op::max);
  layout.most_items = static_cast<std::int64_t>(most[0]);
  layout.most_peers = static_cast<std::int64_t>(most[1]);
  return layout;
}

/// For items of this size. It throws on all ranks or none.
inline Layout widened(Layout layout, std::int64_t item_bytes) {
  if (item_bytes < 1 ||
      item_bytes + 7 > max_buffer_bytes / std::max<std::int64_t>(layout.most_items, 1)) {
    heddle::detail::fail("a rank may exchange from 1 byte an item to ", max_buffer_bytes,
                         " bytes a round, but one has ", layout.most_items, " items of ",
                         item_bytes, " bytes");
  }
  layout.item_bytes = (item_bytes + 7) / 8 * 8;
  return layout;
}

}  // namespace heddle::comm::detail
