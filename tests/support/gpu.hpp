// The GPU that tests run on: the real one if Kokkos has it, and else emulated ones.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <span>
#include <vector>

#include <heddle/simt.hpp>

namespace simt = heddle::experimental::simt;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
using Gpu = Kokkos::DefaultExecutionSpace;
inline std::vector<Gpu> gpus() { return {Gpu{}}; }
#else
#include <heddle/backends/emulated/space.hpp>
#define HEDDLE_TEST_EMULATED
using Gpu = simt::Emulated;
/// One for each warp width. The narrowest is left to the sweeps and to programs that ask for it.
inline std::vector<Gpu> gpus() {
  std::vector all{Gpu(simt::emulated::sm_90()), Gpu(simt::emulated::gfx942())};
#if defined(HEDDLE_TEST_SWEEPS) || defined(HEDDLE_TEST_NARROW_WARPS)
  all.emplace_back(simt::emulated::pvc());
#endif
  return all;
}
#endif

// Memory that both the host and the GPU can reach.
#if defined(HEDDLE_TEST_EMULATED) && !defined(KOKKOS_HAS_SHARED_SPACE)
using UnifiedSpace = Kokkos::HostSpace;
using PinnedSpace = Kokkos::HostSpace;
#elif defined(KOKKOS_HAS_SHARED_SPACE)
using UnifiedSpace = Kokkos::SharedSpace;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using UnifiedSpace = Kokkos::CudaUVMSpace;
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#endif

/// An instance that is not the default one: on hardware, another stream.
inline Gpu another_instance() {
#if defined(HEDDLE_TEST_EMULATED)
  return Gpu(simt::emulated::sm_80());
#elif KOKKOS_VERSION >= 40000
  return Kokkos::Experimental::partition_space(Gpu{}, 1, 1)[0];
#else
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return Gpu(stream);
#endif
}

struct Probe {
  static constexpr int max_threads = 32;
  static constexpr simt::Features features{true, true, true};

  template <class B>
  HEDDLE_SIMT void operator()(B&) const {}
};

/// What the device has, and this program was compiled for.
inline simt::Features usable(const Gpu& gpu) {
  using Backend = simt::Backend<Gpu>;
  const simt::Features device = simt::device_of(gpu).features;
  const simt::Features code = Backend::load(gpu, Backend::entry<Probe>()).features;
  return {device.tensor_cores && code.tensor_cores, device.bulk_copies && code.bulk_copies,
          device.matrix_cores && code.matrix_cores};
}

/// Skips the test if there is none.
inline Gpu gpu_with(const simt::Features& features) {
  const std::vector<Gpu> all = gpus();
  const auto found =
      std::ranges::find_if(all, [&](const Gpu& gpu) { return !usable(gpu).lack(features); });
  if (found == all.end()) SKIP("this GPU lacks " << usable(all[0]).lack(features));
  return *found;
}

#define EACH_GPU() GENERATE(from_range(gpus()))

template <class T>
using GpuArray = heddle::detail::Array<Gpu, T>;

/// A flat copy, of any contiguous range.
template <class Values>
auto to_gpu(const Values& values) {
  using T = std::remove_cvref_t<decltype(*values.data())>;
  return heddle::detail::upload<T>(Gpu{}, "test", {values.data(), values.size()});
}

template <class View>
auto to_vector(const View& view) {
  Kokkos::fence();
  const auto host = heddle::detail::download(Gpu{}, view);
  return std::vector(host.data(), host.data() + host.size());
}
