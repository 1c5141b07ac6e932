#include "common/helmholtz.hpp"

namespace examples {

heddle::sem::Helmholtz<Kokkos::DefaultExecutionSpace, double> make_helmholtz(
    const heddle::sem::Geometry<Kokkos::DefaultExecutionSpace, double>& geometry,
    const heddle::PlanOptions& options) {
  return {geometry.space(), geometry, options};
}

}  // namespace examples
