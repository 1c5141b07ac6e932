// Fortran's arrays and its way with errors, in the terms of heddle.h.
#pragma once

#include <ISO_Fortran_binding.h>
#include <heddle.h>

#include <array>
#include <concepts>
#include <cstdint>

#include <heddle/backends/c/errors.hpp>
#include <heddle/core/error.hpp>

#define HEDDLE_FORTRAN extern "C" HEDDLE_API void

namespace heddle::fortran {

using heddle::detail::fail;

/// An optional argument that is absent is null.
using Given = const CFI_cdesc_t*;

/// x(i, j, b1, b2) as the array (b2, b1, i, j), where it lies.
class Array {
 public:
  /// `rank` counts the axes that come before the batch.
  Array(const char* name, Given given, int rank);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  operator const heddle_array*() const { return array_.extents ? &array_ : nullptr; }

 private:
  std::array<std::int64_t, CFI_MAX_RANK> extents_, strides_;
  heddle_array array_{};
};

std::int64_t size_of(Given given);

/// Throws unless it is contiguous, with so many entries.
void* contiguous(const char* name, Given given, std::int64_t size);

/// Gives the error to `stat`. Without that, one ends the program, as in Fortran's own statements.
/// A matrix that fails is no error for a caller who takes `status`.
void finish(const char* routine, heddle_error error, Given status, int* stat);

template <std::invocable Work>
void run(const char* routine, Given status, int* stat, const Work& work) {
  finish(routine, c::guarded(work), status, stat);
}

template <std::copyable T>
T value_or(const T* given, T absent) {
  return given ? *given : absent;
}

}  // namespace heddle::fortran
