// Heddle's solvers, which solvers.cpp and gpu_solvers.cpp compile once for all the programs and
// tests.
#pragma once

#include <heddle/batched.hpp>

HEDDLE_BATCHED_EXTERN(float);
HEDDLE_BATCHED_EXTERN(double);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<float>);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<double>);

#ifdef HEDDLE_SOLVERS_ON_GPU
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_GPU_SOLVER(prefix, General, Task, S)                                 \
  prefix void heddle::batched::detail::gpu::solve<General>(                         \
      const heddle::batched::detail::gpu::Pipeline<Kokkos::DefaultExecutionSpace>&, \
      const heddle::batched::detail::Task<heddle::batched::detail::EntryFor<S>>&)
// NOLINTEND(bugprone-macro-parentheses)

#define HEDDLE_GPU_SOLVERS(prefix, S)             \
  HEDDLE_GPU_SOLVER(prefix, false, EigenTask, S); \
  HEDDLE_GPU_SOLVER(prefix, true, EigenTask, S);  \
  HEDDLE_GPU_SOLVER(prefix, false, SvdTask, S)

HEDDLE_GPU_SOLVERS(extern template, float);
HEDDLE_GPU_SOLVERS(extern template, double);
HEDDLE_GPU_SOLVERS(extern template, Kokkos::complex<float>);
HEDDLE_GPU_SOLVERS(extern template, Kokkos::complex<double>);
#endif
