// The cyclic Jacobi method, and Hestenes's one-sided form (1958), for the smallest matrices. A lane
// that has converged sees only identities.
#pragma once

#include <heddle/batched/small/scaling.hpp>
#include <heddle/simd/detail/root.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The orders up to which they beat reflectors and QR.
inline constexpr int two_sided_up_to = 4;
template <Entry E>
inline constexpr int one_sided_up_to = ComplexEntry<E> ? 4 : 5;

/// A GPU's thread finds proper signs up to this order, where determinants have a formula.
inline constexpr int proper_in_thread = 3;

/// The rotation that makes (a conj(b); b c) diagonal, and adds `shift` to a and takes it from c.
template <Entry E>
struct JacobiRotation {
  using V = RealOf<E>;
  V cosine, shift;
  E sine;

  JacobiRotation() = default;
  HEDDLE_INLINE JacobiRotation(const V& a, const E& b, const V& c, const MaskOf<V>& active) {
    const V half = (a - c) * V(0.5F), size = max(square(b), V(least_normal<V>));
    const V radius = simd::detail::root(add_square(half, size)).value, sum = abs(half) + radius;
    const V inverse = simd::detail::root(add_square(sum, size)).inverse;
    const V sign = select(active, select(half < V(0), V(-1), V(1)), V(0));
    cosine = select(active, sum * inverse, V(1));
    sine = b * sign * inverse;
    shift = sign * size / sum;
  }

  /// On a row's entries in the two columns.
  HEDDLE_INLINE void apply(E& x, E& y) const {
    const E first = mul_add(x, cosine, y * sine);
    y = mul_add(y, cosine, -(x * conj(sine)));
    x = first;
  }
};

/// Calls f(p, q) for each pair p < q, with disjoint pairs one after another.
template <int N, std::invocable<int, int> F>
HEDDLE_INLINE void each_pair(const F& f) {
  if constexpr (N == 4) {
    f(0, 1);
    f(2, 3);
    f(0, 2);
    f(1, 3);
    f(0, 3);
    f(1, 2);
  } else {
    repeat<N>(0, N, [&](int p) HEDDLE_LAMBDA_INLINE {
      repeat<N>(p + 1, N, [&](int q) HEDDLE_LAMBDA_INLINE { f(p, q); });
    });
  }
}

/// Makes the lower triangle of the scaled N x N matrix `a` diagonal. The rotations go on to `z`.
template <Entry E, int N>
struct TwoSidedJacobi {
  using V = RealOf<E>;
  static constexpr int order = N;
  E *a, *z;  ///< z may be null

  /// Beside its own two diagonal entries, so that small values keep their digits.
  HEDDLE_INLINE MaskOf<V> matters(int p, int q) const {
    const V beside = abs(real(a[p + N * p]) * real(a[q + N * q]));
    return square(a[q + N * p]) > mul_add(beside, V(ulp<V> * ulp<V> / 4), V(least_square<V>));
  }

  HEDDLE_INLINE MaskOf<V> unfinished() const {
    MaskOf<V> some = V(0) != V(0);
    each_pair<N>([&](int p, int q) HEDDLE_LAMBDA_INLINE { some = some | matters(p, q); });
    return some;
  }

  HEDDLE_INLINE JacobiRotation<E> rotation(int p, int q) const {
    return {real(a[p + N * p]), a[q + N * p], real(a[q + N * q]), matters(p, q)};
  }

  HEDDLE_INLINE void rotate(int p, int q, const JacobiRotation<E> turn) const {
    const V top = real(a[p + N * p]), bottom = real(a[q + N * q]);
    a[p + N * p] = E(top + turn.shift);
    a[q + N * q] = E(bottom - turn.shift);
    a[q + N * p] = E(V(0));
    repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE {
      if (i == p || i == q) return;
      E x = i > p ? a[i + N * p] : conj(a[p + N * i]),
        y = i > q ? a[i + N * q] : conj(a[q + N * i]);
      turn.apply(x, y);
      (i > p ? a[i + N * p] : a[p + N * i]) = i > p ? x : conj(x);
      (i > q ? a[i + N * q] : a[q + N * i]) = i > q ? y : conj(y);
    });
    if (!z) return;
    repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE { turn.apply(z[i + N * p], z[i + N * q]); });
  }
};

/// Makes the columns of the scaled N x N matrix `a` orthogonal. The rotations go on to `z`.
template <Entry E, int N>
struct OneSidedJacobi {
  using V = RealOf<E>;
  static constexpr int order = N;
  E *a, *z;

  /// It takes fourth powers, so its matrix is scaled to this.
  static constexpr float size = 0x1p26F;

  /// A column whose square is below this has no direction, since those powers would underflow.
  static constexpr auto noise =
      static_cast<NumberOf<V>>(sizeof(NumberOf<V>) == 4 ? 0x1p-40 : 0x1p-350);

  HEDDLE_INLINE V length_squared(int j) const {
    V sum = square(a[N * j]);
    repeat<N>(1, N, [&](int i) HEDDLE_LAMBDA_INLINE { sum = add_square(a[i + N * j], sum); });
    return sum;
  }

