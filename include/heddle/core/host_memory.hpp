// Selection header: whether a GPU may read ordinary host arrays in place.
#pragma once

#include <optional>
#include <string>

#include <heddle/core/kokkos.hpp>
#include <heddle/core/log.hpp>

#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
#include <heddle/backends/hip/host_memory.hpp>
#endif

namespace heddle::detail {

template <ExecutionSpace Space>
bool takes_host_arrays() {
  if constexpr (requires { HostMemory<Space>::shared(); }) {
    if (read(settings::hip_zerocopy).integer == 0) return false;
    if (HostMemory<Space>::shared()) return true;
    logging::warn(settings::hip_zerocopy.name,
                  " is ignored, since this device does not share the host's memory");
  }
  return false;
}

/// Of the settings that a plan was given, the one that its calls read.
class CallSettings {
 public:
  explicit CallSettings(const Settings& given) : zero_copy_(given.find(settings::hip_zerocopy)) {}

  std::optional<SettingsScope> enter() const {
    if (!zero_copy_) return std::nullopt;
    return std::make_optional<SettingsScope>(Settings{{settings::hip_zerocopy, *zero_copy_}});
  }

 private:
  std::optional<std::string> zero_copy_;
};

}  // namespace heddle::detail
