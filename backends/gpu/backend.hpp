// The Backend of CUDA and of HIP, over a table of their runtimes' calls.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/backends/gpu/block.hpp>
#include <heddle/core/error.hpp>

// With this, a kernel's arguments are indexed where they lie, and not in a copy on the stack.
#if defined(__NVCC__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define HEDDLE_DETAIL_IN_PLACE __grid_constant__
#else
#define HEDDLE_DETAIL_IN_PLACE
#endif

namespace heddle::experimental::simt::gpu {

/// A kernel that this architecture cannot run is a trap. Launcher never starts it.
template <Kernel K, class B>
__global__ void __launch_bounds__(K::max_threads) run(const HEDDLE_DETAIL_IN_PLACE K kernel) {
  B block;
  if constexpr (compiles<K, B>) {
    kernel(block);
  } else {
    block.trap();
  }
}

template <class R>
concept Runtime = ExecutionSpace<typename R::Space> && requires(int device) { R::select(device); };

template <Runtime R>
struct Backend {
  using Space = typename R::Space;
  using Entry = const void*;
  static constexpr Features features = R::features;

  static Device device(const Space& space) { return R::device(space); }

  template <Kernel K>
  static Entry entry() {
    return reinterpret_cast<const void*>(&run<K, typename R::Block>);
  }

  static Code load(const Space& space, Entry kernel) {
    succeed(R::select(R::ordinal(space)), "select the device");
    typename R::Attributes attributes{};
    succeed(R::attributes(&attributes, kernel), "load a kernel");
    const Device limits = device(space);
    succeed(R::allow_shared(kernel, limits.shared_bytes), "give a kernel its shared memory");
    return {std::min(attributes.maxThreadsPerBlock, limits.max_threads),
            R::compiled_features(attributes, limits)};
  }

  static void launch(const Space& space, Entry kernel, int blocks, const Shape& shape,
                     const void* argument) {
    void* arguments[] = {const_cast<void*>(argument)};
    succeed(R::select(R::ordinal(space)), "select the device");
    succeed(
        R::launch(space, kernel, dim3(blocks), dim3(shape.threads), arguments, shape.shared_bytes),
        "launch a kernel");
  }

 private:
  static void succeed(typename R::Status status, const char* task) {
    if (status == R::success) return;
    static_cast<void>(R::take_error());  // or Kokkos would find it, and abort
    heddle::detail::fail(Space::name(), " could not ", task, ": ", R::describe(status));
  }
};

}  // namespace heddle::experimental::simt::gpu
