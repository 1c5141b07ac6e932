// An argument as plain data. It needs no Kokkos.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <heddle/core/error.hpp>
#include <heddle/core/overlap.hpp>

namespace heddle::detail {

/// A pointer with extents and strides. It does not own the data.
template <std::destructible T>
struct ArrayRef {
  static constexpr int max_rank = 5;

  T* data = nullptr;
  int rank = 0;  ///< 0: no view was given
  std::array<std::int64_t, max_rank> extent{};
  std::array<std::int64_t, max_rank> stride{};
  const char* foreign_memory = nullptr;  ///< the memory space's name, if it is not the call's
  /// Throws unless the call can reach that memory all the same.
  void (*check_reach)(std::string_view name, std::string_view memory) = nullptr;

  ArrayRef<const T> as_const() const {
    return {data, rank, extent, stride, foreign_memory, check_reach};
  }

  std::int64_t size() const {
    std::int64_t product = rank > 0;
    for (int r = 0; r < rank; ++r) product *= extent[r];
    return product;
  }

  /// Whether the values follow one another in memory, last index fastest.
  bool is_dense() const {
    std::int64_t expected = 1;
    for (int r = rank - 1; r >= 0; expected *= extent[r--]) {
      if (extent[r] > 1 && stride[r] != expected) return size() == 0;
    }
    return true;
  }

  /// The extents, as in "(12, 8, 8, 8)".
  std::string shape() const { return '(' + join(std::span(extent).first(rank)) + ')'; }

  /// Throws unless a view was given and the call can reach it.
  void check_memory(std::string_view name) const {
    if (rank == 0) fail(name, " is needed, but was not given");
    if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0) {
      fail(name, " must be aligned to ", alignof(T), " bytes");
    }
    if (foreign_memory) check_reach(name, foreign_memory);
  }

  /// Throws unless this is `count` reachable values in a row.
  void check_dense(std::string_view name, std::int64_t count) const {
    check_memory(name);
    if (size() != count) {
      fail(name, " must hold ", count, " values, but has extents ", shape());
    }
    if (!is_dense()) fail(name, " must be contiguous with its last index fastest");
  }
};

}  // namespace heddle::detail
