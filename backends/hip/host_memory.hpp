#pragma once

#include <hip/hip_runtime.h>

#include <heddle/core/kokkos.hpp>

namespace heddle::detail {

/// An MI300A, for one, does when HSA_XNACK is 1.
template <>
struct HostMemory<Kokkos::HIP> {
  static bool shared() { return Kokkos::HIP().hip_device_prop().pageableMemoryAccess != 0; }
};

}  // namespace heddle::detail
