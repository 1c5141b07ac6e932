// LU with partial pivoting of a small matrix, or of one in each lane, and its determinant.
#pragma once

#include <cmath>

#include <heddle/batched/small/cholesky.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A row's number in each lane.
template <Lanes V>
using RowIn = std::conditional_t<Real<V>, int, V>;

template <Lanes V>
HEDDLE_INLINE V as_lanes(int i) {
  return V(static_cast<NumberOf<V>>(i));
}

template <Scalar S>
HEDDLE_INLINE void exchange(S& x, S& y) {
  const S held = x;
  x = y;
  y = held;
}

/// Exchanges row k of m x `columns` entries with `row`, which is not above it. Lanes differ, so
/// they blend: with each row below, or with each lane's row if those are fewer.
template <int N = 0, Team T, Entry E>
HEDDLE_INLINE void swap_rows(const T& team, int k, const RowIn<RealOf<E>>& row, int m, int columns,
                             Strided<E> x) {
  using V = RealOf<E>;
  if constexpr (Real<V> && N == 0) {
    share(team, 0, row == k ? 0 : columns, [&](int j) { exchange(x(k, j), x(row, j)); });
  } else {
    constexpr int lanes = lanes_of<V>;
    const bool by_lanes = N == 0 && m - k - 1 > lanes;
    const V numbers = simd::from_lanes<V>([](int at) { return static_cast<NumberOf<V>>(at); });
    const V chosen = static_cast<V>(row);
    int rows[lanes];
    for (int at = 0; at < lanes && by_lanes; ++at) rows[at] = static_cast<int>(lane(chosen, at));
    share_blocks<E, 4, N>(team, columns, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
      E old[C], held[C];
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) old[c] = held[c] = x(k, j + c);
      const auto blend = [&](int i, const MaskOf<V>& where) HEDDLE_LAMBDA_INLINE {
        HEDDLE_UNROLL
        for (int c = 0; c < C; ++c) {
          const E other = x(i, j + c);
          held[c] = select(where, other, held[c]);
          x(i, j + c) = select(where, old[c], other);
        }
      };
      if (by_lanes) {
        HEDDLE_NO_UNROLL
        for (int at = 0; at < lanes; ++at) blend(rows[at], numbers == as_lanes<V>(at));
      } else {
        repeat<N>(k + 1, m,
                  [&](int i) HEDDLE_LAMBDA_INLINE { blend(i, chosen == as_lanes<V>(i)); });
      }
      HEDDLE_UNROLL
      for (int c = 0; c < C; ++c) x(k, j + c) = held[c];
    });
  }
  team.barrier();
}

template <Entry E>
struct Pivot {
  E value;
  RowIn<RealOf<E>> row;
};

/// The first of rows k to m of a column with the largest abs1. A team that has `most` shares them.
template <int N, Team T, Entry E>
HEDDLE_INLINE Pivot<E> find_pivot([[maybe_unused]] const T& team, int k, int m, Strided<E> x) {
  using V = RealOf<E>;
  constexpr bool shared = requires { team.most(1.0); };
  Pivot<E> best{x(k, 0),
                static_cast<RowIn<V>>(as_lanes<std::conditional_t<Real<V>, double, V>>(k))};
  V size = abs1(best.value);
  const auto compare = [&](int i) HEDDLE_LAMBDA_INLINE {
    const E value = x(i, 0);
    const auto larger = abs1(value) > size;
    size = select(larger, abs1(value), size);
    best.value = select(larger, value, best.value);
    if constexpr (Real<V>) {
      best.row = larger ? i : best.row;
    } else {
      best.row = select(larger, as_lanes<V>(i), best.row);
    }
  };
  if constexpr (shared) {
    share(team, k + 1, m, compare);
    const int mine = size < team.most(size) ? m : best.row;
    best.row = static_cast<int>(-team.most(static_cast<double>(-mine)));
    best.value = x(best.row, 0);
  } else {
    repeat<N>(k + 1, m, compare);
  }
  return best;
}

HEDDLE_BEGIN_CALLBACKS

/// P A = L U in place, in Crout's order: each entry is one sum. One thread calls keep(k, row,
/// divisor) for each pivot. N is the order of a square matrix, if it is known.
template <int N = 0, Team T, Entry E, std::invocable<int, RowIn<RealOf<E>>, Divisor<E>> Keep>
HEDDLE_INLINE void getf2(const T& team, int m, int n, Strided<E> a, const Keep& keep) {
  const auto update = [&](int k, int first, int end, Strided<E> x) HEDDLE_LAMBDA_INLINE {
    share_blocks<E, 8 / parts<E>, N>(
        team, k == 0 ? 0 : end - first, [&]<int C>(Count<C>, int j) HEDDLE_LAMBDA_INLINE {
          update_row<C, false, N>(k, x.from(k, 0), x.from(0, first + j), x.from(k, first + j),
                                  Unchanged{});
        });
    team.barrier();
  };
  repeat<N>(0, lesser(m, n), [&](int k) HEDDLE_LAMBDA_INLINE {
    update(k, k, m, a.transposed());
    const Pivot<E> pivot = find_pivot<N>(team, k, m, a.from(0, k));
    const Divisor<E> divisor(pivot.value);
    if (team.rank() == 0) keep(k, pivot.row, divisor);
    team.barrier();
    swap_rows<N>(team, k, pivot.row, m, n, a);
    share<N>(team, k + 1, m, [&](int i) HEDDLE_LAMBDA_INLINE { a(i, k) = divisor(a(i, k)); });
    update(k, k + 1, n, a);
  });
}

HEDDLE_END_CALLBACKS

/// Where pivot k of the factors is nothing but rounding errors. That depends on the units of
/// neither the rows nor the columns.
template <int N = 0, Entry E>
HEDDLE_INLINE MaskOf<RealOf<E>> is_noise(int k, Strided<E> lu) {
  using V = RealOf<E>;
  V taken(0);
  repeat<N>(0, k, [&](int j) HEDDLE_LAMBDA_INLINE {
    taken = mul_add(abs1(lu(k, j)), abs1(lu(j, k)), taken);
  });
  return abs1(lu(k, k)) <= min(taken, V(largest<V>)) * V(pivot_noise<V>);
}

/// A product of any number of entries, as a mantissa and a power of two.
template <Scalar S>
class Determinant {
  using T = RealOf<S>;

 public:
  HEDDLE_FUNCTION void multiply(const S& x) { mantissa_ = split(mantissa_ * split(x)); }

  HEDDLE_FUNCTION S value() const {
    const int exponent = static_cast<int>(max(-1e6, min(1e6, exponent_)));
    return by_parts([&](T part) { return std::ldexp(part, exponent); }, mantissa_);
  }

  /// Of unit length, or zero.
  HEDDLE_FUNCTION S sign() const {
    return by_parts([&](T part) { return part == 0 ? 0 : part / length(); }, mantissa_);
  }

  /// Of the magnitude.
  HEDDLE_FUNCTION T logarithm() const {
    return static_cast<T>(std::log(2.0 * length()) + (exponent_ - 1) * 0.69314718055994530942);
  }

 private:
  HEDDLE_FUNCTION T length() const { return sqrt(square(mantissa_)); }

  HEDDLE_FUNCTION S split(const S& x) {
    MaxAbs<T> size;
    size.update(x);
    int exponent = 0;
    if (!size.is_bad()) static_cast<void>(std::frexp(size.most, &exponent));
    exponent_ += exponent;
    return by_parts([&](T part) { return std::ldexp(part, -exponent); }, x);
  }

  S mantissa_ = S(1);
  double exponent_ = 0;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
