// For a program with many translation units, the host's solvers and stages compiled once. Put
// HEDDLE_BATCHED_EXTERN(double); in a header that they all include, and
// HEDDLE_BATCHED_INSTANTIATE(double); in one source file, outside any namespace.
#pragma once

#include <heddle/batched/detail/solvers.hpp>
#include <heddle/batched/lapack/stages.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <std::copyable Given>
using CpuExecutorFor = cpu::CpuExecutor<RealOf<EntryFor<Given>>>;

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_DETAIL_BATCHED_INSTANCE(prefix, Part, Scalar)                                   \
  prefix struct heddle::batched::detail::Part<heddle::batched::detail::CpuExecutorFor<Scalar>, \
                                              heddle::blas::detail::EntryFor<Scalar>>
// NOLINTEND(bugprone-macro-parentheses)

#define HEDDLE_DETAIL_BATCHED_INSTANCES(prefix, Scalar)    \
  HEDDLE_DETAIL_BATCHED_INSTANCE(prefix, Solvers, Scalar); \
  HEDDLE_DETAIL_BATCHED_INSTANCE(prefix, Stages, Scalar)

#define HEDDLE_BATCHED_EXTERN(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(extern template, Scalar)
#define HEDDLE_BATCHED_INSTANTIATE(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(template, Scalar)
