// What a simulation asks of the owner of its octree, and the one that never adapts.
#pragma once

#include <heddle/flow/octree.hpp>

namespace heddle::flow {

enum class Wish { coarsen = -1, keep = 0, refine = 1 };

/// It starts with every root refined some times, or with saved leaves. heddle::p4est has one that
/// adapts.
template <class F>
concept Forest = comm::Communicator<typename F::Comm> &&
                 std::constructible_from<F, typename F::Comm, Domain, int> &&
                 std::constructible_from<F, typename F::Comm, Octree> && requires(const F& forest) {
                   { forest.tree() } -> std::same_as<const Octree&>;
                 };

template <class F>
concept AdaptiveForest = Forest<F> && requires(F forest, std::vector<Wish> wishes) {
  { forest.adapt(wishes) } -> std::same_as<bool>;
};

namespace detail {

inline double uniform_size(const Domain& domain, int level) {
  return std::pow(domain.children(), level) * domain.roots[0] * domain.roots[1] * domain.roots[2];
}

inline void check_size(double leaves) {
  if (leaves > max_blocks) fail("a forest may have ", max_blocks, " leaves, not ", leaves);
}

/// Each rank gets an equal run of them.
inline Octree shared(const Domain& domain, std::vector<Leaf> leaves, int ranks) {
  std::vector<int> first(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank)
    first[rank] = static_cast<int>(std::ssize(leaves) * rank / ranks);
  return {domain, std::move(leaves), std::move(first)};
}

/// Along a Morton curve, through the roots and then through each.
inline Octree uniform_tree(const Domain& domain, int level, int ranks = 1) {
  for (int d = 0; d < 3; ++d) {
    if (level < 0 || level > max_level || domain.roots[d] < 1 ||
        domain.roots[d] > 1 << (max_level - (domain.halves(d) ? level : 0)))
      fail("a forest has from 1 to 2^", max_level, " blocks along each axis");
  }
  check_size(uniform_size(domain, level));
  std::vector<Leaf> leaves(BlockShape{domain.roots}.size());
  for (int n = 0; n < std::ssize(leaves); ++n) leaves[n] = {0, BlockShape{domain.roots}.cell(n)};
  std::ranges::sort(leaves, {}, [](const Leaf& root) {
    std::uint64_t key = 0;
    for (int bit = 0; bit < 3 * max_level; ++bit)
      key |= static_cast<std::uint64_t>(root.at[bit % 3] >> bit / 3 & 1) << bit;
    return key;
  });
  for (; level > 0; --level) {
    std::vector<Leaf> finer;
    for (const Leaf& leaf : leaves) {
      for (int n = 0; n < domain.children(); ++n) finer.push_back(leaf.child(n, domain.halved()));
    }
    leaves = std::move(finer);
  }
  return shared(domain, std::move(leaves), ranks);
}

}  // namespace detail

/// It keeps the leaves that it starts with, and needs no outside library.
template <comm::Communicator C = comm::SingleProcess>
class FixedForest {
 public:
  using Comm = C;

  FixedForest(const Comm& comm, const Domain& domain, int level = 0)
      : tree_(detail::uniform_tree(domain, level, comm.size())) {}
  FixedForest(const Comm& comm, const Octree& saved)
      : tree_(detail::shared(saved.domain(), saved.leaves(), comm.size())) {}

  const Octree& tree() const { return tree_; }

 private:
  Octree tree_;
};

}  // namespace heddle::flow
