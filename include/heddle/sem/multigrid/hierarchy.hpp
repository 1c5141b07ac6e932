// The levels of a V-cycle, and the cycle itself.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <heddle/sem/mask.hpp>
#include <heddle/sem/multigrid/coarse_level.hpp>
#include <heddle/sem/multigrid/level.hpp>
#include <heddle/sem/multigrid/transfer.hpp>

namespace heddle::sem::detail {

/// Its calls are collective.
template <ExecutionSpace Space, comm::Communicator Comm, simd::InstructionSet Isa>
class Hierarchy {
 public:
  using Vector = Array<Space, float>;
  using GatherScatter = comm::GatherScatter<Space, Comm, Isa>;

  /// It has the coarsest level alone, until `use` is called.
  Hierarchy(const GatherScatter& gs, const Mask<Space>& mask, const LevelFactors<Space>& factors,
            const LevelKernels<Space>& kernels, bool search, const MakeCoarseSolver& large)
      : gs_(gs), mask_(mask), factors_(factors), recipe_{kernels, {}, search} {
    const Grid grid = factors.geometry->grid();
    const Finest finest = find_finest();
    const auto ids = download(space(), finest.ids);
    const auto roles = download(space(), finest.roles);
    if (grid.lx > 2) {
      find_self_periodic(ids.data());
      middle_ = coarsen_numbering(grid, ids.data(), roles.data(),
                                  coarser_lx(grid.lx, Coarsening::two_thirds));
    }
    const Numbering corners = coarsen_numbering(grid, ids.data(), roles.data(), 2);
    points_per_rank_ = sum_over_ranks(static_cast<double>(grid.points())) / ranks().size();
    coarse_ = std::make_unique<CoarseLevel<Space, Comm, Isa>>(
        grid.lx == 2 ? gs : connect(corners), corners, coarsen_factors<Isa>(factors, 2),
        mask.empty(), points_per_rank_, large);
    spare_roles_ = finest.roles;
  }

  double points_per_rank() const { return points_per_rank_; }
  const LevelFactors<Space>& factors() const { return factors_; }

  /// Builds the levels that this cycle needs. Others are kept until `trim`.
  void use(const Cycle& cycle) {
    steps_.clear();
    for (int lx = factors_.geometry->grid().lx; lx > 2;) {
      const auto level = level_of(lx, cycle.smoother);
      lx = coarser_lx(lx, cycle.coarsening);
      const ElementMaps maps = recipe_.kernels.maps_between(level->grid().lx, lx);
      steps_.push_back({level, Transfer<Space, Isa>(space(), level->grid(), lx, maps),
                        chebyshev_steps(cycle, level->largest())});
    }
  }

  void trim() {
    std::erase_if(levels_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }

  /// The cycle takes an assembled r to a continuous and masked z.
  const Vector& r() const { return steps_.empty() ? coarse_->b : steps_[0].level->b; }
  const Vector& z() const { return steps_.empty() ? coarse_->x : steps_[0].level->x; }

  void cycle(std::size_t depth = 0) {
    if (depth == steps_.size()) return coarse_->solve();
    const auto& [level, transfer, steps] = steps_[depth];
    const Smoothed* const next =
        depth + 1 < steps_.size() ? steps_[depth + 1].level.get() : nullptr;
    float* const next_b = (next ? next->b : coarse_->b).data();
    for (std::size_t n = 0; n < steps.size(); ++n) level->relax(steps[n], n == 0);
    level->apply();
    transfer.restrict_to(
        {level->weight.data(), level->b.data(), level->ax.data(), level->ax.data()}, next_b);
    assemble(next ? next->gs() : coarse_->gs(), next_b);
    cycle(depth + 1);
    transfer.add_from((next ? next->x : coarse_->x).data(), level->weight.data(), level->x.data(),
                      level->ax.data());
    for (const float step : steps) level->relax(step, false);
  }

  /// Of the levels' kernels.
  std::vector<tune::Choice> choices() const {
    std::vector<tune::Choice> all;
    for (const Step& step : steps_)
      std::ranges::copy(step.level->choices(), std::back_inserter(all));
    return all;
  }

  /// A line for each level.
  std::string describe() const {
    std::string text;
    for (const Step& step : steps_) {
      text += concat("  lx ", step.level->grid().lx, ": largest eigenvalue ", std::setprecision(3),
                     step.level->largest());
      for (const tune::Choice& choice : step.level->choices()) text += "; " + choice.name;
      text += '\n';
    }
    return text + "  lx 2: " + coarse_->describe() + '\n';
  }

 private:
  using Smoothed = Level<Space, Comm, Isa>;

  struct Step {
    std::shared_ptr<const Smoothed> level;
    Transfer<Space, Isa> transfer;
    std::vector<float> steps;
  };

  struct Finest {
    Array<Space, double> ids;
    Vector roles;
  };

  const Space& space() const { return gs_.space(); }
  const Comm& ranks() const { return gs_.communicator(); }
  double sum_over_ranks(double own) const { return comm::all_reduce(ranks(), own, comm::Op::add); }

  Finest find_finest() const {
    const auto roles = uninitialised<float>(space(), "heddle::sem weights", gs_.points());
    const auto ids = find_owners(gs_, 1, roles.data());
    mask_(roles);
    return {ids, roles};
  }

  void find_self_periodic(const double* ids) {
    const Grid grid = factors_.geometry->grid();
    for (std::int64_t n = 0; n < 3 * grid.elements; ++n) {
      const auto is_joined = [&](int p, int q) {
        const auto low = static_cast<int>(2 * (n % 3));
        return ids[face_point(n / 3, grid.lx, low, p, q)] ==
               ids[face_point(n / 3, grid.lx, low + 1, p, q)];
      };
      recipe_.self_periodic.push_back(is_joined(1, 1) && is_joined(0, 0) && is_joined(1, 0) ? 1
                                                                                            : 0);
    }
  }

  GatherScatter connect(const Numbering& numbering) const {
    comm::ExchangeOptions<Comm> options;
    options.search = recipe_.search;
    options.item_bytes = sizeof(double);
    return {space(), numbering.ids, ranks(), options};
  }

  std::shared_ptr<const Smoothed> level_of(int lx, Smoother smoother) {
    auto& level = levels_[{lx, smoother}];
    if (level) return level;
    if (lx == factors_.geometry->grid().lx) {
      const Vector roles =
          levels_.size() == 1 ? std::exchange(spare_roles_, {}) : find_finest().roles;
      return level = std::make_shared<Smoothed>(gs_, roles, factors_, smoother, recipe_);
    }
    const Numbering numbering =
        coarsen_numbering(middle_.grid, middle_.ids.data(), middle_.roles.data(), lx);
    // A CPU would time this level's kernels in its cache, which in a cycle the finer levels empty.
    LevelRecipe<Space> recipe = recipe_;
    recipe.search &= !on_host<Space>;
    return level = std::make_shared<Smoothed>(
               connect(numbering), upload<float>(space(), "heddle::sem weights", numbering.roles),
               coarsen_factors<Isa>(factors_, lx), smoother, recipe);
  }

  GatherScatter gs_;
  Mask<Space> mask_;
  LevelFactors<Space> factors_;
  LevelRecipe<Space> recipe_;
  Numbering middle_;  // of the highest order that a coarser level can have
  Vector spare_roles_;
  double points_per_rank_ = 0;
  std::unique_ptr<CoarseLevel<Space, Comm, Isa>> coarse_;
  std::map<std::pair<int, Smoother>, std::shared_ptr<const Smoothed>> levels_;
  std::vector<Step> steps_;
};

}  // namespace heddle::sem::detail
