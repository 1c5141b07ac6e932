// What a simulation does at the sides of its domain, beyond filling ghosts by their kinds.
#pragma once

#include <heddle/flow/ghosts.hpp>
#include <heddle/flow/reductions.hpp>
#include <heddle/flow/setup.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

inline bool borders_on(const Domain& domain, const Leaf& leaf, int side) {
  return is_bounded(domain, side) &&
         leaf.at[side / 2] == side % 2 * (domain.count(side / 2, leaf.level) - 1);
}

/// Ghosts, and then the setup's functions on those beyond their sides.
template <ExecutionSpace Space, Real T, comm::Communicator Comm>
class Halo {
 public:
  using View = typename Grid<Space, T>::Field;

  Halo(const Setup<Space, T>& setup, const Grid<Space, T>& grid, const Octree& tree,
       const Comm& comm, GhostOptions<Comm> options)
      : setup_(setup),
        grid_(grid),
        ghosts_(grid, tree, comm, completed(setup, std::move(options))) {}

  void start(const View& q, double time) const {
    ghosts_.start(q);
    call_sides(0, q, time);
  }

  void finish(const View& q, double time) const {
    ghosts_.finish(q);
    call_sides(1, q, time);
  }

  void operator()(const View& q, double time) const {
    start(q, time);
    finish(q, time);
  }

  const Ghosts<Space, T, Comm>& ghosts() const { return ghosts_; }

 private:
  static GhostOptions<Comm> completed(const Setup<Space, T>& setup, GhostOptions<Comm> options) {
    options.boundaries = setup.boundaries;
    options.gas = setup.scheme.gas;
    return options;
  }

  void call_sides(int part, const View& q, double time) const {
    for (int side = 0; side < 6; ++side) {
      if (!setup_.sides[side]) continue;
      const Array<Space, Patch>& patches = ghosts_.patches(part);
      setup_.sides[side].run(grid_, patches,
                             {.patches = patches.data(),
                              .placements = grid_.device_placements(),
                              .time = time,
                              .q = field_of(grid_, ViewRef<Space, T>(q), "q"),
                              .side = side});
    }
  }

  const Setup<Space, T>& setup_;
  Grid<Space, T> grid_;
  Ghosts<Space, T, Comm> ghosts_;
};

/// The ghosts of an isothermal wall have another density than the cells, so the upwind flux carries
/// a little mass through it. This takes that back.
template <Real T>
struct Seal {
  BlockShape shape;
  const Placement* placements;
  Field<const T> sides;
  Field<T> rates;
  int axis, high;
  Triple<double> velocity;

  HEDDLE_INLINE void operator()(const At& at) const {
    const double lost = (2 * high - 1) * sides({at.block, on_side(shape, axis, high, at.cell)}) /
                        placements[at.block].spacing[axis];
    rates(at, 0) += T(lost);
    for (int d = 0; d < 3; ++d) rates(at, 1 + d) += T(shape.flat[d] ? 0 : lost * velocity[d]);
    rates(at, 4) += T(lost * dot(velocity, velocity) / 2);
  }
};

/// The largest step_rate of the ghosts beside a cell that lie beyond the domain.
template <Real T>
struct GhostSpeed {
  using Number = T;
  static constexpr int count = 1, sums = 0;
  Gas gas;
  BlockShape shape;
  const Placement* placements;
  const unsigned* sides;  ///< for each block, a bit for each side that counts
  Field<const T> q;

  template <Lanes V>
  HEDDLE_INLINE Values<V, 1> of(const At& at) const {
    V most = V(0);
    for (int side = 0; sides[at.block] >> side; ++side) {
      if (!(sides[at.block] >> side & 1) ||
          at.cell[side / 2] != side % 2 * (shape.cells[side / 2] - 1))
        continue;
      const Cell<V> cell = cell_of(gas, q.template state<V>(at.moved(side / 2, side % 2 * 2 - 1)));
      most = simd::max(most, select(is_physical(cell),
                                    step_rate(gas, cell, placements[at.block].spacing, shape.flat),
                                    V(T(infinity<T>))));
    }
    return {most};
  }
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
