#pragma once

#include <cstddef>
#include <string>

#include <heddle/backends/cuda/block.hpp>
#include <heddle/backends/gpu/backend.hpp>

namespace heddle::experimental::simt {
namespace cuda {

struct Runtime {
  using Space = Kokkos::Cuda;
  using Block = cuda::Block;
  using Status = cudaError_t;
  using Attributes = cudaFuncAttributes;
  static constexpr Status success = cudaSuccess;
  static constexpr Features features = cuda::compiled_features(newest_capability);

  static int ordinal(const Space& space) { return space.cuda_device(); }
  static Status select(int ordinal) { return cudaSetDevice(ordinal); }
  static Status take_error() { return cudaGetLastError(); }
  static const char* describe(Status status) { return cudaGetErrorString(status); }

  static Device device(const Space& space) {
    const cudaDeviceProp& is = space.cuda_device_prop();
    const int capability = 10 * is.major + is.minor;
    return {"sm_" + std::to_string(capability), is.warpSize, is.maxThreadsPerBlock,
            static_cast<int>(is.sharedMemPerBlockOptin), features_of(capability)};
  }

  static Status attributes(Attributes* found, const void* kernel) {
    return cudaFuncGetAttributes(found, kernel);
  }

  /// The driver may have translated the kernel from an older architecture's PTX.
  static Features compiled_features(const Attributes& attributes, const Device&) {
    return cuda::compiled_features(attributes.ptxVersion);
  }

  static Status allow_shared(const void* kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }

  static Status launch(const Space& space, const void* kernel, dim3 blocks, dim3 threads,
                       void** arguments, std::size_t shared_bytes) {
    return cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, space.cuda_stream());
  }
};

}  // namespace cuda

template <>
struct Backend<Kokkos::Cuda> : gpu::Backend<cuda::Runtime> {};

}  // namespace heddle::experimental::simt
