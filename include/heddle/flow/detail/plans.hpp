// The plans and fields that belong to one octree, and the right-hand side that they make up.
#pragma once

#include <heddle/flow/detail/cut/cut_cells.hpp>
#include <heddle/flow/detail/sides.hpp>
#include <heddle/flow/detail/stopwatch.hpp>
#include <heddle/flow/immersed.hpp>
#include <heddle/flow/reflux.hpp>
#include <heddle/flow/residual.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// Where a stage stands in its step.
struct Moment {
  double time, dt;
  double weight = 0;  ///< of its rates in the whole step
  bool first = false;
};

template <ExecutionSpace Space, Real T, comm::Communicator Comm, int Highest>
class Plans {
 public:
  using View = typename Grid<Space, T>::Field;
  using Cuts = CutCells<Space, T, Comm>;

  struct Start {
    double time;
    int wall_level;
    double volume_scale;
    std::string transport;  ///< or empty, to search for one
  };

  /// All that it is given outlives it.
  Plans(const Setup<Space, T>& setup, const Shapes& shapes, const Comm& comm, const Octree& tree,
        const Grid<Space, T>& grid, const Start& start)
      : setup_(setup),
        comm_(comm),
        tree_(tree),
        grid_(grid),

        halo_(setup, grid, tree, comm,
              {.depth = reach(setup.scheme.order),
               .diagonal = setup.scheme.reads_edges(),
               .exchange = on(start.transport)}) {
    const auto [coarsest, finest] = std::ranges::minmax(tree.leaves(), {}, &Leaf::level);
    if (coarsest.level != finest.level) reflux_.emplace(grid, tree, comm, on(transport()));
    list_blocks();
    if (reflux_ || seals_) {
      sides_ = grid.make_sides();
      options_.sides = sides_;
    }
    if (shapes.all().empty()) return;
    if (setup.wall == Wall::cut_cells) {
      cuts_.emplace(
          typename Cuts::Setting{grid_, tree, comm, shapes, setup.scheme, setup.boundaries},
          start.wall_level, start.time, start.volume_scale, on(transport()));
      options_.closed = cuts_->closed();
    } else {
      for (const Shape& shape : shapes.all()) solids_.push_back(shape.solid);
      immersed_.emplace(grid, solids_, start.time, setup.scheme.solid_reach);
      options_.solid = immersed_->distance();
      find_solids(start.time);
    }
  }

  /// Messages travel while the blocks that need none are computed.
  void find_rates(const View& q, const View& rates, const Moment& now, Stopwatch<Space>& watch,
                  const ViewRef<Space, T>& orders = {}) {
    options_.orders = orders;
    if (immersed_ && near_halo_) {
      for (int sweep = 0; sweep < setup_.sweeps; ++sweep) {
        (*near_halo_)(q, now.time);
        immersed_->sweep(q);
      }
      immersed_->mirror(q);
      watch.lap(Phase::immersed);
    }
    for (const bool inner : {true, false}) {
      inner ? halo_.start(q, now.time) : halo_.finish(q, now.time);
      watch.lap(Phase::ghosts);
      options_.blocks = inner ? halo_.ghosts().inner() : halo_.ghosts().outer();
      residual()(q, rates, options_);
      watch.lap(Phase::fluxes);
    }
    if (reflux_) (*reflux_)(sides_, rates, options_.solid);
    if (seals_) seal(rates);
    watch.lap(Phase::reflux);
    if (setup_.source) {
      setup_.source.run(grid_, interiors_,
                        {interiors_.data(), grid_.device_placements(), now.time, field(q),
                         field(rates), optional_field(grid_, fraction(), "fraction", 1),
                         optional_field(grid_, solid(), "solid", 1)});
      watch.lap(Phase::update);
    }
    if (immersed_) immersed_->mirror(q);
    if (cuts_ && now.dt > 0) (*cuts_)(field(q), field(rates), now.dt, now.weight, now.first);
    watch.lap(Phase::immersed);
  }

  void set_initial(const View& q) const {
    setup_.initial.run(grid_, interiors_,
                       {interiors_.data(), grid_.device_placements(), 0, field(q)});
  }

  /// After a step of dt that has ended at this time.
  void move_bodies(const View& q, double time, double dt) {
    if (cuts_) cuts_->move_to(field(q), time, dt);
    if (!immersed_) return;
    immersed_->move_to(time);
    find_solids(time);
  }

  void line_walls(const View& q) {
    if (cuts_) cuts_->line(field(q));
  }

  std::vector<Load> loads(const View& q) {
    return cuts_ ? cuts_->loads(field(q)) : std::vector<Load>();
  }

  /// One layer, with its edges and corners.
  void fill_first_ghosts(const View& q, double time) {
    if (!first_halo_)
      first_halo_.emplace(
          setup_, grid_, tree_, comm_,
          GhostOptions<Comm>{.depth = 1, .diagonal = 1, .exchange = on(transport())});
    (*first_halo_)(q, time);
  }

  void fill_ghosts(const View& q, double time) const { halo_(q, time); }

  /// For each block, the largest step_rate of what lies beyond its sides.
  std::vector<double> side_rates(const View& q, double time) const {
    std::vector<double> rates = fixed_rates_;
    if (!side_halo_) return rates;
    (*side_halo_)(q, time);
    const GhostSpeed<T> speed{setup_.scheme.gas, grid_.shape(), grid_.device_placements(),
                              function_sides_.data(), field(q).as_const()};
    const auto found = reduce(grid_, {false, false}, speed);
    for (std::size_t b = 0; b < rates.size(); ++b) rates[b] = std::max(rates[b], found[b][0]);
    return rates;
  }

