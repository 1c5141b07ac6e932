// An octree that p4est refines, balances and partitions. Link heddle::p4est.
#pragma once

#include <p8est_extended.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>
#include <heddle/flow/octree.hpp>

#ifndef P4EST_ENABLE_MPI
#error "Heddle: this p4est was built without MPI"
#endif

namespace heddle::p4est {

enum class Wish { coarsen = -1, keep = 0, refine = 1 };

/// Every call is collective. The leaves do not depend on the number of ranks, and each rank gets an
/// equal share of them, along a Morton curve.
class Forest {
 public:
  /// With every root refined `level` times.
  Forest(const mpi::Communicator& comm, const flow::Domain& domain, int level = 0)
      : comm_(comm.duplicate()),
        domain_(checked(domain, level)),
        connectivity_(connect(domain), p8est_connectivity_destroy),
        forest_(p8est_new_ext(comm_.get(), connectivity_.get(), 0, level, 1, 0, nullptr, nullptr),
                p8est_destroy),
        tree_(publish()) {}

  /// With the leaves that an earlier forest had, on whatever ranks.
  Forest(const mpi::Communicator& comm, const flow::Octree& saved) : Forest(comm, saved.domain()) {
    for (int level = std::ranges::max(saved.leaves(), {}, &flow::Leaf::level).level; level > 0;
         --level) {
      refine([&](const flow::Leaf& leaf) { return !saved.find(leaf); });
      p8est_partition(forest_.get(), 0, nullptr);
    }
    tree_ = publish();
    if (tree_.leaves() != saved.leaves())
      heddle::detail::fail("the saved leaves must be in p4est's order");
  }

  const flow::Octree& tree() const { return tree_; }

  /// Takes a wish for each of this rank's blocks. Eight siblings merge if all wish it, and leaves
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
    ask([&](const flow::Leaf& leaf) { return wishes(leaf, Wish::coarsen); });
    p8est_coarsen(
        forest_.get(), 0,
        [](p8est_t* forest, p4est_topidx_t root, p8est_quadrant_t** family) -> int {
          return std::all_of(family, family + 8,
                             [=](p8est_quadrant_t* one) { return answer(forest, root, one); });
        },
        nullptr);
    const int widest = std::ranges::max(domain_.roots.at);
    refine([&](const flow::Leaf& leaf) {
      return wishes(leaf, Wish::refine) && widest << (leaf.level + 1) <= 1 << flow::max_level;
    });
    p8est_balance(forest_.get(), P8EST_CONNECT_FULL, nullptr);
    p8est_partition(forest_.get(), 0, nullptr);
    return std::exchange(tree_, publish()).leaves() != tree_.leaves();
  }

 private:
  using Question = std::function<bool(const flow::Leaf&)>;

  static flow::Domain checked(const flow::Domain& domain, int level) {
    const auto [least, most] = std::ranges::minmax(domain.roots.at);
    if (level < 0 || level > flow::max_level || least < 1 || most > 1 << (flow::max_level - level))
      heddle::detail::fail("a forest has from 1 to 2^", flow::max_level, " blocks along each axis");
    check_size(std::ldexp(1.0 * domain.roots[0] * domain.roots[1] * domain.roots[2], 3 * level));
    return domain;
  }

  static void check_size(double leaves) {
    if (leaves > flow::max_blocks)
      heddle::detail::fail("a forest may have ", flow::max_blocks, " leaves, not ", leaves);
  }

  static p8est_connectivity_t* connect(const flow::Domain& d) {
    if (p4est_package_id < 0) p4est_init(nullptr, SC_LP_ERROR);
    return p8est_connectivity_new_brick(d.roots[0], d.roots[1], d.roots[2], d.periodic[0],
                                        d.periodic[1], d.periodic[2]);
  }

  static flow::Leaf leaf_of(const p8est_t& forest, p4est_topidx_t root,
                            const p8est_quadrant_t& one) {
    const double* const corner =
        forest.connectivity->vertices + 3 * forest.connectivity->tree_to_vertex[8 * root];
    flow::Leaf leaf{one.level, {one.x, one.y, one.z}};
    for (int d = 0; d < 3; ++d)
      leaf.at[d] = (static_cast<int>(corner[d]) << leaf.level) +
                   (leaf.at[d] >> (P8EST_MAXLEVEL - leaf.level));
    return leaf;
  }

  /// Sets what p4est's next callbacks `answer`.
  void ask(const Question& question) { question_ = question, forest_->user_pointer = &question_; }

  static int answer(p8est_t* forest, p4est_topidx_t root, p8est_quadrant_t* one) {
    return (*static_cast<Question*>(forest->user_pointer))(leaf_of(*forest, root, *one));
  }

  void refine(const Question& question) {
    ask(question), p8est_refine(forest_.get(), 0, answer, nullptr);
  }

  flow::Octree publish() const {
    check_size(static_cast<double>(forest_->global_num_quadrants));
    const std::vector<int> first(forest_->global_first_quadrant,
                                 forest_->global_first_quadrant + comm_.size() + 1);
    std::vector<flow::Leaf> leaves(first.back());
    auto next = leaves.begin() + first[comm_.rank()];
    for (p4est_topidx_t root = forest_->first_local_tree; root <= forest_->last_local_tree;
         ++root) {
      sc_array_t& quadrants = p8est_tree_array_index(forest_->trees, root)->quadrants;
      for (std::size_t n = 0; n < quadrants.elem_count; ++n)
        *next++ = leaf_of(*forest_, root, *p8est_quadrant_array_index(&quadrants, n));
    }
    std::vector<int> starts, counts;
    for (int rank = 0; rank < comm_.size(); ++rank)
      starts.push_back(4 * first[rank]), counts.push_back(4 * (first[rank + 1] - first[rank]));
    static_assert(sizeof(flow::Leaf) == 4 * sizeof(int));
    mpi::detail::succeed(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, leaves.data(), counts.data(),
                                        starts.data(), MPI_INT, comm_.get()),
                         "gather the leaves");
    return {domain_, std::move(leaves), first};
  }

  mpi::Communicator comm_;
  flow::Domain domain_;
  std::unique_ptr<p8est_connectivity_t, decltype(&p8est_connectivity_destroy)> connectivity_;
  std::unique_ptr<p8est_t, decltype(&p8est_destroy)> forest_;
  flow::Octree tree_;
  Question question_;
};

}  // namespace heddle::p4est
