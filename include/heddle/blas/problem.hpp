// What Gemm tells its policy. tune/plan.hpp has the protocol. Both are experimental.
#pragma once

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/tune/plan.hpp>

namespace heddle::blas::detail {
struct GemmFamily;
}

namespace heddle::blas::experimental {

using detail::Batch;

/// M, N and K are the extents where they are specialised, and else 0.
template <ExecutionSpace SpaceType, RealOrComplex S, int FixedM, int FixedN, int FixedK>
struct Problem {
  using Space = SpaceType;
  using Scalar = detail::EntryFor<S>;
  using Real = detail::RealOf<Scalar>;
  using Arguments = Batch<Scalar>;
  using Family = detail::GemmFamily;
  static constexpr int m = FixedM, n = FixedN, k = FixedK;

  Space space;
  Extents extents;
};

template <class P>
concept AnyProblem = requires(const P& problem) {
  requires ExecutionSpace<typename P::Space>;
  { problem.extents } -> std::convertible_to<Extents>;
};

/// It gets batches in which C is not empty, and whose extents are at most the problem's.
template <detail::Scalar S>
using Kernel = tune::experimental::Kernel<Batch<S>>;

template <detail::Scalar S>
using Offers = tune::experimental::Offers<Batch<S>>;

}  // namespace heddle::blas::experimental
