// One step of divide and conquer: two solved halves and their coupling of rank one become a solved
// whole. It serves a tridiagonal matrix's eigenvectors, and with `Svd` a bidiagonal one's two
// sides.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/small/rotations.hpp>
#include <heddle/batched/small/secular.hpp>
#include <heddle/batched/small/tearing.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// Sorts indices by their rising values.
template <Real T>
[[gnu::noinline]] void sort_by(int* first, int* end, const T* values) {
  std::sort(first, end, [=](int i, int j) { return values[i] < values[j]; });
}

/// Vectors of both halves, side by side. The first half's fill the upper rows, the second's the
/// lower ones, and the rest is zero.
template <Real T>
struct Halves {
  Strided<T> q;
  Index upper = 0, lower = 0;
};

template <Real T, bool Svd>
class Merge {
  using P = simd::Pack<double>;

 public:
  /// `d` holds n values in no order, of which the first half has `half`, and `z` the coupling. For
  /// an SVD the last of that half is zero; and if `spare`, there is one more column, a null vector
  /// of v. The values and vectors are replaced, again in no order.
  static void run(CpuExecutor<T> exec, int n, int half, bool spare, T* d, double* z,
                  double tolerance, const Halves<T>& v, const Halves<T>& u) {
    Merge merge(exec, n, d, z, v, u);
    merge.deflate(half, spare, tolerance);
    if (merge.k_ == 0) return;
    merge.solve(exec);
    merge.template update<false>(exec, v);
    if constexpr (Svd) merge.template update<true>(exec, u);
    merge.each_move([&](int from, int to) { d[to] = d[from]; });
    for (int j = 0; j < merge.k_; ++j) {
      const double origin = merge.origins_[j], offset = merge.offsets_[j];
      d[j] = static_cast<T>(Svd ? std::sqrt(mul_add(origin, origin, offset)) : origin + offset);
    }
  }

  /// Takes the most that `run` does, with vectors or with only their end rows.
  static void take_workspace(CpuExecutor<T> exec, int n, bool vectors) {
    const Merge merge(exec, n, nullptr, nullptr, {}, {});
    exec.template take<T>(vectors ? n / 2 + 1 : 1, Index{2} * n);
    exec.template take<T>(n + P::size, vectors ? n : std::min(n, panel));
  }

 private:
  static constexpr int panel = 64;  ///< the columns that a merge of end rows finds at a time

  Merge(CpuExecutor<T>& exec, int n, T* d, double* z, const Halves<T>& v, const Halves<T>& u)
      : n_(n), d_(d), z_(z), v_(v), u_(u) {
    for (int** each : {&reach_, &kept_, &grouped_, &stays_})
      *each = exec.arena.template take<int>(n);
    for (double** each : {&poles_, &weights_, &origins_, &offsets_, &row_poles_, &row_z_}) {
      *each = exec.arena.template take<double>(n + P::size);
    }
  }

  /// Columns (x, y) become (c x + s y, c y - s x).
  static void rotate(const Halves<T>& side, int x, int y, double c, double s) {
    using Wide = simd::Pack<T>;
    const Rotation<T> turn{static_cast<T>(c), static_cast<T>(s)};
    const Index rows = side.upper + side.lower;
    Index i = 0;
    for (; i + Wide::size <= rows; i += Wide::size) {
      Wide first = Wide::load(&side.q(i, x)), second = Wide::load(&side.q(i, y));
      turn.apply(first, second);
      first.store(&side.q(i, x));
      second.store(&side.q(i, y));
    }
    for (; i < rows; ++i) turn.apply(side.q(i, x), side.q(i, y));
  }

  void deflate(int half, bool spare, double tolerance) {
    for (int j = 0; j < n_; ++j) reach_[j] = j < half ? Reach::upper : Reach::lower;
    const Deflation<T, Svd> deflation{n_, half, d_, z_, reach_, kept_, poles_};
    if (spare) deflation.absorb_spare([&](auto... turn) { rotate(v_, turn...); });
    int* const order = grouped_;
    std::iota(order, order + n_, 0);
    if (Svd) std::swap(order[0], order[half - 1]);
    sort_by(order + Svd, order + n_, d_);
    k_ = deflation.run(order, Svd ? 1 : std::inner_product(z_, z_ + n_, z_, 0.0), tolerance,
                       [&](auto... turn) { rotate(v_, turn...), rotate(u_, turn...); });
  }

