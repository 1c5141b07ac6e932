// What the searches of all families do with their execution space.
#pragma once

#include <heddle/simt/launcher.hpp>
#include <heddle/tune/search.hpp>

namespace heddle::tune::detail {

/// A search without candidates. Its key is the problem's, then the space, its threads and its GPU.
template <ExecutionSpace Space>
Search search_on(const Space& space, const std::string& problem) {
  Search search;
  search.key = heddle::detail::concat(problem, '/', Space::name(), '-', space.concurrency());
  if constexpr (experimental::simt::GpuSpace<Space>) {
    search.gpu = experimental::simt::device_of(space).architecture;
    search.key += '/' + search.gpu;
  }
  return search;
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
