// Divide and conquer, for a tridiagonal matrix (Cuppen, 1981) or with `Svd` an upper bidiagonal one
// (Gu and Eisenstat, 1995). The leaves are solved side by side in lanes. Without vectors, only the
// rows at the ends of each part are kept.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <heddle/batched/cpu/merge.hpp>
#include <heddle/batched/cpu/stein.hpp>
#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

template <Real T, bool Svd>
class Stedc {
  using P = simd::Pack<T>;

 public:
  /// Allocates the results.
  Stedc(CpuExecutor<T>& exec, int n, const T* diagonal, const T* beside, bool vectors)
      : values(exec.arena.template take<T>(n)),
        order(exec.arena.template take<int>(n)),
        v(exec.template zeros<T>(vectors ? n : 2, n)),
        u(exec.template zeros<T>(n, Svd && vectors ? n : 0)),
        tearing_{n, count_leaves(n, largest_leaf(n, exec.knobs)), diagonal, beside},
        vectors_(vectors) {}

  /// Takes the most that `solve` and `refine_large_values` do, at this order or a lower one.
  void take_workspace(CpuExecutor<T> exec) const {
    const int n = tearing_.n, leaf = std::min(n, exec.knobs.stedc_recursion_threshold);
    const Stedc refinement(exec, n, nullptr, nullptr, false);
    Arena(exec.arena).take<T>(n + 2 * SweepLog<T>::size(1) * (n + Index{16}));
    Arena(exec.arena).take<P>(Index{most_interleaved} * (2 * leaf + 48) * (leaf + 2));
    exec.arena.template take<double>(n);
    Merge<T, Svd>::take_workspace(exec, n, false);
    if (vectors_) Merge<T, Svd>::take_workspace(exec, n, true);
  }

  bool merges_lose_digits(const Band<T>& band) const {
    return Svd ? condition_of(band) > T(100) * T(band.n) : tearing_.loses_a_row();
  }

  /// QR alone is slower, but loses no small value.
  void solve(const CpuExecutor<T>& exec, bool by_qr) {
    Faults<T>& faults = exec.state().faults;
    by_qr || tearing_.leaves == 1 ? solve_whole(exec, faults) : solve_in_parts(exec, faults);
    MaxAbs<T> size;
    for (int j = 0; j < tearing_.n; ++j) {
      size.update(values[j]);
      size.update(v(0, j));
    }
    faults.note(size.is_bad(), Status::no_convergence);
    if (size.is_bad()) std::fill_n(values, tearing_.n, T(0));  // which can be sorted
    sort();
  }

  /// QR's many sweeps leave errors of several epsilon in the largest values. Divide and conquer
  /// finds those better.
  void refine_large_values(CpuExecutor<T> exec) {
    const int n = tearing_.n;
    Stedc other(exec, n, tearing_.diagonal, tearing_.beside, false);
    other.solve(exec, false);
    const T large = max(abs(values[order[0]]), abs(values[order[n - 1]])) / 16;
    for (int j = 0; j < n; ++j) {
      if (abs(values[order[j]]) > large) values[order[j]] = other.values[other.order[j]];
    }
    sort();
  }

  T* values;
  int* order;  ///< of the values: rising eigenvalues, or falling singular values
  Strided<T> v, u;

 private:
  /// A small matrix has smaller leaves, which fill more of the lanes.
  static int largest_leaf(int n, const Knobs& knobs) {
    return std::min(knobs.stedc_recursion_threshold, n < 12 ? n : std::max(6, (n + 7) / 8));
  }

  int border(int leaf) const { return tearing_.border(leaf); }

  void sort() {
    std::iota(order, order + tearing_.n, 0);
    sort_by(order, order + tearing_.n, values);
    if (Svd) std::reverse(order, order + tearing_.n);
  }

  void solve_whole(CpuExecutor<T> exec, Faults<T>& faults) {
    const int n = tearing_.n;
    const Band<T> band{values, exec.arena.template take<T>(n), n};
    std::copy_n(tearing_.diagonal, n, band.d);
    std::copy_n(tearing_.beside, n - 1, band.e);
    band.e[n - 1] = 0;
    const auto log = [&] {
      return SweepLog<T>{exec.arena.template take<Rotation<T>>(Index{SweepLog<T>::capacity} * n),
                         n};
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
      if (values[j] < 0 && vectors_) scal(n, T(-1), &v(0, j));
      values[j] = abs(values[j]);
    }
  }

