#pragma once

#include <Kokkos_Core.hpp>
#include <string_view>

/// Whether several host threads may launch kernels at the same time.
inline bool launches_from_any_thread() {
  return KOKKOS_VERSION >= 40400 &&
         std::string_view(Kokkos::DefaultHostExecutionSpace::name()) != "Threads";
}
