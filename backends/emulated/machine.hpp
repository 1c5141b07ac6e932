// What the threads of an emulated block share, and the rules of their barriers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include <heddle/backends/emulated/scheduler.hpp>
#include <heddle/backends/emulated/shared_memory.hpp>
#include <heddle/simt/block.hpp>

namespace heddle::experimental::simt::emulated {

class Machine {
 public:
  Machine(const Device& device, const Shape& shape)
      : scheduler_(shape.threads),
        memory_(shape.shared_bytes, shape.threads, device.warp_size),
        everyone_{0, shape.threads},
        operands_(shape.threads),
        features_(device.features),
        warp_size_(device.warp_size) {
    groups_.resize(warp_size_ + 1);
    for (int width = warp_size_; width > 0; width = width % 2 == 0 ? width / 2 : 0) {
      for (int first = 0; first < shape.threads; first += width)
        groups_[width].push_back({first, width});
    }
  }

  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() { watched = {}; }

  void run(int block, Order order, const std::function<void(int)>& body) {
    memory_.reset();
    barriers_.clear();
    scheduler_.run(block, order, body);
    if (memory_.has_copies_in_flight()) {
      fail("emulated block ", block, " ends with copies that no thread has waited for");
    }
  }

  int threads() const { return everyone_.size; }
  int warp_size() const { return warp_size_; }
  const Features& features() const { return features_; }
  SharedMemory& memory() { return memory_; }

  /// For threads that reach it directly. From now on, heddle::racecheck reports what they do.
  std::byte* watched_memory() {
    watched = {reinterpret_cast<std::uintptr_t>(memory_.data()),
               static_cast<std::size_t>(memory_.size()), note_access, this};
    return memory_.data();
  }

  void sync(int thread, const Site& site) {
    scheduler_.meet(everyone_, thread, site, [&] { memory_.sync(); });
  }

  /// Each lane of a group brings its operands, and `combine` gets all of them. It orders no memory.
  template <std::invocable<std::span<void* const>> Combine>
  void in_group(int thread, int width, const Site& site, void* operands, const Combine& combine) {
    if (width < 1 || width > warp_size_ || groups_[width].empty())
      fail("reaches ", site.describe(), " in a group of ", width, " lanes");
    Party& group = groups_[width][thread / width];
    if (group.first + width > threads()) fail("reaches ", site.describe(), " in a partial warp");
    operands_[thread] = operands;
    scheduler_.meet(group, thread, site,
                    [&] { combine(std::span(operands_).subspan(group.first, width)); });
  }

  // A copy barrier is known by its offset in shared memory.

  void init(int thread, int offset, int arrivals) {
    memory_.write(thread, offset, std::array<std::byte, 8>{});
    barriers_[offset] = {.arrivals = arrivals, .transfers = {memory_.open_transfer()}};
  }

  void expect(int thread, int offset, int bytes) {
    CopyBarrier& barrier = find(thread, offset);
    if (++barrier.arrived > barrier.arrivals) fail("is one arrival too many at a copy barrier");
    barrier.owed += bytes;
    wake(barrier);
  }

  void copy(int thread, int to, std::span<const std::byte> from, int offset) {
    if ((to | from.size() | reinterpret_cast<std::uintptr_t>(from.data())) % 16 != 0) {
      fail("starts a bulk copy whose ends or size are not multiples of 16 bytes");
    }
    CopyBarrier& barrier = find(thread, offset);
    barrier.owed -= std::ssize(from);
    if (barrier.owed < 0) fail("copies more bytes than its barrier expects");
    memory_.copy(thread, to, from, barrier.transfers.back());
    wake(barrier);
  }

  void wait(int thread, int offset, int phase, const Site& site) {
    CopyBarrier& barrier = find(thread, offset);
    while (phase == barrier.phase() && !barrier.complete()) {
      barrier.waiting.push_back(thread);
      scheduler_.block(thread, site);
    }
    if (phase == barrier.phase()) {
      barrier.arrived = 0;
      barrier.transfers.push_back(memory_.open_transfer());
    }
    // Hardware knows only the parity of the phase, which moves on as soon as it is complete.
    if (barrier.complete()) fail("waits for phase ", phase, " after the next one is complete");
    if (phase < 0 || phase != barrier.phase() - 1) {
      fail("waits for phase ", phase, " of a copy barrier that is in phase ", barrier.phase());
    }
    memory_.await(thread, barrier.transfers[phase]);
  }

 private:
  struct CopyBarrier {
    int arrivals = 0;
    std::vector<int> transfers;  // one for each phase so far
    int arrived = 0;
    std::int64_t owed = 0;  // bytes that were announced, but not yet copied
    std::vector<int> waiting = {};

    int phase() const { return static_cast<int>(transfers.size()) - 1; }
    bool complete() const { return arrived == arrivals && owed == 0; }
  };

  /// The compiler expects no exception here, so a fault waits for the thread's next barrier.
  static void note_access(void* machine, int offset, int bytes, bool writes) {
    Machine& self = *static_cast<Machine*>(machine);
    const int thread = self.scheduler_.running();
    try {
      if (writes) {
        self.memory_.note_write(thread, offset, bytes);
      } else {
        self.memory_.note_read(thread, offset, bytes);
      }
    } catch (const Error& error) {
      self.scheduler_.blame(thread, error);
    }
  }

  CopyBarrier& find(int thread, int offset) {
    std::array<std::byte, 8> state{};
    memory_.read(thread, offset, state);
    const auto found = barriers_.find(offset);
    if (found == barriers_.end()) fail("uses a copy barrier before its init");
    return found->second;
  }

  void wake(CopyBarrier& barrier) {
    for (const int thread : barrier.waiting) scheduler_.wake(thread);
    barrier.waiting.clear();
  }

  Scheduler scheduler_;
  SharedMemory memory_;
  Party everyone_;
  std::vector<std::vector<Party>> groups_;  // by their width
  std::vector<void*> operands_;
  std::map<int, CopyBarrier> barriers_;
  Features features_;
  int warp_size_;
};

}  // namespace heddle::experimental::simt::emulated
