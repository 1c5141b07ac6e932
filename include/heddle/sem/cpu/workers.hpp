// Shares elements out among the threads of a host space.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>

#include <heddle/sem/detail/strided_field.hpp>

namespace heddle::sem::detail {

/// Calls work(first, end, worker) on every thread, with even shares that start at multiples of
/// `grain`.
template <ExecutionSpace Space, std::invocable<std::int64_t, std::int64_t, std::int64_t> Work>
void share_elements(const Space& space, std::int64_t most_workers, std::int64_t elements,
                    std::int64_t grain, const Work& work) {
  const std::int64_t grains = (elements + grain - 1) / grain;
  const std::int64_t workers = std::min(most_workers, grains);
  launch("heddle::simd", space, workers, [=](std::int64_t w) {
    work(grains * w / workers * grain, std::min(elements, grains * (w + 1) / workers * grain), w);
  });
}

/// An array for each thread, on cache lines of its own. It starts as zeros, which keeps slow
/// denormal numbers out of any padding.
template <ExecutionSpace Space, std::regular T>
class PerWorker {
 public:
  PerWorker(const Space& space, std::int64_t size)
      : workers_(space.concurrency()),
        stride_((size + 31) / 32 * 32),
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
