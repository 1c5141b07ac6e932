// Where the blocks of an adaptive grid lie, and which rank has each.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/flow/block.hpp>

namespace heddle::flow {

/// An axis has at most 2^max_level blocks.
inline constexpr int max_level = 18;

/// A box that is cut into root blocks.
struct Domain {
  BlockShape block;
  Triple<double> lower = {0, 0, 0}, upper = {1, 1, 1};
  Triple<int> roots = {1, 1, 1};
  Triple<bool> periodic = {false, false, false};
  /// Whether refinement halves the flat axes too, as in restart files before version 3.
  bool halves_flat_axes = false;

  bool halves(int axis) const { return halves_flat_axes || !block.flat[axis]; }
  Triple<bool> halved() const { return {halves(0), halves(1), halves(2)}; }
  int children() const { return 1 << (halves(0) + halves(1) + halves(2)); }
  /// The blocks that a level has along an axis.
  int count(int axis, int level) const { return roots[axis] << (halves(axis) ? level : 0); }

  bool operator==(const Domain&) const = default;
};

/// One of the blocks of a level.
struct Leaf {
  int level;
  Triple<int> at;

  /// `halved` is the domain's.
  Leaf parent(const Triple<bool>& halved = {true, true, true}) const {
    return {level - 1, {at[0] >> int{halved[0]}, at[1] >> int{halved[1]}, at[2] >> int{halved[2]}}};
  }

  /// The bits of the number are its sides along the axes that are halved.
  Leaf child(int n, const Triple<bool>& halved = {true, true, true}) const {
    Leaf finer{level + 1, at};
    for (int d = 0; d < 3; ++d) {
      if (!halved[d]) continue;
      finer.at[d] = 2 * at[d] + n % 2;
      n /= 2;
    }
    return finer;
  }

  bool operator==(const Leaf&) const = default;
};

inline Placement placement(const Domain& domain, const Leaf& leaf) {
  Placement place{};
  for (int d = 0; d < 3; ++d) {
    const double width = (domain.upper[d] - domain.lower[d]) / domain.count(d, leaf.level);
    place.origin[d] = std::fma(leaf.at[d], width, domain.lower[d]);
    place.spacing[d] = width / domain.block.cells[d];
  }
  return place;
}

/// All leaves of all ranks, at about 60 bytes each. A rank has a run of them, as its blocks in that
/// order. Leaves that touch, even at a corner, must differ by at most one level.
class Octree {
 public:
  /// Rank r has the leaves from first[r] to first[r + 1]. Without `first`, one rank has all.
  Octree(const Domain& domain, std::vector<Leaf> leaves, std::vector<int> first = {})
      : domain_(domain), leaves_(std::move(leaves)), first_(std::move(first)) {
    using detail::fail;
    detail::checked(domain.block);
    if (leaves_.size() > max_blocks)
      fail("an octree may have ", max_blocks, " leaves, but has ", leaves_.size());
    if (first_.empty()) first_ = {0, size()};
    if (first_[0] != 0 || first_.back() != size() || !std::ranges::is_sorted(first_))
      fail("first must rise from 0 to the number of leaves, ", size());
    for (int d = 0; d < 3; ++d) {
      if (!(domain.lower[d] < domain.upper[d]) || domain.roots[d] < 1)
        fail("a domain needs lower < upper and at least one root, but lacks that along axis ", d);
    }
    index_.reserve(leaves_.size());
    for (int n = 0; n < size(); ++n) {
      if (!holds(leaves_[n]))
        fail("leaf ", n, " is outside the domain, or finer than 2^", max_level,
             " blocks along an axis");
      if (!index_.emplace(key(leaves_[n]), n).second) fail("leaf ", n, " is listed twice");
    }
    check_cover();
  }

  const Domain& domain() const { return domain_; }
  const std::vector<Leaf>& leaves() const { return leaves_; }
  int size() const { return static_cast<int>(leaves_.size()); }
  int ranks() const { return static_cast<int>(first_.size()) - 1; }
  int first(int rank) const { return first_.at(rank); }
  int owner(int leaf) const {
    return static_cast<int>(std::ranges::upper_bound(first_, leaf) - first_.begin()) - 1;
  }

