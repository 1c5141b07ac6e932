// What the GPU's routines work with: a queue of kernels, memory and knobs. Each routine also runs
// dry, which measures its memory and loads its kernels, but launches none.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/gpu/teams.hpp>
#include <heddle/simt/launcher.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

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
    auto why = simt::detail::obstacle(device_, loaded_[at].code, {}, shape);
    if (!why) why = simt::detail::obstacle(device_.max_launch_threads, blocks, shape);
    if (why) heddle::detail::fail("a solver's kernel cannot be launched: ", *why);
    if (blocks > 0) Backend::launch(space_, entry, static_cast<int>(blocks), shape, kernel);
  }

  Space space_;
  simt::Device device_;
  mutable std::array<Loaded, 48> loaded_;
};

/// A chunk of a batch on its way through the kernels. A routine takes it by value, so that what it
/// allocates is free again when it returns.
template <simt::GpuSpace Space>
class Pipeline {
 public:
  /// Each of `chunk` matrices has `room` bytes.
  Pipeline(const Queue<Space>& queue, const Knobs& given, Index chunk, std::byte* memory,
           Index& room)
      : knobs(given), batch(chunk), queue_(&queue), memory_(memory), room_(&room) {}

  /// A dry one, which raises `room` to what a matrix needs.
  Pipeline(const Queue<Space>& queue, const Knobs& given, Index& room)
      : Pipeline(queue, given, 0, nowhere, room) {}

  Knobs knobs;
  Index batch;

  const simt::Device& device() const { return queue_->device(); }
  int warps_in(int threads) const { return threads / device().warp_size; }

  /// Uninitialised, and with aligned columns.
  template <std::destructible U>
  Stack<U> take(Index m, Index n = 1) {
    constexpr int size = sizeof(U);
    const Index ld = n == 1 ? m : pieces(m * size, 64) * 64 / size;
    const Index bytes = pieces(ld * n * size, 128) * 128;
    U* const data = reinterpret_cast<U*>(memory_ + used_ * batch);
    used_ += bytes;
    if (batch == 0) *room_ = std::max(*room_, used_);
    if (used_ > *room_) overrun();
    return {data, bytes / size, batch == 0 ? 0 : 1, batch == 0 ? 0 : ld};
  }

  /// In `blocks` for the whole chunk.
  template <simt::Kernel K>
  void launch(Index blocks, const simt::Shape& shape, const K& kernel) const {
    queue_->launch(batch == 0 ? 0 : blocks, shape, kernel);
  }

 private:
  [[noreturn, gnu::cold]] static void overrun() {
    throw std::logic_error("Heddle has misjudged its workspace; please report the sizes");
  }

  alignas(128) static inline std::byte nowhere[128];

  const Queue<Space>* queue_;
  std::byte* memory_;
  Index* room_;
  Index used_ = 0;
};

template <class P>
concept AnyPipeline = requires(P pipeline) { pipeline.template take<int>(pipeline.batch); };

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
