// Where racecheck.cpp, if it is linked, reports the loads and stores that the compiler shows it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace heddle::experimental::simt::emulated {

/// A range of memory, and whom to tell of each access to it. `tell` must not throw.
struct Watch {
  std::uintptr_t first = 0;
  std::size_t bytes = 0;
  void (*tell)(void* listener, int offset, int bytes, bool writes) = nullptr;
  void* listener = nullptr;
};

inline thread_local constinit Watch watched;

/// While it lives, accesses are the emulator's own. The fences are for the compiler, which
/// optimises before it adds its calls.
class Unwatched {
 public:
  Unwatched() : bytes_(std::exchange(watched.bytes, 0)) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
  ~Unwatched() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    watched.bytes = bytes_;
  }

 private:
  std::size_t bytes_;
};

}  // namespace heddle::experimental::simt::emulated
