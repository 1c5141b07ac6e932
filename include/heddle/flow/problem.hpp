// What a Residual tells its policy. tune/plan.hpp has the protocol. Both are experimental.
#pragma once

#include <heddle/flow/detail/job.hpp>
#include <heddle/tune/plan.hpp>

namespace heddle::flow {
namespace detail::inline HEDDLE_BUILD {

struct ResidualFamily;

/// The orders up to Highest are compiled.
template <ExecutionSpace S, Real T, int Highest>
struct Problem {
  using Space = S;
  using Scalar = T;
  using Arguments = Job<T>;
  using Family = ResidualFamily;
  static constexpr int highest = Highest;

  S space;
  BlockShape shape;  ///< of the grid's blocks
  int order;
  /// What the kernels will be called on, and so need workspace for. In a search that is less than
  /// the grid.
  BlockShape job_shape;
  int job_blocks;
};

template <class P>
concept AnyProblem = tune::experimental::AnyProblem<P> && P::highest > 0;

template <Real T>
using Offers = tune::experimental::Offers<Job<T>>;

}  // namespace detail::inline HEDDLE_BUILD

/// What a policy from outside the library is written against.
namespace experimental {
using detail::AnyProblem;
using detail::At;
using detail::divergence;
using detail::Job;
using detail::Kernel;
using detail::Offers;
using detail::open_faces;
using detail::record;
}  // namespace experimental
}  // namespace heddle::flow
