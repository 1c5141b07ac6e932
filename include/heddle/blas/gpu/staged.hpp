// The product of larger matrices: a tile's operands pass through shared memory, a slab of depth at
// a time, while the next slab is on its way. Other kernels can call it, and it takes the matrix
// instruction that the device has.
#pragma once

#include <heddle/blas/gpu/fragments.hpp>
#include <heddle/simt/target.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// What one warp makes. Side x Side warps make a tile that is Side times as large in all three.
template <Scalar S>
struct WarpTile {
  static constexpr int rows = 32, columns = 32 / parts<S>, depth = 64 / sizeof(S);

  /// A slab holds lines of this length, which puts an instruction's lanes on distinct banks.
  HEDDLE_INLINE static constexpr int line(int side) { return side * rows + 4; }

  HEDDLE_INLINE static Index count(Index m, Index n, int side = 1) {
    return ceil_div(m, side * rows) * ceil_div(n, side * columns);
  }

  /// In entries, for each warp. Four warps' is enough for a side of 2.
  static constexpr int shared = 2 * depth * (rows + 4);

  /// The shared memory of a TileGemm in each of these warps.
  static constexpr int bytes(int warps) { return array_bytes<S>(shared * warps); }
};

/// A thread's share of an operand's slabs, from global memory by way of its registers. Its entries
/// lie at even steps in both memories. The operand is `count` x k, and `Length` is a warp's side.
template <Scalar S, int Length>
class SlabReader {
  static constexpr int most = Length * WarpTile<S>::depth / 32;

 public:
  /// `picks`, if it is given, lists the columns.
  HEDDLE_SIMT SlabReader(Strided<const S> x, const int* picks, int count, int side, int thread,
                         int threads)
      : picks_(picks), stride_(x.column_stride), turns_(most * 32 * side * side / threads) {
    const int length = side * Length, depth = side * WarpTile<S>::depth;
    const bool along = x.row_stride == 1 || x.row_stride == -1;
    const int i = along ? thread % length : thread / depth, down = along ? 0 : threads / depth;
    l_ = along ? thread / length : thread % depth;
    deeper_ = along ? threads / length : 0;
    inside_ = i >= count ? 0 : along ? turns_ : lesser(turns_, (count - i + down - 1) / down);
    from_ = x.data + i * x.row_stride;
    from_step_ = down * x.row_stride + (picks ? 0 : deeper_ * stride_);
    to_ = l_ * WarpTile<S>::line(side) + i;
    to_step_ = deeper_ * WarpTile<S>::line(side) + down;
  }

  /// Starts the loads of the slab from column `front` on. It has zeros from column `end` on.
  template <bool Picks>
  HEDDLE_SIMT void read(Index front, Index end) {
    const int left = static_cast<int>(lesser<Index>(end - front, 1 << 10)) - l_;
    const S* at = from_ + (Picks ? 0 : (front + l_) * stride_);
    HEDDLE_DEVICE_UNROLL
    for (int turn = 0; turn < most; ++turn, at += from_step_) {
      held_[turn] = S(0);
      if (turn < inside_ && turn * deeper_ < left)
        held_[turn] = Picks ? at[picks_[front + l_ + turn * deeper_] * stride_] : *at;
    }
  }

  HEDDLE_SIMT void write(bool conjugate, S* slab) const {
    HEDDLE_DEVICE_UNROLL
    for (int turn = 0; turn < most; ++turn) {
      if (turn < most / 2 || turn < turns_)
        slab[to_ + turn * to_step_] = conj_if(conjugate, held_[turn]);
    }
  }

 private:
  const int* picks_;
  const S* from_;
  Index stride_, from_step_;
  int turns_, inside_, l_, deeper_, to_, to_step_;
  S held_[most];
};

/// The same for warps of 16, where each thread reads for two of a warp of 32.
template <Scalar S, int Length>
class SlabReaderPair {
 public:
  HEDDLE_SIMT SlabReaderPair(Strided<const S> x, const int* picks, int count, int side, int thread,
                             int threads)
      : first_(x, picks, count, side, thread, 2 * threads),
        second_(x, picks, count, side, thread + threads, 2 * threads) {}

  template <bool Picks>
  HEDDLE_SIMT void read(Index front, Index end) {
    first_.template read<Picks>(front, end);
    second_.template read<Picks>(front, end);
  }

