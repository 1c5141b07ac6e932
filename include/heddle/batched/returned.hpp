// What the one-line calls return.
#pragma once

#include <concepts>

#include <heddle/batched/kinds.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle {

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
