#pragma once

#include <string>

#include <heddle/flow/detail/trial.hpp>

namespace heddle::flow {

template <ExecutionSpace Space, Real T>
struct ResidualOptions {
  /// A signed distance, positive in solids, with max(1, solid_reach) ghost layers. Solid cells get
  /// no rate, and those beside them the cut-cell correction.
  ViewRef<Space, const T> solid = {};
  ViewRef<Space, T> sides = {};   ///< from `make_sides`; gets the fluxes that Reflux needs
  ViewRef<Space, T> orders = {};  ///< gets the final order at each cell's upper face on each axis
  ViewRef<Space, const int> blocks = {};  ///< distinct blocks of the grid, to take only those
  /// A byte for each cell, by block and with i fastest. Nothing flows through its face on side n if
  /// bit n is set, with the sides in the order of Boundaries.
  ViewRef<Space, const std::uint8_t> closed = {};
};

/// The right-hand side of the compressible Navier-Stokes equations: minus the divergence of the
/// fluxes. The orders up to Highest are compiled. All candidates give the same bits.
template <ExecutionSpace Space, Real T, int Highest = max_order, Policy P = Auto>
class Residual {
  static_assert(Highest >= 1 && Highest <= max_order, "Heddle: WENO has the orders from 1 to 9");
  static_assert(
      tune::experimental::PolicyTraits<P>::template supports<detail::Problem<Space, T, Highest>>,
      "Heddle: this policy of Residual cannot run on this space");

 public:
  Residual(const Grid<Space, T>& grid, const Scheme& scheme, const PlanOptions& options = {});

  /// In: q(block, variable, k, j, i), with reach(order) ghost layers across the faces, and one on
  /// the edges if `reads_edges`. Out: the rates, as a field of the grid that does not overlap q.
  void operator()(const ViewRef<Space, const T>& q, const ViewRef<Space, T>& rates,
                  const ResidualOptions<Space, T>& options = {}) const {
    const heddle::detail::ProfilingRegion region("flow", "residual");
    using namespace detail;
    Job<T> job{rules_,
               grid_.shape(),
               grid_.device_placements(),
               interior(grid_),
               field_of(grid_, q, "q", variables, reach(rules_.order)),
               field_of(grid_, rates, "rates"),
               optional_field(grid_, options.solid, "solid", 1, std::max(1, rules_.solid_reach)),
               options.sides.rank > 0 ? sides_of(grid_, options.sides) : Field<T>{},
               optional_field(grid_, options.orders, "orders", 3)};
    heddle::detail::check_apart("rates", rates, "q", q);
    for (const auto* more : {&options.sides, &options.orders}) {
      heddle::detail::check_apart("an option", *more, "q", q);
      heddle::detail::check_apart("an option", *more, "rates", rates);
    }
    if (options.blocks.rank > 0) {
      const std::int64_t count = options.blocks.size();
      options.blocks.check_dense("blocks", count);
      if (count > grid_.blocks())
        fail("blocks may list ", grid_.blocks(), " blocks, but lists ", count);
      job.range.only = options.blocks.data, job.range.count = static_cast<int>(count);
    }
    if (options.closed.rank > 0) {
      options.closed.check_dense("closed", grid_.blocks() * grid_.shape().size());
      job.closed = options.closed.data;
    }
    const auto call = one_call_.enter("this residual");
    selection_.kernel(job);
  }

  const tune::Choice& choice() const { return selection_.choice; }
  std::string describe() const { return choice().describe(); }

 private:
  Grid<Space, T> grid_;
  detail::Rules rules_;
  tune::detail::Selection<detail::Job<T>> selection_;
  heddle::detail::OneCall one_call_;
};

// Outside the class, so that `extern template` keeps a translation unit from compiling the kernels.
template <ExecutionSpace Space, Real T, int Highest, Policy P>
Residual<Space, T, Highest, P>::Residual(const Grid<Space, T>& grid, const Scheme& scheme,
                                         const PlanOptions& options)
    : grid_(grid), rules_(detail::rules_of(scheme, Highest)) {
  const SettingsScope scope(options.settings);
  selection_ = detail::select_kernel<P, Highest>(grid, rules_, options.search);
}

}  // namespace heddle::flow
