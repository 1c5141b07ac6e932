#include "common/residual.hpp"

template class heddle::flow::Residual<Kokkos::DefaultExecutionSpace, double>;
