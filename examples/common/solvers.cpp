// It is compiled for float and for double, each with its complex numbers.
#include <complex>

#include <heddle/batched/instances.hpp>

HEDDLE_BATCHED_INSTANTIATE(HEDDLE_REAL);
HEDDLE_BATCHED_INSTANTIATE(std::complex<HEDDLE_REAL>);
