// What the searches of all families do with their execution space.
#pragma once

#include <heddle/simt/launcher.hpp>
#include <heddle/tune/search.hpp>

namespace heddle::tune::detail {

/// As in "sm_90", or empty for the host.
template <ExecutionSpace Space>
std::string gpu_of([[maybe_unused]] const Space& space) {
  if constexpr (experimental::simt::GpuSpace<Space>) {
    return std::string(experimental::simt::device_of(space).architecture);
  } else {
    return {};
  }
}

/// The problem's key, then the space, its threads and its GPU.
template <ExecutionSpace Space>
std::string key_on(const Space& space, const std::string& problem) {
  const std::string gpu = gpu_of(space);
  return heddle::detail::concat(problem, '/', Space::name(), '-', space.concurrency(),
                                gpu.empty() ? "" : "/", gpu);
}

/// A search without candidates.
template <ExecutionSpace Space>
Search search_on(const Space& space, const std::string& problem) {
  return {.key = key_on(space, problem), .candidates = {}, .gpu = gpu_of(space)};
}

template <ExecutionSpace Space, std::invocable Call>
double seconds_on(const Space& space, int calls, const Call& call) {
  space.fence();
  return seconds_of([&] {
    for (int n = 0; n < calls; ++n) call();
    space.fence();
  });
}

}  // namespace heddle::tune::detail
