// Selection header: the back ends that this build of Kokkos has. Every build knows both vendors'
// matrix instructions, since the emulator runs them all.
#pragma once

#include <cstddef>

#include <heddle/backends/cuda/architecture.hpp>
#include <heddle/backends/hip/architecture.hpp>
#include <heddle/simt/backend.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && defined(__CUDACC__)
#include <heddle/backends/cuda/backend.hpp>
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
#include <heddle/backends/hip/backend.hpp>
#elif defined(KOKKOS_ENABLE_SYCL) && KOKKOS_VERSION >= 40500
#include <heddle/backends/sycl/backend.hpp>
#define HEDDLE_DETAIL_KERNEL_BYTES sycl::max_kernel_bytes
#endif

#ifndef HEDDLE_DETAIL_KERNEL_BYTES
#define HEDDLE_DETAIL_KERNEL_BYTES 4096
#endif

namespace heddle::experimental::simt {

/// The size of the largest kernel that this build's GPU takes.
inline constexpr std::size_t max_kernel_bytes = HEDDLE_DETAIL_KERNEL_BYTES;

}  // namespace heddle::experimental::simt
