! Heddle's compiled library, for Fortran 2018. Link it with -lheddle.
!
! The dense routines take real or complex arrays of either precision, sections too, where they lie.
! A matrix's indices come first, as in a(n, n, batch), and any number of batch indices follow.
! w, s and logabsdet are real; status, found, pivots and rank are integers.
!
! An error ends the program with its cause, unless `stat` is there to take it. A matrix that fails
! is no error where `status` is there, which has an entry for each.
module heddle
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_null_ptr, c_ptr
  implicit none
  private :: c_char, c_double, c_int, c_int64_t, c_null_ptr, c_ptr

  ! The values of `stat`.
  integer(c_int), parameter :: heddle_ok = 0, heddle_matrix_failed = 1, heddle_bad_argument = 2, &
    heddle_out_of_memory = 3, heddle_not_converged = 4, heddle_internal_error = 5

  ! The values of `status`.
  integer(c_int), parameter :: heddle_status_ok = 0, heddle_status_not_finite = 1, &
    heddle_status_not_positive_definite = 2, heddle_status_no_convergence = 3, &
    heddle_status_overflow = 4, heddle_status_singular = 5, heddle_status_out_of_domain = 6

  ! `flags` is a sum of these. heddle.h says what each routine takes.
  integer(c_int), parameter :: heddle_upper = 1, heddle_positive_definite = 2, heddle_proper = 4, &
    heddle_unit_diagonal = 8, heddle_right = 16, heddle_transpose_a = 32, heddle_conjugate_a = 64, &
    heddle_transpose_b = 128, heddle_conjugate_b = 256

  ! The values of `op`.
  integer(c_int), parameter :: heddle_add = 0, heddle_mul = 1, heddle_min = 2, heddle_max = 3

  type, bind(c) :: heddle_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: heddle_geometry
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: heddle_gs
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: heddle_multigrid
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface heddle_create
    ! It keeps the workspace of the dense routines between their calls.
    subroutine heddle_plan_create(plan, threads, stat) bind(c, name="heddle_fortran_plan_create")
      import
      type(heddle_plan), intent(out) :: plan
      integer(c_int), intent(in), optional :: threads
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! It goes on reading x(lx, lx, lx, elements), y and z, which must be contiguous targets.
    subroutine heddle_geometry_create(geometry, x, y, z, stat) &
        bind(c, name="heddle_fortran_geometry_create")
      import
      type(heddle_geometry), intent(out) :: geometry
      real(c_double), dimension(:, :, :, :), intent(in), target :: x, y, z
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Collective. The ids are gslib's. Without `comm` there is one process, which needs no MPI.
    subroutine heddle_gs_create(gs, ids, comm, stat) bind(c, name="heddle_fortran_gs_create")
      import
      type(heddle_gs), intent(out) :: gs
      integer(c_int64_t), dimension(..), contiguous, intent(in) :: ids
      integer(c_int), intent(in), optional :: comm
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Collective. For -div(h1 grad u) + h2 u = f, where u is prescribed at the zeros of `mask`.
    subroutine heddle_multigrid_create(multigrid, geometry, gs, mask, h1, h2, stat) &
        bind(c, name="heddle_fortran_multigrid_create")
      import
      type(heddle_multigrid), intent(out) :: multigrid
      type(heddle_geometry), intent(in) :: geometry
      type(heddle_gs), intent(in) :: gs
      real(c_double), dimension(..), contiguous, intent(in), optional :: mask, h1, h2
      integer(c_int), intent(out), optional :: stat
    end subroutine
  end interface

  interface heddle_destroy
    subroutine heddle_plan_destroy(plan) bind(c, name="heddle_fortran_plan_destroy")
      import
      type(heddle_plan), intent(inout) :: plan
    end subroutine

    subroutine heddle_geometry_destroy(geometry) bind(c, name="heddle_fortran_geometry_destroy")
      import
      type(heddle_geometry), intent(inout) :: geometry
    end subroutine

    subroutine heddle_gs_destroy(gs) bind(c, name="heddle_fortran_gs_destroy")
      import
      type(heddle_gs), intent(inout) :: gs
    end subroutine

    subroutine heddle_multigrid_destroy(multigrid) bind(c, name="heddle_fortran_multigrid_destroy")
      import
      type(heddle_multigrid), intent(inout) :: multigrid
    end subroutine
  end interface

  interface
    ! That of this thread's last error.
    subroutine heddle_get_message(text) bind(c, name="heddle_fortran_get_message")
      import
      character(len=*, kind=c_char), intent(out) :: text
    end subroutine

    ! The most threads of any later dense routine. 0 leaves that to OpenMP.
    subroutine heddle_set_threads(threads, stat) bind(c, name="heddle_fortran_set_threads")
      import
      integer(c_int), value :: threads
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A v = w B v for Hermitian matrices. w gets as many values as it has entries, ascending from
    ! number `first`, and the columns of v their vectors.
    subroutine heddle_eigh(a, w, v, status, b, first, flags, plan, stat) &
        bind(c, name="heddle_fortran_eigh")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: w
      type(*), dimension(..), intent(in), optional :: b
      type(*), dimension(..), intent(inout), optional :: v, status
      integer(c_int), intent(in), optional :: first, flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The same for lower < w <= upper. `found` counts those; w and v get what fits, and then zeros.
    subroutine heddle_eigh_between(a, lower, upper, found, w, v, status, b, flags, plan, stat) &
        bind(c, name="heddle_fortran_eigh_between")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: found, w
      type(*), dimension(..), intent(in), optional :: b
      type(*), dimension(..), intent(inout), optional :: v, status
      real(c_double), value :: lower, upper
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A = U diag(s) Vh, with thin or full factors as their extents say.
    subroutine heddle_svd(a, s, u, vh, status, flags, plan, stat) bind(c, name="heddle_fortran_svd")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: s
      type(*), dimension(..), intent(inout), optional :: u, vh, status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A = R P, with a unitary R and a Hermitian P.
    subroutine heddle_polar(a, r, p, status, flags, plan, stat) bind(c, name="heddle_fortran_polar")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: r, p
      type(*), dimension(..), intent(inout), optional :: status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A X = B. b and x are vectors if their rank is below a's.
    subroutine heddle_solve(a, b, x, status, flags, plan, stat) bind(c, name="heddle_fortran_solve")
      import
      type(*), dimension(..), intent(in) :: a, b
      type(*), dimension(..), intent(inout) :: x
      type(*), dimension(..), intent(inout), optional :: status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_inv(a, x, status, flags, plan, stat) bind(c, name="heddle_fortran_inv")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: x
      type(*), dimension(..), intent(inout), optional :: status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A = L L^H, with zeros above the diagonal of l.
    subroutine heddle_cholesky(a, l, status, flags, plan, stat) &
        bind(c, name="heddle_fortran_cholesky")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: l
      type(*), dimension(..), intent(inout), optional :: status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_cholesky_solve(l, b, x, status, plan, stat) &
        bind(c, name="heddle_fortran_cholesky_solve")
      import
      type(*), dimension(..), intent(in) :: l, b
      type(*), dimension(..), intent(inout) :: x
      type(*), dimension(..), intent(inout), optional :: status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! P A = L U. The factors and the pivots are as LAPACK's getrf leaves them.
    subroutine heddle_lu(a, lu, pivots, status, plan, stat) bind(c, name="heddle_fortran_lu")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: lu, pivots
      type(*), dimension(..), intent(inout), optional :: status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_lu_solve(lu, pivots, b, x, status, plan, stat) &
        bind(c, name="heddle_fortran_lu_solve")
      import
      type(*), dimension(..), intent(in) :: lu, pivots, b
      type(*), dimension(..), intent(inout) :: x
      type(*), dimension(..), intent(inout), optional :: status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! A = Q R, thin or full as the extents say.
    subroutine heddle_qr(a, q, r, status, plan, stat) bind(c, name="heddle_fortran_qr")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: r
      type(*), dimension(..), intent(inout), optional :: q, status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_det(a, det, status, plan, stat) bind(c, name="heddle_fortran_det")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: det
      type(*), dimension(..), intent(inout), optional :: status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The determinant as sign times exp(logabsdet).
    subroutine heddle_slogdet(a, sign, logabsdet, status, plan, stat) &
        bind(c, name="heddle_fortran_slogdet")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: sign, logabsdet
      type(*), dimension(..), intent(inout), optional :: status
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The shortest X that makes |A X - B| least. Singular values up to rcond times the largest
    ! count as zero.
    subroutine heddle_lstsq(a, b, x, rank, status, rcond, plan, stat) &
        bind(c, name="heddle_fortran_lstsq")
      import
      type(*), dimension(..), intent(in) :: a, b
      type(*), dimension(..), intent(inout) :: x, rank
      type(*), dimension(..), intent(inout), optional :: status
      real(c_double), intent(in), optional :: rcond
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_pinv(a, x, rank, status, rcond, plan, stat) &
        bind(c, name="heddle_fortran_pinv")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: x, rank
      type(*), dimension(..), intent(inout), optional :: status
      real(c_double), intent(in), optional :: rcond
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! B becomes op(A)^-1 B, for a triangle of A.
    subroutine heddle_trsm(a, b, status, flags, plan, stat) bind(c, name="heddle_fortran_trsm")
      import
      type(*), dimension(..), intent(in) :: a
      type(*), dimension(..), intent(inout) :: b
      type(*), dimension(..), intent(inout), optional :: status
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! C = alpha op(A) op(B) + beta C. alpha and beta have c's type and kind, and default to 1 and 0.
    subroutine heddle_gemm(a, b, c, alpha, beta, flags, plan, stat) &
        bind(c, name="heddle_fortran_gemm")
      import
      type(*), dimension(..), intent(in) :: a, b
      type(*), dimension(..), intent(inout) :: c
      type(*), dimension(..), intent(in), optional :: alpha, beta
      integer(c_int), intent(in), optional :: flags
      type(heddle_plan), intent(in), optional :: plan
      integer(c_int), intent(out), optional :: stat
    end subroutine
  end interface

  ! Spectral elements. h1 and h2 are scalars or fields, and default to 1 and 0. An axis is 1 to 3.
  interface
    ! The Gauss-Lobatto-Legendre nodes on [-1, 1], and their weights.
    subroutine heddle_gll(nodes, weights, stat) bind(c, name="heddle_fortran_gll")
      import
      real(c_double), dimension(:), contiguous, intent(out) :: nodes
      real(c_double), dimension(:), contiguous, intent(out), optional :: weights
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! After x, y or z have changed.
    subroutine heddle_refresh(geometry, stat) bind(c, name="heddle_fortran_refresh")
      import
      type(heddle_geometry), intent(in) :: geometry
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The weak form of -div(h1 grad u) + h2 u, element by element.
    subroutine heddle_helmholtz(geometry, u, out, h1, h2, stat) &
        bind(c, name="heddle_fortran_helmholtz")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: u
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      real(c_double), dimension(..), contiguous, intent(in), optional :: h1, h2
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_helmholtz_diagonal(geometry, out, h1, h2, stat) &
        bind(c, name="heddle_fortran_helmholtz_diagonal")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      real(c_double), dimension(..), contiguous, intent(in), optional :: h1, h2
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_mass(geometry, u, out, stat) bind(c, name="heddle_fortran_mass")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: u
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_opgrad(geometry, u, ux, uy, uz, stat) bind(c, name="heddle_fortran_opgrad")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: u
      real(c_double), dimension(..), contiguous, intent(inout) :: ux, uy, uz
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_dudxyz(geometry, u, out, axis, stat) bind(c, name="heddle_fortran_dudxyz")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: u
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      integer(c_int), value :: axis
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_cdtp(geometry, u, out, axis, stat) bind(c, name="heddle_fortran_cdtp")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: u
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      integer(c_int), value :: axis
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_conv1(geometry, vx, vy, vz, u, out, stat) bind(c, name="heddle_fortran_conv1")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: vx, vy, vz, u
      real(c_double), dimension(..), contiguous, intent(inout) :: out
      integer(c_int), intent(out), optional :: stat
    end subroutine

    subroutine heddle_curl(geometry, vx, vy, vz, wx, wy, wz, stat) &
        bind(c, name="heddle_fortran_curl")
      import
      type(heddle_geometry), intent(in) :: geometry
      real(c_double), dimension(..), contiguous, intent(in) :: vx, vy, vz
      real(c_double), dimension(..), contiguous, intent(inout) :: wx, wy, wz
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Collective. Each copy of a point becomes the sum, or so on, of all. u holds `fields` in turn.
    subroutine heddle_gather_scatter(gs, u, op, fields, stat) &
        bind(c, name="heddle_fortran_gather_scatter")
      import
      type(heddle_gs), intent(in) :: gs
      real(c_double), dimension(..), contiguous, intent(inout) :: u
      integer(c_int), intent(in), optional :: op, fields
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Collective. b is the weak right-hand side, not assembled. x holds a first guess with the
    ! prescribed values. Without a tolerance it goes as far as rounding allows.
    subroutine heddle_multigrid_solve(multigrid, b, x, tolerance, max_iterations, iterations, &
        residual, stat) bind(c, name="heddle_fortran_multigrid_solve")
      import
      type(heddle_multigrid), intent(in) :: multigrid
      real(c_double), dimension(..), contiguous, intent(in) :: b
      real(c_double), dimension(..), contiguous, intent(inout) :: x
      real(c_double), intent(in), optional :: tolerance
      integer(c_int), intent(in), optional :: max_iterations
      integer(c_int), intent(out), optional :: iterations, stat
      real(c_double), intent(out), optional :: residual
    end subroutine
  end interface
end module
