// Eigenvalues of a tridiagonal matrix by bisection, one in each lane, in double (Barth, Martin and
// Wilkinson, 1967). They are as accurate as divide and conquer's.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <heddle/batched/cpu/executor.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

template <Real T>
struct Sturm {
  using P = simd::Pack<double>;

  int n;
  double *d, *e;  ///< e(i) joins rows i - 1 and i, and is zero at both ends
  double norm = 0;

  Sturm(CpuExecutor<T>& exec, int order)
      : n(order),
        d(exec.arena.template take<double>(n)),
        e(exec.arena.template take<double>(n + 1)) {}

  /// Takes a copy over its norm. With `Svd`, it is the matrix of twice the order whose eigenvalues
  /// are plus and minus the singular values. False if it is not finite, or if it splits: other
  /// methods then keep the exact values that its parts may have.
  template <bool Svd>
  bool load(Strided<T> de) {
    for (int i = 0; i < n; ++i) {
      d[i] = Svd ? 0 : de(i, 0);
      e[i + 1] = i + 1 == n ? 0 : Svd ? de(i / 2, i % 2) : de(i, 1);
    }
    e[0] = 0;
    double sum = 0;
    for (int i = 0; i < n; ++i) {
      const double row = abs(d[i]) + abs(e[i]) + abs(e[i + 1]);
      norm = std::max(norm, row);
      sum += row;
    }
    if (!std::isnormal(sum)) return false;
    norm = 2 * simd::detail::power_of_two(norm);
    const double inverse = 1 / norm;
    for (int i = 0; i < n; ++i) {
      d[i] *= inverse;
      e[i] *= inverse;
    }
    return std::all_of(e + 1, e + n, [](double x) { return abs(x) > 0x1p-60; });
  }

  /// The numbers of the first value between the bounds and of the one after the last. Nothing, if
  /// rounding decides on which side a value lies: both sides must then take it from one method.
  std::optional<std::pair<int, int>> numbers_between(double lower, double upper) const {
    const double margin = (16 + n) * double{ulp<T>};
    const double low = std::clamp(lower / norm, -2.0, 2.0),
                 high = std::clamp(upper / norm, -2.0, 2.0);
    const P bounds[] = {low - margin, low + margin, high - margin, high + margin};
    P below[4];
    count_below<4>(bounds, below);
    if (below[0][0] != below[1][0] || below[2][0] != below[3][0]) return {};
    return std::pair{static_cast<int>(below[0][0]), static_cast<int>(below[2][0])};
  }

  /// Rising values from number `first` on, over the norm. It may write four packs too many.
  void find_values(int first, int count, double* values) const {
    constexpr int most = simd::Native::registers >= 32 ? 4 : 2;
    for (int at = 0; at < count; at += most * P::size) {
      if (count - at <= P::size) {
        bisect<1, 2>(first + at, values + at);
      } else if (count - at <= 2 * P::size) {
        bisect<2, 1>(first + at, values + at);
      } else {
        bisect<most, 1>(first + at, values + at);
      }
    }
  }

 private:
  /// The changes of sign among the leading minors of T - x I. No eight steps can underflow.
  template <int C>
  HEDDLE_CPU_INLINE void count_below(const P* x, P* below) const {
    P minor[C], before[C];
    const auto each = [](const auto& f) HEDDLE_LAMBDA_INLINE { repeat<C>(0, C, f); };
    each([&](int c) HEDDLE_LAMBDA_INLINE {
      minor[c] = 1;
      before[c] = below[c] = 0;
    });
    for (int start = 0; start < n; start += 8) {
      for (int i = start; i < std::min(n, start + 8); ++i) {
        const P diagonal(d[i]), coupling(-e[i] * e[i]);
        each([&](int c) HEDDLE_LAMBDA_INLINE {
          const P next = mul_add(diagonal - x[c], minor[c], coupling * before[c]);
          below[c] = select((next < P(0)) ^ (minor[c] < P(0)), below[c] + P(1), below[c]);
          before[c] = std::exchange(minor[c], next);
        });
      }
      if (start + 8 >= n) return;
      each([&](int c) HEDDLE_LAMBDA_INLINE {
        const P scale = P(1) / simd::detail::power_of_two(max(abs(minor[c]), abs(before[c])));
        minor[c] *= scale;
        before[c] *= scale;
      });
    }
  }

  /// For C packs of values. A pass finds so many bits of each.
  template <int C, int Bits>
  [[gnu::noinline]] void bisect(int first, double* values) const {
    constexpr int parts = 1 << Bits, cuts = parts - 1;
    const P numbers = simd::from_lanes<P>([&](int at) { return static_cast<double>(first + at); });
    P middle[C], x[C * cuts], below[C * cuts];
    std::fill_n(middle, C, P(0));
    for (double width = 2; width > double{ulp<T>} / 8;) {
      width /= parts;
      repeat<C * cuts>(0, C * cuts, [&](int at) HEDDLE_LAMBDA_INLINE {
        const int steps = at / C + 1 - parts / 2;
        x[at] = middle[at % C] + P(width * steps);
      });
      count_below<C * cuts>(x, below);
      repeat<C>(0, C, [&](int c) HEDDLE_LAMBDA_INLINE {
        P step(-width * cuts / 2);
        repeat<cuts>(0, cuts, [&](int cut) HEDDLE_LAMBDA_INLINE {
          step += select(below[c + cut * C] > numbers + P(c * P::size), P(0), P(width));
        });
        middle[c] += step;
      });
    }
    for (int c = 0; c < C; ++c) middle[c].store(values + c * P::size);
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
