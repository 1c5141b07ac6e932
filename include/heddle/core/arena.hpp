// The bump allocator of every workspace. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <stdexcept>

#include <heddle/core/integers.hpp>

namespace heddle::detail {

/// Hands out arrays that start on cache lines. What is taken from a copy is free again when that
/// copy ends, so a routine takes its arena by value.
class Arena {
 public:
  /// `memory` starts on a cache line.
  Arena(void* memory, std::int64_t bytes)
      : memory_(static_cast<std::byte*>(memory)), capacity_(bytes) {}

  /// A dry arena has no memory. It raises `peak` to the most bytes that are ever in use.
  explicit Arena(std::int64_t& peak) : peak_(&peak) {}

  bool is_dry() const { return peak_ != nullptr; }

  /// Uninitialised. A dry arena's array is not null, but must not be touched.
  template <std::destructible U>
  U* take(std::int64_t count) {
    const std::int64_t start = used_;
    used_ += round_up(count * std::int64_t{sizeof(U)}, 64);
    if (is_dry()) {
      *peak_ = std::max(*peak_, used_);
      return reinterpret_cast<U*>(nowhere);
    }
    if (used_ > capacity_) overrun();
    return reinterpret_cast<U*>(memory_ + start);
  }

  std::int64_t bytes_left() const { return capacity_ - used_; }

  /// One of so many equal parts of what is left.
  Arena part(int which, int parts) const {
    const std::int64_t each = bytes_left() / 64 / parts * 64;
    return {memory_ + used_ + which * each, each};
  }

 private:
  [[noreturn, gnu::cold]] static void overrun() {
    throw std::logic_error("Heddle has misjudged its workspace; please report the sizes");
  }

  alignas(128) static inline std::byte nowhere[128];

  std::byte* memory_ = nullptr;
  std::int64_t capacity_ = 0, used_ = 0;
  std::int64_t* peak_ = nullptr;
};

}  // namespace heddle::detail
