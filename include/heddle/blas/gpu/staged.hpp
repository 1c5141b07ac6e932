// The product of larger matrices: a warp stages a tile's operands in shared memory. Other kernels
// can call it, and it takes the matrix instruction that the device has.
#pragma once

#include <heddle/blas/gpu/fragments.hpp>
#include <heddle/simt/target.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

template <Scalar S>
struct WarpTile {
  static constexpr int rows = 32, columns = 32 / parts<S>, depth = 64 / sizeof(S);
  /// A slab holds `depth` lines of this length, which puts an instruction's lanes on distinct
  /// banks.
  static constexpr int line = rows + 4, slab = depth * line;

  HEDDLE_INLINE static Index count(Index m, Index n) {
    return ceil_div(m, rows) * ceil_div(n, columns);
  }

  /// The shared memory of a WarpGemm in each of these warps.
  static constexpr int bytes(int warps) { return array_bytes<S>(2 * slab * warps); }
};

/// Each call does tiles `first`, `first + step` and so on, and ends with the warp's barrier.
template <Scalar S, simt::Block B>
class WarpGemm {
  using T = RealOf<S>;
  using Size = WarpTile<S>;

 public:
  HEDDLE_SIMT explicit WarpGemm(B& block)
      : block_(block),
        slabs_(shared_array<S>(block, 2 * Size::slab * (block.threads() / block.warp_size())) +
               2 * Size::slab * block.warp()) {}

  /// `picks`, if it is given, lists the columns of p.a that make A.
  HEDDLE_SIMT void operator()(const Product<S>& p, Region region = Region::all, Index first = 0,
                              Index step = 1, const int* picks = nullptr) const {
    const Index down = ceil_div(p.m, Size::rows);
    for (Index at = first; at < Size::count(p.m, p.n); at += step) {
      const Job job{p, region, picks, at % down * Size::rows, at / down * Size::columns};
      if (region == Region::all || job.top + Size::rows > job.left) choose(job);
    }
    block_.sync_warp();
  }

 private:
  /// One tile of a product.
  struct Job {
    const Product<S>& p;
    Region region;
    const int* picks;
    Index top, left;
  };

  HEDDLE_SIMT void choose(const Job& job) const {
    if constexpr (B::features.matrix_cores) {
      if (block_.offers({.matrix_cores = true})) return tile<simt::hip::Mfma16x16x4<T>>(job);
    }
    if constexpr (B::features.tensor_cores && std::same_as<T, double>) {
      if (block_.offers({.tensor_cores = true})) return tile<simt::cuda::Dmma8x8x4>(job);
    }
    tile<MultiplyAdd<T, 8, 4>>(job);  // lanes from 32 on are spare
  }

  /// to[l * line + i] = x(i, front + l), or zero outside `count` x `end`. All loads start before
  /// the first is awaited.
  template <int Length>
  HEDDLE_SIMT void fetch(Strided<const S> x, const int* picks, int count, Index front, Index end,
                         bool conjugate, S* to) const {
    constexpr int entries = Length * Size::depth, most = entries / 32;
    const bool along = x.row_stride == 1 || x.row_stride == -1;
    const auto each = [&](const auto& f) HEDDLE_LAMBDA_INLINE {
      HEDDLE_DEVICE_UNROLL
      for (int turn = 0; turn < most; ++turn) {
        if (turn * block_.warp_size() >= entries) break;
        const int at = turn * block_.warp_size() + block_.lane();
        f(turn, along ? at % Length : at / Size::depth, along ? at / Length : at % Size::depth);
      }
    };
    S held[most] = {};
    each([&](int turn, int i, int l) HEDDLE_LAMBDA_INLINE {
      if (i < count && front + l < end) held[turn] = x(i, picks ? picks[front + l] : front + l);
    });
    each([&](int turn, int i, int l)
             HEDDLE_LAMBDA_INLINE { to[l * Size::line + i] = conj_if(conjugate, held[turn]); });
  }

  template <Instruction I>
  HEDDLE_SIMT void tile(const Job& job) const {
    constexpr int down = Size::rows / I::m, across = Size::columns / I::n;
    const Product<S>& p = job.p;
    const int lane = block_.lane(), m = static_cast<int>(lesser<Index>(p.m - job.top, Size::rows)),
              n = static_cast<int>(lesser<Index>(p.n - job.left, Size::columns));
    const simt::Entry in_a = I::a(lane), in_b = I::b(lane);
    S* const a = slabs_;
    S* const b = slabs_ + Size::slab;
    Fragments<S, I, down, across> sums;
    for (Index front = 0; front < p.k; front += Size::depth) {
      fetch<Size::rows>(p.a.from(job.top, 0), job.picks, m, front, p.k, p.conjugates.a, a);
      fetch<Size::columns>(p.b.from(0, job.left).transposed(), nullptr, n, front, p.k,
                           p.conjugates.b, b);
      block_.sync_warp();
      const int depth = static_cast<int>(lesser<Index>(Size::depth, p.k - front));
      for (int l = 0; l < depth; l += I::k) {
        S column[down];
        simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE {
          column[f] = a[(l + in_a.column) * Size::line + f * I::m + in_a.row];
        });
        simt::unrolled<across>([&](int g) HEDDLE_LAMBDA_INLINE {
          if (g * I::n >= n) return;
          const S y = b[(l + in_b.row) * Size::line + g * I::n + in_b.column];
          simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE {
            if (I::k == 1 || f * I::m < m) sums.add(block_, f, g, column[f], y);
          });
        });
      }
      block_.sync_warp();
    }
    if (lane >= I::lanes) return;
    sums.each(lane, [&](int f, int g, simt::Entry in_c, const S& sum) HEDDLE_LAMBDA_INLINE {
      const int i = f * I::m + in_c.row, j = g * I::n + in_c.column;
      if (i < m && j < n) store(job, job.top + i, job.left + j, sum);
    });
  }

  HEDDLE_SIMT static void store(const Job& job, Index i, Index j, const S& sum) {
    if (job.region != Region::all && i < j) return;
    S x = job.p.result(i, j, sum);
    if (job.region == Region::hermitian) {
      if (i == j) x = S(real(x));
      job.p.c(j, i) = conj(x);
    }
    job.p.c(i, j) = x;
  }

  B& block_;
  S* slabs_;
};

/// A warp for each tile of each matrix.
template <Scalar S>
struct StagedGemm {
  static constexpr int max_threads = 128;
  Batch<S> all;
  Region region = Region::all;

  HEDDLE_INLINE Index tiles() const { return WarpTile<S>::count(all.first.m, all.first.n); }
  Index blocks(int warp_size) const {
    return ceil_div(all.count * tiles(), max_threads / warp_size);
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const WarpGemm<S, B> multiply(block);
    const Index warp = block.index() * Group(block).count() + block.warp(), at = warp / tiles();
    if (at < all.count) multiply(all.at(at), region, warp % tiles(), tiles());
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
