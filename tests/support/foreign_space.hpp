// An execution space that Heddle takes for neither a host nor a GPU that it knows.
#pragma once

#include <Kokkos_Core.hpp>

struct Foreign : Kokkos::DefaultHostExecutionSpace {
  static constexpr bool acts_as_device = true;
  static constexpr const char* name() { return "Foreign"; }
};
