// What a GPU kernel is, and what it may ask of the block of threads that runs it.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <heddle/simd/target.hpp>
#include <heddle/simt/device.hpp>

namespace heddle::experimental::simt {

/// What shared memory holds and shuffles move.
template <class T>
concept Word = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// One thread's handle on its block. Beyond the members below, a kernel may use those that its
/// `features` name:
///
///   mma(instruction, a, b, c)        c += a b, by the whole warp; see matrix.hpp
///   barrier()                        the next CopyBarrier in shared memory
///   init(barrier, arrivals)          by one thread, with a sync() before any other uses it
///   expect(barrier, bytes)           arrives, and announces copies that this thread then starts
///   copy_async(array, at, from, count, barrier)     ends and size are multiples of 16 bytes,
///                                    and no thread has stored to the target
///   wait(barrier, phase)             until that phase's arrivals and bytes are in; 0 is the first
///
/// It may also use those that are among `B::features`, once `offers` has said yes.
template <class B>
concept Block = requires(B& block, int n) {
  { block.index() } -> std::same_as<std::int64_t>;  // of the block in the launch
  block.thread();
  block.threads();
  block.warp_size();
  requires B::narrowest_warp >= 16;  // the least that warp_size() may be
  block.warp();
  block.lane();
  block.sync();       // every thread must reach the same one
  block.sync_warp();  // this and the shuffles need every lane of a whole warp
  block.shuffle(1.0, n);
  block.shuffle_xor(1.0, n);
  // The same among the n lanes of an aligned group, where n is a power of two. A warp's groups may
  // go their own ways.
  block.sync_group(n);
  block.shuffle_xor_in_group(1.0, n, n);
  { block.offers(B::features) } -> std::same_as<bool>;
  // Has the value computed here. AMD's compiler may else defer that, with all its operands live.
  block.settle(n);
  // The next array of shared memory. All threads must take the same arrays in the same order.
  block.template shared<double>(n).store(n, block.template shared<double>(n).load(n));
  // For code that takes pointers. The emulator sees what goes through one with heddle::racecheck.
  { block.template shared<double>(n).pointer() } -> std::same_as<double*>;
};

template <Block B, Word T>
using Shared = typename B::template Shared<T>;

/// The bytes that an array adds to a Shape. Each starts at a multiple of 16.
template <Word T>
HEDDLE_SIMT constexpr int shared_bytes(int count) {
  return (count * static_cast<int>(sizeof(T)) + 15) / 16 * 16;
}

inline constexpr int barrier_bytes = 16;

/// The Shared of a back end whose shared memory has ordinary addresses.
template <Word T>
struct PlainShared {
  T* data;

  /// The array at `free`, which moves past it.
  HEDDLE_SIMT static PlainShared take(char*& free, int count) {
    const PlainShared array{reinterpret_cast<T*>(free)};
    free += shared_bytes<T>(count);
    return array;
  }

  HEDDLE_SIMT T load(int at) const { return data[at]; }
  HEDDLE_SIMT void store(int at, T value) const { data[at] = value; }
  HEDDLE_SIMT T* pointer() const { return data; }
};

/// Calls body(n) for n < N, with each n a constant on a GPU. nvcc may ignore a pragma on a long
/// loop.
template <int N, std::invocable<int> Body>
HEDDLE_SIMT void unrolled(const Body& body) {
  if constexpr (!simd::detail::device_pass) {
    for (int n = 0; n < N; ++n) body(n);
  } else if constexpr (N > 0) {
    unrolled<N - 1>(body);
    body(N - 1);
  }
}

/// A kernel is its own arguments, with `template <Block B> void operator()(B&) const`.
template <class K>
concept Kernel = std::is_trivially_copyable_v<K> && sizeof(K) <= 4096 && requires {
  { K::max_threads } -> std::convertible_to<int>;  // which sets a thread's share of the registers
};

/// What a kernel needs of a device: its member `features`, if it has one.
template <Kernel K>
inline constexpr Features needs = {};

template <Kernel K>
  requires requires { K::features; }
inline constexpr Features needs<K> = K::features;

template <Kernel K, Block B>
inline constexpr bool compiles = B::features.lack(needs<K>) == nullptr;

}  // namespace heddle::experimental::simt
