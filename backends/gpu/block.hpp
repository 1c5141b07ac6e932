// The part of a Block that CUDA and HIP spell alike.
#pragma once

#include <cstdint>

#include <heddle/simt/backend.hpp>

// Kernels are host-and-device functions, so a Block's members are too. The host never calls them.
#if HEDDLE_DETAIL_DEVICE_PASS
#define HEDDLE_DETAIL_ON_DEVICE(...) __VA_ARGS__
#else
#define HEDDLE_DETAIL_ON_DEVICE(...) __builtin_trap();
#endif

namespace heddle::experimental::simt::gpu {

template <int WarpSize>
class Block {
 public:
  static constexpr int narrowest_warp = WarpSize;

  template <Word T>
  using Shared = PlainShared<T>;

  __device__ Block()
      : index_(blockIdx.x), thread_(threadIdx.x), threads_(blockDim.x), free_(memory()) {}

  HEDDLE_SIMT std::int64_t index() const { return index_; }
  HEDDLE_SIMT int thread() const { return thread_; }
  HEDDLE_SIMT int threads() const { return threads_; }
  HEDDLE_SIMT int warp_size() const { return WarpSize; }
  HEDDLE_SIMT int warp() const { return thread_ / WarpSize; }
  HEDDLE_SIMT int lane() const { return thread_ % WarpSize; }
  HEDDLE_SIMT void sync() const { HEDDLE_DETAIL_ON_DEVICE(__syncthreads();) }

  template <Word T>
  HEDDLE_SIMT Shared<T> shared(int count) {
    return Shared<T>::take(free_, count);
  }

 private:
  __device__ static char* memory() {
    extern __shared__ __attribute__((aligned(16))) char heddle_shared_memory[];
    return heddle_shared_memory;
  }

  unsigned index_, thread_, threads_;
  char* free_;
};

}  // namespace heddle::experimental::simt::gpu
