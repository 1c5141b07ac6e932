// For a program with many translation units, the host's solvers and stages compiled once. Put
// HEDDLE_BATCHED_EXTERN(double); in a header that they all include, and
// HEDDLE_BATCHED_INSTANTIATE(double); in one source file, outside any namespace.
#pragma once

#include <heddle/batched/detail/linear_solvers.hpp>
#include <heddle/batched/detail/solvers.hpp>
#include <heddle/batched/lapack/stages.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <std::copyable Given>
using CpuExecutorFor = cpu::CpuExecutor<RealOf<EntryFor<Given>>>;

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_DETAIL_BATCHED_PART(prefix, Part, Executor, Scalar, ...)    \
  prefix struct heddle::batched::detail::Part<                             \
      Executor<Scalar>, heddle::blas::detail::EntryFor<Scalar> __VA_OPT__( \
                            , heddle::batched::detail::Method::) __VA_ARGS__>
// NOLINTEND(bugprone-macro-parentheses)

#define HEDDLE_DETAIL_LINEAR_INSTANCES(prefix, Executor, Scalar)                \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, Executor, Scalar, lu);       \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, Executor, Scalar, cholesky); \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, Executor, Scalar, triangular)

// Least squares and the stages share most of their routines with the eigen and SVD solvers.
#define HEDDLE_DETAIL_ORTHOGONAL_INSTANCES(prefix, Executor, Scalar)      \
  HEDDLE_DETAIL_BATCHED_PART(prefix, Solvers, Executor, Scalar);          \
  HEDDLE_DETAIL_BATCHED_PART(prefix, Stages, Executor, Scalar);           \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, Executor, Scalar, qr); \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, Executor, Scalar, least_squares)

#define HEDDLE_DETAIL_BATCHED_INSTANCES(prefix, Scalar)                                    \
  HEDDLE_DETAIL_LINEAR_INSTANCES(prefix, heddle::batched::detail::CpuExecutorFor, Scalar); \
  HEDDLE_DETAIL_ORTHOGONAL_INSTANCES(prefix, heddle::batched::detail::CpuExecutorFor, Scalar)

#define HEDDLE_BATCHED_EXTERN(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(extern template, Scalar)
#define HEDDLE_BATCHED_INSTANTIATE(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(template, Scalar)
