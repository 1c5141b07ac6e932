// Batched gemm on GPUs: the lanes of one instruction make a tile of C, from fragments that they
// read straight from global memory.
#pragma once

#include <heddle/blas/detail/entries.hpp>
#include <heddle/simt/matrix.hpp>

namespace heddle::blas::detail {

namespace simt = heddle::experimental::simt;

/// A multiply-add, as the matrix instruction of a single lane.
template <Real T>
struct ScalarFma {
  using Scalar = T;
  static constexpr simt::Features features{};
  static constexpr int lanes = 1, products = 1, m = 1, n = 1, k = 1, results = 1;

  HEDDLE_SIMT static constexpr simt::Entry a(int) { return {0, 0}; }
  HEDDLE_SIMT static constexpr simt::Entry b(int) { return {0, 0}; }
  HEDDLE_SIMT static constexpr simt::Entry c(int, int) { return {0, 0}; }
};

/// A tile is Repeat x Repeat of the instruction's. They are spread evenly over C, so that
/// neighbouring lanes read neighbouring rows. K is the depth, or 0 if it is not known.
/// Of an instruction's several products, a lane must serve only one.
template <simt::MatrixInstruction I, int Parts, int Repeat, int K>
struct TileKernel {
  using T = typename I::Scalar;
  using Entry = Value<T, Parts>;
  static constexpr int max_threads = 128;
  static constexpr simt::Features features = I::features;

  Entries<T, Parts> all;
  int down = static_cast<int>((all.m + Repeat * I::m - 1) / (Repeat * I::m));
  int across = static_cast<int>((all.n + Repeat * I::n - 1) / (Repeat * I::n));

  Index blocks() const {
    constexpr int tiles = max_threads / I::lanes * I::products;
    return (all.count * down * across + tiles - 1) / tiles;
  }

  /// Where the first of a tile's repeats starts.
  struct Corner {
    Index matrix, i, j;
  };

  HEDDLE_SIMT Corner corner(Index tile) const {
    const Index tiles = Index{down} * across, matrix = tile / tiles;
    const auto within = static_cast<int>(tile - matrix * tiles);
    return {matrix, Index{within % down} * I::m, Index{within / down} * I::n};
  }

  template <simt::Block B>
  HEDDLE_SIMT static void mma([[maybe_unused]] B& block, T a, T b, T (&c)[I::results]) {
    if constexpr (I::lanes == 1) {
      c[0] = simd::mul_add(a, b, c[0]);
    } else {
      block.mma(I{}, a, b, c);
    }
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Index group = block.index() * (max_threads / I::lanes) + block.thread() / I::lanes;
    const int lane = block.thread() % I::lanes;
    const simt::Entry in_a = I::a(lane), in_b = I::b(lane);
    const Corner at = corner(group * I::products + in_a.product);
    const Index row_gap = Index{down} * I::m, column_gap = Index{across} * I::n;
    const bool exists = at.matrix < all.count;

    T sum[Repeat * Repeat][Parts][I::results] = {};
    for (Index l = 0; l < (K > 0 ? K : all.k); l += I::k) {
      Entry x[Repeat] = {}, y[Repeat] = {};
      const Index column = l + in_a.column, row = l + in_b.row;
      HEDDLE_DEVICE_UNROLL
      for (int r = 0; r < Repeat; ++r) {
        const Index i = at.i + in_a.row + r * row_gap, j = at.j + in_b.column + r * column_gap;
        if (exists && i < all.m && column < all.k)
          x[r] = all.a.read(all.a.at(at.matrix, i, column));
        if (exists && j < all.n && row < all.k) y[r] = all.b.read(all.b.at(at.matrix, row, j));
      }
      HEDDLE_DEVICE_UNROLL
      for (int r = 0; r < Repeat * Repeat; ++r) {
        const T *u = x[r % Repeat].part, *v = y[r / Repeat].part;
        mma(block, u[0], v[0], sum[r][0]);
        if constexpr (Parts == 2) {
          mma(block, -u[1], v[1], sum[r][0]);
          mma(block, u[0], v[1], sum[r][1]);
          mma(block, u[1], v[0], sum[r][1]);
        }
      }
    }

    simt::unrolled<Repeat * Repeat * I::results>([&](int n) HEDDLE_LAMBDA_INLINE {
      const int r = n / I::results;
      const simt::Entry in_c = I::c(lane, n % I::results);
      const Index i = at.i + in_c.row + r % Repeat * row_gap;
      const Index j = at.j + in_c.column + r / Repeat * column_gap;
      Entry total;
      for (int p = 0; p < Parts; ++p) total.part[p] = sum[r][p][n % I::results];
      if (exists && i < all.m && j < all.n) all.finish(at.matrix, i, j, total);
    });
  }
};

}  // namespace heddle::blas::detail
