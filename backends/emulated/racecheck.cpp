// heddle::racecheck. Its users are compiled with -fsanitize=thread, which puts a call before each
// load and store. This file takes those calls in place of the sanitizer's library, and passes on
// the ones that touch an emulated block's shared memory. It must itself be compiled without that
// flag.
#include <algorithm>
#include <cstring>

#include <heddle/backends/emulated/watch.hpp>

namespace {

void note(const volatile void* address, std::size_t bytes, bool writes) {
  const auto& watch = heddle::experimental::simt::emulated::watched;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - watch.first;
  if (offset >= watch.bytes || bytes == 0) return;
  watch.tell(watch.listener, static_cast<int>(offset),
             static_cast<int>(std::min(bytes, watch.bytes - offset)), writes);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define ACCESSES(bytes)                                                         \
  void __tsan_read##bytes(void* at) { note(at, bytes, false); }                 \
  void __tsan_write##bytes(void* at) { note(at, bytes, true); }                 \
  void __tsan_unaligned_read##bytes(const void* at) { note(at, bytes, false); } \
  void __tsan_unaligned_write##bytes(void* at) { note(at, bytes, true); }

// The compiler leaves atomic operations to these calls too. They never race, and the strongest
// order serves for all.
#define UPDATE(bits, name, builtin)                                                  \
  std::uint##bits##_t __tsan_atomic##bits##_##name(volatile std::uint##bits##_t* at, \
                                                   std::uint##bits##_t value, int) { \
    return builtin(at, value, __ATOMIC_SEQ_CST);                                     \
  }

#define EXCHANGE_IF(bits, name)                                                                    \
  bool __tsan_atomic##bits##_##name(volatile std::uint##bits##_t* at,                              \
                                    std::uint##bits##_t* expected, std::uint##bits##_t value, int, \
                                    int) {                                                         \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,               \
                                       __ATOMIC_SEQ_CST);                                          \
  }

#define ATOMICS(bits)                                                                           \
  std::uint##bits##_t __tsan_atomic##bits##_load(const volatile std::uint##bits##_t* at, int) { \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                               \
  }                                                                                             \
  void __tsan_atomic##bits##_store(volatile std::uint##bits##_t* at, std::uint##bits##_t value, \
                                   int) {                                                       \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                              \
  }                                                                                             \
  UPDATE(bits, exchange, __atomic_exchange_n)                                                   \
  UPDATE(bits, fetch_add, __atomic_fetch_add)                                                   \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                   \
  UPDATE(bits, fetch_and, __atomic_fetch_and)                                                   \
  UPDATE(bits, fetch_or, __atomic_fetch_or)                                                     \
  UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                   \
  UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                                 \
  EXCHANGE_IF(bits, compare_exchange_strong)                                                    \
  EXCHANGE_IF(bits, compare_exchange_weak)

extern "C" {

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

void __tsan_read_range(void* at, std::size_t bytes) { note(at, bytes, false); }
void __tsan_write_range(void* at, std::size_t bytes) { note(at, bytes, true); }

void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  note(from, bytes, false);
  note(to, bytes, true);
  return std::memmove(to, from, bytes);
}

void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

void* __tsan_memset(void* to, int value, std::size_t bytes) {
  note(to, bytes, true);
  return std::memset(to, value, bytes);
}

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_init() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
