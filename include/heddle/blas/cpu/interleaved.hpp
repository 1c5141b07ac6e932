// Batches in which the next matrix's entry is the next in memory, as in Kokkos's LayoutLeft. They
// are multiplied where they lie, with a matrix in each lane. A batch that is too short for the
// lanes is folded: some neighbouring rows, or steps of the sum, count as further matrices.
#pragma once

#include <algorithm>

#include <heddle/blas/cpu/blocking.hpp>
#include <heddle/blas/cpu/matrix_vector.hpp>
#include <heddle/blas/cpu/merge.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

template <Scalar S>
class Interleaved {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  static constexpr Index most = (32 << 10) / sizeof(S), entries = P::size / parts<S>;

 public:
  explicit Interleaved(const Batch<S>& batch) : p_(batch.first), count_(batch.count) {
    const Product<S>& p = p_;
    const bool rows = p.a.row_stride == count_ && p.c.row_stride == count_ && p.m > 1;
    const bool steps = p.a.column_stride == count_ && p.b.row_stride == count_;
    const Index limit = rows ? p.m / 4 : steps ? p.k / 32 : 1;
    const double enough = p.k <= 2 || p.m * p.n == 1 ? 1 : 0.85;
    for (Index fold = 2; fold <= limit && fold * count_ <= 8 * entries && fill(fold_) < enough;
         ++fold) {
      if (fill(fold) > fill(fold_)) fold_ = fold;
    }
    folds_rows_ = rows;
  }

  static bool suits(const Batch<S>& batch) {
    return batch.count > 1 && batch.a_step == 1 && batch.b_step == 1 && batch.c_step == 1;
  }

  /// Whether it should beat copies of the matrices and the tile kernels, by estimates in cycles.
  bool pays() const {
    const auto size = [](Index extent) { return static_cast<double>(extent); };
    const double m = size(p_.m), n = size(p_.n), k = size(p_.k);
    const double packs = m * n / entries, products = packs * k * parts<S>;
    const double repeats = is_folded() && folds_rows_ ? 12 * k * n / size(count_) : 0;
    const double copies =
        (count_ < entries ? 0.2 : 0.1) * sizeof(S) * (m * n + (m + n) * k) / parts<S>;
    return (1.1 * products + 4 * packs) / fill(fold_) + repeats < 0.55 * products + copies + 50;
  }

  /// The most parts that threads can share. Each gets long runs of C's memory, if it can.
  Index items() const {
    return by_matrices() ? ceil_div(count_, entries) : p_.n >= 8 || p_.n > p_.m ? p_.n : p_.m;
  }

  void run(Index first, Index end) const {
    if (by_matrices())
      return multiply(Batch<S>{p_, count_, 1, 1, 1}.at(first * entries),
                      std::min(count_, end * entries) - first * entries);
    const Product<S> p = items() == p_.n ? p_.part(0, first, p_.m, end - first)
                                         : p_.part(first, 0, end - first, p_.n);
    !is_folded() ? multiply(p, count_) : folds_rows_ ? fold_rows(p) : fold_steps(p);
  }

 private:
  bool is_folded() const { return fold_ > 1; }
  bool by_matrices() const { return count_ >= 32 * entries; }

  double fill(Index fold) const {
    return static_cast<double>(fold * count_) /
           static_cast<double>(round_up(fold * count_, entries));
  }

  /// B's entries are repeated for each row of a fold.
  [[gnu::noinline]] void fold_rows(const Product<S>& p) const {
    alignas(64) S repeated[most + 2 * entries];
    const Index length = round_up(fold_ * count_, entries), depth = even_block(p.k, 48),
                width = most / (length * depth);
    const int numbers = static_cast<int>(parts<S> * count_);
    for (Index left = 0; left < p.n; left += width) {
      for (Index front = 0; front < p.k; front += depth) {
        Product<S> q = p.part(0, left, p.m / fold_, std::min(width, p.n - left));
        q.k = std::min(depth, p.k - front);
        q.a = q.a.from(0, front);
        if (front > 0) q.beta = S(1);
        for (Index j = 0; j < q.n; ++j) {
          for (Index l = 0; l < q.k; ++l) {
            const T* const from = reinterpret_cast<const T*>(&q.b(front + l, j));
            T* const to = reinterpret_cast<T*>(repeated + (l + j * depth) * length);
            for (int at = (numbers - 1) / P::size * P::size; at >= 0; at -= P::size) {
              const int lanes = std::min<int>(P::size, numbers - at);
              const P x = P::load_first(from + at, lanes);
              for (Index f = 0; f < fold_; ++f)
                numbers > P::size ? x.store_first(to + f * numbers + at, lanes)
                                  : x.store(to + f * numbers);
            }
          }
        }
        q.b = {repeated, length, length * depth};
        q.a.row_stride = q.c.row_stride = fold_ * count_;
        multiply(q, fold_ * count_);
        multiply(q.part(q.m, 0, 1, q.n), p.m % fold_ * count_);
      }
    }
  }

