// The Helmholtz operator at all of the usual orders, compiled once for the programs that need it.
#pragma once

#include <heddle/sem/helmholtz.hpp>

namespace examples {

heddle::sem::Helmholtz<Kokkos::DefaultExecutionSpace, double> make_helmholtz(
    const heddle::sem::Geometry<Kokkos::DefaultExecutionSpace, double>& geometry,
    const heddle::PlanOptions& options = {});

}  // namespace examples