  void solve_in_parts(const CpuExecutor<T>& exec, Faults<T>& faults) {
    for (int leaf = 0; leaf < tearing_.leaves; leaf += most_interleaved * P::size)
      solve_leaves(exec, leaf, faults);
    for (int span = 1; span < tearing_.leaves; span *= 2) {
      // Threads take whole merges while there are enough, and then share each.
      const int merges = tearing_.leaves / (2 * span),
                size = static_cast<int>(ceil_div(tearing_.n, merges));
      const auto take = [&](CpuExecutor<T> dry) {
        dry.arena.template take<double>(size);
        Merge<T, Svd>::take_workspace(dry, size, vectors_);
      };
      exec.share_with_memory(merges < exec.threads.size ? 1 : tearing_.n / 64, merges, take,
                             [&](const CpuExecutor<T>& own, Index first, Index end) {
                               for (int leaf = static_cast<int>(first) * 2 * span;
                                    leaf < end * 2 * span; leaf += 2 * span)
                                 merge(own, border(leaf), border(leaf + span),
                                       border(leaf + 2 * span));
                             });
    }
  }

  /// Shorter leaves are padded with zeros, which nothing touches.
  void solve_leaves(CpuExecutor<T> exec, int first_leaf, Faults<T>& faults) {
    const int size = static_cast<int>(ceil_div(tearing_.n, tearing_.leaves)),
              rows = vectors_ ? size : 2;
    const int count = std::min(most_interleaved * P::size, tearing_.leaves - first_leaf);
    const int packs = static_cast<int>(ceil_div(count, P::size));
    const auto zeros = [&](int length) {
      P* const all = exec.arena.template take<P>(length);
      std::fill_n(all, length, P(0));
      return all;
    };
    const auto log = [&] {
      return SweepLog<P>{exec.arena.template take<Rotation<P>>(SweepLog<P>::capacity * size), size};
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
      if (!vectors_) {
        one(right[g], 0, 0);
        one(right[g], 1, end - first - 1);
      }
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

  void merge(CpuExecutor<T> exec, int first, int middle, int end) {
    const double above = tearing_.weight(middle, true), below = tearing_.weight(middle, false);
    double* const z = exec.arena.template take<double>(end - first);
    for (int j = first; j < end; ++j) {
      T& entry = v(vectors_ ? middle - (j < middle) : j < middle, j);
      z[j - first] = (j < middle ? above : below) * entry;
      if (!vectors_) entry = 0;
    }
    const auto halves = [&](Strided<T> q) {
      return Halves<T>{q.from(first, first), middle - first, end - middle};
    };
    const bool spare = Svd && end < tearing_.n;
    Merge<T, Svd>::run(exec, end - first - spare, middle - first, spare, values + first, z,
                       tearing_.tolerance(middle),
                       vectors_ ? halves(v) : Halves<T>{v.from(0, first), 1, 1},
                       Svd && vectors_ ? halves(u) : Halves<T>{});
  }

  Tearing<T, Svd> tearing_;
  bool vectors_;
};

/// `de` is a scaled matrix of order n >= 1.
template <bool Svd, Real T>
Solution<T> stedc(CpuExecutor<T>& exec, int n, Strided<T> de, const StedcOptions& options) {
  if (exec.is_dry() || !(options.graded || options.careful || options.by_qr || options.unsorted)) {
    if (const auto found = stein<Svd>(exec, n, de, options)) return *found;
  }
  const StridedBatch<T> values = exec.template take<T>(n);
  T* const d = de.data;
  T* const e = &de(0, 1);
  Stedc<T, Svd> solver(exec, n, d, e, options.vectors);
  Solution<T> solution{values, solver.v, solver.u, {solver.order, 0, 1, 0}};
  if (exec.is_dry()) {
    solver.take_workspace(exec);
    return solution;
  }

  // A tridiagonal matrix that rises is solved from its other end, as if it had been sorted.
  if (!Svd && options.unsorted && abs(d[0]) < abs(d[n - 1])) {
    std::reverse(d, d + n);
    std::reverse(e, e + n - 1);
    if (options.vectors) solution.v = {&solver.v(n - 1, 0), 0, -1, solver.v.column_stride};
  }
  const bool delicate =
      options.careful || (options.graded && solver.merges_lose_digits(Band<T>{d, e, n}));
  solver.solve(exec, options.by_qr || delicate);
  if (delicate && n > 32) solver.refine_large_values(exec);
  for (int j = 0; j < n; ++j)
    values(j, 0) = exec.state().unscaled(solver.values[solver.order[j]], options.general);
  return solution;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
