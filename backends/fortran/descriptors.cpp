#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <heddle/backends/fortran/descriptors.hpp>

namespace heddle::fortran {
namespace {

heddle_type type_of(const char* name, Given given) {
  if (given->type == CFI_type_float) return HEDDLE_FLOAT32;
  if (given->type == CFI_type_double) return HEDDLE_FLOAT64;
  if (given->type == CFI_type_float_Complex) return HEDDLE_COMPLEX64;
  if (given->type == CFI_type_double_Complex) return HEDDLE_COMPLEX128;
  if (given->type == CFI_type_int32_t || given->type == CFI_type_int) return HEDDLE_INT32;
  fail(name,
       " has a type or a kind that Heddle lacks: numbers must be real or complex in single or "
       "double precision, and statuses, ranks and pivots integers of 4 bytes");
}

}  // namespace

Array::Array(const char* name, Given given, int rank) {
  if (!given || !given->base_addr) return;  // gfortran passes an unallocated array so
  const int all = static_cast<unsigned char>(given->rank), own = std::min(rank, all);
  const auto bytes = static_cast<std::int64_t>(given->elem_len);
  array_ = {given->base_addr, type_of(name, given), all, extents_.data(), strides_.data()};
  size_of(given);
  for (int r = 0; r < all; ++r) {
    const int to = r < own ? all - own + r : all - 1 - r;
    if (given->dim[r].sm % bytes != 0)
      fail(name, " must lie at steps of whole entries, but has one of ", given->dim[r].sm,
           " bytes");
    extents_[to] = given->dim[r].extent;
    strides_[to] = given->dim[r].sm / bytes;
  }
}

std::int64_t size_of(Given given) {
  std::int64_t size = 1;
  for (int r = 0; r < given->rank; ++r) {
    if (given->dim[r].extent < 0)
      fail("an array of assumed size needs its last bound, as in a(:, :, 1:n)");
    size *= given->dim[r].extent;
  }
  return size;
}

void* contiguous(const char* name, Given given, std::int64_t size) {
  if (size_of(given) != size)
    fail(name, " must hold ", size, " values, but holds ", size_of(given));
  auto step = static_cast<CFI_index_t>(given->elem_len);
  for (int r = 0; r < given->rank && size > 0; step *= given->dim[r++].extent) {
    if (given->dim[r].extent > 1 && given->dim[r].sm != step) fail(name, " must be contiguous");
  }
  return given->base_addr;
}

void finish(const char* routine, heddle_error error, Given status, int* stat) {
  if (error == HEDDLE_MATRIX_FAILED) {
    error = c::guarded([] {
      const heddle_failure failure = heddle_last_failure();
      return c::report(failure, heddle::detail::concat("matrix ", failure.index + 1, " failed: ",
                                                       heddle_status_name(failure.status), " (",
                                                       failure.count, " failed in all)"));
    });
  }
  if (stat) *stat = error;
  if (stat || error == HEDDLE_OK || (error == HEDDLE_MATRIX_FAILED && status)) return;
  std::fprintf(stderr, "%s: %s\n", routine, heddle_message());
  std::exit(EXIT_FAILURE);  // unlike abort, it lets Fortran flush its files
}

}  // namespace heddle::fortran

HEDDLE_FORTRAN heddle_fortran_get_message(const CFI_cdesc_t* text) {
  char* const start = static_cast<char*>(text->base_addr);
  std::fill_n(start, text->elem_len, ' ');
  std::string_view(heddle_message()).copy(start, text->elem_len);
}

HEDDLE_FORTRAN heddle_fortran_set_threads(int threads, int* stat) {
  heddle::fortran::finish("heddle_set_threads", heddle_set_threads(threads), nullptr, stat);
}
