// CRYSTAL, and on a device's memory CRYSTALGPU. Messages travel through about log2(ranks) partners,
// which suits many tiny ones. The routes are planned once.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <heddle/backends/mpi/two_sided.hpp>
#include <heddle/comm/detail/layout.hpp>

namespace heddle::mpi::detail {

/// One buffer holds what this rank sends, then what each stage brings, then what a stage forwards.
class Crystal {
 public:
  Crystal(const Communicator& comm, const Layout& layout, Memory memory)
      : comm_(comm), memory_(std::move(memory)), forwarded_at_(layout.send) {
    std::vector<Slab> held;
    for (const Layout::Peer& peer : layout.peers) {
      if (peer.send > 0) held.push_back({comm.rank(), peer.rank, peer.send, peer.send_at});
    }
    std::int64_t longest = 0;
    for (const auto& partners : comm::detail::crystal_stages(comm.rank(), comm.size())) {
      const Stage stage = plan(partners, held);
      longest = std::max(longest, stage.out.items);
      if (stage.out.items > 0 || !stage.in.empty()) stages_.push_back(stage);
    }
    std::ranges::sort(held, {}, &Slab::from);
    arrived_ = merged(held);
    comm::together(comm, [&] {
      if (longest > comm::detail::max_buffer_bytes / layout.item_bytes)
        fail("a stage would forward more than ", comm::detail::max_buffer_bytes, " bytes");
      all_ = memory_.allocate((forwarded_at_ + longest) * layout.item_bytes);
      in_ = memory_.allocate(layout.receive * layout.item_bytes);
    });
  }

  std::byte* send_buffer() const { return all_.get(); }

  void start(std::int64_t item_bytes) {
    item_bytes_ = item_bytes;
    if (!stages_.empty()) post(stages_[0]);
  }

  const std::byte* finish() {
    for (std::size_t s = 0; s < stages_.size(); ++s) {
      if (s > 0) post(stages_[s]);
      wait_all(requests_);
    }
    collect(arrived_, in_.get());
    return in_.get();
  }

 private:
  /// A message on its way, and where it lies here.
  struct Slab {
    std::int64_t from, to, items, at;
  };

  struct Run {
    std::int64_t at, items;
    int rank = 0;
  };

  struct Stage {
    std::vector<Run> pieces;
    Run out;
    std::vector<Run> in = {};
  };

  static std::vector<Run> merged(const std::vector<Slab>& slabs) {
    std::vector<Run> runs;
    for (const Slab& slab : slabs) {
      if (runs.empty() || runs.back().at + runs.back().items != slab.at)
        runs.push_back({slab.at, 0});
      runs.back().items += slab.items;
    }
    return runs;
  }

  /// Passes on the slabs' descriptions as a round will pass on their contents.
  Stage plan(const comm::detail::CrystalStage& partners, std::vector<Slab>& held) {
    std::vector<Slab> out;
    for (const Slab& slab : std::exchange(held, {}))
      (partners.forwards(static_cast<int>(slab.to)) ? out : held).push_back(slab);
    Stage stage{merged(out), {0, 0, partners.to}};
    for (const Slab& slab : out) stage.out.items += slab.items;

    std::vector<MPI_Request> sent(1);
    succeed(MPI_Isend(out.data(), static_cast<int>(4 * out.size()), MPI_INT64_T, partners.to,
                      Tag::crystal, comm_.get(), sent.data()),
            "post a send");
    for (const int from : partners.from) {
      MPI_Status status;
      int words = 0;
      succeed(MPI_Probe(from, Tag::crystal, comm_.get(), &status), "probe");
      MPI_Get_count(&status, MPI_INT64_T, &words);
      std::vector<Slab> coming(words / 4);
      succeed(MPI_Recv(coming.data(), words, MPI_INT64_T, from, Tag::crystal, comm_.get(),
                       MPI_STATUS_IGNORE),
              "receive");
      const std::int64_t first = forwarded_at_;
      for (const Slab& slab : coming)
        held.push_back({slab.from, slab.to, slab.items, forwarded_at_}),
            forwarded_at_ += slab.items;
      if (!coming.empty()) stage.in.push_back({first, forwarded_at_ - first, from});
    }
    wait_all(sent);
    return stage;
  }

  std::byte* at(std::int64_t item) const { return all_.get() + item * item_bytes_; }

  void collect(const std::vector<Run>& runs, std::byte* to) const {
    for (const Run& run : runs) {
      memory_.copy(to, at(run.at), run.items * item_bytes_);
      to += run.items * item_bytes_;
    }
  }

  void post(const Stage& stage) {
    const auto bytes = [&](const Run& run) { return static_cast<int>(run.items * item_bytes_); };
    for (std::size_t n = 0; n < stage.in.size(); ++n) {
      const Run& run = stage.in[n];
      succeed(MPI_Irecv(at(run.at), bytes(run), MPI_BYTE, run.rank, Tag::crystal, comm_.get(),
                        &requests_[n]),
              "post a receive");
    }
    if (stage.pieces.empty()) return;
    const bool scattered = stage.pieces.size() > 1;
    if (scattered) collect(stage.pieces, at(forwarded_at_)), memory_.fence();
    succeed(MPI_Isend(at(scattered ? forwarded_at_ : stage.pieces[0].at), bytes(stage.out),
                      MPI_BYTE, stage.out.rank, Tag::crystal, comm_.get(), &requests_[2]),
            "post a send");
  }

  Communicator comm_;
  Memory memory_;
  std::int64_t forwarded_at_, item_bytes_ = 0;
  std::vector<Stage> stages_;
  std::vector<Run> arrived_;
  Memory::Buffer all_, in_;
  std::vector<MPI_Request> requests_ = std::vector<MPI_Request>(3, MPI_REQUEST_NULL);
};

}  // namespace heddle::mpi::detail
