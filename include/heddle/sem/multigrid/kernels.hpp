// The parts of a level that are compiled for each order: its operator, Schwarz step and transfers.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <heddle/sem/cpu/relaxation.hpp>
#include <heddle/sem/detail/plan.hpp>
#include <heddle/sem/gpu/relaxation.hpp>
#include <heddle/sem/helmholtz.hpp>
#include <heddle/sem/multigrid/cycle.hpp>
#include <heddle/sem/multigrid/factors.hpp>
#include <heddle/sem/multigrid/transfer.hpp>

namespace heddle::sem::detail {

template <ExecutionSpace Space>
struct LevelOperator {
  using Vector = Array<Space, float>;

  std::function<void(const Vector& u, const Vector& out)> apply;
  std::function<void(const Vector& out)> diagonal;
  tune::Choice choice;
};

template <ExecutionSpace Space>
struct LevelKernels {
  LevelOperator<Space> (*make_operator)(const LevelFactors<Space>&, bool search) = nullptr;
  RelaxOffers (*offer_relaxations)(const Space&, Grid) = nullptr;
  ElementMaps (*maps_between)(int fine, int coarse) = nullptr;
};

/// Those for the orders from 3 to Last. `Kernels` calls `build`, so that
/// HEDDLE_SEM_EXTERN covers it.
template <ExecutionSpace Space, int Last>
struct LevelKernelsFor : LevelKernels<Space> {
  static constexpr Sizes orders = Sizes{3, Last};

  template <GeometryPolicy, simd::InstructionSet Isa>
  void build(const PlanOptions&) {
    this->make_operator = &operator_of<Isa>;
    this->offer_relaxations = &offers_of<Isa>;
    this->maps_between = &maps_of<Isa>;
  }

  /// Those of the default coarsening are specialised.
  template <simd::InstructionSet Isa>
  static ElementMaps maps_of([[maybe_unused]] int fine, [[maybe_unused]] int coarse) {
    ElementMaps maps;
    if constexpr (on_host<Space>) {
      maps = {map_element<Isa, float>, map_element<Isa, float>};
      tune::with_size<orders>(fine, [&](auto lx) {
        if constexpr (constexpr int n = decltype(lx)::value; n != tune::dynamic) {
          constexpr int m = coarser_lx(n, Coarsening::half);
          if (coarse == m) maps = {map_fixed<Isa, n, m>, map_fixed<Isa, m, n>};
        }
      });
    }
    return maps;
  }

  template <simd::InstructionSet Isa>
  static LevelOperator<Space> operator_of(const LevelFactors<Space>& factors, bool search) {
    const auto plan = std::make_shared<Helmholtz<Space, float, orders, AutoFor<Isa>>>(
        factors.geometry->space(), factors.geometry, LevelKinds{}, Isa{}, PlanOptions{search});
    const Coefficients<Space, float> h{.h2 = factors.with_mass ? 1 : 0};
    using Vector = Array<Space, float>;
    return {[=](const Vector& u, const Vector& out) { (*plan)(u, out, h); },
            [=](const Vector& out) { plan->diagonal(out, h); }, plan->choice()};
  }

  template <simd::InstructionSet Isa>
  static RelaxOffers offers_of(const Space& space, Grid grid) {
    RelaxOffers offers;
    tune::with_size<orders>(grid.lx, [&](auto lx) {
      constexpr int n = decltype(lx)::value;
      if constexpr (on_host<Space>) {
        offer_cpu_relaxation<n, Isa>(space, grid, offers);
      } else if constexpr (simt::GpuSpace<Space> && n != tune::dynamic) {
        offer_gpu_relaxation<n>(space, grid, offers);
      }
    });
    offers.push_back({{.formulation = "REFERENCE", .fallback = true},
                      [=] { return reference_relaxation(space, grid); }});
    return offers;
  }
};

/// Checks and times Schwarz steps on a level's own tables and vectors, which it overwrites.
template <ExecutionSpace Space>
class RelaxTrial {
 public:
  RelaxTrial(const Space& space, const Relaxation& job, float* b, float* ax)
      : space_(space), timed_(job), checked_(job) {
    launch("heddle::noise", space, job.grid.points(), FillNoise<float>{b, 1});
    launch("heddle::noise", space, job.grid.points(), FillNoise<float>{ax, 2});
    checked_.grid.elements = std::min<std::int64_t>(job.grid.elements, 37);
    expected_ = results(reference_relaxation(space, checked_.grid));
  }

  std::optional<std::string> check(const Relax& kernel) const {
    return compare_elements<float>(results(kernel), expected_, checked_.grid.lx);
  }

  const Relaxation& timed() const { return timed_; }

 private:
  /// From zero, and then from what that gave.
  std::vector<float> results(const Relax& kernel) const {
    const Array<Space, float> x(checked_.x, checked_.grid.points());
    copy_on(space_, x, std::numeric_limits<float>::quiet_NaN());
    Relaxation from_zero = checked_;
    from_zero.ax = nullptr;
    kernel(from_zero);
    kernel(checked_);
    const auto host = download(space_, x);
    return {host.data(), host.data() + host.size()};
  }

  Space space_;
  Relaxation timed_, checked_;
  std::vector<float> expected_;
};

template <ExecutionSpace Space>
tune::detail::Selection<Relaxation> select_relaxation(const Space& space, const RelaxOffers& offers,
                                                      const Relaxation& job, float* b, float* ax,
                                                      bool may_time) {
  tune::Search search =
      tune::detail::search_among(space,
                                 concat(key_of<float>("schwarz", job.grid.lx), "/points",
                                        tune::size_bucket(job.grid.points())),
                                 offers);
  search.pins.knobs = pinned_knobs();
  if (pinned_formulation({}, search) == "REFERENCE") search.pins.formulation = "REFERENCE";
  return tune::detail::select(space, search, offers,
                              [&] { return RelaxTrial<Space>(space, job, b, ax); },
                              {.timed = may_time && job.grid.elements > 0});
}

}  // namespace heddle::sem::detail
