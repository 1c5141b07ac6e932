// Batches of matrices and their parts, as plain data. It needs no Kokkos.
#pragma once

#include <heddle/blas/detail/entry.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

/// The matrices of a batch from number `first` on.
struct Chunk {
  Index first;
};

/// Matrices or vectors at even steps. As a Strided, it is the first of them. A result without data
/// is not wanted.
template <std::destructible U>
struct StridedBatch : Strided<U> {
  Index step;

  HEDDLE_INLINE StridedBatch() : StridedBatch(nullptr) {}
  HEDDLE_INLINE StridedBatch(U* start, Index between = 0, Index down = 0, Index across = 0)
      : Strided<U>{start, down, across}, step(between) {}
  HEDDLE_INLINE StridedBatch(Strided<U> first, Index between = 0)
      : Strided<U>(first), step(between) {}

  HEDDLE_INLINE Strided<U> operator[](Index n) const {
    return {this->data ? this->data + n * step : nullptr, this->row_stride, this->column_stride};
  }

  StridedBatch operator[](Chunk chunk) const { return {(*this)[chunk.first], step}; }

  /// The part of each from entry (i, j) on.
  StridedBatch from(Index i, Index j) const {
    return this->data ? StridedBatch(Strided<U>::from(i, j), step) : *this;
  }

  HEDDLE_INLINE StridedBatch transposed() const { return {Strided<U>::transposed(), step}; }
};

/// For routines that read and write through one type.
template <std::destructible U>
Strided<U> unconst(Strided<const U> x) {
  return {const_cast<U*>(x.data), x.row_stride, x.column_stride};
}

/// The same m x n entries, from the last to the first. An upper triangle becomes a lower one.
template <std::destructible U>
StridedBatch<U> reversed(Index m, Index n, StridedBatch<U> x) {
  if (m <= 0 || n <= 0) return x;
  return {x.from(m - 1, n - 1).data, x.step, -x.row_stride, -x.column_stride};
}

/// The matrix whose entry (i, j) is band(i - j, j).
template <std::destructible U>
StridedBatch<U> unbanded(const StridedBatch<U>& band) {
  return {band.data, band.step, band.row_stride, band.column_stride - band.row_stride};
}

/// The entries (i, j) with lowest <= i - j <= highest.
struct Diagonals {
  static constexpr int far = (1U << 31) - 1;
  int lowest = -far, highest = far;

  HEDDLE_INLINE bool contain(Index i, Index j) const { return lowest <= i - j && i - j <= highest; }
  HEDDLE_INLINE Diagonals transposed() const { return {-highest, -lowest}; }
};

inline constexpr Diagonals lower_triangle{0}, upper_triangle{.highest = 0};

/// For a context's `each`: makes a matrix a multiple of the identity (LAPACK's laset).
template <Scalar S>
struct Laset {
  StridedBatch<S> to;
  RealOf<S> diagonal = 0;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    to[b](i, j) = S(i == j ? diagonal : 0);
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
