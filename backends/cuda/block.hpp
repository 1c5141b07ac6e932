#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include <heddle/backends/cuda/architecture.hpp>
#include <heddle/backends/gpu/block.hpp>

#ifdef __CUDA_ARCH__
#define HEDDLE_DETAIL_CAPABILITY (__CUDA_ARCH__ / 10)
#else
#define HEDDLE_DETAIL_CAPABILITY 0
#endif

namespace heddle::experimental::simt::cuda {

/// Toolkits before 12 cannot assemble what came with capability 9.0.
inline constexpr int newest_capability = CUDART_VERSION >= 12000 ? 1000 : 89;

constexpr Features compiled_features(int capability) {
  return features_of(capability < newest_capability ? capability : newest_capability);
}

class Block : public gpu::Block<32> {
 public:
  static constexpr Features features = compiled_features(HEDDLE_DETAIL_CAPABILITY);

  struct CopyBarrier {
    unsigned address;
  };

  __device__ void trap() const { __trap(); }
  HEDDLE_SIMT void sync_warp() const { HEDDLE_DETAIL_ON_DEVICE(__syncwarp();) }

  template <Word T>
  HEDDLE_SIMT T shuffle([[maybe_unused]] T value, [[maybe_unused]] int from_lane) const {
    HEDDLE_DETAIL_ON_DEVICE(return __shfl_sync(~0U, value, from_lane);)
  }

  template <Word T>
  HEDDLE_SIMT T shuffle_xor([[maybe_unused]] T value, [[maybe_unused]] int mask) const {
    HEDDLE_DETAIL_ON_DEVICE(return __shfl_xor_sync(~0U, value, mask);)
  }

  HEDDLE_SIMT void sync_group([[maybe_unused]] int width) const {
    HEDDLE_DETAIL_ON_DEVICE(__syncwarp(members(width));)
  }

  template <Word T>
  HEDDLE_SIMT T shuffle_xor_in_group([[maybe_unused]] T value, [[maybe_unused]] int mask,
                                     [[maybe_unused]] int width) const {
    HEDDLE_DETAIL_ON_DEVICE(return __shfl_xor_sync(members(width), value, mask);)
  }

  HEDDLE_SIMT static bool offers(const Features&) { return true; }

  template <Word T>
  HEDDLE_SIMT void settle(T&) const {}

  // Only a kernel whose features the architecture has is instantiated, and only for the device.

  __device__ void mma(Dmma8x8x4, double a, double b, double (&c)[2]) const {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[0]), "+d"(c[1])
                 : "d"(a), "d"(b));
  }

  __device__ CopyBarrier barrier() { return {address_of(shared<std::uint64_t>(1).data)}; }

  /// The fence shows the new barrier to the copy engine.
  __device__ void init(CopyBarrier barrier, int arrivals) const {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], %1;\n"
        "fence.proxy.async.shared::cta;" ::"r"(barrier.address),
        "r"(arrivals)
        : "memory");
  }

  __device__ void expect(CopyBarrier barrier, int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier.address),
                 "r"(bytes)
                 : "memory");
  }

  template <Word T>
  __device__ void copy_async(Shared<T> array, int at, const T* from, int count,
                             CopyBarrier barrier) const {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(address_of(array.data + at)),
        "l"(__cvta_generic_to_global(from)), "r"(count * static_cast<int>(sizeof(T))),
        "r"(barrier.address)
        : "memory");
  }

  __device__ void wait(CopyBarrier barrier, int phase) const {
    for (unsigned done = 0; done == 0;) {
      asm volatile(
          "{ .reg .pred done;\n"
          "mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;\n"
          "selp.u32 %0, 1, 0, done; }"
          : "=r"(done)
          : "r"(barrier.address), "r"(phase & 1)
          : "memory");
    }
  }

 private:
  HEDDLE_SIMT unsigned members(int width) const { return ~0U >> (32 - width) << (lane() & -width); }

  __device__ static unsigned address_of(const void* shared_pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared_pointer));
  }
};

}  // namespace heddle::experimental::simt::cuda
