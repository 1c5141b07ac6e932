// The solvers are written in the dense kernels' arithmetic and loops. It needs no Kokkos.
#pragma once

#include <heddle/batched/kinds.hpp>
#include <heddle/blas/detail/loops.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

using namespace blas::detail;
using blas::Index;
using blas::OneThread;
using blas::Strided;
using blas::Team;

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
