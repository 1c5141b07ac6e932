// Walls as cut cells, on one octree. The residual leaves out the faces whose stencils meet a wall.
// These are done again at second order, with the wall's own flux, and small cells then share their
// updates with their neighbours. Every call is collective.
#pragma once

#include <heddle/comm/gather_scatter.hpp>
#include <heddle/flow/detail/cut/builder.hpp>
#include <heddle/flow/detail/cut/kernels.hpp>
#include <heddle/flow/detail/exact_sum.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// The cells around a wall that must be on its level.
inline int wall_margin(const Scheme& scheme) { return std::max(reach(scheme.order), 3) + 2; }

/// As Shapes::classify, for the leaves of a rank.
inline std::vector<int> classify_leaves(const Shapes& shapes, const Lattice& lattice,
                                        const Octree& tree, int rank, int margin, double time) {
  std::vector<IndexBox> boxes;
  for (int leaf = tree.first(rank); leaf < tree.first(rank + 1); ++leaf)
    boxes.push_back(lattice.box(tree.leaves()[leaf], margin));
  return shapes.classify(lattice, boxes, time);
}

template <ExecutionSpace Space, Real T, comm::Communicator Comm>
class CutCells {
 public:
  /// All of these outlive it.
  struct Setting {
    const Grid<Space, T>& grid;
    const Octree& tree;
    const Comm& comm;
    const Shapes& shapes;
    const Scheme& scheme;
    const Boundaries& boundaries;
  };

  CutCells(const Setting& setting, int level, double time, double scale,
           const comm::ExchangeOptions<Comm>& exchange)
      : in_(setting),
        lattice_(setting.tree.domain(), level),
        exchange_(exchange),
        scale_(scale),
        fraction_(setting.grid.make_field(0, 1)),
        closed_(heddle::detail::uninitialised<std::uint8_t>(space(), "heddle::flow closed",
                                                            std::ssize(fraction_))) {
    comm::together(in_.comm, [&] { survey(time); });
    tabulate(time, {});
  }

  /// Of each cell's volume, the part that is gas.
  const typename Grid<Space, T>::Field& fraction() const { return fraction_; }
  const Array<Space, std::uint8_t>& closed() const { return closed_; }
  /// This rank's.
  const std::vector<WallOf>& walls() const { return walls_; }
  double scale() const { return scale_; }

  /// Completes the residual's rates, for a stage of a step of dt. `weight` is its share of that.
  void operator()(const Field<T>& q, const Field<T>& rates, double dt, double weight, bool first) {
    job_.rates = rates;
    job_.dt = dt;
    job_.weight = weight * dt;
    job_.first_stage = first;
    find_wall_fluxes(q);
    run<CutStep::face>(sizes_.faces);
    run<CutStep::update>(sizes_.nodes);
    share(job_.updated);
    run<CutStep::mean>(sizes_.groups);
    run<CutStep::group_slope>(sizes_.groups);
    run<CutStep::merge>(sizes_.merged);
  }

  /// Gives the first layer of solid cells the state of the gas beside them.
  void line(const Field<T>& q) {
    load(q);
    run<CutStep::line>(sizes_.lining);
  }

  /// The largest of this rank's walls, which stress or heat makes stiffer than the gas.
  double step_rate(const Field<T>& q) {
    if (!in_.scheme.gas.diffuses()) return 0;
    job_.q = q;
    run<CutStep::pace>(sizes_.walls);
    const auto rates = heddle::detail::download(space(), wall_rates_);
    double most = 0;
    for (const double rate : std::span(rates.data(), rates.size())) most = std::max(most, rate);
    return most;
  }

  std::vector<Load> loads(const Field<T>& q) {
    job_.weight = 0;
    find_wall_fluxes(q);
    const auto fluxes = heddle::detail::download(space(), wall_fluxes_);
    std::vector<Load> all(in_.shapes.all().size());
    ExactSums sums(7 * static_cast<int>(all.size()));
    for (std::size_t n = 0; n < walls_.size(); ++n) {
      const Point torque = cross(walls_[n].arm, fluxes(n).force);
      for (int m = 0; m < 7; ++m)
        sums.add(7 * walls_[n].body + m, m < 3   ? fluxes(n).force[m]
                                         : m < 6 ? torque[m - 3]
                                                 : fluxes(n).heat);
    }
    std::vector<double> x = sums.total(in_.comm);
    for (double& sum : x) sum *= Placement{{}, lattice_.spacing}.volume();
    for (std::size_t n = 0; n < x.size(); n += 7)
      all[n / 7] = {{x[n], x[n + 1], x[n + 2]}, {x[n + 3], x[n + 4], x[n + 5]}, x[n + 6]};
    return all;
  }

