// What a linear solver is asked to do with each matrix, on any route.
#pragma once

#include <heddle/batched/small/scaling.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Each factors A, unless it is `factored`, and then makes X of B:
///
///   lu, cholesky, triangular    X = A^-1 B
///   qr                          X = Q B, or Q^H B
///   least_squares               X = A^+ B
enum class Method { lu, cholesky, triangular, qr, least_squares };

struct LinearJob {
  enum class Determinant { none, value, logarithm };

  int m = 0, n = 0;          ///< of A
  int columns = 0;           ///< of B and X
  int shrunk_from = 0;       ///< least_squares: the longer side of the matrix that A stands for
  int factor_rows = 0;       ///< how many rows of the factors are wanted
  bool factored = false;     ///< A holds its factors, which come with their pivots or their tau
  bool identity = false;     ///< B is the identity, and is not read
  bool clears = false;       ///< a triangular factor gets zeros in its other triangle
  bool conjugate_a = false;  ///< A is stored as its conjugate
  bool conjugate_x = false;  ///< qr: so are B and X
  bool adjoint = false;      ///< qr
  bool upper = false, unit = false;  ///< triangular
  Determinant determinant = Determinant::none;
  double rcond = -1;  ///< least_squares: negative unless it is given

  HEDDLE_INLINE int shorter() const { return lesser(m, n); }
  HEDDLE_INLINE int longer() const { return m < n ? n : m; }
  HEDDLE_INLINE int x_rows(Method method) const { return method == Method::qr ? m : n; }

  /// What is read of A.
  HEDDLE_INLINE Diagonals part(Method method) const {
    if (method == Method::qr && factored) return {1};
    if (method != Method::cholesky && method != Method::triangular) return {};
    return upper ? Diagonals{.highest = -unit} : Diagonals{unit};
  }

  /// What is written of the factors.
  HEDDLE_INLINE Diagonals factor_part(Method method) const {
    return method == Method::cholesky && !clears ? Diagonals{0} : Diagonals{};
  }

  /// Above what reflectors of this length leave of an exact zero, over the largest singular value.
  /// Sums of equal terms round the same way each time, so their errors grow with the length. In
  /// float that term ends where the sums go in parts, since it would swallow real values.
  template <Real T>
  HEDDLE_INLINE T noise() const {
    const int length = shrunk_from > 0 ? shrunk_from : longer();
    const int in_a_row = sizeof(T) == 4 ? lesser(length, 8192) : length;
    return (8 + 2 * sqrt(static_cast<T>(length)) + static_cast<T>(in_a_row) / 16) * ulp<T>;
  }

  /// Singular values up to this times the largest count as zero.
  template <Real T>
  HEDDLE_INLINE T cutoff() const {
    return rcond < 0 ? noise<T>() : static_cast<T>(min(rcond, 1.0));
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