  /// The steps of a fold have sums of their own, which are added at the end.
  [[gnu::noinline]] void fold_steps(const Product<S>& p) const {
    alignas(64) S sums[most];
    constexpr Index side = 8;
    const Index length = round_up(fold_ * count_, entries);
    for (Index left = 0; left < p.n; left += side) {
      for (Index top = 0; top < p.m; top += side) {
        Product<S> whole = p.part(top, left, std::min(side, p.m - top), std::min(side, p.n - left));
        Product<S> q{whole.m,     whole.n, p.k / fold_, S(1),
                     whole.a,     whole.b, S(0),        {sums, length, side * length},
                     p.conjugates};
        q.a.column_stride = q.b.row_stride = fold_ * count_;
        multiply(q, fold_ * count_);
        multiply({q.m, q.n, 1, S(1), q.a.from(0, q.k), q.b.from(q.k, 0), S(1), q.c, p.conjugates},
                 p.k % fold_ * count_);
        for (Index b = 0; b < count_; ++b, ++whole.c.data) {
          for (Index at = 0; at < q.m * q.n; ++at) {
            const Index i = at % q.m, j = at / q.m;
            S sum(0);
            for (Index f = 0; f < fold_; ++f) sum = sum + (&q.c(i, j))[b + f * count_];
            whole.c(i, j) = whole.result(i, j, sum);
          }
        }
      }
    }
  }

  /// Some of the lanes and steps at a time, so that the caches hold what is read again.
  [[gnu::noinline]] void multiply(const Product<S>& p, Index count) const {
    constexpr int rows = simd::Native::registers >= 32 || Real<S> ? 4 : 2;
    constexpr int columns = simd::Native::registers >= 32 && Real<S> ? 4 : 2;
    const Index depth = even_block(p.k, p_.n == 1 && p_.m > 2 && !is_folded() ? 8 : 48);
    const Index together =
        entries * std::max<Index>(4, (256 << 10) / ((p.m + p.n) * depth * Index{sizeof(P)}));
    for (Index first = 0; first < count; first += together) {
      const Index length = parts<S> * std::min(together, count - first);
      Product<S> q = Batch<S>{p, count, 1, 1, 1}.at(first);
      for (Index l = 0; l < p.k; l += depth) {
        q.k = std::min(depth, p.k - l);
        in_blocks<columns>(0, p.n, [&]<int N>(Count<N>, Index j) HEDDLE_LAMBDA_INLINE {
          tiles<rows, N>(q, p.m, length, q.a.from(0, l), q.b.from(l, j), q.c.from(0, j));
        });
        q.beta = S(1);
      }
    }
  }

  /// N columns of m rows, in each pack of `length` numbers.
  template <int M, int N>
  [[gnu::noinline]] static void tiles(const Product<S>& p, Index m, Index length,
                                      Strided<const S> a, Strided<const S> b, Strided<S> c) {
    const Index k = p.k;
    const S alpha = p.alpha, beta = p.beta;
    const Conjugates conjugates = p.conjugates;
    for (; m >= M; m -= M, a = a.from(M, 0), c = c.from(M, 0)) {
      for (Index first = 0; first < length; first += P::size) {
        const int lanes = static_cast<int>(std::min<Index>(P::size, length - first));
        const auto load = [&](const S& x) HEDDLE_LAMBDA_INLINE {
          return P::load_first(reinterpret_cast<const T*>(&x) + first, lanes);
        };
        P sums[M * N][parts<S>];
        HEDDLE_UNROLL
        for (int at = 0; at < M * N * parts<S>; ++at) sums[at / parts<S>][at % parts<S>] = 0;
        for (Index l = 0; l < k; ++l) {
          P x[M];
          HEDDLE_UNROLL
          for (int i = 0; i < M; ++i) x[i] = load(a(i, l));
          HEDDLE_UNROLL
          for (int j = 0; j < N; ++j) {
            const P y = load(b(l, j));
            HEDDLE_UNROLL
            for (int i = 0; i < M; ++i) {
              P* const own = sums[i + j * M];
              own[0] = mul_add(x[i], y, own[0]);
              if constexpr (ComplexEntry<S>)
                own[1] = mul_add(x[i], simd::detail::swap_pairs(y), own[1]);
            }
          }
        }
        HEDDLE_UNROLL
        for (int at = 0; at < M * N; ++at) sums[at][0] = join(sums[at], conjugates);
        // All of C is read first, since a masked store may reach over what is read next.
        if (alpha != S(1) || beta != S(0)) {
          HEDDLE_UNROLL
          for (int at = 0; at < M * N; ++at) {
            const P old = beta == S(0) ? P(0) : add_multiple(P(0), load(c(at % M, at / M)), beta);
            sums[at][0] = add_multiple(old, sums[at][0], alpha);
          }
        }
        const auto store = [&](const auto& put) HEDDLE_LAMBDA_INLINE {
          HEDDLE_UNROLL
          for (int at = 0; at < M * N; ++at)
            put(sums[at][0], reinterpret_cast<T*>(&c(at % M, at / M)) + first);
        };
        lanes == P::size
            ? store([](const P& x, T* to) HEDDLE_LAMBDA_INLINE { x.store(to); })
            : store([&](const P& x, T* to) HEDDLE_LAMBDA_INLINE { x.store_first(to, lanes); });
      }
    }
    if constexpr (M > 1) {
      if (m > 0) tiles<M / 2, N>(p, m, length, a, b, c);
    }
  }

  /// The complex sums, from those of the products of like parts and of unlike ones.
  HEDDLE_CPU_INLINE static P join(const P* sums, [[maybe_unused]] Conjugates conjugates) {
    if constexpr (Real<S>) {
      return sums[0];
    } else {
      using simd::detail::pairs;
      const T sign_a = conjugates.a ? -1 : 1, sign_b = conjugates.b ? -1 : 1;
      const P like = sums[0] * pairs<P>(1, -sign_a * sign_b),
              unlike = sums[1] * pairs<P>(sign_b, sign_a);
      const auto even = pairs<P>(1, 0) != P(0);
      return select(even, like, unlike) + simd::detail::swap_pairs(select(even, unlike, like));
    }
  }

  Product<S> p_;
  Index count_, fold_ = 1;
  bool folds_rows_;
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