  /// A grid that is only passed through on the way to the first needs none, and on a small one a
  /// search would cost more than it gains.
  const Residual<Space, T, Highest>& residual() {
    if (!residual_)
      residual_.emplace(grid_, setup_.scheme,
                        PlanOptions{.search = grid_.blocks() * grid_.shape().size() >= 1 << 15});
    return *residual_;
  }

  std::string transport() const { return halo_.ghosts().transport(); }
  double wall_rate(const View& q) { return cuts_ ? cuts_->step_rate(field(q)) : 0; }
  const Cuts* cuts() const { return cuts_ ? &*cuts_ : nullptr; }
  /// Each is of rank 0 unless the walls are of its kind.
  ViewRef<Space, const T> fraction() const {
    return cuts_ ? cuts_->fraction() : ViewRef<Space, const T>();
  }
  ViewRef<Space, const T> solid() const { return options_.solid; }

 private:
  Field<T> field(const View& view) const {
    return field_of(grid_, ViewRef<Space, T>(view), "a field");
  }

  comm::ExchangeOptions<Comm> on(const std::string& transport) const {
    if (transport.empty() || comm_.size() == 1) return {};
    return {.search = false, .settings = {{settings::gs_comm, transport}}};
  }

  void list_blocks() {
    const int first = tree_.first(comm_.rank());
    const Gas& gas = setup_.scheme.gas;
    std::vector<Piece> parts;
    for (int b = 0; b < grid_.blocks(); ++b)
      add_in_parts(parts, ghost_box(grid_.shape(), b, {0, 0, 0}, 0));
    std::vector<Patch> interiors(parts.size());
    std::ranges::transform(parts, interiors.begin(),
                           [](const Piece& part) { return Patch{part.to, part.size, {}}; });
    interiors_ = listed(grid_.space(), interiors);

    fixed_rates_.resize(grid_.blocks());
    std::vector<unsigned> function_sides(grid_.blocks());
    std::vector<bool> has_function(tree_.size());
    for (int side = 0; side < 6; ++side) {
      const Boundary& boundary = setup_.boundaries[side];
      const bool isothermal = boundary.kind == Boundary::Kind::no_slip && boundary.temperature > 0;
      seals_ |= isothermal;
      std::vector<int> blocks;
      for (int leaf = 0; leaf < tree_.size(); ++leaf) {
        if (!borders_on(tree_.domain(), tree_.leaves()[leaf], side)) continue;
        if (setup_.sides[side]) has_function[leaf] = true;
        if (tree_.owner(leaf) == comm_.rank()) blocks.push_back(leaf - first);
      }
      for (const int b : blocks) {
        if (setup_.sides[side]) function_sides[b] |= 1U << side;
        if (boundary.has_state())
          fixed_rates_[b] =
              std::max(fixed_rates_[b], step_rate(gas, cell_of(gas, boundary.state),
                                                  grid_.placement(b).spacing, grid_.shape().flat));
      }
      if (isothermal) sealed_[side] = listed(grid_.space(), blocks);
    }
    if (std::ranges::count(has_function, true) == 0) return;
    function_sides_ = listed(grid_.space(), function_sides);
    side_halo_.emplace(setup_, grid_, tree_, comm_,
                       GhostOptions<Comm>{1, 0, {}, has_function, on(transport())});
  }

  void seal(const View& rates) const {
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2, high = side % 2;
      Range layer{grid_.shape().cells, static_cast<int>(sealed_[side].size()),
                  sealed_[side].data()};
      layer.lower[axis] = high * (layer.size[axis] - 1);
      layer.size[axis] = 1;
      for_cells(grid_.space(), layer, access(field(rates)),
                Seal<T>{grid_.shape(), grid_.device_placements(),
                        sides_of(grid_, ViewRef<Space, const T>(sides_)), field(rates), axis, high,
                        setup_.boundaries[side].velocity});
    }
  }

  /// The sweeps exchange one layer, and only for the blocks that a solid touches.
  void find_solids(double time) {
    std::vector<bool> near(tree_.size());
    for (int leaf = 0; leaf < tree_.size(); ++leaf)
      near[leaf] = touches(solids_, grid_.shape(), tree_.placement(leaf), time);
    if (near == near_) return;
    near_ = near;
    near_halo_.emplace(setup_, grid_, tree_, comm_,
                       GhostOptions<Comm>{1, 0, {}, near, on(transport())});
  }

  const Setup<Space, T>& setup_;
  const Comm& comm_;
  const Octree& tree_;
  Grid<Space, T> grid_;
  std::optional<Residual<Space, T, Highest>> residual_;
  ResidualOptions<Space, T> options_;
  Halo<Space, T, Comm> halo_;
  std::optional<Halo<Space, T, Comm>> first_halo_, side_halo_, near_halo_;
  std::optional<Reflux<Space, T, Comm>> reflux_;
  View sides_;
  Array<Space, Patch> interiors_;
  std::vector<double> fixed_rates_;
  Array<Space, unsigned> function_sides_;
  bool seals_ = false;
  Array<Space, int> sealed_[6];
  std::optional<Cuts> cuts_;
  std::vector<Solid> solids_;
  std::optional<Immersed<Space, T>> immersed_;
  std::vector<bool> near_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
