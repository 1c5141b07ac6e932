// How a policy takes part in a plan. It is an empty tag with two static members:
//   template <class Problem> static constexpr bool supports = ...;
//   template <class Problem> static void offer(const Problem&, Offers<typename Problem::Scalar>&);
#pragma once

#include <functional>
#include <vector>

#include <heddle/sem/detail/forms.hpp>
#include <heddle/tune/candidate.hpp>
#include <heddle/tune/dispatch.hpp>

namespace heddle::sem::detail {

/// A candidate, and the way to build its kernel if it is ever run.
template <Real T>
struct Offer {
  tune::Candidate candidate;
  std::function<Kernel<T>()> build;
  /// If it is set, calls whose arrays it finds misaligned go to the next best kernel.
  std::function<bool(const Operands<T>&)> accepts = {};
};

template <Real T>
using Offers = std::vector<Offer<T>>;

/// What a plan asks its policy for.
template <Form F, ExecutionSpace S, Real T, GeometryPolicy G, int Lx>
struct Problem {
  using Form = F;
  using Space = S;
  using Scalar = T;
  using Kinds = G;
  static constexpr int fixed_lx = Lx;  ///< or tune::dynamic

  const S& space;
  const Basis& basis;
  Grid grid;
  GeometryKind kind;
};

template <class P>
concept AnyProblem = Form<typename P::Form> && ExecutionSpace<typename P::Space>;

}  // namespace heddle::sem::detail

/// What a policy from outside the library is written against.
namespace heddle::sem::experimental {
using detail::AnyProblem;
using detail::Index;
using detail::Kernel;
using detail::Offer;
using detail::Offers;
using detail::Operands;
namespace slot = detail::slot;
}  // namespace heddle::sem::experimental
