// Matrix products, a tile to each warp, on the matrix instructions where there are any.
#pragma once

#include <heddle/batched/gpu/pipeline.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A part of a matrix. With `hermitian`, the lower triangle is found, and mirrored.
enum class Region { all, lower, hermitian };

/// C = alpha A B, or that added to C. A is m x k.
template <Scalar S>
struct Product {
  int m, n, k;
  Strided<S> a, b, c;
  RealOf<S> alpha = 1;
  bool adds = false, conjugate_a = false, conjugate_b = false;
  Region region = Region::all;
  const int* picks = nullptr;  ///< which columns of `a` make A
};

/// Plain multiply-adds, in the form of a matrix instruction. Lanes from 32 on are spare.
template <Real T>
struct MultiplyAdd {
  static constexpr int lanes = 32, m = 8, n = 4, k = 1, results = 1;

  HEDDLE_SIMT static constexpr simt::Entry a(int lane) { return {lane % m, 0}; }
  HEDDLE_SIMT static constexpr simt::Entry b(int lane) { return {0, lane / m % n}; }
  HEDDLE_SIMT static constexpr simt::Entry c(int lane, int) { return {lane % m, lane / m % n}; }
};

template <class I>
concept Instruction = simt::MatrixInstruction<I> || I::k == 1;

template <Scalar S>
struct Tile {
  static constexpr int rows = 32, columns = 32 / parts<S>, depth = 64 / sizeof(S);
  /// A slab holds `depth` lines of this length, which puts an instruction's lanes on distinct
  /// banks.
  static constexpr int line = rows + 4, slab = depth * line;

  HEDDLE_INLINE static Index count(int m, int n) {
    return Index{pieces(m, rows)} * pieces(n, columns);
  }

  /// The shared memory of a Multiplier in each of these warps.
  static constexpr int bytes(int warps) { return array_bytes<S>(2 * slab * warps); }
};

/// One warp's means to multiply. Each call ends with the warp's barrier.
template <Scalar S, simt::Block B>
class Multiplier {
  using T = RealOf<S>;
  using Size = Tile<S>;

 public:
  HEDDLE_SIMT explicit Multiplier(B& block)
      : block_(block),
        slabs_(shared_array<S>(block, 2 * Size::slab * (block.threads() / block.warp_size())) +
               2 * Size::slab * block.warp()) {}

  /// Tiles `first`, `first + step` and so on.
  HEDDLE_SIMT void operator()(const Product<S>& p, Index first = 0, Index step = 1) const {
    const int down = pieces(p.m, Size::rows);
    for (Index tile = first; tile < Size::count(p.m, p.n); tile += step) {
      const int i = static_cast<int>(tile % down) * Size::rows;
      const int j = static_cast<int>(tile / down) * Size::columns;
      if (p.region == Region::all || i + Size::rows > j) choose(p, i, j);
    }
    block_.sync_warp();
  }

 private:
  HEDDLE_SIMT void choose(const Product<S>& p, int i, int j) const {
    if constexpr (B::features.matrix_cores) {
      if (block_.offers({.matrix_cores = true})) return tile<simt::hip::Mfma16x16x4<T>>(p, i, j);
    }
    if constexpr (B::features.tensor_cores && std::same_as<T, double>) {
      if (block_.offers({.tensor_cores = true})) return tile<simt::cuda::Dmma8x8x4>(p, i, j);
    }
    tile<MultiplyAdd<T>>(p, i, j);
  }

