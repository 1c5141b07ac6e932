// For a program with many translation units, the host's solvers and stages compiled once. Put
// HEDDLE_BATCHED_EXTERN(double); in a header that they all include, and
// HEDDLE_BATCHED_INSTANTIATE(double); in one source file, outside any namespace.
#pragma once

#include <heddle/batched/detail/routes.hpp>
#include <heddle/batched/detail/stages.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_DETAIL_BATCHED_INSTANCES(prefix, Scalar)                                      \
  prefix struct heddle::batched::detail::Solvers<heddle::batched::detail::EntryFor<Scalar>>; \
  prefix struct heddle::batched::detail::Stages<heddle::batched::detail::EntryFor<Scalar>>
// NOLINTEND(bugprone-macro-parentheses)

#define HEDDLE_BATCHED_EXTERN(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(extern template, Scalar)
#define HEDDLE_BATCHED_INSTANTIATE(Scalar) HEDDLE_DETAIL_BATCHED_INSTANCES(template, Scalar)
