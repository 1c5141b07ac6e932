// What a solver is told beside its views, and what the one-line calls return.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <heddle/batched/kinds.hpp>
#include <heddle/batched/settings.hpp>
#include <heddle/core/kokkos.hpp>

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

namespace detail {

/// One Status for a single matrix, and a view of them for a batch.
template <class X>
concept Statuses = std::same_as<X, Status> || AnyView<X>;

}  // namespace detail

/// w(b, k) ascends, and v(b, :, k) is its vector.
template <AnyView Values, AnyView Matrices, detail::Statuses Each>
struct Eigenpairs {
  Values w;
  Matrices v;
  Each status;
};

/// Matrix b has found(b) values in the interval. Zeros follow them and their vectors.
template <AnyView Values, AnyView Matrices, std::copyable Counts, detail::Statuses Each>
struct SomeEigenpairs {
  Values w;
  Matrices v;
  Counts found;
  Each status;
};

template <AnyView Solutions, detail::Statuses Each>
struct Solved {
  Solutions x;
  Each status;
};

/// A = U diag(s) Vh, where s(b, k) descends.
template <AnyView Values, AnyView Matrices, detail::Statuses Each>
struct SingularTriplets {
  Matrices u;
  Values s;
  Matrices vh;
  Each status;
};

/// F = R S, with a unitary R and a Hermitian S.
template <AnyView Matrices, detail::Statuses Each>
struct PolarFactors {
  Matrices r;
  Matrices s;
  Each status;
};

}  // namespace heddle
