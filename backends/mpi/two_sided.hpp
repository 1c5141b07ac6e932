// Transports of plain messages: one for each peer, or a neighbourhood collective.
#pragma once

#include <utility>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>
#include <heddle/comm/detail/plain.hpp>

namespace heddle::mpi::detail {

using comm::Layout;
using comm::Memory;

/// A round's messages to and from some peers. Even an empty one is sent, so that no rank gets more
/// than a round ahead of a peer.
class Posts {
 public:
  Posts(Communicator comm, std::vector<Layout::Peer> peers)
      : comm_(std::move(comm)),
        peers_(std::move(peers)),
        sends_(peers_.size(), MPI_REQUEST_NULL),
        receives_(sends_) {}

  int size() const { return static_cast<int>(peers_.size()); }

  void receive_all(std::byte* buffer, std::int64_t item_bytes) {
    item_bytes_ = item_bytes;
    for (int n = 0; n < size(); ++n) {
      const Layout::Peer& peer = peers_[n];
      succeed(MPI_Irecv(buffer + peer.receive_at * item_bytes,
                        static_cast<int>(peer.receive * item_bytes), MPI_BYTE, peer.rank,
                        Tag::round, comm_.get(), &receives_[n]),
              "post a receive");
    }
  }

  void send(const std::byte* buffer, int n) {
    const Layout::Peer& peer = peers_[n];
    succeed(
        MPI_Isend(buffer + peer.send_at * item_bytes_, static_cast<int>(peer.send * item_bytes_),
                  MPI_BYTE, peer.rank, Tag::round, comm_.get(), &sends_[n]),
        "post a send");
  }

  int next_arrival() {
    int n = 0;
    succeed(MPI_Waitany(size(), receives_.data(), &n, MPI_STATUS_IGNORE), "receive");
    return n;
  }

  void finish() {
    if (size() > 0) wait_all(receives_), wait_all(sends_);
  }

 private:
  Communicator comm_;
  std::vector<Layout::Peer> peers_;
  std::vector<MPI_Request> sends_, receives_;
  std::int64_t item_bytes_ = 0;
};

/// MPI, and on a device's memory MPIGPU. The strategy is that of HEDDLE_GS_STRTGY.
class PointToPoint {
 public:
  PointToPoint(const Communicator& comm, const Layout& layout, const Memory& memory, int strategy)
      : buffers_(comm, layout, memory), posts_(comm, layout.peers), strategy_(strategy) {}

  bool sends_singly() const { return strategy_ % 2 == 0; }
  bool arrives_singly() const { return strategy_ > 2; }
  std::byte* send_buffer() const { return buffers_.out.get(); }

  void start(std::int64_t item_bytes) {
    posts_.receive_all(buffers_.in.get(), item_bytes);
    for (int n = 0; !sends_singly() && n < posts_.size(); ++n) send(n);
  }

  void send(int n) { posts_.send(buffers_.out.get(), n); }
  std::pair<const std::byte*, int> next_arrival() {
    return {buffers_.in.get(), posts_.next_arrival()};
  }

  const std::byte* finish() {
    posts_.finish();
    return buffers_.in.get();
  }

 private:
  comm::detail::BufferPair buffers_;
  Posts posts_;
  int strategy_;
};

/// NEIGHBOUR
class Neighbourhood {
 public:
  Neighbourhood(const Communicator& comm, const Layout& layout, const Memory& memory)
      : buffers_(comm, layout, memory), peers_(layout.peers), graph_(graph_of(comm, layout)) {
    for (auto& column : table_) column.resize(peers_.size() + 1);  // never null
  }

  std::byte* send_buffer() const { return buffers_.out.get(); }

  /// The table must not change while the collective runs.
  void start(std::int64_t item_bytes) {
    for (std::size_t n = 0; n < peers_.size(); ++n) {
      const std::array items{peers_[n].send, peers_[n].send_at, peers_[n].receive,
                             peers_[n].receive_at};
      for (int c = 0; c < 4; ++c) table_[c][n] = static_cast<int>(items[c] * item_bytes);
    }
    succeed(MPI_Ineighbor_alltoallv(buffers_.out.get(), table_[0].data(), table_[1].data(),
                                    MPI_BYTE, buffers_.in.get(), table_[2].data(), table_[3].data(),
                                    MPI_BYTE, graph_.get(), request_.data()),
            "start a neighbourhood collective");
  }

  const std::byte* finish() {
    wait_all(request_);
    return buffers_.in.get();
  }

 private:
  static Communicator graph_of(const Communicator& comm, const Layout& layout) {
    const int degree = static_cast<int>(layout.peers.size());
    std::vector<int> ranks(degree + 1), weights(degree + 1, 1);
    for (int n = 0; n < degree; ++n) ranks[n] = layout.peers[n].rank;
    return Made{"make a graph of the ranks", [&](MPI_Comm* graph) {
                  return MPI_Dist_graph_create_adjacent(comm.get(), degree, ranks.data(),
                                                        weights.data(), degree, ranks.data(),
                                                        weights.data(), MPI_INFO_NULL, 0, graph);
                }};
  }

  comm::detail::BufferPair buffers_;
  std::vector<Layout::Peer> peers_;
  Communicator graph_;
  std::array<std::vector<int>, 4> table_;
  std::vector<MPI_Request> request_{MPI_REQUEST_NULL};
};

}  // namespace heddle::mpi::detail
