#pragma once

#include <concepts>
#include <cstdint>

#include <heddle/core/kokkos.hpp>
#include <heddle/simt/block.hpp>

namespace heddle::experimental::simt {

/// What a compiled kernel can do on one device.
struct Code {
  int max_threads = 0;
  Features features = {};  ///< of the architecture that it was compiled for
};

/// A back end specialises this for its execution space, with these static members:
///
///   Features features                    those that any of its devices may have
///   Device device(space)
///   Entry entry<K>()                     a handle on kernel K; Entry is a member type
///   Code load(space, entry)              which also opts in to all of the shared memory
///   void launch(space, entry, blocks, shape, const void* kernel)
template <ExecutionSpace Space>
struct Backend;

/// An execution space that runs simt kernels.
template <class Space>
concept GpuSpace = ExecutionSpace<Space> && requires(const Space& space) {
  { Backend<Space>::device(space) } -> std::same_as<Device>;
};

template <GpuSpace Space>
Device device_of(const Space& space) {
  return Backend<Space>::device(space);
}

}  // namespace heddle::experimental::simt
