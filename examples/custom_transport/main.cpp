// Adds a transport from outside the library to a gather-scatter's search. Run it on several ranks.
#include <iostream>
#include <vector>

#include <heddle/backends/mpi.hpp>

namespace comm = heddle::comm;
using Ranks = heddle::mpi::Communicator;

/// Persistent requests, which are set up anew whenever the size of an item changes.
class Persistent {
 public:
  Persistent(const Ranks& ranks, const comm::Layout& layout, const comm::Memory& memory)
      : ranks_(ranks.duplicate()), peers_(layout.peers) {
    comm::together(ranks, [&] {  // a failure on one rank is then one on all
      out_ = memory.allocate(layout.send * layout.item_bytes);
      in_ = memory.allocate(layout.receive * layout.item_bytes);
    });
  }

  Persistent(const Persistent&) = delete;
  Persistent& operator=(const Persistent&) = delete;
  ~Persistent() { forget(); }

  std::byte* send_buffer() const { return out_.get(); }

  void start(std::int64_t item_bytes) {
    if (item_bytes != item_bytes_) prepare(item_bytes);
    for (MPI_Request& request : requests_) MPI_Start(&request);
  }

  const std::byte* finish() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    return in_.get();
  }

 private:
  void forget() {
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
    requests_.clear();
  }

  void prepare(std::int64_t size) {
    forget();
    item_bytes_ = size;
    for (const comm::Layout::Peer& peer : peers_) {
      MPI_Recv_init(in_.get() + peer.receive_at * size, static_cast<int>(peer.receive * size),
                    MPI_BYTE, peer.rank, 0, ranks_.get(), &requests_.emplace_back());
      MPI_Send_init(out_.get() + peer.send_at * size, static_cast<int>(peer.send * size), MPI_BYTE,
                    peer.rank, 0, ranks_.get(), &requests_.emplace_back());
    }
  }

  Ranks ranks_;
  std::vector<comm::Layout::Peer> peers_;
  comm::Memory::Buffer out_, in_;
  std::vector<MPI_Request> requests_;
  std::int64_t item_bytes_ = 0;
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);  // a program that starts MPI itself needs no more of Heddle
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    using Space = Kokkos::DefaultExecutionSpace;

    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const std::vector<std::int64_t> ids{rank + 1, rank + 2};  // a chain of segments
    const comm::GatherScatter<Space, Ranks> gs(
        Space(), ids, MPI_COMM_WORLD,
        {.transports = {comm::offer<Persistent, Ranks>("PERSISTENT")}});

    const Kokkos::View<double*, Space> u("u", 2);
    Kokkos::deep_copy(u, 1.0);
    gs(u);
    const auto sums = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
    if (rank == 0)
      std::cout << gs.describe() << "copies of the first two points: " << sums(0) << ' ' << sums(1)
                << '\n';
  }
  MPI_Finalize();
}
