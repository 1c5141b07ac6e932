#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/blas/isa.hpp>

namespace heddle::blas {

/// A matrix without its extents: entry (i, j) is at data[i * row_stride + j * column_stride].
template <class T>
  requires std::is_object_v<T>
struct Strided {
  T* data;
  Index row_stride;
  Index column_stride;

  HEDDLE_INLINE T& operator()(Index i, Index j) const {
    return data[i * row_stride + j * column_stride];
  }

  template <std::same_as<const T> U>
  HEDDLE_INLINE operator Strided<U>() const {
    return {data, row_stride, column_stride};
  }

  /// The part from entry (i, j) on.
  HEDDLE_INLINE Strided from(Index i, Index j) const {
    return {data + i * row_stride + j * column_stride, row_stride, column_stride};
  }

  HEDDLE_INLINE Strided transposed() const { return {data, column_stride, row_stride}; }
};

}  // namespace heddle::blas
