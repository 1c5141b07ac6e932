// Has Kokkos's own calls wait for the emulator's queue where they would wait for a device: fences,
// copies, kernels, and the end of a view. It listens through Kokkos Tools, ahead of any loaded
// tool.
#pragma once

#include <concepts>
#include <cstdint>
#include <ostream>
#include <string_view>

#include <heddle/backends/emulated/queue.hpp>
#include <heddle/core/kokkos.hpp>
#include <heddle/core/log.hpp>

namespace heddle::experimental::simt::emulated::detail {

using Events = Kokkos::Tools::Experimental::EventSet;

inline void wait() { Queue::instance().drain(); }

inline void wait_and_report() {
  wait();
  Queue::instance().report();
}

/// Kokkos also fences inside destructors, which must not throw. It names those fences itself.
inline void wait_at_fence(std::string_view name) {
  const bool internal = name.starts_with("Kokkos::") || name.starts_with("HostSpace::");
  wait();
  if (!internal || name.starts_with("Kokkos::fence")) Queue::instance().report();
}

/// Calls `before` with the event's first argument, and then whoever listened so far.
template <auto Event, auto Before>
void listen(Events& events) {
  static const auto earlier = events.*Event;
  events.*Event = [](auto first, auto... rest) {
    Before(first);
    if (earlier) earlier(first, rest...);
  };
}

#if KOKKOS_VERSION < 30500
/// This version tells no tool of a fence, but fences every space that is registered.
struct FenceListener : Kokkos::Impl::ExecSpaceInitializerBase {
  void initialize(const Kokkos::InitArguments&) override {}
  void finalize(bool) override {}
  void fence() override { wait_and_report(); }
  void print_configuration(std::ostream&, bool) override {}
};
#endif

inline void install_waits() {
  constexpr auto silently = [](auto) { wait(); };
  Events events = Kokkos::Tools::Experimental::get_callbacks();
  listen<&Events::begin_parallel_for, silently>(events);
  listen<&Events::begin_parallel_reduce, silently>(events);
  listen<&Events::begin_parallel_scan, silently>(events);
  listen<&Events::deallocate_data, silently>(events);
  listen<&Events::begin_deep_copy, [](auto) { wait_and_report(); }>(events);
  listen<&Events::begin_fence, wait_at_fence>(events);
  Kokkos::Tools::Experimental::set_callbacks(events);
#if KOKKOS_VERSION < 30500
  Kokkos::Impl::initialize_space_factory<FenceListener>("300_HeddleEmulated");
#endif
  Kokkos::push_finalize_hook([] {
    try {
      wait_and_report();
    } catch (const std::exception& fault) {
      logging::warn("no fence followed a kernel that failed: ", fault.what());
    }
  });
}

/// From the first call on.
inline void make_kokkos_wait() {
  [[maybe_unused]] static const bool done = (install_waits(), true);
}

}  // namespace heddle::experimental::simt::emulated::detail
