// Heddle's solvers, which solvers.cpp compiles once for all the programs and tests.
#pragma once

#include <heddle/batched.hpp>

HEDDLE_BATCHED_EXTERN(float);
HEDDLE_BATCHED_EXTERN(double);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<float>);
HEDDLE_BATCHED_EXTERN(Kokkos::complex<double>);
