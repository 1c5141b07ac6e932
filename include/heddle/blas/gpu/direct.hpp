// The product of small matrices: lanes read their fragments straight from global memory.
#pragma once

#include <heddle/blas/gpu/fragments.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// A tile is Repeat x Repeat of the instruction's. They are spread evenly over C, so that
/// neighbouring lanes read neighbouring rows. K is the depth, or 0 if it is not known.
/// Of an instruction's several products, a lane must serve only one.
template <Scalar S, Instruction I, int Repeat, int K>
struct DirectGemm {
  static constexpr int max_threads = 128;
  static constexpr simt::Features features = I::features;

  Batch<S> all;
  int down = static_cast<int>(ceil_div(all.first.m, Repeat* I::m));
  int across = static_cast<int>(ceil_div(all.first.n, Repeat* I::n));

  /// Where the next matrix's entry is the next in memory, neighbouring threads take the same tile
  /// of this many matrices.
  int together = I::lanes == 1 && all.is_interleaved() ? 32 : 1;

  static simt::Shape shape(int) { return {max_threads}; }
  Index blocks() const {
    return ceil_div(round_up(all.count, together) * down * across,
                    max_threads / I::lanes * I::products);
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Index group = block.index() * (max_threads / I::lanes) + block.thread() / I::lanes;
    const int lane = block.thread() % I::lanes;
    const simt::Entry in_a = I::a(lane), in_b = I::b(lane);
    const Index item = group * I::products + in_a.product, tiles = Index{down} * across;
    const Index tile = together == 1 ? item : item / 32, set = tile / tiles;
    const Index matrix = set * together + (item - tile * together);
    const auto within = static_cast<int>(tile - set * tiles);
    const Index top = Index{within % down} * I::m, left = Index{within / down} * I::n;
    const Index row_gap = Index{down} * I::m, column_gap = Index{across} * I::n;
    const bool exists = matrix < all.count;
    const Product<S> p = all.at(exists ? matrix : 0);

    Fragments<S, I, Repeat, Repeat> sums;
    for (Index l = 0; l < (K > 0 ? K : p.k); l += I::k) {
      S x[Repeat] = {}, y[Repeat] = {};
      const Index column = l + in_a.column, row = l + in_b.row;
      HEDDLE_DEVICE_UNROLL
      for (int r = 0; r < Repeat; ++r) {
        const Index i = top + in_a.row + r * row_gap, j = left + in_b.column + r * column_gap;
        if (exists && i < p.m && column < p.k) x[r] = p.read_a(i, column);
        if (exists && j < p.n && row < p.k) y[r] = p.read_b(row, j);
      }
      HEDDLE_DEVICE_UNROLL
      for (int r = 0; r < Repeat * Repeat; ++r)
        sums.add(block, r % Repeat, r / Repeat, x[r % Repeat], y[r / Repeat]);
    }
    // All of C is read before any is written, so that the loads overlap.
    HEDDLE_DEVICE_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      sums.each(lane, [&](int f, int g, simt::Entry in_c, S& sum) HEDDLE_LAMBDA_INLINE {
        const Index i = top + in_c.row + f * row_gap, j = left + in_c.column + g * column_gap;
        if (!exists || i >= p.m || j >= p.n) return;
        if (pass == 0) sum = p.result(i, j, sum);
        if (pass == 1) p.c(i, j) = sum;
      });
    }
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
