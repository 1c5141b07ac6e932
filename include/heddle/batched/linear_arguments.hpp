// What a linear solver is told beside its views, and what its one-line call returns.
#pragma once

#include <optional>

#include <heddle/batched/arguments.hpp>

namespace heddle {

/// Of solve and inv.
struct SolveOptions {
  bool positive_definite = false;       ///< by Cholesky in place of LU
  Triangle triangle = Triangle::lower;  ///< the one that is then read
};

struct CholeskyOptions {
  Triangle triangle = Triangle::lower;  ///< the one that is read
};

struct QrOptions {
  Factors factors = Factors::thin;  ///< Q has min(m, n) columns, or m, or none
  Settings settings = {};
};

/// Of lstsq and pinv.
struct LstsqOptions {
  /// Singular values up to this times the largest count as zero. By default only rounding errors
  /// do.
  std::optional<double> rcond = {};
  Settings settings = {};
};

/// B becomes op(A)^-1 B, or on the right B op(A)^-1.
struct TrsmOptions {
  Side side = Side::left;
  Triangle triangle = Triangle::lower;
  Op op = Op::none;
  bool unit_diagonal = false;  ///< it is 1, and is not read
};

/// A = L L^H, with zeros above L's diagonal.
template <AnyView Matrices, detail::Statuses Each>
struct CholeskyFactor {
  Matrices l;
  Each status;
};

/// P A = L U. L is below the diagonal of `lu`, and has ones on its own. For k = 0, 1 and so on, P
/// exchanges row k with row pivots(b, k).
template <AnyView Matrices, AnyView Pivots, detail::Statuses Each>
struct LuFactors {
  Matrices lu;
  Pivots pivots;
  Each status;
};

/// A = Q R, with zeros below R's diagonal.
template <AnyView Matrices, detail::Statuses Each>
struct QrFactors {
  Matrices q;
  Matrices r;
  Each status;
};

/// For a batch, each member is a view.
template <std::copyable Scalars, detail::Statuses Each>
struct Determinants {
  Scalars det;
  Each status;
};

/// The determinant is sign exp(logabsdet). A singular matrix has 0 and minus infinity.
template <std::copyable Scalars, std::copyable Reals, detail::Statuses Each>
struct LogDeterminants {
  Scalars sign;
  Reals logabsdet;
  Each status;
};

template <AnyView Solutions, std::copyable Ranks, detail::Statuses Each>
struct LeastSquares {
  Solutions x;
  Ranks rank;
  Each status;
};

}  // namespace heddle
