#include "common/solvers.hpp"

HEDDLE_GPU_SOLVERS(template, float);
HEDDLE_GPU_SOLVERS(template, double);
HEDDLE_GPU_SOLVERS(template, Kokkos::complex<float>);
HEDDLE_GPU_SOLVERS(template, Kokkos::complex<double>);
