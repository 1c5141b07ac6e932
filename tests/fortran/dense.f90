! The module's dense routines, against Fortran's own matmul. With an argument, it makes a mistake.
program dense
  use checks
  implicit none
  integer, parameter :: n = 5, batch = 11
  real(real64) :: a(n, n, batch), h(n, n, batch), x(n, n, batch), y(n, n, batch), w(n, batch)
  integer :: status(batch), stat, b, i

  a = reshape(noise(size(a)), shape(a))
  do b = 1, batch
    h(:, :, b) = matmul(a(:, :, b), transpose(a(:, :, b)))
    do concurrent (i=1:n)
      h(i, i, b) = h(i, i, b) + 1
    end do
  end do
  if (command_argument_count() > 0) call heddle_cholesky(-h, x)

  call eigenproblems()
  call sections()
  call other_types()
  call systems()
  call factors()
  call failures()
  print '(i0, a)', passed, ' checks passed'

contains

  logical function near(p, q)
    real(real64), intent(in) :: p(:, :), q(:, :)
    near = all(abs(p - q) < 1e-10)
  end function

  subroutine eigenproblems()
    real(real64) :: some(2, batch), s(3), u(n, 3), vh(3, 3)
    real(real64), allocatable :: unwanted(:, :, :)
    integer :: found(batch)
    call heddle_eigh(h, w, x, status)
    call check(all(status == heddle_status_ok), 'statuses')
    do b = 1, batch
      call check(near(matmul(h(:, :, b), x(:, :, b)), x(:, :, b) * spread(w(:, b), 1, n)), 'eigh')
    end do
    y = h
    y(n, 1, :) = 99
    call heddle_eigh(y, some, unwanted, first=3, flags=heddle_upper)
    call check(near(some, w(3:4, :)), 'a range, from the upper triangle')
    call heddle_eigh(h, some, b=2 * h(:, :, :))
    call check(all(abs(some - 0.5) < 1e-12), 'the generalised problem')
    call heddle_eigh_between(h, 2.0_real64, 5.0_real64, found, some)
    call check(all(found == count(w > 2 .and. w <= 5, 1)), 'an interval')
    call heddle_svd(a(:, 1:3, 2), s, u, vh)
    call check(near(matmul(u * spread(s, 1, n), vh), a(:, 1:3, 2)), 'svd')
    call heddle_polar(a, x, y, flags=heddle_proper)
    call check(near(matmul(x(:, :, 7), y(:, :, 7)), a(:, :, 7)), 'polar')
  end subroutine

  subroutine sections()
    type voxel
      real(real64) :: weight, tensor(2, 2)
    end type
    type(voxel) :: cell
    real(real64) :: grid(n, n, 3, 4), inverses(n + 2, n, 3, 2), det(3, 2), one
    grid = reshape([a, h(:, :, 1)], shape(grid))
    inverses = 7
    call heddle_inv(grid(:, n:1:-1, :, 4:1:-2), inverses(2:n + 1, :, :, :))
    call check(all(inverses(1, :, :, :) == 7 .and. inverses(n + 2, :, :, :) == 7), 'the margins')
    x(:, :, 1) = grid(:, n:1:-1, 2, 2)
    call check(near(matmul(x(:, :, 1), matmul(inverses(2:n + 1, :, 2, 2), h(:, :, 1))), h(:, :, 1)), &
               'sections')
    call heddle_det(grid(:, :, :, 1:4:3), det)
    call heddle_det(grid(:, :, 2, 4), one)
    call check(abs(det(2, 2) - one) < 1e-12, 'two batch indices')
    cell%tensor = reshape([1, 2, 3, 4], [2, 2])
    call heddle_det(cell%tensor, one)
    call check(abs(one + 2) < 1e-14, 'a component')
    call heddle_inv(a(:, :, 1:0), x(:, :, 1:0))
  end subroutine

  subroutine other_types()
    complex :: c(2, 2), v(2, 2)
    complex(real64) :: z(2, 2), product(2, 2)
    real :: values(2)
    c = reshape([(2, 0), (0, 1), (0, -1), (2, 0)], [2, 2])
    call heddle_eigh(c, values, v)
    call check(all(abs(values - [1, 3]) < 1e-6) .and. all(abs(matmul(c, v(:, 2)) - 3 * v(:, 2)) < 1e-5), 'complex')
    call heddle_eigh(real(c) + abs(aimag(c)), values)
    call check(all(abs(values - [1, 3]) < 1e-6), 'single precision')
    z = c
    z(1, 2) = (3, 4)
    call heddle_gemm(z, z, product, alpha=(0.0_real64, 2.0_real64), flags=heddle_conjugate_b)
    call check(all(abs(product - (0, 2) * matmul(z, conjg(z))) < 1e-13), 'gemm')
  end subroutine

  subroutine systems()
    real(real64) :: vectors(n, batch), fit(2, batch), pseudo(2, n, batch)
    integer :: rank(batch)
    type(heddle_plan) :: plan
    call heddle_create(plan, threads=2)
    call heddle_solve(a, h, x, plan=plan)
    call check(near(matmul(a(:, :, 3), x(:, :, 3)), h(:, :, 3)), 'solve')
    call heddle_solve(h, a(:, 1, :), vectors, flags=heddle_positive_definite, plan=plan)
    call check(near(matmul(h(:, :, 4), vectors(:, 4:4)), a(:, 1:1, 4)), 'vectors')
    call heddle_destroy(plan)
    call heddle_lstsq(a(:, 1:2, :), 3 * a(:, 2, :), fit, rank)
    call check(all(rank == 2) .and. near(fit, spread([0.0_real64, 3.0_real64], 2, batch)), 'lstsq')
    call heddle_pinv(a(:, 1:2, :), pseudo, rank)
    call check(near(matmul(pseudo(:, :, 5), 3 * a(:, 2:2, 5)), fit(:, 5:5)), 'pinv')
  end subroutine

  subroutine factors()
    real(real64) :: f(n, n, batch), sign(batch), logarithm(batch), det(batch)
    integer :: pivots(2 * n, batch)
    call heddle_lu(a, f, pivots(::2, :))
    call check(all(pivots(1, :) == maxloc(abs(a(:, 1, :)), 1)), 'pivots count from 1')
    call heddle_lu_solve(f, pivots(::2, :), h, x)
    call check(near(matmul(a(:, :, 9), x(:, :, 9)), h(:, :, 9)), 'lu_solve')
    call heddle_cholesky(h, f)
    call heddle_cholesky_solve(f, a, x)
    call check(near(matmul(h(:, :, 9), x(:, :, 9)), a(:, :, 9)), 'cholesky_solve')
    x = a
    call heddle_trsm(f, x, flags=heddle_right)
    call check(near(matmul(x(:, :, 9), f(:, :, 9)), a(:, :, 9)), 'trsm')
    call heddle_qr(a, x, y)
    call check(near(matmul(x(:, :, 1), y(:, :, 1)), a(:, :, 1)) .and. y(2, 1, 1) == 0, 'qr')
    call heddle_det(a, det)
    call heddle_slogdet(a, sign, logarithm)
    call check(all(abs(sign * exp(logarithm) - det) < 1e-12), 'slogdet')
  end subroutine

  subroutine failures()
    real :: single(n, batch)
    y = h
    y(1, 1, 6) = -1
    call heddle_cholesky(y, x, status)
    call check(status(6) == heddle_status_not_positive_definite .and. count(status /= 0) == 1, 'status')
    call heddle_cholesky(y, x, stat=stat)
    call reported(stat, heddle_matrix_failed, 'matrix 6 failed: not positive definite')
    call heddle_eigh(h, single, stat=stat)
    call reported(stat, heddle_bad_argument, 'w must hold float64, but holds float32')
    call heddle_inv(a, x(:, :, 2:), stat=stat)
    call reported(stat, heddle_bad_argument, 'x must be a batch of (11)')
    call heddle_eigh(h, w, first=0, stat=stat)
    call reported(stat, heddle_bad_argument, 'first must be from 1 to 5')
    call heddle_gemm(a, a, x, alpha=2.0, stat=stat)
    call reported(stat, heddle_bad_argument, "alpha must be a scalar of c's type")
    call heddle_set_threads(-1, stat)
    call reported(stat, heddle_bad_argument, 'threads must be from 0')
  end subroutine
end program
