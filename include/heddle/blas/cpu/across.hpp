// Batches whose matrices suit no vector: tiny ones, and those whose entries lie apart, as in
// Kokkos's LayoutLeft. Small ones are multiplied with a matrix in each lane. Larger ones are copied
// out of their interleaving, a cache line's worth of matrices at a time.
#pragma once

#include <algorithm>
#include <utility>

#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/cpu/lacpy.hpp>
#include <heddle/blas/cpu/matrix_vector.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// The three operands of a batch.
template <Scalar S>
struct Operands {
  StridedBatch<S> a, b, c;

  Operands(const Batch<S>& batch, Index first) {
    const Product<S> p = batch.at(first);
    a = {unconst(p.a), batch.a_step};
    b = {unconst(p.b), batch.b_step};
    c = {p.c, batch.c_step};
  }
};

template <Scalar S>
Index entries_of(const Product<S>& p) {
  return p.m * p.n + (p.m + p.n) * p.k;
}

/// Whether the next matrix's entry lies nearer than the next of the same matrix.
template <std::destructible U>
bool is_interleaved(Strided<U> x, Index m, Index n, Index step) {
  return step == 1 && (m == 1 || x.row_stride != 1) && (n == 1 || x.column_stride != 1);
}

template <Scalar S>
bool has_interleaved(const Batch<S>& batch) {
  const Product<S>& p = batch.first;
  return is_interleaved(p.a, p.m, p.k, batch.a_step) ||
         is_interleaved(p.b, p.k, p.n, batch.b_step) || is_interleaved(p.c, p.m, p.n, batch.c_step);
}

template <Scalar S>
class InLanes {
  using T = RealOf<S>;
  using E = PackOf<S>;
  static constexpr int lanes = simd::width<T>;

 public:
  /// `batch` is oriented. The tile kernels are at their best where they need pack nothing.
  static bool pays(const Batch<S>& batch) {
    const Product<S>& p = batch.first;
    if (2 * batch.count < lanes || !fits(p)) return false;
    const bool dots = p.a.column_stride == 1 && p.b.row_stride == 1 && p.k * parts<S> >= 4 * lanes;
    if (dots) return false;
    const bool direct = p.a.row_stride == 1 && p.c.row_stride == 1;
    const Index most = has_interleaved(batch) ? 768 : ComplexEntry<S> ? 300 : direct ? 50 : 250;
    return entries_of(p) * round_up(batch.count, lanes) <= most * batch.count;
  }

  /// In numbers.
  static Index workspace(const Product<S>& p) {
    return fits(p) ? round_up(groups(p) * entries_of(p) * parts<S> * lanes, 16) : 0;
  }

  [[gnu::noinline]] static void run(const Batch<S>& batch, Index first, Index end, T* work) {
    const Product<S> p = batch.first;
    const Index size = entries_of(p), together = groups(p) * lanes;
    E* const packs = reinterpret_cast<E*>(work);
    const StridedBatch<E> a(packs, size, 1, p.m), b(packs + p.m * p.k, size, 1, p.k);
    const StridedBatch<E> c(b.data + p.k * p.n, size, 1, p.m);
    for (; first < end; first += together) {
      const Index count = std::min(together, end - first);
      const Operands<S> given(batch, first);
      interleave(count, p.m, p.k, given.a, a);
      interleave(count, p.k, p.n, given.b, b);
      if (p.beta != S(0)) interleave(count, p.m, p.n, given.c, c);
      const Index used = ceil_div(count, lanes);
      if constexpr (ComplexEntry<S>) {
        const auto conjugate = [&](E* x, Index length) {
          for (Index g = 0; g < used; ++g) {
            for (Index at = 0; at < length; ++at) x[g * size + at] = conj(x[g * size + at]);
          }
        };
        if (p.conjugates.a) conjugate(a.data, p.m * p.k);
        if (p.conjugates.b) conjugate(b.data, p.k * p.n);
      }
      constexpr int side = (simd::Native::registers >= 32 ? 4 : 2) * 2 / (1 + parts<S>);
      in_blocks<side>(0, p.n, [&]<int Columns>(Count<Columns>, Index j) HEDDLE_LAMBDA_INLINE {
        in_blocks<4 / parts<S>>(0, p.m, [&]<int Rows>(Count<Rows>, Index i) HEDDLE_LAMBDA_INLINE {
          tiles<Rows, Columns>(p, used, size, &a(i, 0), &b(0, j), &c(i, j));
        });
      });
      deinterleave(count, p.m, p.n, c, given.c);
    }
  }

