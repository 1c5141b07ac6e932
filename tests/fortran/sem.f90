! The module's spectral elements on one process, against formulas: three cubes in a row, sheared.
program sem
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  implicit none
  integer, parameter :: lx = 5, elements = 3
  real(real64), target, dimension(lx, lx, lx, elements) :: x, y, z
  real(real64), dimension(lx, lx, lx, elements) :: one, mass, mask, u, p, q, r
  real(real64) :: nodes(lx), weights(lx), both(lx, lx, lx, elements, 2), residual
  integer(int64) :: ids(lx, lx, lx, elements)
  integer :: i, j, k, e, stat, iterations
  type(heddle_geometry) :: geometry
  type(heddle_gs) :: gs
  type(heddle_multigrid) :: multigrid

  call heddle_gll(nodes, weights)
  call check(abs(sum(weights * nodes**6) - 2 / 7.0_real64) < 1e-14, 'quadrature')
  do concurrent (e=1:elements, k=1:lx, j=1:lx, i=1:lx)
    y(i, j, k, e) = (1 + nodes(j)) / 2
    z(i, j, k, e) = (1 + nodes(k)) / 2
    x(i, j, k, e) = e + (nodes(i) - 1 + y(i, j, k, e)) / 2
    ids(i, j, k, e) = j + lx * (k - 1 + lx * ((e - 1) * (lx - 1) + i - 1))
  end do
  one = 1
  call heddle_mass(geometry, one, mass, stat)
  call reported(stat, heddle_bad_argument, 'geometry must have been made')
  call heddle_create(geometry, x, y, z)
  call heddle_create(gs, ids)

  call heddle_mass(geometry, one, mass)
  call check(abs(sum(mass) - elements) < 1e-13, 'the volume')
  u = x * y + z**2
  call heddle_opgrad(geometry, u, p, q, r)
  call check(near(p, mass * y) .and. near(q, mass * x) .and. near(r, mass * 2 * z), 'opgrad')
  call heddle_dudxyz(geometry, u, p, 2)
  call check(near(p, x), 'dudxyz')
  call heddle_cdtp(geometry, y, p, 3)
  call check(abs(sum(p * u) - sum(mass * y * 2 * z)) < 1e-12, 'cdtp')
  call heddle_conv1(geometry, z, one, x, u, p)
  call check(near(p, z * y + x + 2 * x * z), 'conv1')
  call heddle_curl(geometry, u, x * z, y, p, q, r)
  call check(near(p, 1 - x) .and. near(q, 2 * z) .and. near(r, z - x), 'curl')
  call heddle_helmholtz(geometry, z, p, h1=1 + y, h2=3.0_real64)
  call check(abs(sum(p * z) - elements * (1.5 + 1)) < 1e-12, 'helmholtz')
  q = 0
  q(2, 3, 4, 2) = 1
  call heddle_helmholtz(geometry, q, p)
  call heddle_helmholtz_diagonal(geometry, r)
  call check(abs(p(2, 3, 4, 2) - r(2, 3, 4, 2)) < 1e-13, 'the diagonal')

  both = 1
  both(:, :, :, 2, 2) = 5
  call heddle_gather_scatter(gs, both, fields=2)
  call check(all(both(lx, :, :, 1, 1) == 2 .and. both(1, :, :, 3, 2) == 6 .and. both(1, :, :, 1, 2) == 1), 'add')
  p = one
  p(:, :, :, 2) = 4
  call heddle_gather_scatter(gs, p, heddle_max)
  call check(all(p(lx, :, :, 1) == 4 .and. p(2, :, :, 1) == 1), 'max')

  ! -div((1 + z) grad u) + 2 u = f, where u = z^2 is prescribed at z = 1.
  mask = 1
  mask(:, :, lx, :) = 0
  call heddle_create(multigrid, geometry, gs, mask, 1 + z, 2.0_real64)
  call heddle_mass(geometry, 2 * z**2 - 2 - 4 * z, p)
  u = 1 - mask
  call heddle_multigrid_solve(multigrid, p, u, max_iterations=1, stat=stat)
  call reported(stat, heddle_not_converged, 'stopped after 1 iterations')
  call heddle_multigrid_solve(multigrid, p, u, iterations=iterations, residual=residual)
  call check(near(u, z**2) .and. iterations < 30 .and. residual < 1e-12, 'multigrid')

  ! The copies that a mask leaves out take the value of those that it names.
  mask(1, :, lx, 2) = 1
  call heddle_destroy(multigrid)
  call heddle_create(multigrid, geometry, gs, mask, 1 + z, 2.0_real64)
  u = 1 - mask
  call heddle_multigrid_solve(multigrid, p, u)
  call check(near(u, z**2), 'a mask of some copies')

  z = 2 * z
  call heddle_refresh(geometry)
  call heddle_mass(geometry, one, mass)
  call check(abs(sum(mass) - 2 * elements) < 1e-13, 'refresh')

  call heddle_mass(geometry, one(:, :, :, 2:), mass, stat)
  call reported(stat, heddle_bad_argument, 'u must hold 375 values, but holds 250')
  call heddle_dudxyz(geometry, u, p, 0, stat)
  call reported(stat, heddle_bad_argument, 'axis must be 1, 2 or 3')
  both = 0
  call heddle_mass(geometry, one(:, :, :, 3:1:-1), both(lx:1:-1, :, :, :, 2))
  call check(near(both(lx:1:-1, :, :, :, 2), mass), 'sections')
  call heddle_destroy(multigrid)
  call heddle_destroy(gs)
  call heddle_destroy(geometry)
  call heddle_create(geometry, x(:, :, :, 1:3:2), y(:, :, :, 1:3:2), z(:, :, :, 1:3:2), stat)
  call reported(stat, heddle_bad_argument, 'must be contiguous')
  z = -z
  call heddle_create(geometry, x, y, z, stat)
  call reported(stat, heddle_bad_argument, 'inverted')
  print '(i0, a)', passed, ' checks passed'

contains

  logical function near(a, b)
    real(real64), dimension(:, :, :, :), intent(in) :: a, b
    near = all(abs(a - b) < 1e-11)
  end function
end program