  /// Finds the roots, and then the z of which they are the exact roots (Gu and Eisenstat). That z's
  /// rows are grouped by their reach.
  void solve(const CpuExecutor<T>& exec) {
    const int k = k_, packs = static_cast<int>(ceil_div(k, P::size));
    std::fill_n(stays_, n_, 1);
    for (int i = 0; i < k; ++i) {
      weights_[i] = z_[kept_[i]] * z_[kept_[i]];
      stays_[kept_[i]] = 0;
    }
    const Secular<Svd> secular{k, poles_, weights_, std::accumulate(weights_, weights_ + k, 0.0),
                               root_tolerance<T>};
    exec.share(packs, Index{packs} * k * 25, [&](int, Index pack, Index end) {
      for (; pack < end; ++pack) {
        const Root<P> root = secular.template roots<P>(static_cast<int>(pack) * P::size);
        root.origin.store(origins_ + pack * P::size);
        root.offset.store(offsets_ + pack * P::size);
      }
    });

    int row = 0;
    for (const int reach : {Reach::upper, Reach::both, Reach::lower}) {
      for (int i = 0; i < k; ++i) {
        if (reach_[kept_[i]] != reach) continue;
        grouped_[row] = kept_[i];
        row_poles_[row] = poles_[i];
        row_z_[row++] = z_[kept_[i]] < 0 ? -1 : 1;
      }
      ends_[reach] = row;
    }
    for (; row < packs * P::size; ++row) {
      row_poles_[row] = poles_[k - 1];
      row_z_[row] = 0;
    }
    exec.share(packs, Index{packs} * k * 5, [&](int, Index pack, Index end) {
      for (; pack < end; ++pack) {
        const P pole = P::load(row_poles_ + pack * P::size);
        P product(1);
        for (int j = 0; j < k; ++j) {
          const P apart = pole_distance<Svd>(pole, P(poles_[j]));
          product *= to_root(pole, j) / select(apart == P(0), P(1), apart);
        }
        (P::load(row_z_ + pack * P::size) * sqrt(abs(product))).store(row_z_ + pack * P::size);
      }
    });
  }

  HEDDLE_CPU_INLINE P to_root(const P& pole, Index j) const {
    return pole_distance<Svd>(pole, P(origins_[j])) - P(offsets_[j]);
  }

  /// The new vectors come first, so the others that are there move to the places of kept ones.
  template <std::invocable<int, int> Move>
  void each_move(const Move& move) const {
    for (int from = 0, to = k_; from < k_; ++from) {
      if (!stays_[from]) continue;
      while (stays_[to]) ++to;
      move(from, to++);
    }
  }

  /// Columns `first` on of the secular equation's vectors, which have unit length.
  template <bool Left>
  void find_vectors(const CpuExecutor<T>& exec, int first, int count, Strided<T> s) const {
    const int padded = static_cast<int>(round_up(k_, P::size));
    exec.share(count, Index{k_} * count * 2, [&](int, Index j, Index end) {
      for (; j < end; ++j) {
        P squares(0);
        for (int i = 0; i < padded; i += P::size) {
          const P pole = P::load(row_poles_ + i), z = P::load(row_z_ + i);
          P x = z / to_root(pole, first + j);
          if constexpr (Left) x = select((pole == P(0)) & (z != P(0)), P(-1), x * pole);
          squares = mul_add(x, x, squares);
          using Narrow = simd::Pack<T, P::size>;
          simd::from_lanes<Narrow>([&](int at) { return static_cast<T>(x[at]); }).store(&s(i, j));
        }
        scal(padded, static_cast<T>(1 / std::sqrt(fold(squares))), &s(0, j));
      }
    });
  }

  /// Where only the end rows are kept, it goes by panels, so that memory is linear in n.
  template <bool Left>
  void update(CpuExecutor<T> exec, const Halves<T>& side) const {
    if (side.upper == 0) return;
    const int k = k_, with_upper = ends_[Reach::both], skipped = ends_[Reach::upper];
    const Strided<T> top = exec.template take<T>(side.upper, with_upper);
    const Strided<T> bottom = exec.template take<T>(side.lower, k - skipped);
    for (int i = 0; i < k; ++i) {
      const T* const column = &side.q(0, grouped_[i]);
      if (i < with_upper) std::copy_n(column, side.upper, &top(0, i));
      if (i >= skipped) std::copy_n(column + side.upper, side.lower, &bottom(0, i - skipped));
    }
    each_move([&](int from, int to) {
      std::copy_n(&side.q(0, from), side.upper + side.lower, &side.q(0, to));
    });

    const int width = side.upper + side.lower == 2 ? std::min(k, panel) : k;
    const Strided<T> s = exec.template take<T>(round_up(k, P::size), width);
    for (int first = 0; first < k; first += width) {
      const int count = std::min(width, k - first);
      find_vectors<Left>(exec, first, count, s);
      gemm(exec, side.upper, count, with_upper, top, s, side.q.from(0, first));
      gemm(exec, side.lower, count, k - skipped, bottom, s.from(skipped, 0),
           side.q.from(side.upper, first));
    }
  }

  int n_, k_ = 0, ends_[3] = {};
  T* d_;
  double* z_;
  Halves<T> v_, u_;
  int *reach_, *kept_, *grouped_, *stays_;
  double *poles_, *weights_, *origins_, *offsets_, *row_poles_, *row_z_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
