// CAF, on Fortran's coarrays. Link heddle::coarray.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <heddle/backends/mpi/window.hpp>
#include <heddle/backends/mpi/world.hpp>
#include <heddle/comm/detail/first_fit.hpp>
#include <heddle/comm/detail/transport_filter.hpp>

extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void _gfortran_caf_init(int* argc, char*** argv);
void _gfortran_caf_finalize();
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// mailboxes.f90
std::byte* heddle_caf_open(std::int64_t bytes, std::int64_t signals, int* image, int* images);
void heddle_caf_close();
void heddle_caf_put(int image, std::int64_t at, const std::byte* from, std::int64_t bytes);
void heddle_caf_sync_all();
void heddle_caf_sync_images(const int* images, int count);
void heddle_caf_sync_memory();
void heddle_caf_set_round(int image, int signal, int round);
int heddle_caf_round(int signal);
void heddle_caf_post(int image, int signal);
void heddle_caf_wait(int signal);
}

namespace heddle::coarray {
namespace detail {

using comm::Layout;

/// A coarray cannot be made for each plan, so all plans share one. A signal goes with each
/// `signal_bytes` of it.
struct Heap {
  static constexpr std::int64_t signal_bytes = 8192;
  std::byte* data = nullptr;
  int image = 0, images = 0;
  comm::detail::FirstFit arena{0};
};

inline Heap heap;

enum class Signaling { sync, atomic, event };

class Mailboxes {
 public:
  Mailboxes(const mpi::Communicator& comm, const Layout& layout, const comm::Memory& memory,
            Signaling how)
      : comm_(comm),
        peers_(layout.peers),
        how_(how),
        out_(
            comm::together(comm, [&] { return memory.allocate(layout.send * layout.item_bytes); })),
        at_(heap.arena.take(std::max(comm::detail::mailbox_bytes(layout),
                                     (layout.most_peers + 1) * Heap::signal_bytes))) {
    for (const Layout::Peer& peer : peers_) {
      heddle_caf_set_round(heap.image, signal_of(std::ssize(images_)), 0);
      images_.push_back(peer.rank);
    }
    heddle_caf_sync_all();
  }

  Mailboxes(const Mailboxes&) = delete;
  Mailboxes& operator=(const Mailboxes&) = delete;
  ~Mailboxes() { heap.arena.give_back(at_); }

  std::byte* outbox() const { return out_.get(); }
  std::byte* inbox() const { return heap.data + at_; }

  void put(const Layout::Peer& peer, std::int64_t at, const std::byte* from,
           std::int64_t bytes) const {
    heddle_caf_put(peer.rank, at_ + at, from, bytes);
  }

  /// Posting an event ends a segment, as `sync images` does. An atom needs a `sync memory` for
  /// that.
  void signal(std::int64_t round) const {
    if (how_ == Signaling::atomic) heddle_caf_sync_memory();
    for (const Layout::Peer& peer : peers_) {
      if (how_ == Signaling::atomic)
        heddle_caf_set_round(peer.rank, signal_of(peer.their_index), wrapped(round));
      if (how_ == Signaling::event) heddle_caf_post(peer.rank, signal_of(peer.their_index));
    }
  }

  void await(std::int64_t round) const {
    const int count = static_cast<int>(images_.size());
    if (how_ == Signaling::sync && count > 0) heddle_caf_sync_images(images_.data(), count);
    for (int n = 0; n < count; ++n) {
      if (how_ == Signaling::event) heddle_caf_wait(signal_of(n));
      while (how_ == Signaling::atomic && heddle_caf_round(signal_of(n)) == wrapped(round - 1))
        mpi::detail::make_progress(comm_);
    }
    if (how_ == Signaling::atomic) heddle_caf_sync_memory();
  }

 private:
  /// An atom has 32 bits. A peer is at the round before, at this one or at the next.
  static int wrapped(std::int64_t round) { return static_cast<int>(round % 4); }

  int signal_of(std::int64_t n) const {
    return static_cast<int>((at_ + Heap::signal_bytes - 1) / Heap::signal_bytes + n);
  }

  mpi::Communicator comm_;
  std::vector<Layout::Peer> peers_;
  Signaling how_;
  comm::Memory::Buffer out_;
  std::int64_t at_;
  std::vector<int> images_;
};

inline void add_offers(const mpi::Communicator& comm,
                       std::vector<comm::TransportFactory<mpi::Communicator>>& offers) {
  const std::string wanted = read(settings::gs_caf_signaling).text;
  for (const Signaling how : {Signaling::sync, Signaling::atomic, Signaling::event}) {
    const std::string name(heddle::detail::signalings[static_cast<int>(how)]);
    if (wanted != "AUTO" && wanted != name) continue;
    auto made = comm::offer<comm::detail::OneSided<Mailboxes>, mpi::Communicator>(
        "CAF", comm::Buffers::host, how);
    made.usual = false;
    made.candidate.knobs = {{"signaling", name}};
    made.candidate.unsupported_reason =
        mpi::detail::world_mismatch(comm, heap.data != nullptr, heap.image, heap.images);
    offers.push_back(made);
  }
}

}  // namespace detail

/// While it lives, plans may use coarrays, in a heap of HEDDLE_SHARED_HEAP_SIZE. It lies within
/// MPI's start and end. A Fortran main program has started the coarrays itself, so there it adopts
/// them.
class Runtime {
 public:
  /// Collective. A job of one rank needs nothing, and gets nothing.
  explicit Runtime(mpi::Ownership ownership = mpi::Ownership::start) {
    const mpi::Communicator world(MPI_COMM_WORLD);
    if (world.size() == 1) return;
    const SettingsScope agreed(
        comm::detail::settings_of_first_rank(world, heddle::detail::comm_table));
    detail::Heap& heap = detail::heap;
    heap.arena = comm::detail::FirstFit(comm::detail::shared_heap_bytes());
    owns_ = ownership == mpi::Ownership::start;
    if (owns_) _gfortran_caf_init(nullptr, nullptr);
    heap.data = heddle_caf_open(heap.arena.bytes(), heap.arena.bytes() / heap.signal_bytes + 1,
                                &heap.image, &heap.images);
    comm::together(world, [&] {
      if (!heap.data)
        heddle::detail::fail("the coarrays cannot be allocated, so lower ",
                             settings::shared_heap_size.name);
    });
  }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  ~Runtime() {
    if (std::exchange(detail::heap.data, nullptr)) heddle_caf_close();
    if (owns_) _gfortran_caf_finalize();
  }

 private:
  bool owns_ = false;
};

}  // namespace heddle::coarray
