// The threads that work on one matrix: some lanes of a warp, or a block.
#pragma once

#include <concepts>

#include <heddle/blas/detail/loops.hpp>
#include <heddle/simt/block.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

namespace simt = heddle::experimental::simt;

/// An aligned group of lanes, whose width is a power of two.
template <simt::Block B>
class Group {
 public:
  HEDDLE_SIMT Group(const B& block, int width) : block_(block), width_(width) {}
  HEDDLE_SIMT explicit Group(const B& block) : Group(block, block.warp_size()) {}

  HEDDLE_SIMT int rank() const { return block_.thread() & (width_ - 1); }
  HEDDLE_SIMT int size() const { return width_; }
  HEDDLE_SIMT void barrier() const { block_.sync_group(width_); }

  /// Its place among the block's groups, and their number.
  HEDDLE_SIMT int index() const { return block_.thread() / width_; }
  HEDDLE_SIMT int count() const { return block_.threads() / width_; }

  /// As a team of warps, it has one.
  HEDDLE_SIMT const Group& lanes() const { return *this; }
  HEDDLE_SIMT static int warp() { return 0; }
  HEDDLE_SIMT static int warps() { return 1; }

  /// What the lane at rank() ^ mask gives.
  template <Scalar S>
  HEDDLE_SIMT S swap(const S& x, int mask) const {
    if constexpr (ComplexEntry<S>) {
      const RealOf<S> re = swap(x.re, mask);
      return S(re, swap(x.im, mask));
    } else {
      return block_.shuffle_xor_in_group(x, mask, width_);
    }
  }

  template <Scalar S>
  HEDDLE_SIMT S sum(S x) const {
    for (int mask = width_ / 2; mask > 0; mask /= 2) x = x + swap(x, mask);
    return x;
  }

  /// A sum that is a barrier too.
  template <Scalar S>
  HEDDLE_SIMT S total(const S& x) const {
    const S all = sum(x);
    barrier();
    return all;
  }

 private:
  const B& block_;
  int width_;
};

inline constexpr int most_warps = 32;

/// The shared memory that a Cta takes.
inline constexpr int cta_bytes = simt::shared_bytes<double>(2 * most_warps);

/// A block of whole warps.
template <simt::Block B>
class Cta {
 public:
  HEDDLE_SIMT explicit Cta(B& block)
      : block_(block), partials_(block.template shared<double>(2 * most_warps)) {}
  Cta(const Cta&) = delete;
  Cta& operator=(const Cta&) = delete;

  HEDDLE_SIMT int rank() const { return block_.thread(); }
  HEDDLE_SIMT int size() const { return block_.threads(); }
  HEDDLE_SIMT void barrier() const { block_.sync(); }

  HEDDLE_SIMT Group<B> lanes() const { return Group<B>(block_); }
  HEDDLE_SIMT int warp() const { return block_.warp(); }
  HEDDLE_SIMT int warps() const { return size() / block_.warp_size(); }

  template <Scalar S>
  HEDDLE_SIMT S sum(const S& x) const {
    if constexpr (ComplexEntry<S>) {
      const RealOf<S> re = sum(x.re);
      return S(re, sum(x.im));
    } else {
      return reduce(x, [](S a, S b) { return a + b; });
    }
  }

  template <Scalar S>
  HEDDLE_SIMT S total(const S& x) const {
    return sum(x);
  }

  template <Real T>
  HEDDLE_SIMT T most(T x) const {
    return reduce(x, [](T a, T b) { return a < b ? b : a; });
  }

 private:
  /// Two sets of partial results take turns, so that one barrier is enough.
  template <Real T, std::invocable<T, T> Join>
  HEDDLE_SIMT T reduce(T x, const Join& join) const {
    for (int mask = block_.warp_size() / 2; mask > 0; mask /= 2)
      x = join(x, block_.shuffle_xor(x, mask));
    turn_ = most_warps - turn_;
    if (block_.lane() == 0) partials_.store(turn_ + warp(), x);
    barrier();
    x = static_cast<T>(partials_.load(turn_));
    for (int w = 1; w < warps(); ++w) x = join(x, static_cast<T>(partials_.load(turn_ + w)));
    return x;
  }

  const B& block_;
  simt::Shared<B, double> partials_;
  mutable int turn_ = 0;
};

/// A group of this width, or if that is more than a warp the whole block.
template <simt::Block B>
class GroupOrCta {
 public:
  HEDDLE_SIMT GroupOrCta(B& block, int width)
      : group_(block, width), cta_(block), whole_(width > block.warp_size()) {}

  HEDDLE_SIMT int rank() const { return group_.rank(); }
  HEDDLE_SIMT int size() const { return group_.size(); }
  HEDDLE_SIMT void barrier() const { whole_ ? cta_.barrier() : group_.barrier(); }

  template <Scalar S>
  HEDDLE_SIMT S sum(const S& x) const {
    return whole_ ? cta_.sum(x) : group_.sum(x);
  }

 private:
  Group<B> group_;
  Cta<B> cta_;
  bool whole_;
};

/// A Group that is a whole warp, or a Cta.
template <class T>
concept Warps = Team<T> && requires(const T& team) {
  team.lanes().swap(1.0, team.warp() + team.warps());
  team.total(1.0);
};

/// The next array of shared memory, for code that takes pointers.
template <Scalar S, simt::Block B>
HEDDLE_SIMT S* shared_array(B& block, int count) {
  return reinterpret_cast<S*>(block.template shared<RealOf<S>>(parts<S> * count).pointer());
}

template <Scalar S>
constexpr int array_bytes(int count) {
  return simt::shared_bytes<RealOf<S>>(parts<S> * count);
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
