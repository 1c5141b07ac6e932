// The GPU that tests run on: the real one if Kokkos has it, and else emulated ones.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <span>
#include <vector>

#include <heddle/simt.hpp>

namespace simt = heddle::experimental::simt;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
using Gpu = Kokkos::DefaultExecutionSpace;
inline std::vector<Gpu> gpus() { return {Gpu{}}; }
#else
#include <heddle/backends/emulated/space.hpp>
#define HEDDLE_TEST_EMULATED
using Gpu = simt::Emulated;
/// One for each warp width.
inline std::vector<Gpu> gpus() {
  return {Gpu(simt::emulated::sm_90()), Gpu(simt::emulated::gfx942())};
}
#endif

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
  const auto host = heddle::detail::download(Gpu{}, view);
  return std::vector(host.data(), host.data() + host.size());
}
