// A few eigenpairs of a tridiagonal matrix, in double: the values by multisection on Sturm's count,
// and the vectors by inverse iteration, one in each lane (LAPACK's stebz and stein).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <heddle/batched/cpu/executor.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

template <Real T>
class Stein {
  using P = simd::Pack<double>;
  static constexpr int chains = 4, points = chains * P::size;

 public:
  /// Divide and conquer is faster for more of the n pairs.
  static int most_pairs(int n) { return n < 32 ? 0 : n / 6; }

  Stein(CpuExecutor<T>& exec, int n)
      : n_(n),
        d_(exec.arena.template take<double>(n)),
        e_(exec.arena.template take<double>(n + 1)),
        low_(exec.arena.template take<double>(most_pairs(n))),
        high_(exec.arena.template take<double>(most_pairs(n))),
        packs_(exec.arena.template take<P>(Index{4} * n + 2)) {}

  /// Takes a copy with norm 1. False for a matrix that is zero or not finite.
  bool load(Strided<T> de) {
    const auto beside = [&](int i) { return i > 0 && i < n_ ? double{de(i - 1, 1)} : 0; };
    double sum = 0;
    for (int i = 0; i < n_; ++i) {
      const double row = abs(de(i, 0)) + abs(beside(i)) + abs(beside(i + 1));
      norm_ = std::max(norm_, row);
      sum += row;
    }
    if (!std::isnormal(sum)) return false;
    norm_ = std::exp2(std::ceil(std::log2(norm_)));
    for (int i = 0; i < n_; ++i) d_[i] = de(i, 0) / norm_;
    for (int i = 0; i <= n_; ++i) e_[i] = beside(i) / norm_;
    return true;
  }

  /// The numbers of the first value and of the one after the last that may lie between the bounds.
  std::pair<int, int> numbers_between(double lower, double upper) const {
    double x[points] = {std::clamp(lower / norm_, -2.0, 2.0) - 8 * ulp<T>,
                        std::clamp(upper / norm_, -2.0, 2.0) + 8 * ulp<T>};
    double below[points];
    count_below(x, below);
    return {static_cast<int>(below[0]), static_cast<int>(std::max(below[0], below[1]))};
  }

  /// Each pass cuts some of the intervals into equal parts.
  void find_values(int first, int count) {
    for (int start = 0; start < count; start += points) {
      const int some = std::min(points, count - start), cuts = points / some;
      double* const low = low_ + start;
      double* const high = high_ + start;
      std::fill_n(low, some, -1.01);
      std::fill_n(high, some, 1.01);
      for (double width = 2.02; width > double{ulp<T>} / (sizeof(T) == 4 ? 256 : 8);) {
        width /= cuts + 1;
        double x[points] = {}, below[points];
        for (int at = 0; at < some * cuts; ++at) {
          const int j = at / cuts;
          x[at] = mul_add(high[j] - low[j], (at % cuts + 1.0) / (cuts + 1), low[j]);
        }
        count_below(x, below);
        for (int j = 0; j < some; ++j) {
          int at = j * cuts;
          for (; at < (j + 1) * cuts && below[at] <= first + start + j; ++at) low[j] = x[at];
          if (at < (j + 1) * cuts) high[j] = x[at];
        }
      }
    }
    for (int j = 0; j < count; ++j) low_[j] = (low_[j] + high_[j]) / 2;
    std::sort(low_, low_ + count);
  }

  T value(int j) const { return static_cast<T>(low_[j] * norm_); }

  /// False unless every residual is small, which a tight cluster may prevent.
  bool find_vectors(int count, Strided<double> z) {
    for (int j = 0; j < count; ++j) {
      for (int i = 0; i < n_; ++i) z(i, j) = heddle::detail::random_fraction(j, i) - 0.5;
    }
    for (int step = 0; step < 5; ++step) {
      for (int j = 0; j < count; j += P::size) iterate(std::min(P::size, count - j), j, z);
      for (int j = 0; j < count; ++j) orthonormalise(j, z);
      bool small = step > 0;
      for (int j = 0; j < count && small; ++j) small = residual(low_[j], &z(0, j)) <= 8 * ulp<T>;
      if (small) return true;
    }
    return false;
  }

 private:
  /// A pivot stays this far from zero.
  static constexpr double tiny = 0x1p-200;

  [[gnu::noinline]] void count_below(const double* x, double* below) const {
    P shift[chains], pivot[chains], count[chains];
    repeat<chains>(0, chains, [&](int c) HEDDLE_LAMBDA_INLINE {
      shift[c] = P::load(x + c * P::size);
      pivot[c] = 1;
      count[c] = 0;
    });
    for (int i = 0; i < n_; ++i) {
      const P diagonal(d_[i]), coupling(e_[i] * e_[i]);
      repeat<chains>(0, chains, [&](int c) HEDDLE_LAMBDA_INLINE {
        const P next = diagonal - shift[c] - coupling / pivot[c];
        pivot[c] = select(abs(next) < P(tiny), P(-tiny), next);
        count[c] += select(pivot[c] < P(0), P(1), P(0));
      });
    }
    repeat<chains>(0, chains,
                   [&](int c) HEDDLE_LAMBDA_INLINE { count[c].store(below + c * P::size); });
  }

