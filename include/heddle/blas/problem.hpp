// What a policy of Gemm is told, and what it answers. It is experimental: names may change.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/tune/candidate.hpp>

namespace heddle::blas::experimental {

/// M, N and K are the extents where they are specialised, and else 0.
template <ExecutionSpace SpaceType, RealOrComplex S, int FixedM, int FixedN, int FixedK>
struct Problem {
  using Space = SpaceType;
  using Scalar = heddle::detail::StdScalar<S>;
  using Real = detail::RealOf<Scalar>;
  static constexpr int m = FixedM, n = FixedN, k = FixedK;

  Space space;
  Extents extents;
};

template <class P>
concept AnyProblem = requires(const P& problem) {
  requires ExecutionSpace<typename P::Space>;
  { problem.extents } -> std::convertible_to<Extents>;
};

using detail::Batch;

/// It gets batches in which C is not empty, and whose extents are at most the problem's.
template <detail::Number S>
using Kernel = std::function<void(const Batch<S>&)>;

template <detail::Number S>
struct Offer {
  tune::Candidate candidate;
  std::function<Kernel<S>()> build;  ///< allocates what the kernel needs
};

template <detail::Number S>
using Offers = std::vector<Offer<S>>;

/// A policy has `supports<Problem>` and `offer(problem, offers)`. For a tag that does not, this is
/// specialised.
template <Policy P>
struct Offering : P {};

}  // namespace heddle::blas::experimental
