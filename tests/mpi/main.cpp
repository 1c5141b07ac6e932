// As a program that starts its own runtimes. Every rank runs every case, so cases never stop early.
#include <catch2/catch_session.hpp>

#include "mpi/support.hpp"

int main(int argc, char** argv) {
  forget_settings();
  MPI_Init(&argc, &argv);
  int status = 0;
  {
#ifdef HEDDLE_WITH_SHMEM
    const heddle::shmem::Runtime shmem;
#endif
#ifdef HEDDLE_WITH_COARRAY
    const heddle::coarray::Runtime coarrays;
#endif
#ifdef HEDDLE_WITH_PORTALS
    const heddle::portals::Runtime portals;
#endif
    const Kokkos::ScopeGuard kokkos(argc, argv);
#ifdef HEDDLE_WITH_NVSHMEM
    const heddle::nvshmem::Runtime nvshmem;
#endif
    Catch::Session session;
    session.configData().rngSeed = 1;  // which may order the cases
    status = session.run(argc, argv);
  }
  if (heddle::mpi::detail::running()) MPI_Finalize();
  return status;
}
