// What an operator's plan tells its policy. tune/plan.hpp has the protocol.
#pragma once

#include <heddle/sem/detail/forms.hpp>
#include <heddle/tune/plan.hpp>

namespace heddle::sem::detail {

template <Real T>
using KernelFactory = tune::experimental::KernelFactory<Operands<T>>;

template <Real T>
using Offers = tune::experimental::Offers<Operands<T>>;

struct OperatorFamily;

/// What a plan asks its policy for.
template <Form F, ExecutionSpace S, Real T, GeometryPolicy G, int Lx>
struct Problem {
  using Form = F;
  using Space = S;
  using Scalar = T;
  using Kinds = G;
  using Arguments = Operands<T>;
  using Family = OperatorFamily;
  static constexpr int fixed_lx = Lx;  ///< or tune::dynamic

  const S& space;
  const Basis& basis;
  Grid grid;
  GeometryKind kind;
  bool rectangular = false;
};

template <class P>
concept AnyProblem = Form<typename P::Form> && ExecutionSpace<typename P::Space>;

}  // namespace heddle::sem::detail

/// What a policy from outside the library is written against.
namespace heddle::sem::experimental {
using detail::AnyProblem;
using detail::Index;
using detail::Kernel;
using detail::KernelFactory;
using detail::Offers;
using detail::Operands;
namespace slot = detail::slot;
}  // namespace heddle::sem::experimental
