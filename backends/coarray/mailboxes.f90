! The coarrays behind the transport CAF. Places count from 0, and so do images, as ranks do.
module heddle_coarray
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: atomic_int_kind, event_type
  implicit none
  private

  integer(c_int8_t), allocatable, target :: bytes(:)[:]
  integer(atomic_int_kind), allocatable :: rounds(:)[:]
  type(event_type), allocatable :: events(:)[:]

contains

  ! Returns this image's bytes, or null.
  type(c_ptr) function open_all(length, signals, image, images) bind(c, name="heddle_caf_open")
    integer(c_int64_t), value :: length, signals
    integer(c_int), intent(out) :: image, images
    integer :: status
    image = this_image() - 1
    images = num_images()
    open_all = c_null_ptr
    allocate(bytes(0:length - 1)[*], stat=status)
    if (status /= 0) return
    allocate(rounds(0:signals - 1)[*], events(signals)[*])
    open_all = c_loc(bytes(0))
  end function

  subroutine close_all() bind(c, name="heddle_caf_close")
    deallocate(bytes, rounds, events)
  end subroutine

  subroutine put(image, at, from, length) bind(c, name="heddle_caf_put")
    integer(c_int), value :: image
    integer(c_int64_t), value :: at, length
    integer(c_int8_t), intent(in) :: from(length)
    bytes(at:at + length - 1)[image + 1] = from
  end subroutine

  subroutine sync_all() bind(c, name="heddle_caf_sync_all")
    sync all
  end subroutine

  subroutine sync_with(images, count) bind(c, name="heddle_caf_sync_images")
    integer(c_int), value :: count
    integer(c_int), intent(in) :: images(count)
    sync images (images + 1)
  end subroutine

  subroutine sync_memory() bind(c, name="heddle_caf_sync_memory")
    sync memory
  end subroutine

  subroutine set_round(image, signal, round) bind(c, name="heddle_caf_set_round")
    integer(c_int), value :: image, signal, round
    call atomic_define(rounds(signal)[image + 1], round)
  end subroutine

  integer(c_int) function get_round(signal) bind(c, name="heddle_caf_round")
    integer(c_int), value :: signal
    integer(atomic_int_kind) :: round
    call atomic_ref(round, rounds(signal))
    get_round = round
  end function

  subroutine post_event(image, signal) bind(c, name="heddle_caf_post")
    integer(c_int), value :: image, signal
    event post (events(signal + 1)[image + 1])
  end subroutine

  subroutine await_event(signal) bind(c, name="heddle_caf_wait")
    integer(c_int), value :: signal
    event wait (events(signal + 1))
  end subroutine

end module