  /// After a step of dt, puts the walls where they are at this time. Cells keep their states, and
  /// new ones take their neighbours'. What that gains or loses against what has crossed the walls
  /// is returned to the gas around them, so mass and energy hold. The cut cells' volumes are scaled
  /// so that their sum follows the walls, which leaves nothing to return in a uniform stream.
  void move_to(const Field<T>& q, double time, double dt) {
    const std::unique_ptr<CutGeometry> old = std::move(geometry_);
    const std::vector<int> old_sides = sides_;
    Merging before(*old, in_.shapes, scale_);
    ExactSums volume(2), leak(2);
    const auto fluxes = heddle::detail::download(space(), wall_fluxes_);
    for (std::size_t n = 0; n < walls_.size(); ++n) {
      volume.add(0, dt * dot(walls_[n].translation, walls_[n].area));
      for (int m = 0; m < 2; ++m) leak.add(m, fluxes(n).crossed[m]);
    }
    std::vector<Change> changes;
    comm::together(in_.comm, [&] {
      survey(time);
      Merging now(*geometry_, in_.shapes, 0);
      for (int block = 0; block < in_.grid.blocks(); ++block) {
        if (sides_[block] != 0 || old_sides[block] != 0) continue;
        for_cells_of(block, [&](const Index& at, const At& place) {
          const Cut *const was = (*old)(at), *const is = (*geometry_)(at);
          if (was == is) return;
          const double earlier = before.volume(at), later = now.volume(at);
          const bool fresh = is_fresh(*old, at), scaled = now.is_scaled(at);
          if (earlier == later && !scaled && !fresh) return;
          changes.push_back({at, place, earlier, later, scaled, fresh});
          volume.add(0, earlier - later);
          volume.add(1, scaled ? later : 0);
        });
      }
    });
    const std::vector<double> sums = volume.total(in_.comm);
    scale_ = sums[1] > 0 ? std::clamp(sums[0] / sums[1], -0.2, 0.2) : 0;
    tabulate(time, [&](CutBuilder& builder) {
      for (Change& change : changes) {
        if (change.scaled) change.later *= 1 + scale_;
        if (!change.fresh) continue;
        for (const Neighbour& cell : geometry_->visible(change.at, 1)) {
          if (const Index other = plus(change.at, cell.offset); !is_fresh(*old, other))
            change.sources.push_back({builder.node(other), cell.cut->volume});
        }
      }
    });
    conserve(q, changes, leak);
  }

 private:
  template <class>
  using Count = std::int64_t;

  struct Change {
    Index at;
    At place;
    double earlier, later;
    bool scaled, fresh;
    std::vector<Share> sources = {};
  };

  const Space& space() const { return in_.grid.space(); }

  template <std::invocable<Index, At> Visit>
  void for_cells_of(int block, const Visit& visit) const {
    const IndexBox box = lattice_.box(in_.tree.leaves()[in_.tree.first(in_.comm.rank()) + block]);
    box.for_each([&](const Index& at) {
      visit(at, {block, plus(at, {-box.lower[0], -box.lower[1], -box.lower[2]})});
    });
  }

  /// It has just left a body, or a thin one has passed it.
  bool is_fresh(const CutGeometry& old, const Index& at) const {
    const Cut *const was = old(at), *const is = (*geometry_)(at);
    return is && (!was || dot(was->area(), is->area()) < -0.25);
  }

