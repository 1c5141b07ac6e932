// Divide and conquer, for a tridiagonal matrix or with `Svd` an upper bidiagonal one. The leaves
// are solved side by side in lanes. Without vectors, only the rows at the ends of each part are
// kept.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <heddle/batched/large/merge.hpp>
#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Real T, bool Svd>
class Divide {
  using P = simd::Pack<T>;

 public:
  /// `diagonal` and `beside` come from a scaled matrix of order n >= 1. If it is to stay `whole`,
  /// QR alone solves it. That is slower, but loses no small value.
  Divide(Work<T>& work, int n, const T* diagonal, const T* beside, bool vectors, Faults<T>& faults,
         bool whole = false)
      : values(work.template take<T>(n)),
        order(work.template take<int>(n)),
        v(work.template zeros<T>(vectors ? n : 2, n)),
        u(work.template zeros<T>(n, Svd && vectors ? n : 0)),
        tearing_{n, count_leaves(n, work.knobs.stedc_recursion_threshold), diagonal, beside},
        vectors_(vectors) {
    whole ? solve_whole(work, faults) : solve_in_parts(work, faults);
    Extent<T> extent;
    for (int j = 0; j < n; ++j) extent.show(values[j]), extent.show(v(0, j));
    faults.note(extent.is_bad(), Status::no_convergence);
    if (extent.is_bad()) std::fill_n(values, n, T(0));  // which can be sorted
    sort();
  }

  /// After QR, whose many sweeps cost the largest values some roundings, takes those from divide
  /// and conquer.
  void sharpen(Work<T> work, Faults<T>& faults) {
    const int n = tearing_.n;
    const Divide parts(work, n, tearing_.diagonal, tearing_.beside, false, faults);
    const T large = max(abs(values[order[0]]), abs(values[order[n - 1]])) / 16;
    for (int j = 0; j < n; ++j) {
      if (abs(values[order[j]]) > large) values[order[j]] = parts.values[parts.order[j]];
    }
    sort();
  }

  T* values;
  int* order;  ///< of the values: rising eigenvalues, or falling singular values
  Strided<T> v, u;

 private:
  int border(int leaf) const { return tearing_.border(leaf); }

  void sort() {
    std::iota(order, order + tearing_.n, 0);
    sort_by(order, order + tearing_.n, values);
    if (Svd) std::reverse(order, order + tearing_.n);
  }

  void solve_whole(Work<T> work, Faults<T>& faults) {
    const int n = tearing_.n;
    const Band<T> band{values, work.template take<T>(n), n};
    std::copy_n(tearing_.diagonal, n, band.d), std::copy_n(tearing_.beside, n - 1, band.e);
    band.e[n - 1] = 0;
    const auto log = [&] {
      return SweepLog<T>{work.template take<Rotation<T>>(Index{SweepLog<T>::capacity} * n), n};
    };
    const auto identity = [&](Strided<T> q) {
      if (!vectors_) return Rows<P>{};
      for (int j = 0; j < n; ++j) q(j, j) = 1;
      return Rows<P>{reinterpret_cast<P*>(q.data), static_cast<int>(ceil_div(n, P::size)),
                     q.column_stride / P::size};
    };
    auto qr = [&] {
      if constexpr (Svd) {
        return BidiagonalQr<T, P>{band, log(), log(), identity(u), identity(v)};
      } else {
        return TridiagonalQr<T, P>{band, log(), identity(v)};
      }
    }();
    iterate<1>(OneThread{}, &qr, 1);
    faults.note(qr.band.unfinished(), Status::no_convergence);
    for (int j = 0; Svd && j < n; ++j) {
      if (values[j] < 0 && vectors_) scale(n, T(-1), &v(0, j));
      values[j] = abs(values[j]);
    }
  }

  void solve_in_parts(const Work<T>& work, Faults<T>& faults) {
    for (int leaf = 0; leaf < tearing_.leaves; leaf += most_interleaved * P::size)
      solve_leaves(work, leaf, faults);
    for (int span = 1; span < tearing_.leaves; span *= 2) {
      for (int leaf = 0; leaf < tearing_.leaves; leaf += 2 * span) {
        merge(work, border(leaf), border(leaf + span), border(leaf + 2 * span));
      }
    }
  }

