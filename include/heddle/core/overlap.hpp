// Whether two strided arrays share memory. Blocks of one matrix, which interleave, do not.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <heddle/core/error.hpp>

namespace heddle::detail {

/// As an ArrayRef is.
template <class A>
concept StridedArray = requires(const A& a) {
  { a.rank* a.extent[0] * a.stride[0] } -> std::convertible_to<std::int64_t>;
  sizeof(*a.data);
};

/// The sums of 0 to `most` steps along each of some axes.
template <std::size_t Axes>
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

  std::array<Axis, Axes + 1> axes_{};  ///< the longest step first
  int count_ = 0;
};

/// The addresses of an array's lowest and highest byte. An empty one ends before it starts.
struct Bytes {
  std::intptr_t first, last;

  bool meet(const Bytes& other) const {
    return std::max(first, other.first) <= std::min(last, other.last);
  }
};

template <StridedArray A>
Bytes bytes_of(const A& a) {
  std::int64_t first = 0, last = 0;
  bool empty = a.rank == 0;
  for (int r = 0; r < a.rank; ++r) {
    (a.stride[r] < 0 ? first : last) += (a.extent[r] - 1) * a.stride[r];
    empty |= a.extent[r] == 0;
  }
  const auto start = reinterpret_cast<std::intptr_t>(a.data);
  constexpr std::int64_t size = sizeof(*a.data);
  return empty ? Bytes{start, start - 1}
               : Bytes{start + first * size, start + (last + 1) * size - 1};
}

template <StridedArray A, StridedArray B>
bool overlap(const A& a, const B& b) {
  const Bytes in_a = bytes_of(a), in_b = bytes_of(b);
  if (!in_a.meet(in_b)) return false;
  // A byte of both lies some steps after a's first, and some steps before b's last.
  constexpr std::int64_t size_a = sizeof(*a.data), size_b = sizeof(*b.data);
  Lattice<1 + (sizeof(a.stride) + sizeof(b.stride)) / sizeof(a.stride[0])> steps;
  steps.add(1, size_a - 1 + size_b - 1);
  for (int r = 0; r < a.rank; ++r) steps.add(std::abs(a.stride[r]) * size_a, a.extent[r] - 1);
  for (int r = 0; r < b.rank; ++r) steps.add(std::abs(b.stride[r]) * size_b, b.extent[r] - 1);
  return steps.holds(in_b.last - in_a.first);
}

template <StridedArray A, StridedArray B>
void check_apart(std::string_view name, const A& output, std::string_view other_name,
                 const B& other) {
  if (overlap(output, other)) fail(name, " must not share its memory with ", other_name);
}

}  // namespace heddle::detail
