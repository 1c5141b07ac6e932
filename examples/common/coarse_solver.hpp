// The programs' solver for a large coarsest problem: BoomerAMG, if hypre was found.
#pragma once

#include <heddle/sem/multigrid/sparse.hpp>

#include "common/ranks.hpp"

#ifdef HEDDLE_WITH_HYPRE
#include <heddle/backends/hypre/boomer_amg.hpp>
#endif

namespace examples {

inline heddle::sem::MakeCoarseSolver large_coarse_solver(
    [[maybe_unused]] const Communicator& comm) {
#ifdef HEDDLE_WITH_HYPRE
  return heddle::hypre::boomer_amg(comm);
#else
  return {};
#endif
}

}  // namespace examples