  /// A block that is not on the walls' level is too far from them to matter.
  void survey(double time) {
    const int rank = in_.comm.rank();
    sides_ = classify_leaves(in_.shapes, lattice_, in_.tree, rank, wall_margin(in_.scheme), time);
    std::vector<Leaf> near;
    for (int block = 0; block < in_.grid.blocks(); ++block) {
      const Leaf& leaf = in_.tree.leaves()[in_.tree.first(rank) + block];
      if (sides_[block] != 0) continue;
      if (leaf.level == lattice_.level) {
        near.push_back(leaf);
      } else {
        sides_[block] =
            in_.shapes({Shapes::middle(lattice_, lattice_.box(leaf))}, time)[0].depth > 0 ? 1 : -1;
      }
    }
    geometry_ = std::make_unique<CutGeometry>(lattice_, in_.shapes, near, time);
    if (in_.scheme.gas.diffuses()) geometry_->measure_centroids(in_.shapes, time);
  }

  void tabulate(double time, const std::function<void(CutBuilder&)>& add_more) {
    const std::int64_t size = in_.grid.shape().size();
    std::vector<std::int64_t> ids;
    comm::together(in_.comm, [&] {
      Merging merging(*geometry_, in_.shapes, scale_);
      CutBuilder builder(*geometry_, merging, in_.shapes, in_.scheme, in_.tree, in_.comm.rank(),
                         time);
      space().fence();
      const auto fraction = Kokkos::create_mirror_view(fraction_);
      const auto closed = Kokkos::create_mirror_view(closed_);
      for (int block = 0; block < in_.grid.blocks(); ++block) {
        std::int64_t n = block * size;
        if (sides_[block] != 0) {
          std::fill_n(fraction.data() + n, size, sides_[block] < 0 ? 1 : 0);
          std::fill_n(closed.data() + n, size, sides_[block] < 0 ? 0 : 63);
          continue;
        }
        for_cells_of(block, [&](const Index& at, const At& place) {
          closed(n) = builder.add(at, place);
          fraction.data()[n] = static_cast<T>(closed(n) ? merging.volume(at) : 1);
          ++n;
        });
      }
      if (add_more) add_more(builder);
      if (fraction.data() != fraction_.data()) {
        heddle::detail::copy_on(space(), fraction_, fraction);
        heddle::detail::copy_on(space(), closed_, closed);
        space().fence();
      }
      upload(builder.lists);
      ids = std::move(builder.ids);
    });
    if constexpr (!std::same_as<Comm, comm::SingleProcess>) {
      if (in_.comm.size() > 1)
        sharing_.emplace(space(), std::span<const std::int64_t>(ids), in_.comm, exchange_);
    }
  }

  void upload(const CutLists<HostList>& lists) {
    arrays_.clear();
    const auto keep = [&](const auto& array) {
      arrays_.push_back(std::make_shared<std::remove_cvref_t<decltype(array)>>(array));
      return array.data();
    };
    const auto put = [&](const auto& list) { return keep(listed(space(), list)); };
    const auto make = [&]<class Item>(Item*& pointer, std::int64_t count) {
      pointer = keep(heddle::detail::uninitialised<Item>(space(), "heddle::flow cut cells", count));
    };
    const Triple<double>& h = lattice_.spacing;
    job_ = {
        {put(lists.nodes), put(lists.terms), put(lists.shares), put(lists.slopes), put(lists.faces),
         put(lists.walls), put(lists.groups), put(lists.merged), put(lists.lining)},
        in_.scheme.gas,
        lattice_.domain.block.flat,
        {1 / h[0], 1 / h[1], 1 / h[2]},
        {}};
    for (int side = 0; side < 6; ++side) job_.sides[side] = in_.boundaries[side].kind;
    sizes_ = {std::ssize(lists.nodes),  std::ssize(lists.terms),  std::ssize(lists.shares),
              std::ssize(lists.slopes), std::ssize(lists.faces),  std::ssize(lists.walls),
              std::ssize(lists.groups), std::ssize(lists.merged), std::ssize(lists.lining)};
    primitives_ =
        heddle::detail::uninitialised<Primitive>(space(), "heddle::flow cut cells", sizes_.nodes);
    wall_fluxes_ = listed(space(), std::vector<WallFlux>(lists.walls.size()));
    job_.primitives = primitives_.data();
    job_.wall_fluxes = wall_fluxes_.data();
    wall_rates_ = listed(space(), std::vector<double>(lists.walls.size()));
    job_.wall_rates = wall_rates_.data();
    make(job_.updated, sizes_.nodes);
    make(job_.node_slopes, sizes_.slopes);
    make(job_.face_fluxes, sizes_.faces);
    make(job_.means, sizes_.groups);
    make(job_.group_slopes, sizes_.groups);
    walls_ = lists.walls;
  }

