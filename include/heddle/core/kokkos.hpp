// What Heddle asks of Kokkos, in spellings that hold from version 3.4 to 5.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <heddle/core/error.hpp>
#include <heddle/core/thread_team.hpp>

namespace heddle {

template <class S>
concept ExecutionSpace = Kokkos::is_execution_space<S>::value;

template <class V>
concept AnyView = Kokkos::is_view<V>::value;

namespace detail {

/// Whether the space runs on the CPU's own threads, and does not pretend otherwise.
template <ExecutionSpace Space>
inline constexpr bool on_host = std::same_as<typename Space::memory_space, Kokkos::HostSpace> &&
                                !requires { Space::acts_as_device; };

/// A back end whose devices may share the host's memory gives this a `static bool shared()`.
template <ExecutionSpace Space>
struct HostMemory {};

/// A space may derive from one of Kokkos's, which knows only its own.
template <ExecutionSpace Space>
using KokkosSpace = typename Space::execution_space;

template <ExecutionSpace Space>
using DeviceOf = Kokkos::Device<KokkosSpace<Space>, typename Space::memory_space>;

template <AnyView View>
inline constexpr int rank_of = View::traits::rank;

/// A contiguous array in the memory of a space.
template <ExecutionSpace Space, class T>
using Array = Kokkos::View<T*, DeviceOf<Space>>;

/// A space that keeps its own queue of host work, as the emulator does.
template <class Space>
concept KeepsQueue = requires(const Space& space, void (*work)()) { space.enqueue(work); };

/// Queues a copy of a view, or a fill with a value.
template <ExecutionSpace Space, AnyView View, class From>
  requires AnyView<From> || std::is_arithmetic_v<From>
void copy_on(const Space& space, const View& to, const From& from) {
  const KokkosSpace<Space>& base = space;
  if constexpr (KeepsQueue<Space>) {
    space.enqueue([base, to, from] { Kokkos::deep_copy(base, to, from); });
  } else {
    Kokkos::deep_copy(base, to, from);
  }
}

template <ExecutionSpace Space>
int device_number([[maybe_unused]] const Space& space) {
  if constexpr (requires { space.cuda_device(); }) {
    return space.cuda_device();
  } else if constexpr (requires { space.hip_device(); }) {
    return space.hip_device();
  } else {
    return 0;
  }
}

/// The stream of CUDA or HIP, and else null.
template <ExecutionSpace Space>
void* stream_of([[maybe_unused]] const Space& space) {
  if constexpr (requires { space.cuda_stream(); }) {
    return space.cuda_stream();
  } else if constexpr (requires { space.hip_stream(); }) {
    return space.hip_stream();
  } else {
    return nullptr;
  }
}

/// Kokkos 3 has no == for its spaces.
template <ExecutionSpace Space>
bool share_queue(const Space& a, const Space& b) {
  if constexpr (on_host<Space>) {
    return true;
  } else if constexpr (std::equality_comparable<Space>) {
    return a == b;
  } else {
    return stream_of(a) == stream_of(b) && a.impl_instance_id() == b.impl_instance_id();
  }
}

/// Parts whose kernels follow one another with no fence must share a device's queue.
template <ExecutionSpace Space>
void check_same_queue(const Space& space, const Space& other, const char* name) {
  if (!share_queue(space, other))
    fail(name, " must have been built on the same instance of ", Space::name());
}

template <class T, ExecutionSpace Space>
Array<Space, T> uninitialised(const Space& space, const std::string& label, std::int64_t size) {
  if (const int usual = device_number(Space{}); device_number(space) != usual) {
    fail("space must be on device ", usual, ", where Kokkos allocates, but is on device ",
         device_number(space));
  }
  return Array<Space, T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                         static_cast<std::size_t>(size));
}

template <class T, ExecutionSpace Space>
Array<Space, T> upload(const Space& space, const std::string& label, std::span<const T> values) {
  auto array = uninitialised<T>(space, label, static_cast<std::int64_t>(values.size()));
  if constexpr (on_host<Space>) {  // deep_copy takes long to compile
    std::copy(values.begin(), values.end(), array.data());
  } else {
    copy_on(space, array, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
    space.fence();
  }
  return array;
}

/// The view's values on the host, once the space has written them: itself, if it is there.
template <ExecutionSpace Space, AnyView View>
auto download(const Space& space, const View& view) {
  space.fence();
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

/// Without the hint, Kokkos passes a body of 512 bytes or more through a GPU's constant memory, and
/// first waits for the last kernel that used it.
template <ExecutionSpace Space>
using Range = Kokkos::RangePolicy<KokkosSpace<Space>, Kokkos::IndexType<std::int64_t>,
                                  Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

template <ExecutionSpace Space>
Range<Space> range(const Space& space, std::int64_t size) {
  return {space, 0, size};
}

/// Runs body(i) for i < size, without allocating: Kokkos 3 would for a long label.
template <ExecutionSpace Space, std::invocable<std::int64_t> Body>
void launch([[maybe_unused]] const char* short_label, const Space& space, std::int64_t size,
            const Body& body) {
  if constexpr (KeepsQueue<Space>) {
    space.enqueue([size, body] {
      for (std::int64_t i = size - 1; i >= 0; --i) body(i);  // a GPU promises no order
    });
  } else {
    if (size > 0) Kokkos::parallel_for(short_label, range(space, size), body);
  }
  // Host kernels refer to their caller's variables, and only HPX would return before they are done.
  if (on_host<Space> && std::string_view(Space::name()) == "HPX") space.fence();
}

/// A host space's threads. The team refers to `space`.
template <ExecutionSpace Space>
ThreadTeam threads_of(const Space& space) {
  if (std::string_view(Space::name()) == "HPX") space.fence();  // a lone worker is not queued
  return {space.concurrency(), &space,
          [](const void* pool, int count, ThreadTeam::Call call, const void* body) {
            launch("heddle::threads", *static_cast<const Space*>(pool), count,
                   [=](std::int64_t worker) { call(body, static_cast<int>(worker)); });
          }};
}

/// While it lives, Kokkos Tools see a region such as "heddle::sem::helmholtz". Without a tool it
/// does nothing.
class ProfilingRegion {
 public:
  ProfilingRegion(std::string_view family, std::string_view operation)
      : open_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (open_) push(family, operation);
  }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() {
    if (open_) Kokkos::Profiling::popRegion();
  }

 private:
  [[gnu::cold, gnu::noinline]] static void push(std::string_view family,
                                                std::string_view operation) {
    Kokkos::Profiling::pushRegion(concat("heddle::", family, "::", operation));
  }

  bool open_;
};

inline std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) +
         '.' + std::to_string(KOKKOS_VERSION % 100);
}

}  // namespace detail
}  // namespace heddle
