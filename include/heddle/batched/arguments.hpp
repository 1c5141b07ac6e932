// What a solver is told beside its views, and what the one-line calls return.
#pragma once

#include <cstdint>
#include <optional>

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
