// How a product is cut up for the caches.
#pragma once

#include <algorithm>
#include <fstream>
#include <string>

#include <heddle/blas/isa.hpp>
#include <heddle/core/integers.hpp>

namespace heddle::blas::detail {

/// Bytes of data cache at each level.
struct Caches {
  Index l1 = 32 << 10;
  Index l2 = 512 << 10;
  Index l3 = 8 << 20;
};

/// What Linux lists in a CPU's folder `cache`. A level that it does not list keeps a usual size.
inline Caches read_caches(const std::string& folder) {
  Caches caches;
  for (int index = 0;; ++index) {
    const std::string entry = folder + "/index" + std::to_string(index);
    int level = 0;
    Index kib = 0;
    std::string type;
    if (!(std::ifstream(entry + "/level") >> level)) return caches;
    std::ifstream(entry + "/type") >> type;
    std::ifstream(entry + "/size") >> kib;
    if (type == "Instruction" || kib < 1 || level > 3) continue;
    (level == 1 ? caches.l1 : level == 2 ? caches.l2 : caches.l3) = kib << 10;
  }
}

inline const Caches& machine_caches() {
  static const Caches caches = read_caches("/sys/devices/system/cpu/cpu0/cache");
  return caches;
}

using heddle::detail::ceil_div;
using heddle::detail::round_up;

/// The size of even blocks that are at most `most`, which is a multiple of `unit` as they are.
constexpr Index even_block(Index size, Index most, Index unit = 1) {
  return size <= most ? round_up(size, unit) : round_up(ceil_div(size, ceil_div(size, most)), unit);
}

/// In real numbers: a block of A is mc x kc, and one of B is kc x nc.
struct Blocking {
  Index mc, kc, nc;
};

/// A panel of B takes at most 3/4 of the first level. A block of A takes 3/8 of the
/// second, and one of B its share of the third. `depth` and `height` scale kc and mc, in percent.
inline Blocking blocking_for(const Caches& caches, int mr, int nr, Index scalar_bytes,
                             int depth = 100, int height = 100) {
  const auto down = [](Index size, Index unit) { return std::max(unit, size / unit * unit); };
  const Index usual = std::clamp<Index>(
      std::min(3 * caches.l1 / (4 * nr * scalar_bytes), caches.l2 / (256 * scalar_bytes)), 192,
      512);
  const Index kc = down(usual * depth / 100, 16);
  const Index mc = 3 * std::min<Index>(caches.l2, 2 << 20) / (8 * kc * scalar_bytes) * height / 100;
  const Index nc = std::clamp<Index>(caches.l3 / (2 * kc * scalar_bytes), 1024, 4096);
  return {down(mc, mr), kc, round_up(nc, nr)};
}

}  // namespace heddle::blas::detail
