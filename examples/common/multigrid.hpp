// Multigrid's kernels at all of the usual orders, compiled once for the programs that need them.
#pragma once

#include <heddle/sem/instances.hpp>
#include <heddle/sem/multigrid.hpp>

HEDDLE_SEM_EXTERN(heddle::sem::Multigrid<Kokkos::DefaultExecutionSpace, double>);
