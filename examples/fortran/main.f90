! A row of unit cubes along x, four on each rank. It checks u . A u against its integral.
! usage: mpirun -n N from-fortran [LX]
program from_fortran
  use heddle
  use mpi
  implicit none

  integer, parameter :: elements = 4
  integer :: lx = 8, rank, ranks, granted, error, i, j, k, e, along
  character(16) :: argument
  real(c_double), allocatable :: nodes(:)
  real(c_double), allocatable, target, dimension(:, :, :, :) :: x, y, z, u, w, copies
  integer(c_int64_t), allocatable :: ids(:, :, :, :)
  real(c_double) :: found, length, exact
  type(c_ptr) :: op

  call mpi_init_thread(mpi_thread_funneled, granted, error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call check(heddle_start())
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) lx

  allocate (nodes(lx))
  call check(heddle_nodes(lx, nodes))
  allocate (x(lx, lx, lx, elements), ids(lx, lx, lx, elements))
  allocate (y, z, u, w, copies, mold=x)
  do e = 1, elements
    along = rank * elements + e - 1
    do concurrent (k=1:lx, j=1:lx, i=1:lx)
      x(i, j, k, e) = along + (1 + nodes(i)) / 2
      y(i, j, k, e) = (1 + nodes(j)) / 2
      z(i, j, k, e) = (1 + nodes(k)) / 2
      ids(i, j, k, e) = j + lx * (k - 1 + lx * (along * (lx - 1) + i - 1))
    end do
  end do
  call check(heddle_create(op, lx, elements, x, y, z, ids, mpi_comm_world))

  u = x * y
  copies = 1
  call check(heddle_helmholtz(op, u, w, 1.0_c_double, 2.0_c_double))
  call check(heddle_gather_scatter(op, w))
  call check(heddle_gather_scatter(op, copies))
  call mpi_allreduce(sum(u * w / copies), found, 1, mpi_double_precision, mpi_sum, mpi_comm_world, error)

  ! The integral of |grad u|^2 + 2 u^2.
  length = ranks * elements
  exact = length / 3 + length**3 / 3 + 2 * length**3 / 9
  if (rank == 0) print '(a, i0, a, es9.2)', 'lx = ', lx, ', relative error ', found / exact - 1

  call heddle_destroy(op)
  call heddle_stop()
  call mpi_finalize(error)
  if (.not. abs(found / exact - 1) < 1e-11) error stop 'the result is wrong'

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) call mpi_abort(mpi_comm_world, 1, error)
  end subroutine
end program
