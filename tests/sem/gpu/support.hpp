#pragma once

#include <map>
#include <string>

#include "sem/comparison.hpp"
#include "support/gpu.hpp"

/// The first elements of a skewed cube, set up by the GPU.
template <class T = double, class Kinds = sem::Cheapest>
sem::Geometry<Gpu, T, Kinds> skewed_on(const Gpu& gpu, Kind kind, int lx, int elements) {
  const auto xyz = coordinates(skewed<T>(kind, lx, {2, 2, elements / 4 + 2}));
  const auto part = [&](int m) {
    return to_gpu(std::span(xyz[m].data(), elements * lx * lx * lx));
  };
  return {gpu, lx, part(0), part(1), part(2)};
}

/// Every way to pin a GPU kernel.
inline std::vector<Pin> gpu_pins(int lx) {
  namespace settings = heddle::settings;
  std::vector<Pin> all;
  const auto add = [&](const char* name, const heddle::Setting& setting, const char* knob,
                       std::initializer_list<int> values) {
    for (const int value : values) {
      all.push_back({{{settings::autotune, name}, {setting, value}},
                     heddle::detail::concat(name, '(', knob, '=', value, ')')});
    }
  };
  add("1D", settings::chunks, "threads", {1024, 512, 256, 128});
  add("KSTEP", settings::eb, "elements",
      {1, std::max(2, 128 / (lx * lx)), std::max(3, 256 / (lx * lx))});
  add("DMMA", settings::dmma_nw, "warps", {2, 4, 8});
  add("DMMA_TMA", settings::dmma_tma_nw, "tma_warps", {2, 4, 8});
  add("DMMA_TMA_BATCH", settings::dmma_tma_nw, "tma_warps", {2, 4, 8});
  for (const int count : {1, 2, 4, 8}) {
    for (const char* tile : {"4x4x4", "16x16x4"}) {
      all.push_back(
          {{{settings::autotune, "MFMA"}, {settings::mfma_nwf, count}, {settings::mfma_tile, tile}},
           heddle::detail::concat("MFMA(wavefronts=", count, ", tile=", tile, ')')});
    }
  }
  return all;
}

/// How many shapes of each formulation were compared.
using Tally = std::map<std::string, int>;

/// Compares each kernel that the policy and the device have, on a prime number of elements that
/// fills more than one block.
template <class T, heddle::Sizes Lx, class Tag, class Kinds = sem::Cheapest>
auto gpu_comparison(const Gpu& gpu, Kind kind, int lx) {
  const int elements = lx <= 3 ? 67 : lx <= 5 ? 19 : lx <= 7 ? 11 : 5;
  return Comparison<sem::Geometry<Gpu, T, Kinds>, Lx, Tag>(
      skewed_on<T, Kinds>(gpu, kind, lx, elements), gpu_pins(lx));
}

inline Tally tally(const std::vector<std::string>& kernels) {
  Tally counts;
  for (const std::string& name : kernels) ++counts[name.substr(0, name.find('('))];
  return counts;
}
