! What a Fortran code would write, for main.cpp to time.
subroutine from_fortran(routine, n, batch, a, b, w, x, y, status) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use heddle
  implicit none
  integer(c_int), value :: routine, n, batch
  real(c_double), intent(in) :: a(n, n, batch), b(n, batch)
  real(c_double), intent(inout) :: w(n, batch), x(n, n, batch), y(n, n, batch)
  integer(c_int), intent(inout) :: status(batch)

  select case (routine)
  case (0)
    call heddle_eigh(a, w, x, status)
  case (1)
    call heddle_svd(a, w, x, y, status)
  case (2)
    call heddle_solve(a, b, w, status)
  case (3)
    call heddle_inv(a, x, status)
  case (4)
    call heddle_cholesky(a, x, status)
  end select
end subroutine
