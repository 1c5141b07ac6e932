// An octree that p4est refines, balances and partitions. Link heddle::p4est.
#pragma once

#include <p8est_extended.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>
#include <heddle/flow/forest.hpp>

#ifndef P4EST_ENABLE_MPI
#error "Heddle: this p4est was built without MPI"
#endif

namespace heddle::p4est {

using flow::Wish;

/// Every call is collective. The leaves do not depend on the number of ranks, and each rank gets an
/// equal share of them, along a Morton curve.
///
/// A plane or a line is the lowest layer of p4est's octree. The octants above that layer hold no
/// cells, and the balance never refines them.
class Forest {
 public:
  using Comm = mpi::Communicator;

  /// With every root refined `level` times.
  Forest(const Comm& comm, const flow::Domain& domain, int level = 0)
      : Forest(comm, flow::detail::uniform_tree(domain, level)) {}

  /// With the leaves that an earlier forest had, on whatever ranks.
  Forest(const Comm& comm, const flow::Octree& saved)
      : comm_(comm.duplicate()),
        domain_(saved.domain()),
        connectivity_(connect(domain_), p8est_connectivity_destroy),
        forest_(p8est_new_ext(comm_.get(), connectivity_.get(), 0, 0, 1, 0, nullptr, nullptr),
                p8est_destroy),
        tree_(saved) {
    for (int level = std::ranges::max(saved.leaves(), {}, &flow::Leaf::level).level; level > 0;
         --level) {
      refine([&](const Octant& leaf) { return leaf && !saved.find(*leaf); });
      p8est_partition(forest_.get(), 0, nullptr);
    }
    tree_ = publish();
    if (tree_.leaves() != saved.leaves())
      heddle::detail::fail("the saved leaves must be in p4est's order");
  }

  const flow::Octree& tree() const { return tree_; }

  /// Takes a wish for each of this rank's blocks. Siblings merge if all wish it, and leaves
  /// are refined where the 2:1 balance needs it. Returns whether the leaves have changed.
  bool adapt(const std::vector<Wish>& own) {
    std::vector<double> numbers(own.size());
    std::ranges::transform(own, numbers.begin(), [](Wish wish) { return static_cast<int>(wish); });
    numbers = flow::gather(comm_, tree_, numbers);
    if (std::ranges::count(numbers, 0.0) == tree_.size()) return false;
    const auto wishes = [&](const flow::Leaf& leaf, Wish wish) {
      const auto found = tree_.find(leaf);
      return found && numbers[*found] == static_cast<int>(wish);
    };

    p8est_partition(forest_.get(), 1, nullptr);  // siblings merge only within a rank
    ask([&](const Octant& leaf) { return !leaf || wishes(*leaf, Wish::coarsen); });
    p8est_coarsen(
        forest_.get(), 0,
        [](p8est_t* forest, p4est_topidx_t root, p8est_quadrant_t** family) -> int {
          return std::all_of(family, family + 8,
                             [=](p8est_quadrant_t* one) { return answer(forest, root, one); });
        },
        nullptr);
    const int widest = std::ranges::max(domain_.roots.at);
    refine([&](const Octant& leaf) {
      return leaf && wishes(*leaf, Wish::refine) &&
             widest << (leaf->level + 1) <= 1 << flow::max_level;
    });
    p8est_balance(forest_.get(), P8EST_CONNECT_FULL, nullptr);
    p8est_partition(forest_.get(), 0, nullptr);
    return std::exchange(tree_, publish()).leaves() != tree_.leaves();
  }

 private:
  /// Empty above the lowest layer.
  using Octant = std::optional<flow::Leaf>;
  using Question = std::function<bool(const Octant&)>;

  static p8est_connectivity_t* connect(const flow::Domain& d) {
    if (p4est_package_id < 0) p4est_init(nullptr, SC_LP_ERROR);
    const auto wraps = [&](int axis) { return d.periodic[axis] && d.halves(axis); };
    return p8est_connectivity_new_brick(d.roots[0], d.roots[1], d.roots[2], wraps(0), wraps(1),
                                        wraps(2));
  }

  Octant leaf_of(p4est_topidx_t root, const p8est_quadrant_t& one) const {
    const double* const corner =
        connectivity_->vertices + 3 * connectivity_->tree_to_vertex[8 * root];
    flow::Leaf leaf{one.level, {one.x, one.y, one.z}};
    for (int d = 0; d < 3; ++d) {
      if (!domain_.halves(d) && leaf.at[d] > 0) return std::nullopt;
      leaf.at[d] = (static_cast<int>(corner[d]) << (domain_.halves(d) ? leaf.level : 0)) +
                   (leaf.at[d] >> (P8EST_MAXLEVEL - leaf.level));
    }
    return leaf;
  }

  /// Sets what p4est's next callbacks `answer`.
  void ask(const Question& question) {
    question_ = question;
    forest_->user_pointer = this;
  }

  static int answer(p8est_t* forest, p4est_topidx_t root, p8est_quadrant_t* one) {
    const auto& self = *static_cast<const Forest*>(forest->user_pointer);
    return self.question_(self.leaf_of(root, *one));
  }

  void refine(const Question& question) {
    ask(question);
    p8est_refine(forest_.get(), 0, answer, nullptr);
  }

  flow::Octree publish() const {
    std::vector<flow::Leaf> own;
    for (p4est_topidx_t root = forest_->first_local_tree; root <= forest_->last_local_tree;
         ++root) {
      sc_array_t& quadrants = p8est_tree_array_index(forest_->trees, root)->quadrants;
      for (std::size_t n = 0; n < quadrants.elem_count; ++n) {
        if (const Octant leaf = leaf_of(root, *p8est_quadrant_array_index(&quadrants, n)))
          own.push_back(*leaf);
      }
    }
    std::vector<double> sizes(comm_.size());
    sizes[comm_.rank()] = static_cast<double>(own.size());
    comm_.all_reduce(sizes, comm::Op::add);
    flow::detail::check_size(std::accumulate(sizes.begin(), sizes.end(), 0.0));
    static_assert(sizeof(flow::Leaf) == 4 * sizeof(int));
    std::vector<int> starts{0}, counts;
    for (const double size : sizes) {
      counts.push_back(4 * static_cast<int>(size));
      starts.push_back(starts.back() + counts.back());
    }
    std::vector<flow::Leaf> leaves(starts.back() / 4);
    mpi::detail::succeed(MPI_Allgatherv(own.data(), counts[comm_.rank()], MPI_INT, leaves.data(),
                                        counts.data(), starts.data(), MPI_INT, comm_.get()),
                         "gather the leaves");
    return flow::detail::shared(domain_, std::move(leaves), comm_.size());
  }

  mpi::Communicator comm_;
  flow::Domain domain_;
  std::unique_ptr<p8est_connectivity_t, decltype(&p8est_connectivity_destroy)> connectivity_;
  std::unique_ptr<p8est_t, decltype(&p8est_destroy)> forest_;
  flow::Octree tree_;
  Question question_;
};

}  // namespace heddle::p4est
