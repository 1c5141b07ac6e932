// What a solver is told beside its views. It needs no Kokkos.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <heddle/batched/kinds.hpp>
#include <heddle/batched/settings.hpp>

namespace heddle {

struct EighOptions {
  Job job = Job::vectors;
  Triangle triangle = Triangle::lower;  ///< the one that is read
  std::int64_t first = 0;  ///< the first eigenpair that is wanted, counted from the least
  std::optional<std::int64_t> count = {};  ///< all the rest, unless it is given
  Settings settings = {};
};

/// The eigenvalues above `lower` and up to `upper`. Either may be infinite.
struct Interval {
  Interval(double above, double up_to) : lower(above), upper(up_to) {}

  double lower, upper;
};

/// What funm applies to an eigenvalue. On a GPU, it must be callable in a kernel.
template <class F, class T>
concept ScalarFunction = std::copy_constructible<F> && std::is_invocable_r_v<T, const F&, T>;

struct FunmOptions {
  Triangle triangle = Triangle::lower;  ///< the one that is read
  Settings settings = {};
};

struct SvdOptions {
  Factors factors = Factors::thin;
  Signs signs = Signs::nonnegative;
  Settings settings = {};
};

struct PolarOptions {
  Signs signs = Signs::nonnegative;
  Settings settings = {};
};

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

}  // namespace heddle
