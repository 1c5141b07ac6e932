// The stand-in's memory. Device addresses lie in a range that the host may not touch, and copies
// reach their bytes in a second range beside it.
#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdint>
#include <cstring>
#include <map>

#include "faults.hpp"
#include "h100.hpp"

namespace stand_in {
namespace {

constexpr std::size_t page = 4096;

/// Addresses are never given out twice.
class Heap {
 public:
  explicit Heap(bool host_may_touch)
      : addresses_(reserve(host_may_touch ? PROT_READ | PROT_WRITE : PROT_NONE)),
        bytes_(host_may_touch ? addresses_ : reserve(PROT_READ | PROT_WRITE)) {}

  bool holds(const void* address) const { return offset_of(address) < range; }
  bool hides(const void* address) const { return offset_of(address) - offset_of(bytes_) < range; }

  cudaError_t allocate(void** address, std::size_t bytes) {
    const Bookkeeping mine;
    if (bytes > h100::memory_bytes - in_use_) return cudaErrorMemoryAllocation;
    *address = addresses_ + next_;
    live_[next_] = bytes;
    in_use_ += bytes;
    next_ += (bytes / page + 2) * page;
    return cudaSuccess;
  }

  void free(const void* address) {
    const Bookkeeping mine;
    const auto found = live_.find(offset_of(address));
    if (found == live_.end()) fault("memory is freed that is not allocated");
    madvise(bytes_ + found->first, found->second, MADV_DONTNEED);
    in_use_ -= found->second;
    live_.erase(found);
  }

  void* bytes_at(const void* address, std::size_t count) const {
    const Bookkeeping mine;
    const std::size_t offset = offset_of(address);
    const auto next = live_.upper_bound(offset);
    if (count > 0 && (next == live_.begin() || offset + count > end_of(*std::prev(next))))
      fault("a copy of " + std::to_string(count) + " bytes leaves its allocation");
    return bytes_ + offset;
  }

 private:
  static constexpr std::size_t range = std::size_t{1} << 42;

  static char* reserve(int access) {
    void* const first =
        mmap(nullptr, range, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (first == MAP_FAILED) fault("its address space cannot be reserved");
    return static_cast<char*>(first);
  }

  static std::size_t end_of(const std::pair<const std::size_t, std::size_t>& allocation) {
    return allocation.first + allocation.second;
  }

  std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(addresses_);
  }

  char *addresses_, *bytes_;
  std::map<std::size_t, std::size_t> live_;  // sizes, by offset
  // A kernel's pointer may lie somewhat before its array.
  std::size_t next_ = std::size_t{1} << 32, in_use_ = 0;
};

void catch_host_access();

// They outlive every static object of the program.

Heap& device() {
  static Heap& heap = (catch_host_access(), *new Heap(false));
  return heap;
}

/// Pinned or unified.
Heap& common() {
  static Heap& heap = *new Heap(true);
  return heap;
}

/// Catch2 puts its own handler first. That restores this one and raises the signal, and the access
/// then faults again.
void catch_host_access() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* signal, void*) {
    if (signal->si_code <= 0) return;
    if (device().holds(signal->si_addr)) fault("the host touches device memory");
    std::signal(SIGSEGV, SIG_DFL);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

bool is_pageable(const void* address) {
  return !device().holds(address) && !common().holds(address);
}

cudaError_t allocate(Heap& heap, void** address, std::size_t bytes, const char* how) {
  note_allocation(how);
  return heap.allocate(address, bytes);
}

cudaError_t release(void* address, const char* how) {
  note_wait(how);
  if (address) (device().holds(address) ? device() : common()).free(address);
  return cudaSuccess;
}

cudaError_t copy(void* to, const void* from, std::size_t count) {
  if (count > 0) std::memmove(bytes_at(to, count), bytes_at(from, count), count);
  return cudaSuccess;
}

cudaError_t fill(void* to, int value, std::size_t count) {
  if (count > 0) std::memset(bytes_at(to, count), value, count);
  return cudaSuccess;
}

}  // namespace

void* bytes_at(const void* address, std::size_t count) {
  if (is_pageable(address)) return const_cast<void*>(address);
  return (device().holds(address) ? device() : common()).bytes_at(address, count);
}

bool only_host_reaches(const void* address) {
  const char* const at = static_cast<const char*>(address);
  unsigned char resident = 0;
  return is_pageable(address) && !device().hides(address) &&
         mincore(const_cast<char*>(at - reinterpret_cast<std::uintptr_t>(at) % page), 1,
                 &resident) == 0;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return allocate(device(), address, bytes, __func__);
}

cudaError_t cudaMallocHost(void** address, std::size_t bytes) {
  return allocate(common(), address, bytes, __func__);
}

cudaError_t cudaHostAlloc(void** address, std::size_t bytes, unsigned) {
  return allocate(common(), address, bytes, __func__);
}

cudaError_t cudaMallocManaged(void** address, std::size_t bytes, unsigned) {
  return allocate(common(), address, bytes, __func__);
}

cudaError_t cudaFree(void* address) { return release(address, __func__); }
cudaError_t cudaFreeHost(void* address) { return release(address, __func__); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t count, cudaMemcpyKind) {
  note_wait(__func__);
  return copy(to, from, count);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t count, cudaMemcpyKind,
                            cudaStream_t) {
  if (is_pageable(to) || is_pageable(from)) note_wait("a copy of pageable memory");
  return copy(to, from, count);
}

cudaError_t cudaMemset(void* to, int value, std::size_t count) { return fill(to, value, count); }

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t count, cudaStream_t) {
  return fill(to, value, count);
}
