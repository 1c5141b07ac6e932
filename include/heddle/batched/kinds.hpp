// The words that every solver shares.
#pragma once

#include <array>
#include <string_view>

#include <heddle/blas/op.hpp>

namespace heddle {

/// What became of one matrix. Unless it is `ok`, a solver's results for it are NaN.
enum class Status : int {
  ok,
  not_finite,             ///< the input holds a NaN or an infinity
  not_positive_definite,  ///< of the matrix B, or one for a Cholesky factor
  no_convergence,
  overflow,      ///< a value is too large for the type
  singular,      ///< a pivot is zero, or nothing but rounding errors
  out_of_domain  ///< a function is not finite at an eigenvalue, or a given pivot is no row
};

inline std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 7> words{
      "ok",       "not finite", "not positive definite", "no convergence",
      "overflow", "singular",   "out of domain"};
  return words.at(static_cast<std::size_t>(status));
}

/// Whether an eigensolver finds only the values, or the vectors too.
enum class Job { values, vectors };

/// Which singular vectors of an m x n matrix are found: none, min(m, n) of each side, or all.
enum class Factors { none, thin, full };

/// With `proper`, the orthogonal factors of a real square matrix have determinant 1. Its last
/// singular value then has the sign of its determinant.
enum class Signs { nonnegative, proper };

/// Where a factor stands in a product.
enum class Side { left, right };

}  // namespace heddle