  /// a(:, q)^H a(:, p)
  HEDDLE_INLINE E dot(int q, int p) const {
    E sum = conj(a[N * q]) * a[N * p];
    repeat<N>(1, N, [&](int i) HEDDLE_LAMBDA_INLINE {
      sum = mul_add(conj(a[i + N * q]), a[i + N * p], sum);
    });
    return sum;
  }

  HEDDLE_INLINE static MaskOf<V> matters(const V& first, const E& between, const V& second) {
    const auto oblique = square(between) > first * second * V(4 * ulp<V> * ulp<V>);
    const auto above_noise = min(first, second) > V(noise);
    return oblique & above_noise;
  }

  HEDDLE_INLINE MaskOf<V> unfinished() const {
    MaskOf<V> some = V(0) != V(0);
    each_pair<N>([&](int p, int q) HEDDLE_LAMBDA_INLINE {
      some = some | matters(length_squared(p), dot(q, p), length_squared(q));
    });
    return some;
  }

  HEDDLE_INLINE JacobiRotation<E> rotation(int p, int q) const {
    const V first = length_squared(p), second = length_squared(q);
    const E between = dot(q, p);
    return {first, between, second, matters(first, between, second)};
  }

  HEDDLE_INLINE void rotate(int p, int q, const JacobiRotation<E> turn) const {
    repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE { turn.apply(a[i + N * p], a[i + N * q]); });
    if (!z) return;
    repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE { turn.apply(z[i + N * p], z[i + N * q]); });
  }

  /// Moves the columns' lengths to `lengths`. With vectors, `a` becomes unitary.
  HEDDLE_INLINE void normalise(V* lengths) const {
    V least(largest<V>);
    repeat<N>(0, N, [&](int j) HEDDLE_LAMBDA_INLINE {
      const V squared = length_squared(j);
      least = min(least, squared);
      lengths[j] = sqrt(squared);
      if (z) scale(j, select(squared > V(noise), V(1) / max(lengths[j], V(noise)), V(0)));
    });
    if (z && any(least <= V(noise))) complete();
  }

 private:
  HEDDLE_INLINE void scale(int j, const V& factor) const {
    repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE { a[i + N * j] = a[i + N * j] * factor; });
  }

  /// Each zero column becomes what the others leave of the axis that they cover least.
  HEDDLE_INLINE void complete() const {
    repeat<N>(0, N, [&](int j) HEDDLE_LAMBDA_INLINE {
      const auto empty = length_squared(j) == V(0);
      V least(2), axis(0);
      E row[N] = {};
      repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE {
        V covered(0);
        repeat<N>(0, N,
                  [&](int k) HEDDLE_LAMBDA_INLINE { covered = add_square(a[i + N * k], covered); });
        const auto better = covered < least;
        least = select(better, covered, least);
        axis = select(better, V(static_cast<float>(i)), axis);
        repeat<N>(0, N, [&](int k) HEDDLE_LAMBDA_INLINE {
          row[k] = select(better, a[i + N * k], row[k]);
        });
      });
      const V inverse = V(1) / sqrt(select(empty, V(1) - least, V(1)));
      repeat<N>(0, N, [&](int i) HEDDLE_LAMBDA_INLINE {
        E x(select(axis == V(static_cast<float>(i)), V(1), V(0)));
        repeat<N>(0, N,
                  [&](int k) HEDDLE_LAMBDA_INLINE { x = mul_add(a[i + N * k], -conj(row[k]), x); });
        a[i + N * j] = select(empty, x * inverse, a[i + N * j]);
      });
    });
  }
};

/// Sweeps problems in turn until none is `unfinished`, or 30 times. Returns which.
template <int Most, class Jacobi>
  requires(Jacobi::order > 0)
HEDDLE_INLINE bool sweep(const Jacobi* all, int count) {
  constexpr int usual = Jacobi::order < 3 ? 1 : 3;
  Jacobi busy[Most];
  for (int g = 0; g < Most && g < count; ++g) busy[g] = all[g];
  for (int sweeps = 1; sweeps <= 30; ++sweeps) {
    each_pair<Jacobi::order>([&](int p, int q) HEDDLE_LAMBDA_INLINE {
      if constexpr (Most == 1) {
        busy[0].rotate(p, q, busy[0].rotation(p, q));
      } else {
        decltype(busy[0].rotation(p, q)) turns[Most];  // all first, so that their roots overlap
        HEDDLE_NO_UNROLL
        for (int g = 0; g < count; ++g) turns[g] = busy[g].rotation(p, q);
        HEDDLE_NO_UNROLL
        for (int g = 0; g < count; ++g) busy[g].rotate(p, q, turns[g]);
      }
    });
    if (sweeps < usual) continue;
    int left = 0;
    for (int g = 0; g < (Most == 1 ? 1 : count); ++g) {
      const Jacobi one = busy[g];
      busy[Most == 1 ? 0 : left] = one;
      left += any(one.unfinished());
    }
    if (left == 0) return true;
    count = left;
  }
  return false;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
