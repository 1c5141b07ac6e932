module checks
  use, intrinsic :: iso_fortran_env, only: real64
  use heddle
  implicit none
  integer :: passed = 0

contains

  subroutine check(right, what)
    logical, intent(in) :: right
    character(*), intent(in) :: what
    if (.not. right) error stop 'failed: '//what
    passed = passed + 1
  end subroutine

  subroutine reported(stat, expected, cause)
    integer, intent(in) :: stat, expected
    character(*), intent(in) :: cause
    character(200) :: message
    call heddle_get_message(message)
    call check(stat == expected .and. index(message, cause) > 0, cause//', but: '//trim(message))
  end subroutine

  ! The same in every run, and without structure.
  function noise(count) result(values)
    integer, intent(in) :: count
    real(real64) :: values(count)
    integer :: i
    values = [(sin(real(i, real64)**2), i=1, count)]
  end function
end module
