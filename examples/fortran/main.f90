! Solves -laplace(u) = f by multigrid, on a box whose layers of elements are dealt to the ranks.
! usage: mpirun -n N from-fortran [LX]
program from_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use heddle
  use mpi
  implicit none

  integer, parameter :: side = 4, layers = 2, elements = side * side * layers
  real(real64), parameter :: pi = acos(-1.0_real64)
  integer :: lx = 8, rank, ranks, granted, error, iterations
  character(16) :: argument
  real(real64), allocatable, target, dimension(:, :, :, :) :: x, y, z
  real(real64), allocatable, dimension(:, :, :, :) :: mask, exact, b, u
  integer(int64), allocatable :: ids(:, :, :, :)
  real(real64) :: worst
  type(heddle_geometry) :: geometry
  type(heddle_gs) :: gs
  type(heddle_multigrid) :: multigrid

  call mpi_init_thread(mpi_thread_funneled, granted, error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) lx
  call make_box()

  call heddle_create(geometry, x, y, z)
  call heddle_create(gs, ids, mpi_comm_world)
  call heddle_create(multigrid, geometry, gs, mask)

  allocate (exact, b, u, mold=x)
  exact(:, :, :, :) = sin(pi * x) * sin(pi * y) * sin(pi * z) + x
  u(:, :, :, :) = exact * (1 - mask)  ! the values on the boundary, and a first guess of zero
  call heddle_mass(geometry, 3 * pi**2 * (exact - x), b)
  call heddle_multigrid_solve(multigrid, b, u, tolerance=1e-10_real64, iterations=iterations)

  call mpi_allreduce(maxval(abs(u - exact)), worst, 1, mpi_double_precision, mpi_max, &
                     mpi_comm_world, error)
  if (rank == 0) print '(a, i0, a, i0, a, es8.2)', 'lx = ', lx, ': ', iterations, &
    ' iterations, largest error ', worst

  call heddle_destroy(multigrid)
  call heddle_destroy(gs)
  call heddle_destroy(geometry)
  call mpi_finalize(error)
  if (.not. worst < max(0.15_real64**lx, 1e-8_real64)) error stop 'the result is wrong'

contains

  ! This rank's part of the unit cube: its nodes, their global ids, and zeros on the boundary.
  subroutine make_box()
    real(real64) :: nodes(lx), place(3)
    integer :: i, j, k, e, counts(3), element(3), point(3)

    call heddle_gll(nodes)
    allocate (x(lx, lx, lx, elements), ids(lx, lx, lx, elements))
    allocate (y, z, mask, mold=x)
    counts = [side, side, layers * ranks]
    do e = 1, elements
      element = [mod(e - 1, side), mod((e - 1) / side, side), (e - 1) / side**2 + layers * rank]
      do concurrent (k=1:lx, j=1:lx, i=1:lx)
        place = (element + (1 + nodes([i, j, k])) / 2) / counts
        point = element * (lx - 1) + [i, j, k] - 1
        x(i, j, k, e) = place(1)
        y(i, j, k, e) = place(2)
        z(i, j, k, e) = place(3)
        ids(i, j, k, e) = 1 + point(1) + side * lx * (point(2) + side * lx * int(point(3), int64))
        mask(i, j, k, e) = merge(0, 1, any(point == 0 .or. point == counts * (lx - 1)))
      end do
    end do
  end subroutine
end program