  Placement placement(int leaf) const { return flow::placement(domain_, leaves_.at(leaf)); }

  /// For the rank's Grid.
  std::vector<Placement> placements(int rank = 0) const {
    std::vector<Placement> all;
    for (int n = first(rank); n < first(rank + 1); ++n) all.push_back(placement(n));
    return all;
  }

  std::optional<int> find(const Leaf& leaf) const {
    const auto found = holds(leaf) ? index_.find(key(leaf)) : index_.end();
    return found == index_.end() ? std::nullopt : std::optional(found->second);
  }

  /// The leaf that holds a point, or the nearest one.
  int locate(const Triple<double>& point) const {
    for (Leaf leaf{0, {}};; ++leaf.level) {
      for (int d = 0; d < 3; ++d) {
        const double share = (point[d] - domain_.lower[d]) / (domain_.upper[d] - domain_.lower[d]);
        const double count = domain_.count(d, leaf.level);
        leaf.at[d] = static_cast<int>(std::fmin(std::fmax(share * count, 0.0), count - 1));
      }
      if (const auto found = find(leaf)) return *found;
    }
  }

 private:
  static std::uint64_t key(const Leaf& leaf) {
    std::uint64_t bits = leaf.level;
    for (const int at : leaf.at.at) bits = bits << max_level | at;
    return bits;
  }

  bool holds(const Leaf& leaf) const {
    for (int d = 0; d < 3; ++d) {
      if (leaf.level < 0 || leaf.level > max_level ||
          domain_.roots[d] > 1 << (max_level - (domain_.halves(d) ? leaf.level : 0)) ||
          leaf.at[d] < 0 || leaf.at[d] >= domain_.count(d, leaf.level))
        return false;
    }
    return true;
  }

  void check_cover() const {
    std::int64_t counts[max_level + 1]{};
    for (const Leaf& leaf : leaves_) {
      ++counts[leaf.level];
      const Triple<bool> halved = domain_.halved();
      for (Leaf above = leaf.parent(halved); above.level >= 0; above = above.parent(halved)) {
        if (find(above)) detail::fail("leaf ", &leaf - leaves_.data(), " lies within another");
      }
    }
    for (int level = max_level; level > 0; --level)
      counts[level - 1] += counts[level] / domain_.children();
    if (static_cast<double>(counts[0]) !=
        1.0 * domain_.roots[0] * domain_.roots[1] * domain_.roots[2])
      detail::fail("the leaves must cover the domain, but leave a gap");
  }

  Domain domain_;
  std::vector<Leaf> leaves_;
  std::vector<int> first_;
  std::unordered_map<std::uint64_t, int> index_;
};

/// Collective. From an item for each of this rank's blocks to one for each leaf, on every rank. An
/// item is made of doubles alone.
template <comm::Communicator Comm, std::semiregular Item>
  requires(std::is_trivially_copyable_v<Item> && sizeof(Item) % sizeof(double) == 0)
std::vector<Item> gather(const Comm& comm, const Octree& tree, const std::vector<Item>& own) {
  constexpr std::size_t bytes = sizeof(Item), each = bytes / sizeof(double);
  const int first = tree.first(comm.rank());
  if (std::ssize(own) != tree.first(comm.rank() + 1) - first)
    detail::fail("own must have an item for each of ", tree.first(comm.rank() + 1) - first,
                 " blocks, but has ", own.size());
  std::vector<double> numbers(each * tree.size());
  if (!own.empty()) std::memcpy(&numbers[each * first], own.data(), own.size() * sizeof(Item));
  comm.all_reduce(numbers, comm::Op::add);
  std::vector<Item> all(tree.size());
  std::memcpy(static_cast<void*>(all.data()), numbers.data(), all.size() * sizeof(Item));
  return all;
}

}  // namespace heddle::flow
