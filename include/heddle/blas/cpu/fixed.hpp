// Products whose sizes are known at compile time. Nothing is packed, and every offset is a
// constant.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include <heddle/blas/cpu/body.hpp>
#include <heddle/blas/cpu/merge.hpp>
#include <heddle/blas/cpu/pack_vectors.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::blas::detail {

template <Real T, int M, int N, int K, simd::InstructionSet Isa = simd::Native>
class Fixed {
 public:
  /// Matrices `first` to `end`, of a batch with k > 0 and alpha != 0.
  static void run(const Batch<T>& batch, Index first, Index end) {
    const Product<T> p = batch.at(first);
    const Index a_step = batch.a_step, b_step = batch.b_step, c_step = batch.c_step;
    const auto dense = p.alpha == 1 && (p.beta == 0 || p.beta == 1) ? each<true> : each<false>;
    if (is_dense<M, K>(p.a) && is_dense<K, N>(p.b) && is_dense<M, N>(p.c)) {
      return dense(end - first, p.alpha, p.a.data, a_step, p.b.data, b_step, p.beta, p.c.data,
                   c_step);
    }
    alignas(64) T a[M * K];
    alignas(64) T b[K * N];
    alignas(64) T c[M * N];
    for (Index n = first; n < end; ++n) {
      const Product<T> q = batch.at(n);
      const bool in_place = is_dense<M, N>(q.c);
      if (!in_place && q.beta != 0) copy<M, N>(q.c, Strided<T>{c, 1, M});
      dense(1, q.alpha, densely<M, K>(q.a, a), 0, densely<K, N>(q.b, b), 0, q.beta,
            in_place ? q.c.data : c, 0);
      if (!in_place) copy<M, N>(Strided<T>{c, 1, M}, q.c);
    }
  }

 private:
  static constexpr int width = std::min<int>(simd::width<T, Isa>, std::bit_ceil(unsigned{M}));
  static constexpr int vectors = (M + width - 1) / width;
  using Ops = PackVectors<T, Isa, width>;
  using V = typename Ops::V;

  /// The size of the fewest even parts that are at most `most`.
  static constexpr int even(int size, int most) {
    const int count = (size + most - 1) / most;
    return (size + count - 1) / count;
  }

  static constexpr int unroll = K <= 8 ? K : K % 4 == 0 ? 4 : K % 3 == 0 ? 3 : K % 2 == 0 ? 2 : 1;

  template <int Rows, int Columns, std::convertible_to<T> U>
  static bool is_dense(const Strided<U>& x) {
    return (Rows == 1 || x.row_stride == 1) && (Columns == 1 || x.column_stride == Rows);
  }

  template <int Rows, int Columns, std::convertible_to<T> U>
  static void copy(Strided<U> from, Strided<T> to) {
    for (int j = 0; j < Columns; ++j) {
      for (int i = 0; i < Rows; ++i) to(i, j) = from(i, j);
    }
  }

  template <int Rows, int Columns>
  static const T* densely(Strided<const T> x, T* buffer) {
    if (is_dense<Rows, Columns>(x)) return x.data;
    copy<Rows, Columns>(x, Strided<T>{buffer, 1, Rows});
    return buffer;
  }

  /// The tile's operands, from vector `First` of their columns on.
  template <int First>
  struct Operands {
    const T *a, *b;
    T* c;

    HEDDLE_CPU_INLINE static bool is_whole(int v) { return (First + v + 1) * width <= M; }
    HEDDLE_CPU_INLINE static V read(const T* column, int v) {
      column += (First + v) * width;
      return is_whole(v) ? V::load(column) : V::load_first(column, M % width);
    }

    HEDDLE_CPU_INLINE V vector(int v) const { return read(a, v); }
    HEDDLE_CPU_INLINE const T* scalar(int j) const { return b + j * K; }
    HEDDLE_CPU_INLINE void advance() { a += M, ++b; }

