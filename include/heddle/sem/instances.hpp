// For a program with many translation units, an operator's kernels compiled once. Put
// HEDDLE_SEM_EXTERN(heddle::sem::Helmholtz<Space, double, 8>); in a header that they all include,
// and HEDDLE_SEM_INSTANTIATE with the same type in one source file, outside any namespace. That
// covers plans on a Geometry with the default policy.
#pragma once

#include <heddle/sem/detail/plan.hpp>

#define HEDDLE_SEM_INSTANTIATE(...) \
  template struct heddle::sem::detail::Kernels<heddle::sem::detail::PlanOf<__VA_ARGS__>>
#define HEDDLE_SEM_EXTERN(...) extern HEDDLE_SEM_INSTANTIATE(__VA_ARGS__)
