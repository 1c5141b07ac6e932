#pragma once

#include <cstddef>
#include <string>

#include <heddle/backends/gpu/backend.hpp>
#include <heddle/backends/hip/block.hpp>

namespace heddle::experimental::simt {
namespace hip {

struct Runtime {
  using Space = Kokkos::HIP;
  using Block = hip::Block;
  using Status = hipError_t;
  using Attributes = hipFuncAttributes;
  static constexpr Status success = hipSuccess;
  static constexpr Features features{.matrix_cores = true};

  static int ordinal(const Space& space) { return space.hip_device(); }
  static Status select(int ordinal) { return hipSetDevice(ordinal); }
  static Status take_error() { return hipGetLastError(); }
  static const char* describe(Status status) { return hipGetErrorString(status); }

  static Device device(const Space& space) {
    const hipDeviceProp_t& is = space.hip_device_prop();
    const std::string target = is.gcnArchName;  // as in "gfx90a:sramecc+:xnack-"
    const std::string architecture = target.substr(0, target.find(':'));
    return {architecture,
            is.warpSize,
            is.maxThreadsPerBlock,
            static_cast<int>(is.sharedMemPerBlock),
            features_of(architecture),
            max_launch_threads};
  }

  static Status attributes(Attributes* found, const void* kernel) {
    return hipFuncGetAttributes(found, kernel);
  }

  /// A kernel loads only on the architecture that it was compiled for.
  static Features compiled_features(const Attributes&, const Device& device) {
    return device.features;
  }

  /// Every kernel may have all of it.
  static Status allow_shared(const void*, int) { return success; }

  static Status launch(const Space& space, const void* kernel, dim3 blocks, dim3 threads,
                       void** arguments, std::size_t shared_bytes) {
    return hipLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, space.hip_stream());
  }
};

}  // namespace hip

template <>
struct Backend<Kokkos::HIP> : gpu::Backend<hip::Runtime> {};

}  // namespace heddle::experimental::simt
