// What a call of gemm says beside its views.
#pragma once

#include <heddle/blas/isa.hpp>
#include <heddle/blas/op.hpp>
#include <heddle/core/complex.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle {

/// C = alpha op_a(A) op_b(B) + beta C. With beta = 0, C is not read; with alpha = 0, A and B are
/// not.
template <RealOrComplex S>
struct GemmOptions {
  S alpha = 1;
  S beta = 0;
  Op op_a = Op::none;
  Op op_b = Op::none;
};

/// y = alpha op(A) x + beta y, likewise.
template <RealOrComplex S>
struct GemvOptions {
  S alpha = 1;
  S beta = 0;
  Op op = Op::none;
};

namespace blas {

/// C is m x n, and op_a(A) is m x k.
struct Extents {
  Index m = 0, n = 0, k = 0;
  Index batch = 1;  ///< to tune for; a call may have any
};

/// The extents that get specialised kernels: `8` or `Sizes{2, 10}` for square matrices, or
/// `Shapes{m, n, k}`. As with Sizes, others are an error unless a range was given.
struct Shapes {
  Sizes m;
  int n = 0;  ///< 0: as m
  int k = 0;

  constexpr Shapes(int only) : m(only) {}
  constexpr Shapes(Sizes range) : m(range) {}
  constexpr Shapes(Sizes rows, int columns, int depth) : m(rows), n(columns), k(depth) {}

  static constexpr int largest = 64;
};

}  // namespace blas
}  // namespace heddle
