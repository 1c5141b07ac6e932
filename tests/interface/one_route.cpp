#include <heddle/batched/plans.hpp>

template class heddle::batched::Syev<Kokkos::DefaultHostExecutionSpace, float,
                                     heddle::batched::Jacobi>;