  /// Solves for some vectors from number `first` on, by elimination with row exchanges. The shifts
  /// miss the values a little, so that all the vectors of a cluster grow alike.
  [[gnu::noinline]] void iterate(int some, int first, Strided<double> z) const {
    constexpr double epsilon = ulp<double>;
    const P shift = simd::from_lanes<P>(
        [&](int at) { return low_[first + std::min(at, some - 1)] - 2 * double{ulp<T>}; });
    P* const upper = packs_;
    P* const x = packs_ + 3 * Index{n_};
    const StridedBatch<double> columns(&z(0, first), z.column_stride, 1, 0);
    interleave(some, n_, 1, columns, StridedBatch<P>(x, 0, 1, 0));
    P head = P(d_[0]) - shift, next(e_[1]), right = x[0];
    for (int i = 0; i < n_; ++i) {
      const bool last = i + 1 == n_;
      const P below(e_[i + 1]), diagonal = last ? P(0) : P(d_[i + 1]) - shift;
      const P beyond(last ? 0 : e_[i + 2]), other = last ? P(0) : x[i + 1];
      const auto swaps = abs(below) > abs(head);
      const P pivot = select(swaps, below, head);
      const P inverse = P(1) / select(abs(pivot) < P(epsilon / 8), P(epsilon / 8), pivot);
      const P first_upper = upper[2 * i] = select(swaps, diagonal, next) * inverse;
      const P second_upper = upper[2 * i + 1] = select(swaps, beyond, P(0)) * inverse;
      const P factor = -select(swaps, head, below);
      x[i] = select(swaps, other, right) * inverse;
      head = mul_add(factor, first_upper, select(swaps, next, diagonal));
      next = mul_add(factor, second_upper, select(swaps, P(0), beyond));
      right = mul_add(factor, x[i], select(swaps, right, other));
    }
    x[n_] = x[n_ + 1] = 0;
    for (int i = n_ - 1; i >= 0; --i)
      x[i] = mul_add(-upper[2 * i], x[i + 1], mul_add(-upper[2 * i + 1], x[i + 2], x[i]));
    deinterleave(some, n_, 1, StridedBatch<P>(x, 0, 1, 0), columns);
  }

  /// Against the earlier vectors whose values are near, and twice if that cancels much.
  void orthonormalise(int j, Strided<double> z) const {
    const int first = static_cast<int>(std::lower_bound(low_, low_ + j, low_[j] - 8.0 / n_) - low_);
    double* const x = &z(0, j);
    double size = dotc(n_, x, x);
    for (int pass = 0; pass < 3 && first < j; ++pass) {
      gemv_h(n_, j - first, z.from(0, first), x, high_);
      for (int c = 0; c < j - first; ++c) high_[c] = -high_[c];
      gemv(n_, j - first, z.from(0, first), high_, x);
      const double before = std::exchange(size, dotc(n_, x, x));
      if (2 * size > before) break;
    }
    scal(n_, 1 / std::sqrt(size), x);
  }

  double residual(double value, const double* x) const {
    double sum = 0;
    for (int i = 0; i < n_; ++i) {
      const double beside =
          mul_add(e_[i], x[std::max(i - 1, 0)], e_[i + 1] * x[std::min(i + 1, n_ - 1)]);
      const double entry = mul_add(d_[i] - value, x[i], beside);
      sum = mul_add(entry, entry, sum);
    }
    return std::sqrt(sum);
  }

  int n_;
  double norm_ = 0;
  double *d_, *e_;  ///< e(i) joins rows i - 1 and i, and is zero at both ends
  double *low_, *high_;
  P* packs_;
};

/// The wanted pairs, if they are few and all is well. The values before them are -infinity, and
/// those after them infinity. A dry run leaves the memory to the method that follows it.
template <Real T>
std::optional<Solution<T>> stein(CpuExecutor<T>& kept, int n, Strided<T> de,
                                 const StedcOptions& options) {
  const int most = Stein<T>::most_pairs(n);
  const Selection& wanted = options.wanted;
  CpuExecutor<T> exec = kept;
  if (!exec.is_dry() && (most == 0 || (!wanted.by_value && wanted.count > most))) return {};
  const StridedBatch<T> values = exec.template take<T>(n);
  const StridedBatch<int> order = exec.template take<int>(n);
  const StridedBatch<T> v = exec.template take<T>(n, options.vectors ? most : 0);
  const CpuExecutor<T> with_results = exec;
  const Strided<double> z = exec.template take<double>(n, options.vectors ? most : 0);
  Stein<T> solver(exec, n);
  if (exec.is_dry() || !solver.load(de)) return {};

  std::pair numbers{wanted.first, wanted.first + wanted.count};
  if (wanted.by_value) {
    const double unit = exec.state().unit(options.general);
    if (!std::isnormal(unit)) return {};
    numbers = solver.numbers_between(wanted.lower / unit, wanted.upper / unit);
  }
  const auto [first, end] = numbers;
  if (end - first > most) return {};
  solver.find_values(first, end - first);
  if (options.vectors && !solver.find_vectors(end - first, z)) return {};

  constexpr T infinity = std::numeric_limits<T>::infinity();
  for (int j = 0; j < n; ++j) {
    order(j, 0) = j - first;
    values(j, 0) = j < first  ? -infinity
                   : j >= end ? infinity
                              : exec.state().unscaled(solver.value(j - first), options.general);
  }
  for (int j = 0; j < end - first && options.vectors; ++j)
    std::transform(&z(0, j), &z(n, j), &v(0, j), [](double x) { return static_cast<T>(x); });
  kept = with_results;
  return Solution<T>{values, v, {}, order};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
