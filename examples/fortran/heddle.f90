! Heddle's Helmholtz operator and gather-scatter, on arrays u(lx, lx, lx, elements) of your own.
! Each function returns 0, or reports an error and returns 1.
module heddle
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function heddle_start() bind(c)
      import
    end function

    ! Destroy every operator first, and finalise MPI afterwards.
    subroutine heddle_stop() bind(c)
    end subroutine

    ! The Gauss-Lobatto-Legendre nodes on [-1, 1].
    integer(c_int) function heddle_nodes(lx, nodes) bind(c)
      import
      integer(c_int), value :: lx
      real(c_double), intent(out) :: nodes(*)
    end function

    ! Collective. The operator goes on reading x, y and z. The ids are gslib's.
    integer(c_int) function heddle_create(op, lx, elements, x, y, z, ids, comm) bind(c)
      import
      type(c_ptr), intent(out) :: op
      integer(c_int), value :: lx, elements, comm
      real(c_double), intent(in), target :: x(*), y(*), z(*)
      integer(c_int64_t), intent(in) :: ids(*)
    end function

    subroutine heddle_destroy(op) bind(c)
      import
      type(c_ptr), value :: op
    end subroutine

    ! The weak form of -div(h1 grad u) + h2 u, element by element.
    integer(c_int) function heddle_helmholtz(op, u, w, h1, h2) bind(c)
      import
      type(c_ptr), value :: op
      real(c_double), intent(in) :: u(*)
      real(c_double), intent(out) :: w(*)
      real(c_double), value :: h1, h2
    end function

    ! Collective. Each copy of a point becomes the sum of all.
    integer(c_int) function heddle_gather_scatter(op, u) bind(c)
      import
      type(c_ptr), value :: op
      real(c_double), intent(inout) :: u(*)
    end function
  end interface
end module
