#pragma once

#include <hip/hip_runtime.h>

#include <heddle/backends/gpu/block.hpp>
#include <heddle/backends/hip/architecture.hpp>

#if defined(__gfx90a__)
#define HEDDLE_DETAIL_ARCHITECTURE "gfx90a"
#elif defined(__gfx942__)
#define HEDDLE_DETAIL_ARCHITECTURE "gfx942"
#else
#define HEDDLE_DETAIL_ARCHITECTURE ""
#endif

// HIP runs the graphics architectures, from gfx10 on, with wavefronts of 32.
#if defined(__GFX8__) || defined(__GFX9__)
#define HEDDLE_DETAIL_WAVEFRONT 64
#else
#define HEDDLE_DETAIL_WAVEFRONT 32
#endif

namespace heddle::experimental::simt::hip {

class Block : public gpu::Block<HEDDLE_DETAIL_WAVEFRONT> {
 public:
  static constexpr Features features = features_of(HEDDLE_DETAIL_ARCHITECTURE);

  __device__ void trap() const { __builtin_trap(); }

  __device__ void sync_warp() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  template <Word T>
  __device__ T shuffle(T value, int from_lane) const {
    return __shfl(value, from_lane);
  }

  template <Word T>
  __device__ T shuffle_xor(T value, int mask) const {
    return __shfl_xor(value, mask);
  }

  // The lanes of a wavefront that take one path take it together, so a group needs no mask.

  __device__ void sync_group(int) const { sync_warp(); }

  template <Word T>
  __device__ T shuffle_xor_in_group(T value, int mask, int) const {
    return __shfl_xor(value, mask);
  }

  __device__ static bool offers(const Features&) { return true; }

  template <Word T>
  __device__ void settle([[maybe_unused]] T& value) const {
    HEDDLE_DETAIL_ON_DEVICE(asm volatile("" : "+v"(value));)
  }

  template <Word T>
  __device__ void mma(Mfma16x16x4<T>, T a, T b, T (&c)[4]) const {
    using Results = T __attribute__((ext_vector_type(4)));
    Results sum{c[0], c[1], c[2], c[3]};
    if constexpr (sizeof(T) == 8) {
      sum = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, sum, 0, 0, 0);
    } else {
      sum = __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sum, 0, 0, 0);
    }
    for (int n = 0; n < 4; ++n) c[n] = sum[n];
  }

  __device__ void mma(Mfma4x4x4, double a, double b, double (&c)[1]) const {
    c[0] = __builtin_amdgcn_mfma_f64_4x4x4f64(a, b, c[0], 0, 0, 0);
  }
};

}  // namespace heddle::experimental::simt::hip
