// Heddle's solvers, which solvers.cpp and gpu_solvers.cpp compile once for all the
// programs and tests.
#pragma once

#include <heddle/batched.hpp>

HEDDLE_BATCHED_EXTERN(float);
HEDDLE_BATCHED_EXTERN(double);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<float>);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<double>);

#ifdef HEDDLE_SOLVERS_ON_GPU
template <heddle::RealOrComplex S>
using GpuExecutorFor =
    heddle::batched::detail::gpu::GpuExecutor<Kokkos::DefaultExecutionSpace,
                                              heddle::batched::detail::RealFor<S>>;

#define HEDDLE_GPU_SOLVERS(prefix, S)                                                 \
  HEDDLE_DETAIL_BATCHED_PART(prefix, Solvers, GpuExecutorFor, S);                     \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, GpuExecutorFor, S, qr);            \
  HEDDLE_DETAIL_BATCHED_PART(prefix, LinearSolver, GpuExecutorFor, S, least_squares); \
  HEDDLE_DETAIL_LINEAR_INSTANCES(prefix, GpuExecutorFor, S)

HEDDLE_GPU_SOLVERS(extern template, float);
HEDDLE_GPU_SOLVERS(extern template, double);
HEDDLE_GPU_SOLVERS(extern template, Kokkos::complex<float>);
HEDDLE_GPU_SOLVERS(extern template, Kokkos::complex<double>);
#endif
