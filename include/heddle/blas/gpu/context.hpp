// What the GPU's routines on whole matrices work with: a queue of kernels, and memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <heddle/blas/detail/strided_batch.hpp>
#include <heddle/blas/gpu/teams.hpp>
#include <heddle/core/arena.hpp>
#include <heddle/simt/launcher.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

using heddle::detail::Arena;

/// Launches kernels in any shape, and asks the device about each only once.
template <simt::GpuSpace Space>
class Queue {
  using Backend = simt::Backend<Space>;

 public:
  explicit Queue(const Space& space) : space_(space), device_(simt::device_of(space)) {}

  const Space& space() const { return space_; }
  const simt::Device& device() const { return device_; }

  /// With no blocks, it only checks that the kernel can run.
  template <simt::Kernel K>
  void launch(Index blocks, const simt::Shape& shape, const K& kernel) const {
    static char identity;
    launch(&identity, Backend::template entry<K>(), blocks, shape, &kernel);
  }

 private:
  struct Loaded {
    const void* identity = nullptr;
    simt::Code code;
  };

  [[gnu::noinline]] void launch(const void* identity, const typename Backend::Entry& entry,
                                Index blocks, const simt::Shape& shape, const void* kernel) const {
    std::size_t at = 0;
    while (loaded_.at(at).identity && loaded_[at].identity != identity) ++at;
    if (!loaded_[at].identity) loaded_[at] = {identity, Backend::load(space_, entry)};
    auto why = simt::detail::unsupported_reason(device_, loaded_[at].code, {}, shape);
    if (!why) why = simt::detail::unsupported_reason(device_.max_launch_threads, blocks, shape);
    if (why) heddle::detail::fail("a solver's kernel cannot be launched: ", *why);
    if (blocks > 0) Backend::launch(space_, entry, static_cast<int>(blocks), shape, kernel);
  }

  Space space_;
  simt::Device device_;
  mutable std::array<Loaded, 64> loaded_;
};

template <std::invocable<Index, int, int> F>
struct Each {
  static constexpr int max_threads = 128;
  Index batch;
  int m, n;
  F f;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Index entry = block.index() * max_threads + block.thread(), column = entry / m;
    if (column / n < batch)
      f(column / n, static_cast<int>(entry % m), static_cast<int>(column % n));
  }
};

/// It works on a chunk of `batch` matrices. A routine takes it by value, so that what it allocates
/// is free again when it returns. With a dry arena and a batch of 0, routines measure the memory of
/// one matrix and load their kernels, but launch none.
template <simt::GpuSpace Space>
struct Context {
  static constexpr int triangle_block = 32;  ///< rows in a step of trsm
  static constexpr int pivot_block = 32;     ///< columns in a panel of LU

  Arena arena;
  const Queue<Space>* queue;
  Index batch = 0;

  bool is_dry() const { return arena.is_dry(); }
  const simt::Device& device() const { return queue->device(); }
  int warps_in(int threads) const { return threads / device().warp_size; }

  /// Uninitialised, and with aligned columns.
  template <std::destructible U>
  StridedBatch<U> take(Index m, Index n = 1) {
    constexpr int size = sizeof(U);
    const Index ld = n == 1 ? m : round_up(m * size, 64) / size;
    const Index bytes = round_up(ld * n * size, 128);
    U* const data = reinterpret_cast<U*>(arena.take<std::byte>(bytes * std::max<Index>(batch, 1)));
    return is_dry() ? StridedBatch<U>(data) : StridedBatch<U>(data, bytes / size, 1, ld);
  }

  template <Scalar S>
  StridedBatch<S> zeros(int m, int n) {
    const StridedBatch<S> x = take<S>(m, n);
    each(m, n, Laset<S>{x});
    return x;
  }

  /// No kernel reads the padding.
  template <Scalar S>
  StridedBatch<S> padded(int m, int n) {
    return take<S>(m, n);
  }

  /// In `blocks` for the whole chunk.
  template <simt::Kernel K>
  void launch(Index blocks, const simt::Shape& shape, const K& kernel) const {
    queue->launch(is_dry() ? 0 : blocks, shape, kernel);
  }

  /// A thread calls f(matrix, i, j) for each of m x n entries.
  template <std::invocable<Index, int, int> F>
  void each(int m, int n, const F& f) const {
    constexpr int threads = Each<F>::max_threads;
    launch(ceil_div(batch * m * n, threads), {threads}, Each<F>{batch, m, n, f});
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
