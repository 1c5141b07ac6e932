#pragma once

#include "sem/gpu/support.hpp"

/// The manual's table of formulations: how many shapes of each a device must have.
template <class T>
struct Scope {
  Gpu gpu;
  int lx;

  /// 1D holds `cubes` cubes in shared memory, and KSTEP two sets of `planes` planes an element.
  Tally any_gpu(int cubes, int planes = 0) const {
    const int values = simt::device_of(gpu).shared_bytes / static_cast<int>(sizeof(T));
    const int plane = lx * lx;
    Tally counts;
    for (const int threads : {1024, 512, 256, 128}) {
      if (threads >= plane && (cubes * lx + 2) * plane <= values) ++counts["1D"];
    }
    for (const int count : {1, std::max(2, 128 / plane), std::max(3, 256 / plane)}) {
      if (count * plane <= 512 && 2 * (count * planes + 1) * plane <= values) ++counts["KSTEP"];
    }
    return counts;
  }

  Tally first_order(int cubes = 1) const {
    const simt::Features has = usable(gpu);
    Tally counts = any_gpu(cubes);
    if (has.tensor_cores && sizeof(T) == 8 && lx <= 8) counts["DMMA"] = 3;
    if (has.bulk_copies && sizeof(T) == 8 && lx == 8) counts["DMMA_TMA"] = 3;
    if (has.matrix_cores && lx >= 4 && lx <= 12) counts["MFMA"] = 4;
    return counts;
  }

  Tally helmholtz() const {
    Tally counts = first_order(4);
    if (counts.contains("MFMA") && sizeof(T) == 8) counts["MFMA"] = 8;
    return counts;
  }

  Tally vector_helmholtz() const {
    Tally counts = helmholtz();
    counts.erase("1D");
    counts["KSTEP"] = any_gpu(0, 9).at("KSTEP");
    if (lx < 4) counts.erase("DMMA");
    if (counts.contains("DMMA_TMA")) counts["DMMA_TMA_BATCH"] = 3;
    return counts;
  }
};
