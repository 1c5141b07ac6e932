// Bounds on the memory that the blocked routines take from their Work.
#pragma once

#include <algorithm>

#include <heddle/batched/large/work.hpp>
#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A padded matrix, in its entries.
constexpr Index padded(Index m, Index n) { return (m + 32) * n; }

/// The columns that a merge without vectors works on at a time.
inline constexpr int merge_panel = 64;

/// What any routine needs beside whole matrices, in real numbers, for sides of up to m and up to n
/// reflectors or values: panels, the leaves of divide and conquer, and vectors.
template <Scalar S>
Index scraps(Index m, Index n, const Knobs& k) {
  const Index widest = std::max({k.ormqr_block_size, k.gebrd_block_size, k.sytrd_block_size,
                                 k.sy2sb_bandwidth, k.sy2sb_ormqr_nb, 8 * k.sb2st_back_tile});
  const Index width = std::min(widest, n), leaf = std::min<Index>(k.stedc_recursion_threshold, n);
  return parts<S> * ((m + 48) * (4 * width + 28) + (n + width + 48) * (5 * width + 96)) +
         most_interleaved * simd::width<RealOf<S>> * (2 * leaf + 48) * (leaf + 2);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
