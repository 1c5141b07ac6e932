// What is faster than divide and conquer: values alone of a small matrix by bisection, and a few
// vectors by inverse iteration, one in each lane (LAPACK's stebz and stein).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <heddle/batched/cpu/sturm.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

template <Real T>
class Stein {
  using P = simd::Pack<double>;

 public:
  /// For up to `most` of the matrix's rising values, over its norm.
  Stein(CpuExecutor<T>& exec, const Sturm<T>& matrix, const double* values, int most)
      : n_(matrix.n),
        d_(matrix.d),
        e_(matrix.e),
        values_(values),
        dots_(exec.arena.template take<double>(most)),
        packs_(exec.arena.template take<P>(most > 0 ? Index{3} * n_ + 2 : 0)) {}

  /// False unless every residual is small, which a tight cluster may prevent.
  bool find_vectors(int count, Strided<double> z) {
    for (int j = 0; j < count; ++j) {
      for (int i = 0; i < n_; ++i) z(i, j) = heddle::detail::random_fraction(j, i) - 0.5;
    }
    for (int step = 0; step < 5; ++step) {
      for (int j = 0; j < count; j += P::size) iterate(std::min(P::size, count - j), j, z);
      for (int j = 0; j < count; ++j) orthonormalise(j, z);
      bool small = step > 0;
      for (int j = 0; j < count && small; ++j) small = residual(values_[j], &z(0, j)) <= 8 * ulp<T>;
      if (small) return true;
    }
    return false;
  }

 private:
  /// Solves for some vectors from number `first` on, by elimination with row exchanges. The shifts
  /// miss the values a little, so that all the vectors of a cluster grow alike.
  [[gnu::noinline]] void iterate(int some, int first, Strided<double> z) const {
    constexpr double least = ulp<double> / 8;
    const P shift = simd::from_lanes<P>(
        [&](int at) { return values_[first + std::min(at, some - 1)] - 2 * double{ulp<T>}; });
    P* const upper = packs_;
    P* const x = packs_ + 2 * Index{n_};
    const StridedBatch<double> columns(&z(0, first), z.column_stride, 1, 0);
    interleave(some, n_, 1, columns, StridedBatch<P>(x, 0, 1, 0));
    P head = P(d_[0]) - shift, next(e_[1]), right = x[0];
    for (int i = 0; i < n_; ++i) {
      const bool last = i + 1 == n_;
      const P below(e_[i + 1]), diagonal = last ? P(0) : P(d_[i + 1]) - shift;
      const P beyond(last ? 0 : e_[i + 2]), other = last ? P(0) : x[i + 1];
      const auto swaps = abs(below) > abs(head);
      const P pivot = select(swaps, below, head);
      const P inverse = P(1) / select(abs(pivot) < P(least), P(least), pivot);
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
    const int first =
        static_cast<int>(std::lower_bound(values_, values_ + j, values_[j] - 8.0 / n_) - values_);
    double* const x = &z(0, j);
    double size = dotc(n_, x, x);
    for (int pass = 0; pass < 3 && first < j; ++pass) {
      gemv_h(n_, j - first, z.from(0, first), x, dots_);
      for (int c = 0; c < j - first; ++c) dots_[c] = -dots_[c];
      gemv(n_, j - first, z.from(0, first), dots_, x);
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
  const double *d_, *e_, *values_;
  double* dots_;
  P* packs_;
};

/// The wanted values and vectors, if this is the faster way and all is well. The values before them
/// are -infinity, and those after them infinity. A dry run leaves its memory to the next method.
template <bool Svd, Real T>
std::optional<Solution<T>> stein(CpuExecutor<T>& kept, int n, Strided<T> de,
                                 const StedcOptions& options) {
  constexpr int lanes = simd::width<double>, all_up_to = 24 * simd::width<T> / (1 + Svd);
  const int most_vectors = Svd || !options.vectors ? 0 : (n + 4) / 6;
  const int most = options.vectors ? most_vectors : n <= all_up_to ? n : Svd ? 0 : all_up_to;
  const Selection& wanted = options.wanted;
  CpuExecutor<T> exec = kept;
  if (!exec.is_dry() &&
      (n < 6 || most == 0 || (!wanted.by_value && std::min(wanted.count, n) > most)))
    return {};
  const StridedBatch<T> values = exec.template take<T>(n);
  const StridedBatch<int> order = exec.template take<int>(n);
  const StridedBatch<T> v = exec.template take<T>(n, most_vectors);
  const CpuExecutor<T> with_results = exec;
  const Strided<double> z = exec.template take<double>(n, most_vectors);
  double* const found = exec.arena.template take<double>(n + 4 * lanes);
  Sturm<T> matrix(exec, Svd ? 2 * n : n);
  Stein<T> iteration(exec, matrix, found, most_vectors);
  if (exec.is_dry() || !matrix.template load<Svd>(de)) return {};

  std::pair numbers{wanted.first, wanted.first + std::min(wanted.count, n)};
  if (wanted.by_value) {
    const double unit = exec.state().unit(options.general);
    if (!std::isnormal(unit)) return {};
    const auto between = matrix.numbers_between(wanted.lower / unit, wanted.upper / unit);
    if (!between) return {};
    numbers = *between;
  }
  const auto [first, end] = numbers;
  if (end - first > most) return {};
  matrix.find_values(Svd ? n : first, end - first, found);
  if (options.vectors && !iteration.find_vectors(end - first, z)) return {};

  constexpr T infinity = std::numeric_limits<T>::infinity();
  for (int j = 0; j < n; ++j) {
    order(j, 0) = j - first;
    values(j, 0) = j < first ? -infinity : infinity;
    if (j < first || j >= end) continue;
    const double value = Svd ? std::max(found[n - 1 - j], 0.0) : found[j - first];
    values(j, 0) = exec.state().unscaled(static_cast<T>(value * matrix.norm), options.general);
  }
  for (int j = 0; j < end - first && options.vectors; ++j)
    std::transform(&z(0, j), &z(n, j), &v(0, j), [](double x) { return static_cast<T>(x); });
  kept = with_results;
  return Solution<T>{values, v, {}, order};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
