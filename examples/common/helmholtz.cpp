#include "common/helmholtz.hpp"

HEDDLE_SEM_INSTANTIATE(heddle::sem::Helmholtz<Kokkos::DefaultExecutionSpace, double>);
