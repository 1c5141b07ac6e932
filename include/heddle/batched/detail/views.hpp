// From views to plain data, with every check. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <heddle/batched/lapack/tasks.hpp>
#include <heddle/batched/options.hpp>
#include <heddle/core/array_ref.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

using heddle::detail::ArrayRef;
using heddle::detail::fail;

inline constexpr Index longest_side = 1 << 26;

template <GivenScalar S>
using RealFor = RealOf<EntryFor<S>>;

/// What the routines take a view's values for.
template <std::destructible U>
using Plain = typename std::conditional_t<std::is_class_v<U>, LaidOut<std::remove_const_t<U>>,
                                          std::remove_const<U>>::type;

/// A call's views, by name.
class Arguments {
 public:
  /// Throws if it shares memory with an earlier one, and either is written. With `in_place`, a
  /// result may start where an input does, with the same strides.
  template <std::destructible U>
  void add(const char* name, const ArrayRef<U>& view, bool in_place = false) {
    if (view.rank == 0) return;
    Noted& next = all_.at(count_++);
    next.name = name;
    next.written = !std::is_const_v<U>;
    next.data = reinterpret_cast<const char*>(view.data);
    next.rank = view.rank + 1;
    next.extent[0] = sizeof(U);
    next.stride[0] = 1;
    for (int r = 0; r < view.rank; ++r) {
      next.extent[r + 1] = view.extent[r];
      next.stride[r + 1] = view.stride[r] * Index{sizeof(U)};
    }
    next.bytes = heddle::detail::bytes_of(view);
    for (const Noted& other : std::span(all_).first(count_ - 1)) {
      if (other.bytes.meet(next.bytes)) compare(next, other, in_place);
    }
  }

 private:
  /// As bytes.
  struct Noted {
    const char* name;
    bool written;
    const char* data;
    heddle::detail::Bytes bytes;
    int rank;
    std::array<Index, ArrayRef<char>::max_rank + 1> extent, stride;
  };

  [[gnu::noinline]] static void compare(const Noted& next, const Noted& other, bool in_place) {
    const bool replaces =
        in_place && !other.written && other.data == next.data && other.rank == next.rank &&
        std::equal(&next.stride[0], &next.stride[next.rank - 1] + 1, &other.stride[0]);
    if (next.written && !replaces) heddle::detail::check_apart(next.name, next, other.name, other);
    if (other.written && !next.written)
      heddle::detail::check_apart(other.name, other, next.name, next);
  }

  std::array<Noted, 6> all_;
  std::size_t count_ = 0;
};

/// One matrix x(i, j), or a batch x(b, i, j). A call's first matrices set it for its other views.
struct Shape {
  Index batch, m, n;
  bool single = false;

  int shorter() const { return static_cast<int>(std::min(m, n)); }
  int longer() const { return static_cast<int>(std::max(m, n)); }

  const Shape& checked(const char* name) const {
    if (std::min({batch, m, n}) < 0 || std::max(m, n) > longest_side) {
      fail(name, " must have sides from 0 to ", longest_side, " and a batch of 0 or more, but is ",
           m, " x ", n, " in a batch of ", batch);
    }
    return *this;
  }

  void check_square(const char* name) const {
    if (m != n) fail(name, " must be square, but is ", m, " x ", n);
  }

  /// Throws unless the view holds a matrix or a vector of these extents for each of the batch.
  template <std::destructible U>
  auto batch_of(const char* name, const ArrayRef<U>& view,
                std::initializer_list<Index> each) const {
    view.check_memory(name);
    const int skip = !single, rank = static_cast<int>(each.size());
    if (view.rank != skip + rank || (skip && view.extent[0] != batch) ||
        !std::equal(each.begin(), each.end(), view.extent.begin() + skip)) {
      fail(name, " must have extents (", single ? "" : std::to_string(batch) + ", ",
           heddle::detail::join(each), "), but has ", view.shape());
    }
    using E = Plain<U>;
    return StridedBatch<E>{reinterpret_cast<E*>(const_cast<std::remove_const_t<U>*>(view.data)),
                           skip * view.stride[0], view.stride[skip],
                           rank == 2 ? view.stride[skip + 1] : 0};
  }

  /// Throws unless the view holds one value for each matrix, even if there is a single one.
  template <std::destructible U>
  StridedBatch<Plain<U>> per_matrix(const char* name, const ArrayRef<U>& view) const {
    view.check_memory(name);
    if (view.rank != 1 || view.extent[0] != batch)
      fail(name, " must have extents (", batch, "), but has ", view.shape());
    return {reinterpret_cast<Plain<U>*>(view.data), view.stride[0]};
  }
};

template <std::destructible U>
Shape shape_of(const char* name, const ArrayRef<U>& view) {
  view.check_memory(name);
  if (view.rank != 2 && view.rank != 3) {
    fail(name, " must be a matrix or a batch of them, but has extents ", view.shape());
  }
  const Shape shape{view.rank == 3 ? view.extent[0] : 1, view.extent[view.rank - 2],
                    view.extent[view.rank - 1], view.rank == 2};
  return shape.checked(name);
}

/// How many eigenpairs of n the options ask for.
inline Index pairs_wanted(const EighOptions& options, Index n) {
  if (options.first < 0 || options.first > n)
    fail("first must be from 0 to ", n, ", but is ", options.first);
  const Index rest = n - options.first, count = options.count.value_or(rest);
  if (count < 0 || count > rest) fail("count must be from 0 to ", rest, ", but is ", count);
  return count;
}

/// The columns of U, and the rows of Vh.
inline std::array<Index, 2> factor_sizes(Factors factors, Index m, Index n) {
  const Index k = factors == Factors::none ? 0 : std::min(m, n);
  return {factors == Factors::full ? m : k, factors == Factors::full ? n : k};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
