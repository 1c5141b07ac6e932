#include <heddle/comm.hpp>
#include <heddle/comm/runtime_settings.hpp>

#include "interface/support.hpp"
#include "support/thread_communicator.hpp"

namespace interface::of_comm {

using namespace heddle::comm;

/// A transport of one's own, between two ranks that send each other as much as they receive.
class Swap {
 public:
  Swap(const ThreadCommunicator& comm, const Layout& layout, const Memory& memory)
      : comm_(comm),
        items_(layout.send),
        out_(memory.allocate(layout.send * layout.item_bytes)),
        in_(memory.allocate(layout.receive * layout.item_bytes)) {}

  std::byte* send_buffer() { return out_.get(); }
  void start(std::int64_t item_bytes) {
    const auto bytes = static_cast<std::size_t>(items_ * item_bytes);
    const Message message{
        .peer = 1 - comm_.rank(), .send = {out_.get(), bytes}, .receive = {in_.get(), bytes}};
    comm_.exchange({&message, 1});
  }
  const std::byte* finish() { return in_.get(); }

 private:
  ThreadCommunicator comm_;
  std::int64_t items_;
  Memory::Buffer out_, in_;
};

static_assert(Communicator<SingleProcess> && Transport<Swap> && !PiecewiseTransport<Swap>);
static_assert(Buffers::device != Buffers::stream && max_local_points >= 4'000'000'000);

TEST_CASE("the settings between ranks") {
  using namespace heddle::settings;
  CHECK(variables({gs_comm, gs_tune, gs_strtgy, gs_rma_flush_all, gs_caf_signaling, mpi_gpu_aware,
                   shared_heap_size, node_local_mem, forcetouch, node_ranks}) ==
        "GS_COMM GS_TUNE GS_STRTGY GS_RMA_FLUSH_ALL GS_CAF_SIGNALING MPI_GPU_AWARE "
        "SHARED_HEAP_SIZE NODE_LOCAL_MEM FORCETOUCH NODE_RANKS");
  CHECK(variables({mpi_thread_level, comm_id, heddle::settings::backtrace, backtracefile}) ==
        "MPI_THREAD_LEVEL COMM_ID BACKTRACE BACKTRACEFILE");
}

TEST_CASE("one process, and its memory") {
  const SingleProcess alone;
  double value = 2;
  alone.all_reduce({&value, 1}, Op::mul);
  alone.exchange({});
  CHECK((alone.rank() == 0 && alone.size() == 1 && all_reduce(alone, value, Op::min) == 2));
  CHECK(together(alone, [&] { return alone.all_to_all(Parcels{{0, {7}}}); }).at(0).at(0) == 7);

  const Memory memory;
  const std::byte from{5};
  std::byte to{};
  memory.copy(&to, &from, 1);
  memory.fence();
  CHECK((to == from && !memory.on_device && !memory.stream));
}

TEST_CASE("gather-scatter") {
  const GatherScatter<Host> gs(Host(), std::vector<std::int64_t>{1, 2, 1});
  const auto u = matrix(1, 3, {1, 2, 3});
  gs(u, GatherScatterOptions{.op = Op::max, .transpose = false, .components = 1});
  gs.start(u, {.op = Op::add});
  gs.finish();
  gs.space().fence();
  CHECK((u(0, 0) == 6 && gs.points() == 3 && !gs.has_negative_ids() &&
         gs.communicator().size() == 1));
  CHECK((gs.describe() == gs.choice().describe() && gs.exchange().transport() == "none"));
}

TEST_CASE("an exchange on a transport of one's own") {
  const TransportFactory<ThreadCommunicator> swap =
      offer<Swap, ThreadCommunicator>("SWAP", Buffers::host);
  CHECK((swap.candidate.name() == "SWAP" && swap.buffers == Buffers::host && swap.usual &&
         swap.make));
  std::string reports[2];
  double received[2] = {};
  Layout layouts[2];
  ThreadCommunicator::run(2, [&](const ThreadCommunicator& comm) {
    const Neighbour other{.rank = 1 - comm.rank(), .send = 1, .receive = 1};
    const ExchangeOptions<ThreadCommunicator> options{
        .search = false,
        .settings = {{heddle::settings::gs_comm, "swap"}},
        .item_bytes = 8,
        .transports = {swap}};
    const Exchange exchange(Kokkos::DefaultHostExecutionSpace(), {&other, 1}, comm, options);
    const int me = exchange.communicator().rank();
    const double mine = 10 + me;
    exchange.start(8, [&](std::byte* buffer, int, int) { std::memcpy(buffer, &mine, 8); });
    exchange.finish(
        [&](const std::byte* buffer, int, int) { std::memcpy(&received[me], buffer, 8); });
    reports[me] = exchange.choice().name + ' ' + exchange.describe();
    layouts[me] = exchange.layout();
  });
  CHECK((received[0] == 11 && received[1] == 10 && reports[1].starts_with("SWAP")));
  CHECK((layouts[0].most_items == 1 && layouts[0].most_peers == 1));
  const Layout::Peer& peer = layouts[0].peers.at(0);
  CHECK((peer.rank == 1 && peer.their_send == 1));
  CHECK(peer.send_at + peer.receive_at + peer.their_index + peer.their_send_at +
            peer.their_receive_at ==
        0);
}

}  // namespace interface::of_comm
