// The flow kernels at all orders, compiled once for the programs that need them.
#pragma once

#include <heddle/flow/residual.hpp>

extern template class heddle::flow::Residual<Kokkos::DefaultExecutionSpace, double>;
