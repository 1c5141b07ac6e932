// The network interface of Portals 4. Link heddle::portals.
#pragma once

#include <portals4.h>

#include <atomic>
#include <concepts>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>
#include <heddle/comm/collectives.hpp>

namespace heddle::portals {
namespace detail {

using heddle::detail::fail;

inline void succeed(int status, const char* task) {
  if (status != PTL_OK) fail("Portals could not ", task, " (status ", status, ')');
}

/// Owns a handle, which `Release` gives back.
template <std::copyable Handle, int (*Release)(Handle)>
class Owned {
 public:
  /// From make(&handle).
  template <std::invocable<Handle*> Make>
  Owned(const char* task, const Make& make) {
    succeed(make(&handle_), task);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Release(handle_); }

  Handle get() const { return handle_; }

 private:
  Handle handle_{};
};

/// Portals counts its starts, so it may have other users, as MPI itself may be.
struct Library {
  Library() { succeed(PtlInit(), "start"); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { PtlFini(); }
};

/// A matching interface whose logical ranks are those of MPI_COMM_WORLD, with one entry of its
/// portal table. Match bits tell Heddle's buffers apart.
class Interface {
 public:
  Interface()
      : ni_("open a network interface", [this](ptl_handle_ni_t* ni) {
          return PtlNIInit(PTL_IFACE_DEFAULT, PTL_NI_MATCHING | PTL_NI_LOGICAL, PTL_PID_ANY,
                           nullptr, &limits_, ni);
        }) {
    succeed(PtlGetPhysId(get(), &address_), "find its address");
  }

  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  ~Interface() {
    if (index_ != PTL_PT_ANY) PtlPTFree(get(), index_);
  }

  /// Collective. Nothing else may be called before it.
  void connect(const mpi::Communicator& world) {
    const std::vector<ptl_process_t> addresses = gather(world, address_);
    comm::together(world, [&] {
      const int mapped = PtlSetMap(get(), addresses.size(), addresses.data());
      if (mapped != PTL_IGNORED) succeed(mapped, "map the ranks");
      ptl_process_t self;
      succeed(PtlGetId(get(), &self), "find its rank");
      if (std::cmp_not_equal(self.rank, world.rank()))
        fail("Portals numbers the processes otherwise than MPI does");
      succeed(PtlGetUid(get(), &user_), "find its user");
      links_ = std::make_unique<Queue>("make an event queue", [this](ptl_handle_eq_t* queue) {
        return PtlEQAlloc(get(), 64, queue);
      });
      ptl_pt_index_t index = PTL_PT_ANY;
      succeed(PtlPTAlloc(get(), 0, links_->get(), PTL_PT_ANY, &index), "take a portal index");
      index_ = index;
    });
    indices_ = gather(world, index_);
  }

  ptl_handle_ni_t get() const { return ni_.get(); }
  ptl_pt_index_t index_of(ptl_process_t peer) const { return indices_[peer.rank]; }
  std::int64_t largest_message() const {
    return static_cast<std::int64_t>(std::min<ptl_size_t>(limits_.max_msg_size, INT64_MAX));
  }

  /// Opens memory to this user's messages with these match bits. It may be reached on return.
  int expose(std::byte* data, std::int64_t bytes, ptl_match_bits_t key, unsigned options,
             ptl_handle_ct_t counter, ptl_handle_me_t* handle) {
    ptl_me_t entry{};
    entry.start = data;
    entry.length = static_cast<ptl_size_t>(bytes);
    entry.ct_handle = counter;
    entry.uid = user_;
    entry.options = options | PTL_ME_EVENT_COMM_DISABLE | PTL_ME_EVENT_UNLINK_DISABLE;
    entry.match_id.rank = PTL_RANK_ANY;
    entry.match_bits = key;
    const std::scoped_lock turn(appending_);
    const int status = PtlMEAppend(get(), index_, &entry, PTL_PRIORITY_LIST, nullptr, handle);
    if (status != PTL_OK) return status;
    ptl_event_t event;
    do {
      succeed(PtlEQWait(links_->get(), &event), "wait for a match entry");
    } while (event.type != PTL_EVENT_LINK);
    return event.ni_fail_type == PTL_NI_OK ? PTL_OK : PTL_FAIL;
  }

  /// Collective. Even match bits that no other call has given, so that the next odd ones are free.
  ptl_match_bits_t new_key(const mpi::Communicator& comm) {
    int self = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &self);
    std::uint64_t key = static_cast<std::uint64_t>(self) << 33 | std::uint64_t{keys_++} << 1;
    mpi::detail::succeed(MPI_Bcast(&key, 1, MPI_UINT64_T, 0, comm.get()), "broadcast");
    return key;
  }

 private:
  using Queue = Owned<ptl_handle_eq_t, PtlEQFree>;

  template <std::copyable T>
  static std::vector<T> gather(const mpi::Communicator& comm, const T& own) {
    std::vector<T> all(comm.size());
    mpi::detail::succeed(
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, comm.get()),
        "gather");
    return all;
  }

  Library library_;
  ptl_ni_limits_t limits_{};
  Owned<ptl_handle_ni_t, PtlNIFini> ni_;
  ptl_process_t address_{};
  ptl_uid_t user_ = 0;
  std::unique_ptr<Queue> links_;
  ptl_pt_index_t index_ = PTL_PT_ANY;
  std::vector<ptl_pt_index_t> indices_;
  std::mutex appending_;
  std::atomic<std::uint32_t> keys_ = 0;
};

/// That of the Runtime, if one lives.
inline std::weak_ptr<Interface> running;

}  // namespace detail

/// While it lives, plans may use PORTALS, and new symmetric heaps reach other nodes through
/// Portals. It comes after MPI's start.
class Runtime {
 public:
  /// Collective over all of the job's ranks.
  Runtime() {
    const mpi::Communicator world(MPI_COMM_WORLD);
    comm::together(world, [this] { interface_ = std::make_shared<detail::Interface>(); });
    interface_->connect(world);
    detail::running = interface_;
  }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { detail::running.reset(); }

 private:
  std::shared_ptr<detail::Interface> interface_;
};

}  // namespace heddle::portals
