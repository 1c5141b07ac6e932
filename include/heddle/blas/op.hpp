// What is done to a matrix before it is used. It needs no Kokkos.
#pragma once

#include <heddle/core/annotations.hpp>

namespace heddle {

enum class Op { none, transpose, conjugate, conjugate_transpose };

/// The triangle of a matrix that is read or written.
enum class Triangle { lower, upper };

namespace blas::detail {

HEDDLE_INLINE constexpr bool transposes(Op op) {
  return op == Op::transpose || op == Op::conjugate_transpose;
}

HEDDLE_INLINE constexpr bool conjugates(Op op) {
  return op == Op::conjugate || op == Op::conjugate_transpose;
}

}  // namespace blas::detail
}  // namespace heddle