  /// Shorter leaves are padded with zeros, which nothing touches.
  void solve_leaves(Work<T> work, int first_leaf, Faults<T>& faults) {
    const int size = static_cast<int>(ceil_div(tearing_.n, tearing_.leaves)),
              rows = vectors_ ? size : 2;
    const int count = std::min(most_interleaved * P::size, tearing_.leaves - first_leaf);
    const int packs = static_cast<int>(ceil_div(count, P::size));
    const auto zeros = [&](int length) {
      P* const all = work.template take<P>(length);
      std::fill_n(all, length, P(0));
      return all;
    };
    const auto log = [&] {
      return SweepLog<P>{work.template take<Rotation<P>>(SweepLog<P>::capacity * size), size};
    };
    const auto factor = [&](int height) {
      return Rows<P>{zeros((height | 1) * size), height, height | 1};
    };
    std::conditional_t<Svd, BidiagonalQr<P>, TridiagonalQr<P>> all[most_interleaved];
    Rows<P> left[most_interleaved], right[most_interleaved];
    for (int g = 0; g < packs; ++g) {
      const Band<P> band{zeros(size), zeros(size), size};
      right[g] = factor(rows);
      if constexpr (Svd) {
        left[g] = factor(vectors_ ? size : 0);
        all[g] = {band, log(), log(), left[g], right[g]};
      } else {
        all[g] = {band, log(), right[g]};
      }
    }
    const auto each_leaf = [&](const auto& visit) {
      for (int leaf = 0; leaf < count; ++leaf) {
        visit(leaf / P::size, leaf % P::size, border(first_leaf + leaf),
              border(first_leaf + leaf + 1));
      }
    };

    each_leaf([&](int g, int at, int first, int end) {
      const auto one = [&](const Rows<P>& z, int i, int j) {
        simd::set_lane(z.data[i + j * z.ld], at, 1);
      };
      for (int i = 0; i < end - first; ++i) {
        simd::set_lane(all[g].band.d[i], at, tearing_.torn(first + i, first, end));
        if (first + i + 1 < end) simd::set_lane(all[g].band.e[i], at, tearing_.beside[first + i]);
        if (vectors_) one(right[g], i, i);
        if (Svd && vectors_) one(left[g], i, i);
      }
      if (!vectors_) one(right[g], 0, 0), one(right[g], 1, end - first - 1);
    });
    iterate<most_interleaved>(OneThread{}, all, packs);
    for (int g = 0; g < packs; ++g)
      faults.note(any(all[g].band.unfinished()), Status::no_convergence);
    each_leaf([&](int g, int at, int first, int end) {
      const auto take = [&](const Rows<P>& z, int j, T sign, Strided<T> to) {
        T* const column = &to(vectors_ ? first : 0, first + j);
        for (int i = 0; i < (vectors_ ? end - first : 2); ++i)
          column[i] = sign * z.data[i + j * z.ld][at];
      };
      for (int j = 0; j < end - first; ++j) {
        const T value = all[g].band.d[j][at], sign = Svd && value < 0 ? -1 : 1;
        values[first + j] = sign * value;
        take(right[g], j, sign, v);
        if (Svd && vectors_) take(left[g], j, 1, u);
      }
    });
  }

  void merge(Work<T> work, int first, int middle, int end) {
    const double above = tearing_.weight(middle, true), below = tearing_.weight(middle, false);
    double* const z = work.template take<double>(end - first);
    for (int j = first; j < end; ++j) {
      T& entry = v(vectors_ ? middle - (j < middle) : j < middle, j);
      z[j - first] = (j < middle ? above : below) * entry;
      if (!vectors_) entry = 0;
    }
    const auto halves = [&](Strided<T> q) {
      return Halves<T>{q.from(first, first), middle - first, end - middle};
    };
    const bool spare = Svd && end < tearing_.n;
    Merge<T, Svd>::run(work, end - first - spare, middle - first, spare, values + first, z,
                       tearing_.tolerance(middle),
                       vectors_ ? halves(v) : Halves<T>{v.from(0, first), 1, 1},
                       Svd && vectors_ ? halves(u) : Halves<T>{});
  }

  Tearing<T, Svd> tearing_;
  bool vectors_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