  template <CutStep Step>
  void run(std::int64_t count) const {
    launch("heddle::cut", space(), count, CutKernel<T, Step>{job_});
  }

  /// A node's owner has its value, and the other ranks have zeros.
  void share([[maybe_unused]] State<double>* values) const {
    if constexpr (!std::same_as<Comm, comm::SingleProcess>) {
      using Values = Kokkos::View<double**, Kokkos::LayoutLeft, heddle::detail::DeviceOf<Space>>;
      if (sharing_)
        (*sharing_)(Values(reinterpret_cast<double*>(values), variables, sizes_.nodes),
                    {.components = variables});
    }
  }

  void load(const Field<T>& q) {
    job_.q = q;
    run<CutStep::load>(sizes_.nodes);
    share(job_.primitives);
  }

  void find_wall_fluxes(const Field<T>& q) {
    load(q);
    run<CutStep::slope>(sizes_.slopes);
    run<CutStep::wall>(sizes_.walls);
  }

  /// The return scales the density, and then the pressure.
  void conserve(const Field<T>& q, const std::vector<Change>& changes, ExactSums& leak) {
    load(q);
    const auto nodes = heddle::detail::download(space(), primitives_);
    std::vector<At> places(changes.size());
    std::ranges::transform(changes, places.begin(), &Change::place);
    const auto cells = listed(space(), places);
    const auto picked = heddle::detail::uninitialised<State<double>>(
        space(), "heddle::flow cut cells", std::ssize(places));
    launch("heddle::cut", space(), std::ssize(places),
           Pick<T>{q, cells.data(), picked.data(), false});
    const auto found = heddle::detail::download(space(), picked);
    std::vector<State<double>> states(found.data(), found.data() + found.size());
    ExactSums content(3);
    for (std::size_t n = 0; n < changes.size(); ++n) {
      const Change& change = changes[n];
      State<double>& state = states[n];
      Primitive w{};
      double total = 0;
      for (const Share& source : change.sources) {
        w = combined(source.weight, nodes(source.source), w);
        total += nodes(source.source)[0] > 0 ? source.weight : 0;
      }
      for (int m = 0; m < 2; ++m) leak.add(m, change.earlier * state[4 * m]);
      if (total > 0)
        state = conserved(in_.scheme.gas, w[0] / total,
                          Point{w[1] / total, w[2] / total, w[3] / total}, w[4] / total);
      for (int m = 0; m < 2; ++m) leak.add(m, -change.later * state[4 * m]);
      content.add(0, change.later * state[0]);
      content.add(1, change.later * state[4]);
      content.add(2, change.later * inner_energy(state));
    }
    const std::vector<double> lost = leak.total(in_.comm), has = content.total(in_.comm);
    if (has[0] > 0) {
      const double denser = lost[0] / has[0], warmer = (lost[1] - denser * has[1]) / has[2];
      if (std::abs(denser) > 0.5)
        fail("a moving body has closed a gap, and the gas in it has nowhere to go");
      for (State<double>& state : states) {
        const double heat = warmer * inner_energy(state);
        state = combined(denser, state, state);
        state[4] += heat;
      }
    }
    const auto changed = listed(space(), states);
    launch("heddle::cut", space(), std::ssize(places),
           Pick<T>{q, cells.data(), changed.data(), true});
    space().fence();
  }

  Setting in_;
  Lattice lattice_;
  comm::ExchangeOptions<Comm> exchange_;
  double scale_;
  typename Grid<Space, T>::Field fraction_;
  Array<Space, std::uint8_t> closed_;
  std::vector<int> sides_;  ///< of the blocks, as Shapes::classify
  std::unique_ptr<CutGeometry> geometry_;
  std::vector<WallOf> walls_;
  CutJob<T> job_{};
  CutLists<Count> sizes_{};
  std::vector<std::shared_ptr<void>> arrays_;
  Array<Space, Primitive> primitives_;
  Array<Space, WallFlux> wall_fluxes_;
  Array<Space, double> wall_rates_;
  std::optional<comm::GatherScatter<Space, Comm>> sharing_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
