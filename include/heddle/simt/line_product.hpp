// A tiling: one small matrix times many vectors, on any matrix instruction.
#pragma once

#include <heddle/simt/matrix.hpp>

namespace heddle::experimental::simt {
namespace detail {

/// The vectors are the operand that stays in its lanes: rows of A if a lane's row of C is its row
/// of A, and else columns of B.
template <MatrixInstruction I>
inline constexpr bool vectors_are_rows = I::c(1, 0).row == I::a(1).row;

/// An entry of the vectors' operand or of C, as (vector, position in it). Of the other operand,
/// this gives (position in x, position in y).
template <MatrixInstruction I>
HEDDLE_SIMT constexpr Entry oriented(Entry entry) {
  return vectors_are_rows<I> ? entry : Entry{entry.column, entry.row, entry.product};
}

}  // namespace detail

/// y += M x for an N x N matrix, on `lines` vectors at a time. A lane holds `held` values of one
/// vector, at the same positions in x and in y, so products chain and work in place with no
/// exchange. Values at positions past N must be finite in x, and mean nothing in y.
template <MatrixInstruction I, int N>
class LineProduct {
 public:
  using T = typename I::Scalar;
  static constexpr int lines = I::lanes / I::k;
  static constexpr int held = (N + I::k - 1) / I::k;

  /// Whether neighbouring lanes hold one vector, and not neighbouring vectors.
  static constexpr bool lanes_along_line = detail::vectors_are_rows<I>;

  /// The vector that a lane has a part of.
  HEDDLE_SIMT static constexpr int line(int lane) {
    return vector_entry(lane).row + lines / I::products * vector_entry(lane).product;
  }

  /// The position of a lane's value number n.
  HEDDLE_SIMT static constexpr int position(int lane, int n) {
    return vector_entry(lane).column + I::k * n;
  }

  /// M(i, l) is matrix[i * row_stride + l * column_stride]. Its rows are dealt to the instruction
  /// in the order that brings each result to the lane that has its position.
  HEDDLE_SIMT LineProduct(int lane, const T* matrix, int row_stride, int column_stride) {
    constexpr int lane_step = detail::oriented<I>(I::c(lanes_along_line ? 1 : lines, 0)).column;
    constexpr int result_step = I::results > 1 ? detail::oriented<I>(I::c(0, 1)).column : 1;
    const Entry mine = detail::oriented<I>(lanes_along_line ? I::b(lane) : I::a(lane));
    const int row =
        mine.column / lane_step % I::k + I::k * (mine.column / result_step % I::results);
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < passes * held; ++n) {
      const int i = row + I::k * I::results * (n / held);
      const int l = mine.row + I::k * (n % held);
      fragment_[n] = i < N && l < N ? matrix[i * row_stride + l * column_stride] : 0;
    }
  }

  template <Block B>
  HEDDLE_SIMT void add(B& block, const T (&x)[held], T (&y)[held]) const {
    HEDDLE_DEVICE_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const int first = pass * I::results;
      T sum[I::results];
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < I::results; ++n) sum[n] = first + n < held ? y[first + n] : 0;
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < held; ++n) {
        const T m = fragment_[pass * held + n];
        block.mma(I{}, lanes_along_line ? x[n] : m, lanes_along_line ? m : x[n], sum);
      }
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < I::results; ++n) {
        if (first + n < held) y[first + n] = sum[n];
      }
    }
  }

 private:
  static constexpr int passes = (held + I::results - 1) / I::results;

  HEDDLE_SIMT static constexpr Entry vector_entry(int lane) {
    return detail::oriented<I>(lanes_along_line ? I::a(lane) : I::b(lane));
  }

  T fragment_[passes * held];
};

}  // namespace heddle::experimental::simt