 private:
  static bool fits(const Product<S>& p) {
    return std::max({p.m, p.n, p.k}) <= 768 && entries_of(p) > 0 && entries_of(p) <= 768;
  }

  /// Interleaved operands are read in runs of at least a few cache lines.
  static Index groups(const Product<S>& p) {
    return std::max<Index>(4, (24 << 10) / (entries_of(p) * Index{sizeof(E)}));
  }

  /// The same tile of each group. It rounds as TileLoop does.
  template <int Rows, int Columns>
  [[gnu::noinline]] static void tiles(const Product<S>& p, Index count, Index size, const E* a,
                                      const E* b, E* c) {
    const Index m = p.m, k = p.k;
    const E alpha = broadcast<E>(p.alpha), beta = broadcast<E>(p.beta);
    const bool reads = p.beta != S(0), scales = p.alpha != S(1);
    for (; count > 0; --count, a += size, b += size, c += size) {
      E sums[Rows * Columns];
      HEDDLE_UNROLL
      for (int at = 0; at < Rows * Columns; ++at) sums[at] = E(T(0));
      for (Index l = 0; l < k; ++l) {
        HEDDLE_UNROLL
        for (int at = 0; at < Rows * Columns; ++at)
          sums[at] = mul_add(a[at % Rows + l * m], b[l + at / Rows * k], sums[at]);
      }
      HEDDLE_UNROLL
      for (int at = 0; at < Rows * Columns; ++at) {
        E& to = c[at % Rows + at / Rows * m];
        to = reads ? mul_add(alpha, sums[at], beta * to) : scales ? alpha * sums[at] : sums[at];
      }
    }
  }
};

template <Scalar S>
class Regrouped {
  using T = RealOf<S>;

 public:
  static bool pays(const Batch<S>& batch) {
    return batch.count >= 2 && has_interleaved(batch) && workspace(batch.first) > 0;
  }

  /// In numbers, beside what the product of the copies needs. 0 for matrices that are too large.
  static Index workspace(const Product<S>& p) {
    if (std::max({p.m, p.n, p.k}) > 1 << 20 || entries_of(p) > 1 << 19) return 0;
    return round_up(together(p) * (entries_of(p) + 48) * parts<S>, 16);
  }

  /// The product of the copies, which are by columns.
  static Batch<S> copies(const Batch<S>& batch, T* work) {
    Batch<S> dense = batch;
    Product<S>& p = dense.first;
    S* next = reinterpret_cast<S*>(work);
    const auto place = [&](auto& x, Index m, Index n, Index& step) {
      if (!is_interleaved(x, m, n, step)) return;
      x = {next, 1, m};
      step = m * n + (m * n % 32 == 0 ? 16 : 0);
      if (next) next += together(p) * step;
    };
    place(p.a, p.m, p.k, dense.a_step);
    place(p.b, p.k, p.n, dense.b_step);
    place(p.c, p.m, p.n, dense.c_step);
    return dense;
  }

  /// multiply(batch, count) finds the first products of a batch.
  template <std::invocable<Batch<S>, Index> Multiply>
  static void run(const Batch<S>& batch, Index first, Index end, T* work,
                  const Multiply& multiply) {
    const Product<S>& p = batch.first;
    for (; first < end; first += together(p)) {
      const Index count = std::min(together(p), end - first);
      const Batch<S> part{batch.at(first), count, batch.a_step, batch.b_step, batch.c_step};
      const Batch<S> dense = copies(part, work);
      const Operands<S> given(part, 0), own(dense, 0);
      copy(count, p.m, p.k, given.a, own.a);
      copy(count, p.k, p.n, given.b, own.b);
      if (p.beta != S(0)) copy(count, p.m, p.n, given.c, own.c);
      multiply(dense, count);
      copy(count, p.m, p.n, own.c, given.c);
    }
  }

 private:
  /// Whole cache lines and packs, and several of them if the copies stay in the second cache.
  static Index together(const Product<S>& p) {
    constexpr Index least = std::max<Index>(64 / sizeof(S), simd::width<T>);
    return least *
           std::clamp<Index>((256 << 10) / (least * (entries_of(p) + 1) * Index{sizeof(S)}), 1, 4);
  }

  /// A column of all the matrices is a matrix to transpose.
  static void copy(Index count, Index m, Index n, StridedBatch<S> from, StridedBatch<S> to) {
    if (from.data == to.data) return;
    if (from.column_stride == m * from.row_stride && to.column_stride == m * to.row_stride)
      m *= std::exchange(n, 1);
    for (Index j = 0; j < n; ++j) {
      lacpy<S>(m, count, {&from(0, j), from.row_stride, from.step},
               {&to(0, j), to.row_stride, to.step});
    }
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