    HEDDLE_CPU_INLINE static bool has(int) { return true; }
    HEDDLE_CPU_INLINE V load(int j, int v) const { return read(c + j * M, v); }
    HEDDLE_CPU_INLINE void store(int j, int v, V x) const {
      T* const to = c + j * M + (First + v) * width;
      is_whole(v) ? x.store(to) : x.store_first(to, M % width);
    }
  };

  /// Rows from vector `First` on and columns from `Column` on, in tiles as even as can be.
  template <bool Seeded, int First, int Column>
  HEDDLE_CPU_INLINE static void tiles(T alpha, const T* a, const T* b, T beta, T* c) {
    constexpr int nv = even(vectors - First, Isa::registers >= 32 ? 4 : 2);
    constexpr int ns = even(N - Column, std::min(16, (Isa::registers - 1) / nv - 1));
    constexpr int end = N - (N - Column) % ns;
    using Operation = std::conditional_t<nv == 1 && Isa::folds_broadcasts, VectorScalar, Broadcast>;
    HEDDLE_NO_UNROLL
    for (int j = Column; j < end; j += ns) {
      const Operands<First> all{a, b + j * K, c + j * M};
      TileLoop<Ops, Operation, nv, ns, unroll, Seeded>::run(K, alpha, all, beta, all);
    }
    if constexpr (end < N) {
      tiles<Seeded, First, end>(alpha, a, b, beta, c);
    } else if constexpr (First + nv < vectors) {
      tiles<Seeded, First + nv, 0>(alpha, a, b, beta, c);
    }
  }

  /// Short columns would leave half of a wide vector empty, or more.
  using Wide = simd::Pack<T, simd::width<T, Isa>, Isa>;
  static constexpr bool stacks = HasWideVectors<PackVectors<T, Isa>> && M == K && M >= 4 &&
                                 M < Wide::size && Wide::size % M == 0 && M * N % Wide::size == 0;

  /// Fills each column of a vector with its own entry `row`.
  struct Spread {
    HEDDLE_INLINE static constexpr int source(int lane, int, int row) { return lane / M * M + row; }
  };

  template <int Lanes>
  HEDDLE_CPU_INLINE static Wide repeated(const simd::Pack<T, Lanes, Isa>& x) {
    if constexpr (Lanes == Wide::size) {
      return x;
    } else {
      return repeated(simd::detail::join(x, x));
    }
  }

  /// C = A B + beta C for a beta of 0 or 1, with several columns of B and of C in each vector.
  template <int... P>
  HEDDLE_CPU_INLINE static void stacked(const T* a, const T* b, T beta, T* c,
                                        std::integer_sequence<int, P...>) {
    constexpr std::make_integer_sequence<int, Wide::size> lanes{};
    const Wide columns[] = {repeated(V::load(a + P * M))...};
    HEDDLE_UNROLL
    for (int at = 0; at < M * N; at += Wide::size) {
      Wide x = Wide::load(b + at);
      simd::detail::keep(x);
      Wide sum = beta == 0 ? Wide(T(0)) : Wide::load(c + at);
      ((sum = simd::mul_add(columns[P], simd::detail::shuffle<Spread, P>(x, x, lanes), sum)), ...);
      sum.store(c + at);
    }
  }

  /// Two functions, because g++ keeps the sums of one that has both forms in memory.
  template <bool Seeded>
  [[gnu::noinline]] static void each(Index count, T alpha, const T* a, Index a_step, const T* b,
                                     Index b_step, T beta, T* c, Index c_step) {
    for (; count > 0; --count, a += a_step, b += b_step, c += c_step) {
      if constexpr (Seeded && stacks) {
        stacked(a, b, beta, c, std::make_integer_sequence<int, K>{});
      } else {
        tiles<Seeded, 0, 0>(alpha, a, b, beta, c);
      }
    }
  }
};

}  // namespace heddle::blas::detail
