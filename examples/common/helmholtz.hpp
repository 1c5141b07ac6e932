// The Helmholtz operator at all of the usual orders, compiled once for the programs that need it.
#pragma once

#include <heddle/sem/helmholtz.hpp>
#include <heddle/sem/instances.hpp>

HEDDLE_SEM_EXTERN(heddle::sem::Helmholtz<Kokkos::DefaultExecutionSpace, double>);
