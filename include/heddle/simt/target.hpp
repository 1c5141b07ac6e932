// Selection header: the back ends that this build of Kokkos has. Every build knows both vendors'
// matrix instructions, since the emulator runs them all.
#pragma once

#include <heddle/backends/cuda/architecture.hpp>
#include <heddle/backends/hip/architecture.hpp>
#include <heddle/simt/backend.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && defined(__CUDACC__)
#include <heddle/backends/cuda/backend.hpp>
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
#include <heddle/backends/hip/backend.hpp>
#elif defined(KOKKOS_ENABLE_SYCL) && KOKKOS_VERSION >= 40500
#include <heddle/backends/sycl/backend.hpp>
#endif
