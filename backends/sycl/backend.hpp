// The Backend of Kokkos::SYCL.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <sycl/sycl.hpp>

#include <heddle/backends/sycl/block.hpp>
#include <heddle/core/error.hpp>
#include <heddle/simt/backend.hpp>

// Intel's GPUs run both 32 and 16. It must be the same throughout a program.
#ifndef HEDDLE_SYCL_SUB_GROUP_SIZE
#define HEDDLE_SYCL_SUB_GROUP_SIZE 32
#endif

namespace heddle::experimental::simt {
namespace sycl {

/// Intel's GPUs take 2048 bytes of arguments, those of the local memory among them.
inline constexpr std::size_t max_kernel_bytes = 2000;

struct alignas(16) LocalUnit {
  char bytes[16];
};

/// A kernel that needs another vendor's instructions is empty. Launcher never starts it.
template <Kernel K, int SubGroupSize>
struct Run {
  K kernel;
  ::sycl::local_accessor<LocalUnit> memory;

  [[sycl::reqd_sub_group_size(SubGroupSize)]] void operator()(::sycl::nd_item<1> item) const {
    Block<SubGroupSize> block(item, memory[0].bytes);
    if constexpr (compiles<K, Block<SubGroupSize>>) kernel(block);
  }
};

/// Returns work(), and turns SYCL's exceptions into Heddle's.
template <std::invocable Work>
auto attempt(const char* task, const Work& work) {
  try {
    return work();
  } catch (const ::sycl::exception& error) {
    heddle::detail::fail("SYCL could not ", task, ": ", error.what());
  }
}

}  // namespace sycl

template <>
struct Backend<Kokkos::SYCL> {
  using Space = Kokkos::SYCL;
  static constexpr Features features{};
  static constexpr int sub_group_size = HEDDLE_SYCL_SUB_GROUP_SIZE;

  struct Entry {
    ::sycl::kernel_id (*id)();
    void (*submit)(::sycl::handler&, int blocks, const Shape&, const void* kernel);
    int max_threads;
  };

  static Device device(const Space& space) {
    namespace info = ::sycl::info::device;
    const ::sycl::device is = space.sycl_queue().get_device();
    return {is.get_info<info::name>(), sub_group_size,
            static_cast<int>(is.get_info<info::max_work_group_size>()),
            static_cast<int>(is.get_info<info::local_mem_size>())};
  }

  template <Kernel K>
  static Entry entry() {
    static_assert(sizeof(K) <= sycl::max_kernel_bytes,
                  "Heddle: Intel's GPUs take a kernel of at most 2000 bytes");
    return {::sycl::get_kernel_id<sycl::Run<K, sub_group_size>>, submit<K>, K::max_threads};
  }

  /// This is when the driver compiles a kernel that came as SPIR-V.
  static Code load(const Space& space, const Entry& entry) {
    return sycl::attempt("load a kernel", [&] {
      const ::sycl::queue& queue = space.sycl_queue();
      const ::sycl::device device = queue.get_device();
      const auto bundle = ::sycl::get_kernel_bundle<::sycl::bundle_state::executable>(
          queue.get_context(), {device}, {entry.id()});
      using Largest = ::sycl::info::kernel_device_specific::work_group_size;
      const std::size_t largest = bundle.get_kernel(entry.id()).get_info<Largest>(device);
      return Code{std::min(static_cast<int>(largest), entry.max_threads)};
    });
  }

  /// Kokkos's queues are in order.
  static void launch(const Space& space, const Entry& entry, int blocks, const Shape& shape,
                     const void* kernel) {
    sycl::attempt("launch a kernel", [&] {
      space.sycl_queue().submit(
          [&](::sycl::handler& handler) { entry.submit(handler, blocks, shape, kernel); });
    });
  }

 private:
  template <Kernel K>
  static void submit(::sycl::handler& handler, int blocks, const Shape& shape, const void* kernel) {
    const std::size_t threads = shape.threads, units = std::max(1, (shape.shared_bytes + 15) / 16);
    handler.parallel_for(
        ::sycl::nd_range<1>(blocks * threads, threads),
        sycl::Run<K, sub_group_size>{*static_cast<const K*>(kernel), {units, handler}});
  }
};

}  // namespace heddle::experimental::simt
