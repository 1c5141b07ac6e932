// The workspace of a host space's threads.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include <heddle/sem/detail/strided_field.hpp>

namespace heddle::sem::detail {

/// An array for each thread, on cache lines of its own. It starts as zeros, which keeps slow
/// denormal numbers out of any padding.
template <ExecutionSpace Space, std::regular T>
class PerWorker {
 public:
  PerWorker(const Space& space, std::int64_t size)
      : workers_(space.concurrency()),
        stride_(heddle::detail::round_up(size, 32)),
        all_("heddle::sem workspace", workers_ * stride_) {}

  std::int64_t workers() const { return workers_; }
  std::span<T> operator[](std::int64_t worker) const {
    return {all_.data() + worker * stride_, static_cast<std::size_t>(stride_)};
  }

 private:
  std::int64_t workers_;
  std::int64_t stride_;
  Array<Space, T> all_;
};

}  // namespace heddle::sem::detail
