! A mistake on one rank of two is reported on both, and leaves neither waiting.
program ranks
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  use mpi
  implicit none
  real(real64), target, dimension(2, 2, 2, 1) :: x, y, z
  real(real64) :: u(8), mask(8), b(8)
  integer :: rank, error, stat, i
  type(heddle_geometry) :: geometry, never_made
  type(heddle_gs) :: gs
  type(heddle_multigrid) :: multigrid

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  x = reshape([(mod(i, 2), i=0, 7)], shape(x))
  y = reshape([(mod(i, 4) - mod(i, 2), i=0, 7)], shape(x))
  z = reshape([0, 0, 0, 0, 1, 1, 1, 1] + rank, shape(x))
  call heddle_create(geometry, x, y, z)
  call heddle_create(gs, [(int(4 * rank + i, int64), i=1, 8)], mpi_comm_world)

  ! Only the first rank names the points that they share.
  mask = [1, 1, 1, 1, rank, rank, rank, rank]
  call heddle_create(multigrid, merge(never_made, geometry, rank == 1), gs, mask, stat=stat)
  call reported(stat, heddle_bad_argument, 'on rank 1, geometry must have been made')
  call heddle_create(multigrid, geometry, gs, mask(1 + rank:), stat=stat)
  call reported(stat, heddle_bad_argument, 'on rank 1, mask must hold 8 values')
  call heddle_create(multigrid, geometry, gs, mask)
  b = 0
  u = 3 * (1 - mask)
  call heddle_multigrid_solve(multigrid, b(1 + rank:), u, stat=stat)
  call reported(stat, heddle_bad_argument, 'on rank 1, b must hold 8 values')
  call heddle_multigrid_solve(multigrid, b, u)
  call check(all(abs(u - 3) < 1e-12), 'the solution')

  call heddle_destroy(multigrid)
  call heddle_destroy(gs)
  call heddle_destroy(geometry)
  call mpi_finalize(error)
end program