  HEDDLE_SIMT void write(bool conjugate, S* slab) const {
    first_.write(conjugate, slab);
    second_.write(conjugate, slab);
  }

 private:
  SlabReader<S, Length> first_, second_;
};

/// With a `side` of 1 each warp works alone, and with 2 a block of four warps works together. A
/// call does tiles `first`, `first + step` and so on, and ends with a barrier of those who work
/// together.
template <Scalar S, simt::Block B>
class TileGemm {
  using T = RealOf<S>;
  using Size = WarpTile<S>;

 public:
  HEDDLE_SIMT explicit TileGemm(B& block, int side = 1)
      : block_(block),
        side_(side),
        slabs_(shared_array<S>(block, Size::shared * (block.threads() / block.warp_size())) +
               (side == 1 ? Size::shared * block.warp() : 0)) {}

  /// With `Picks`, `picks` lists the columns of p.a that make A.
  template <bool Picks = false>
  HEDDLE_SIMT void run(const Product<S>& p, Region region = Region::all, Index first = 0,
                       Index step = 1, const int* picks = nullptr) const {
    const int rows = side_ * Size::rows, columns = side_ * Size::columns;
    const Index down = ceil_div(p.m, rows);
    for (Index at = first; at < Size::count(p.m, p.n, side_); at += step) {
      const Job job{p, region, picks, at % down * rows, at / down * columns};
      if (region == Region::all || job.top + rows > job.left) choose<Picks>(job);
    }
    barrier();
  }

 private:
  /// One tile of a product.
  struct Job {
    const Product<S>& p;
    Region region;
    const int* picks;
    Index top, left;
  };

  HEDDLE_SIMT void barrier() const { side_ == 1 ? block_.sync_warp() : block_.sync(); }

  template <bool Picks>
  HEDDLE_SIMT void choose(const Job& job) const {
    if constexpr (B::features.matrix_cores) {
      if (block_.offers({.matrix_cores = true})) return tile<simt::hip::Mfma16x16x4<T>, Picks>(job);
    }
    if constexpr (B::features.tensor_cores && std::same_as<T, double>) {
      if (block_.offers({.tensor_cores = true})) return tile<simt::cuda::Dmma8x8x4, Picks>(job);
    }
    if constexpr (B::narrowest_warp < 32) {
      if (block_.warp_size() < 32) return tile<MultiplyAdd<T, 4, 4>, Picks>(job);
    }
    tile<MultiplyAdd<T, 8, 4>, Picks>(job);  // lanes from 32 on are spare
  }

  template <Instruction I>
  using Sums = Fragments<S, I, Size::rows / I::m, Size::columns / I::n>;

  template <Instruction I, int Length>
  using Reader =
      std::conditional_t<I::lanes == 16, SlabReaderPair<S, Length>, SlabReader<S, Length>>;

  template <Instruction I, bool Picks>
  HEDDLE_SIMT void tile(const Job& job) const {
    const Product<S>& p = job.p;
    const int line = Size::line(side_), depth = side_ * Size::depth;
    const int threads = side_ * side_ * block_.warp_size(),
              thread = block_.thread() & (threads - 1);
    const int m = static_cast<int>(lesser<Index>(p.m - job.top, side_ * Size::rows));
    const int n = static_cast<int>(lesser<Index>(p.n - job.left, side_ * Size::columns));
    const int warp = side_ == 1 ? 0 : block_.warp();
    const int top = warp % 2 * Size::rows, left = warp / 2 * Size::columns;
    Reader<I, Size::rows> a(p.a.from(job.top, 0), job.picks, m, side_, thread, threads);
    Reader<I, Size::columns> b(p.b.from(0, job.left).transposed(), nullptr, n, side_, thread,
                               threads);
    S* const b_slab = slabs_ + depth * line;
    Sums<I> sums;
    for (Index front = -depth; front < p.k; front += depth) {
      if (front >= 0) {
        a.write(p.conjugates.a, slabs_);
        b.write(p.conjugates.b, b_slab);
        barrier();
      }
      a.template read<Picks>(front + depth, p.k);
      b.template read<false>(front + depth, p.k);
      if (front < 0) continue;
      const int steps = static_cast<int>(lesser<Index>(depth, p.k - front));
      if (m - top > Size::rows - I::m && n - left > Size::columns - I::n) {
        multiply<I, true>(slabs_ + top, b_slab + left, 0, 0, steps, sums);
      } else if (top < m && left < n) {
        multiply<I, false>(slabs_ + top, b_slab + left, m - top, n - left, steps, sums);
      }
      barrier();
    }
    if (block_.lane() < I::lanes)
      finish<I>({p, job.region, nullptr, job.top + top, job.left + left}, m - top, n - left, sums);
  }

