#include "common/multigrid.hpp"

HEDDLE_SEM_INSTANTIATE(heddle::sem::Multigrid<Kokkos::DefaultExecutionSpace, double>);
