// Whether two strided arrays share memory. Blocks of one matrix, which interleave, do not.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <heddle/core/error.hpp>

namespace heddle::detail {

/// As a ViewRef is. Its strides are not negative.
template <class A>
concept StridedArray = requires(const A& a) {
  { a.rank* a.extent[0] * a.stride[0] } -> std::convertible_to<std::int64_t>;
  sizeof(*a.data);
};

/// The sums of 0 to `most` steps along each of some axes.
class Lattice {
 public:
  void add(std::int64_t step, std::int64_t most) {
    if (step == 0 || most == 0) return;
    int at = 0;
    while (at < count_ && axes_[at].step > step) ++at;
    if (at < count_ && axes_[at].step == step) {
      axes_[at].most += most;
      return;
    }
    std::copy_backward(&axes_[at], &axes_[count_], &axes_[count_ + 1]);
    axes_[at] = {step, most};
    ++count_;
  }

  bool holds(std::int64_t sum, int first = 0) const {
    if (first == count_) return sum == 0;
    std::int64_t rest = 0;
    for (int at = first + 1; at < count_; ++at) rest += axes_[at].step * axes_[at].most;
    const auto [step, most] = axes_[first];
    for (std::int64_t n = std::min(most, sum / step); n >= 0 && sum - n * step <= rest; --n) {
      if (holds(sum - n * step, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Axis {
    std::int64_t step, most;
  };

  std::array<Axis, 14> axes_{};  ///< the longest step first
  int count_ = 0;
};

/// The address of its last byte, or one before its first if it is empty.
template <StridedArray A>
std::intptr_t last_byte(const A& a) {
  std::int64_t last = 0;
  bool empty = a.rank == 0;
  for (int r = 0; r < a.rank; ++r) {
    last += (a.extent[r] - 1) * a.stride[r];
    empty |= a.extent[r] == 0;
  }
  return reinterpret_cast<std::intptr_t>(a.data) +
         (empty ? 0 : last + 1) * std::int64_t{sizeof(*a.data)} - 1;
}

template <StridedArray A, StridedArray B>
bool overlap(const A& a, const B& b) {
  const auto first_a = reinterpret_cast<std::intptr_t>(a.data),
             first_b = reinterpret_cast<std::intptr_t>(b.data);
  const std::intptr_t last_b = last_byte(b);
  if (std::max(first_a, first_b) > std::min(last_byte(a), last_b)) return false;
  // A byte of both lies some steps after a's first, and some steps before b's last.
  constexpr std::int64_t size_a = sizeof(*a.data), size_b = sizeof(*b.data);
  Lattice steps;
  steps.add(1, size_a - 1 + size_b - 1);
  for (int r = 0; r < a.rank; ++r) steps.add(a.stride[r] * size_a, a.extent[r] - 1);
  for (int r = 0; r < b.rank; ++r) steps.add(b.stride[r] * size_b, b.extent[r] - 1);
  return steps.holds(last_b - first_a);
}

template <StridedArray A, StridedArray B>
void check_apart(std::string_view name, const A& output, std::string_view other_name,
                 const B& other) {
  if (overlap(output, other)) fail(name, " must not share its memory with ", other_name);
}

}  // namespace heddle::detail
