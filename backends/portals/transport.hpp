// PORTALS, and the symmetric heap's way to other nodes, on Portals 4's puts and counting events.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include <heddle/backends/mpi/window.hpp>
#include <heddle/backends/portals/runtime.hpp>
#include <heddle/comm/detail/one_sided.hpp>

namespace heddle::portals::detail {

using comm::Layout;

/// The logical rank of one of a communicator's.
inline ptl_process_t process_of(const mpi::Communicator& comm, int rank) {
  MPI_Group own = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  MPI_Comm_group(comm.get(), &own);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int found = MPI_UNDEFINED;
  MPI_Group_translate_ranks(own, 1, &rank, world, &found);
  MPI_Group_free(&own);
  MPI_Group_free(&world);
  if (found == MPI_UNDEFINED) fail("Portals reaches only the ranks of MPI_COMM_WORLD");
  ptl_process_t process{};
  process.rank = static_cast<ptl_rank_t>(found);
  return process;
}

/// A counting event, and what it should come to.
class Counter {
 public:
  explicit Counter(const Interface& interface)
      : event_("make a counter",
               [&](ptl_handle_ct_t* event) { return PtlCTAlloc(interface.get(), event); }) {}

  ptl_handle_ct_t get() const { return event_.get(); }
  void expect(std::size_t more) { expected_ += more; }

  /// PtlCTWait may keep the core from the ranks that it waits for.
  void wait() const {
    comm::detail::spin_until(
        [this] {
          ptl_ct_event_t seen;
          succeed(PtlCTGet(get(), &seen), "read a counter");
          if (seen.failure > 0) fail("Portals could not deliver a message");
          return seen.success >= expected_;
        },
        [] {});
  }

 private:
  Owned<ptl_handle_ct_t, PtlCTFree> event_;
  ptl_size_t expected_ = 0;
};

/// This process's end of puts and gets. `counted` names the events that end them.
class Descriptor {
 public:
  Descriptor(const Interface& interface, std::byte* data, std::int64_t bytes, unsigned counted)
      : interface_(interface), done_(interface), md_("bind memory", [&](ptl_handle_md_t* md) {
          const ptl_md_t memory{data, static_cast<ptl_size_t>(bytes), counted, PTL_EQ_NONE,
                                done_.get()};
          return PtlMDBind(interface.get(), &memory, md);
        }) {}

  void put(std::int64_t from, std::int64_t bytes, ptl_process_t peer, ptl_match_bits_t key,
           std::int64_t to, ptl_ack_req_t ack) {
    succeed(
        PtlPut(md_.get(), from, bytes, ack, peer, interface_.index_of(peer), key, to, nullptr, 0),
        "put");
    done_.expect(1);
  }

  void get(std::int64_t to, std::int64_t bytes, ptl_process_t peer, ptl_match_bits_t key,
           std::int64_t from) {
    succeed(PtlGet(md_.get(), to, bytes, peer, interface_.index_of(peer), key, from, nullptr),
            "get");
    done_.expect(1);
  }

  void wait() const { done_.wait(); }

 private:
  const Interface& interface_;
  Counter done_;
  Owned<ptl_handle_md_t, PtlMDRelease> md_;
};

using MatchEntry = Owned<ptl_handle_me_t, PtlMEUnlink>;

/// Each peer makes one put in a round, if need be an empty one, so the count of arrivals is the
/// signal. A peer may be a round ahead, so even and odd rounds are counted apart.
class Mailboxes {
 public:
  Mailboxes(const mpi::Communicator& comm, const Layout& layout, const comm::Memory& memory)
      : interface_(running), key_(interface_->new_key(comm)), peers_(layout.peers) {
    comm::together(comm, [&] {
      const std::int64_t bytes = comm::detail::mailbox_bytes(layout);
      if (bytes / 2 > interface_->largest_message())
        fail("a message of Portals holds at most ", interface_->largest_message(), " bytes");
      for (const Layout::Peer& peer : peers_) processes_.push_back(process_of(comm, peer.rank));
      out_ = memory.allocate(layout.send * layout.item_bytes);
      in_ = memory.allocate(bytes);
      sender_.emplace(*interface_, outbox(), layout.send * layout.item_bytes, PTL_MD_EVENT_CT_SEND);
      for (int odd = 0; odd < 2; ++odd) {
        const Counter& arrived = arrived_[odd].emplace(*interface_);
        entries_[odd].emplace("expose a mailbox", [&](ptl_handle_me_t* entry) {
          return interface_->expose(inbox(), bytes, key_ + odd,
                                    PTL_ME_OP_PUT | PTL_ME_EVENT_CT_COMM, arrived.get(), entry);
        });
      }
    });
  }

