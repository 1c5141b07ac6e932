// Pieces on their way between the blocks of several ranks.
#pragma once

#include <map>
#include <optional>

#include <heddle/comm/exchange.hpp>
#include <heddle/flow/detail/pieces.hpp>
#include <heddle/flow/octree.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// The sender averages or refines, so a message holds just the cells that its receiver wants.
template <ExecutionSpace Space, Real T, comm::Communicator Comm>
class Transfer {
 public:
  /// Collective. The pieces name leaves of the two trees. Both ends of a piece list it, and in the
  /// same order among their common ones.
  Transfer(const Space& space, const Comm& comm, const Octree& source, const Octree& target,
           const std::vector<Piece>& pieces, comm::ExchangeOptions<Comm> options)
      : space_(space), cells_(source.domain().block.cells) {
    const int rank = comm.rank();
    std::vector<Piece> local, sent, received;
    std::map<int, std::pair<std::vector<Piece>, std::vector<Piece>>> peers;
    for (Piece piece : pieces) {
      const int from = source.owner(piece.from.block), to = target.owner(piece.to.block);
      if (from != rank && to != rank) continue;
      piece.from.block -= source.first(from), piece.to.block -= target.first(to);
      add_in_parts(from == to ? local : from == rank ? peers[to].first : peers[from].second, piece);
    }
    std::vector<comm::Neighbour> neighbours;
    std::int64_t out = 0, in = 0;
    for (const auto& [peer, lists] : peers) {
      const std::int64_t out_before = out, in_before = in;
      for (Piece piece : lists.first) {
        piece.to.block = -1, piece.item = out, out += BlockShape{piece.size}.size();
        sent.push_back(piece);
      }
      for (Piece piece : lists.second) {
        piece.kind = Piece::Kind::copy;
        piece.from.block = -1, piece.item = in, in += BlockShape{piece.size}.size();
        received.push_back(piece);
      }
      neighbours.push_back({peer, out - out_before, in - in_before});
      sent_ends_.push_back(std::ssize(sent)), received_ends_.push_back(std::ssize(received));
    }
    received_ends_.push_back(std::ssize(received));  // for the index past the last peer
    local_ = listed(space, local), sent_ = listed(space, sent), received_ = listed(space, received);
    options.item_bytes = item_bytes;
    if (comm.size() > 1) exchange_.emplace(space, neighbours, comm, options);
  }

  /// Sends, and then fills the pieces that stay on this rank.
  void start(const Field<const T>& from, const Field<T>& to) const {
    if (exchange_) {
      exchange_->start(item_bytes, [&](std::byte* buffer, int first, int end) {
        fill(space_, sent_.data() + sent_ends_[first], sent_ends_[end] - sent_ends_[first], from,
             Field<T>{reinterpret_cast<T*>(buffer)}, cells_);
      });
    }
    fill(space_, local_.data(), std::ssize(local_), from, to, cells_);
  }

  void finish(const Field<T>& to) const {
    if (!exchange_) return;
    exchange_->finish([&](const std::byte* buffer, int first, int end) {
      fill(space_, received_.data() + received_ends_[first],
           received_ends_[end] - received_ends_[first],
           Field<const T>{reinterpret_cast<const T*>(buffer)}, to, cells_);
    });
  }

  std::string transport() const { return exchange_ ? exchange_->transport() : "none"; }

 private:
  static constexpr std::int64_t item_bytes = variables * sizeof(T);

  Space space_;
  Triple<int> cells_;
  Array<Space, Piece> local_, sent_, received_;
  std::vector<std::int64_t> sent_ends_{0}, received_ends_{0};
  std::optional<comm::Exchange<Comm>> exchange_;
};

template <ExecutionSpace Space, Real T, comm::Communicator Comm>
void check_part(const Grid<Space, T>& grid, const Octree& tree, const Comm& comm) {
  comm::together(comm, [&] {
    if (tree.ranks() != comm.size())
      fail("the octree must be shared among ", comm.size(), " ranks, but is among ", tree.ranks());
    const int blocks = tree.first(comm.rank() + 1) - tree.first(comm.rank());
    if (grid.blocks() != blocks || grid.shape() != tree.domain().block)
      fail("the grid must have this rank's ", blocks,
           " blocks of the octree, in their shape, but has ", grid.blocks());
  });
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