  /// to[l * line + i] = x(i, front + l), or zero outside `count` x `end`. All loads start before
  /// the first is awaited.
  template <int Length>
  HEDDLE_SIMT void fetch(Strided<S> x, const int* picks, int count, int front, int end,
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
  HEDDLE_SIMT void accumulate(T x, T y, T (&sums)[I::results]) const {
    if constexpr (I::k == 1) {
      sums[0] = mul_add(x, y, sums[0]);
    } else {
      block_.mma(I{}, x, y, sums);
    }
  }

  template <Instruction I>
  HEDDLE_SIMT void accumulate(const S& x, const S& y, T (&sums)[parts<S>][I::results]) const {
    accumulate<I>(real(x), real(y), sums[0]);
    if constexpr (ComplexEntry<S>) {
      accumulate<I>(-x.im, y.im, sums[0]);
      accumulate<I>(x.re, y.im, sums[1]);
      accumulate<I>(x.im, y.re, sums[1]);
    }
  }

  template <Instruction I>
  HEDDLE_SIMT void tile(const Product<S>& p, int top, int left) const {
    constexpr int down = Size::rows / I::m, across = Size::columns / I::n;
    const int lane = block_.lane(), m = p.m - top, n = p.n - left;
    const simt::Entry in_a = I::a(lane), in_b = I::b(lane);
    S* const a = slabs_;
    S* const b = slabs_ + Size::slab;
    T sums[down][across][parts<S>][I::results] = {};
    for (int front = 0; front < p.k; front += Size::depth) {
      fetch<Size::rows>(p.a.from(top, 0), p.picks, m, front, p.k, p.conjugate_a, a);
      fetch<Size::columns>(p.b.from(0, left).transposed(), nullptr, n, front, p.k, p.conjugate_b,
                           b);
      block_.sync_warp();
      for (int l = 0; l < lesser(Size::depth, p.k - front); l += I::k) {
        S column[down];
        simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE {
          column[f] = a[(l + in_a.column) * Size::line + f * I::m + in_a.row];
        });
        simt::unrolled<across>([&](int g) HEDDLE_LAMBDA_INLINE {
          if (g * I::n >= n) return;
          const S y = b[(l + in_b.row) * Size::line + g * I::n + in_b.column];
          simt::unrolled<down>([&](int f) HEDDLE_LAMBDA_INLINE {
            if (I::k == 1 || f * I::m < m) accumulate<I>(column[f], y, sums[f][g]);
          });
        });
      }
      block_.sync_warp();
    }
    if (lane >= I::lanes) return;
    simt::unrolled<down * across * I::results>([&](int at) HEDDLE_LAMBDA_INLINE {
      const int f = at % down, r = at / down % I::results, g = at / down / I::results;
      S sum(sums[f][g][0][r]);
      if constexpr (ComplexEntry<S>) sum.im = sums[f][g][1][r];
      const simt::Entry in_c = I::c(lane, r);
      store(p, top + f * I::m + in_c.row, left + g * I::n + in_c.column, sum);
    });
  }

  HEDDLE_SIMT static void store(const Product<S>& p, int i, int j, const S& sum) {
    if (i >= p.m || j >= p.n || (p.region != Region::all && i < j)) return;
    S x = mul_add(sum, p.alpha, p.adds ? p.c(i, j) : S(0));
    if (p.region == Region::hermitian) {
      if (i == j) x = S(real(x));
      p.c(j, i) = conj(x);
    }
    p.c(i, j) = x;
  }

  B& block_;
  S* slabs_;
};

template <Scalar S>
struct Gemm {
  static constexpr int max_threads = 128;
  static constexpr simt::Features features{};
  Product<S> first;
  Index batch, step_a, step_b, step_c;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Multiplier<S, B> multiply(block);
    const Index tiles = Tile<S>::count(first.m, first.n);
    const Index warp = block.index() * Group(block).count() + block.warp(), at = warp / tiles;
    if (at >= batch) return;
    Product<S> p = first;
    p.a.data += at * step_a, p.b.data += at * step_b, p.c.data += at * step_c;
    multiply(p, warp % tiles, tiles);
  }
};

/// How a product's result is formed.
struct Form {
  float alpha = 1;
  bool adds = false, conjugate_a = false, conjugate_b = false;
  Region region = Region::all;
};

template <AnyPipeline P, Scalar S>
void gemm(const P& pipeline, int m, int n, int k, Stack<S> a, Stack<S> b, Stack<S> c, Form form) {
  const int warps = pipeline.warps_in(Gemm<S>::max_threads);
  const Product<S> first{
      m,          n, k, a[0], b[0], c[0], form.alpha, form.adds, form.conjugate_a, form.conjugate_b,
      form.region};
  const Index tiles = form.adds && k == 0 ? 0 : Tile<S>::count(m, n);
  pipeline.launch(pieces(pipeline.batch * tiles, warps),
                  {Gemm<S>::max_threads, Tile<S>::bytes(warps)},
                  Gemm<S>{first, pipeline.batch, a.step, b.step, c.step});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