  std::byte* outbox() const { return out_.get(); }
  std::byte* inbox() const { return in_.get(); }

  void put(const Layout::Peer& peer, std::int64_t at, const std::byte* from, std::int64_t bytes) {
    const auto n = std::ranges::find(peers_, peer.rank, &Layout::Peer::rank) - peers_.begin();
    sender_->put(from - outbox(), bytes, processes_[n], key_ + round_ % 2, at, PTL_NO_ACK_REQ);
  }

  void signal(std::int64_t round) {
    for (std::size_t n = 0; n < peers_.size(); ++n) {
      if (peers_[n].send == 0)
        sender_->put(0, 0, processes_[n], key_ + round % 2, 0, PTL_NO_ACK_REQ);
    }
    arrived_[round % 2]->expect(peers_.size());
    round_ = round + 1;
  }

  void await(std::int64_t round) const {
    sender_->wait();
    arrived_[round % 2]->wait();
  }

 private:
  std::shared_ptr<Interface> interface_;
  ptl_match_bits_t key_;
  std::vector<Layout::Peer> peers_;
  std::vector<ptl_process_t> processes_;
  comm::Memory::Buffer out_, in_;
  std::optional<Descriptor> sender_;
  std::array<std::optional<Counter>, 2> arrived_;
  std::array<std::optional<MatchEntry>, 2> entries_;
  std::int64_t round_ = 1;  ///< the next to be signalled
};

inline comm::TransportFactory<mpi::Communicator> offer() {
  auto made = comm::offer<comm::detail::OneSided<Mailboxes>, mpi::Communicator>("PORTALS");
  made.usual = false;
  if (running.expired()) made.candidate.unsupported_reason = "its runtime has not been started";
  return made;
}

/// Its start and its end are collective.
class Heaps final : public mpi::detail::FarHeaps {
 public:
  Heaps(const mpi::Communicator& comm, std::int64_t bytes, std::byte* memory)
      : comm_(comm), interface_(running), key_(interface_->new_key(comm)) {
    comm::together(comm, [&] {
      entry_.emplace("expose a heap", [&](ptl_handle_me_t* entry) {
        return interface_->expose(memory, bytes, key_, PTL_ME_OP_PUT | PTL_ME_OP_GET, PTL_CT_NONE,
                                  entry);
      });
    });
  }

  /// Another rank may still be reading this one's heap.
  ~Heaps() override {
    if (mpi::detail::running()) MPI_Barrier(comm_.get());
  }

  void move(bool out, int rank, std::int64_t at, std::byte* local,
            std::int64_t bytes) const override {
    const ptl_process_t peer = process_of(comm_, rank);
    Descriptor own(*interface_, local, bytes, PTL_MD_EVENT_CT_ACK | PTL_MD_EVENT_CT_REPLY);
    for (std::int64_t done = 0, piece = 0; done < bytes; done += piece) {
      piece = std::min(interface_->largest_message(), bytes - done);
      if (out) {
        own.put(done, piece, peer, key_, at + done, PTL_CT_ACK_REQ);
      } else {
        own.get(done, piece, peer, key_, at + done);
      }
    }
    own.wait();
  }

  /// An acknowledged put is in its target's memory.
  void sync() const override {}

 private:
  mpi::Communicator comm_;
  std::shared_ptr<Interface> interface_;
  ptl_match_bits_t key_;
  std::optional<MatchEntry> entry_;
};

}  // namespace heddle::portals::detail