  /// Unless it is `Whole`, it leaves out the fragments beyond m x n.
  template <Instruction I, bool Whole>
  HEDDLE_SIMT void multiply(const S* a, const S* b, int m, int n, int depth, Sums<I>& sums) const {
    constexpr int down = Size::rows / I::m, across = Size::columns / I::n;
    const int line = Size::line(side_);
    const simt::Entry in_a = I::a(block_.lane()), in_b = I::b(block_.lane());
    a += in_a.column * line + in_a.row;
    b += in_b.row * line + in_b.column;
    HEDDLE_NO_UNROLL
    for (int l = 0; l < depth; l += I::k, a += I::k * line, b += I::k * line) {
      S column[down];
      simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE { column[f] = a[f * I::m]; });
      simt::unrolled<across>([&](int g) HEDDLE_LAMBDA_INLINE {
        if (!Whole && g * I::n >= n) return;
        const S y = b[g * I::n];
        simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE {
          if (Whole || I::k == 1 || f * I::m < m) sums.add(block_, f, g, column[f], y);
        });
      });
    }
  }

  /// All of C is read before any is written, so that the loads overlap.
  template <Instruction I>
  HEDDLE_SIMT void finish(const Job& job, int m, int n, Sums<I>& sums) const {
    Product<S> p = job.p;
    p.c = p.c.from(job.top, job.left);
    const Strided<S> mirror = job.p.c.from(job.left, job.top).transposed();
    // The diagonal is where i - j is this.
    const int diagonal = job.region == Region::all
                             ? -Size::columns
                             : -static_cast<int>(lesser<Index>(job.top - job.left, Size::columns));
    const auto each = [&](const auto& f) HEDDLE_LAMBDA_INLINE {
      sums.each(block_.lane(),
                [&](int down, int across, simt::Entry in_c, S& x) HEDDLE_LAMBDA_INLINE {
                  const int i = down * I::m + in_c.row, j = across * I::n + in_c.column;
                  if (i < m && j < n && i - j >= diagonal) f(i, j, x);
                });
    };
    each([&](int i, int j, S& x) HEDDLE_LAMBDA_INLINE {
      x = p.result(i, j, x);
      if (ComplexEntry<S> && job.region > Region::lower && i - j == diagonal) x = S(real(x));
    });
    if (job.region == Region::hermitian)
      each([&](int i, int j, const S& x) HEDDLE_LAMBDA_INLINE { mirror(i, j) = conj(x); });
    each([&](int i, int j, const S& x) HEDDLE_LAMBDA_INLINE { p.c(i, j) = x; });
  }

  B& block_;
  int side_;
  S* slabs_;
};

/// A block of four warps for each tile of each matrix, or where C is narrow a warp.
template <Scalar S>
struct StagedGemm {
  static constexpr int warps = 4, max_threads = 64 * warps;
  Batch<S> all;
  Region region = Region::all;

  static simt::Shape shape(int warp_size) { return {warps * warp_size, WarpTile<S>::bytes(warps)}; }

  HEDDLE_INLINE int side() const {
    return all.first.m > WarpTile<S>::rows && all.first.n > WarpTile<S>::columns ? 2 : 1;
  }
  HEDDLE_INLINE Index tiles() const { return WarpTile<S>::count(all.first.m, all.first.n, side()); }
  Index blocks() const { return ceil_div(all.count * tiles(), side() == 1 ? warps : 1); }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const TileGemm<S, B> gemm(block, side());
    const Index tile = side() == 1 ? block.index() * warps + block.warp() : block.index();
    if (tile / tiles() < all.count)
      gemm.run(all.at(tile / tiles()), region, tile % tiles(), tiles());
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
