// Whether the triangle of a least-squares problem surely has full rank. The norm of its inverse is
// estimated from a few solves with random vectors (Gudmundsson, Kenney and Laub, 1995).
#pragma once

#include <heddle/batched/small/job.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

inline constexpr int most_probes = 8;

/// Entry (i, j) of the k x min(k, most_probes) matrix Z, for which Z Z^T is I, at least on average.
HEDDLE_INLINE float probe(int k, int i, int j) {
  if (k <= most_probes) return i == j ? 1 : 0;
  return (heddle::detail::random_fraction(j, i) - 0.5F) * 1.2247449F;  // sqrt(12 / 8)
}

/// Sums for the condition number of R in Frobenius's norm, as it is and with unit columns.
template <Lanes V>
struct Condition {
  V norm = V(0), inverse_norm = V(0), balanced = V(0);  ///< squares

  /// Adds column i of R, and row i of R^-1 Z.
  template <Entry E>
  HEDDLE_INLINE static Condition of(int k, int i, Strided<E> r, Strided<E> solved) {
    V column(0), row(0);
    for (int at = 0; at <= i; ++at) column = add_square(r(at, i), column);
    for (int j = 0; j < lesser(k, most_probes); ++j) row = add_square(solved(i, j), row);
    // Reflectors may have passed over digits of a column that is this small.
    row = select(square(r(i, i) * V(ulp<V>)) <= V(least_square<V>), V(not_a_number<V>), row);
    return {column, row, column * row};
  }

  HEDDLE_INLINE void add(const Condition& other) {
    norm += other.norm;
    inverse_norm += other.inverse_norm;
    balanced += other.balanced;
  }

  /// Without a given rcond, the columns' units do not count. The estimate gets a margin of 4.
  HEDDLE_INLINE MaskOf<V> is_doubtful(const LinearJob& job) const {
    using T = NumberOf<V>;
    const V squared =
        job.rcond < 0 ? balanced * V(static_cast<T>(job.shorter())) : norm * inverse_norm;
    return !(sqrt(squared) * V(4 * job.cutoff<T>()) < V(1));
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
