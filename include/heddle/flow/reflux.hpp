#pragma once

#include <heddle/flow/detail/job.hpp>
#include <heddle/flow/detail/neighbours.hpp>
#include <heddle/flow/detail/transfer.hpp>

namespace heddle::flow {
namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct Correct {
  BlockShape shape;
  const Placement* placements;
  Field<const T> own, fine, solid;
  Field<T> rates;
  int axis, high;

  HEDDLE_INLINE void operator()(const At& at) const {
    const At place{at.block, on_side(shape, axis, high, at.cell)};
    const T inverse = inverse_width(solid, at, axis, T(1 / placements[at.block].spacing[axis]));
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) {
      if (v >= 1 && v <= 3 && shape.flat[v - 1]) continue;
      rates(at, v) = mad(high ? -inverse : inverse, fine(place, v) - own(place, v), rates(at, v));
    }
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// Where a coarse cell meets finer ones, it takes the mean of their fluxes in place of its own.
/// That makes every stage conservative. A cell is corrected side by side in one order, whatever the
/// ranks. Every call is collective.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess>
class Reflux {
 public:
  Reflux(const Grid<Space, T>& grid, const Octree& tree, const Comm& comm = {},
         const comm::ExchangeOptions<Comm>& options = {})
      : grid_(grid),
        fine_(grid.make_sides()),
        transfer_(grid.space(), comm, tree, tree, pieces(tree, comm), options) {}

  /// In: the `sides` that Residual has written for these rates, and its `solid`. In and out: rates.
  void operator()(const ViewRef<Space, const T>& sides, const ViewRef<Space, T>& rates,
                  const ViewRef<Space, const T>& solid = {}) const {
    const heddle::detail::ProfilingRegion region("flow", "reflux");
    using namespace detail;
    const Field<T> fine = sides_of(grid_, ViewRef<Space, T>(fine_));
    Correct<T> body{grid_.shape(),
                    grid_.device_placements(),
                    sides_of(grid_, sides),
                    fine.as_const(),
                    optional_field(grid_, solid, "solid", 1, 1),
                    field_of(grid_, rates, "rates"),
                    0,
                    0};
    transfer_.start(body.own, fine);
    transfer_.finish(fine);
    for (int side = 0; side < 6; ++side) {
      body.axis = side / 2, body.high = side % 2;
      Range layer{body.shape.cells, static_cast<int>(coarse_[side].size()), coarse_[side].data()};
      layer.lower[body.axis] = body.high * (layer.size[body.axis] - 1), layer.size[body.axis] = 1;
      for_cells(grid_.space(), layer, access(body.rates), body);
    }
  }

 private:
  /// Also lists the blocks that have finer neighbours, by side.
  std::vector<detail::Piece> pieces(const Octree& tree, const Comm& comm) {
    using namespace detail;
    check_part(grid_, tree, comm);
    const BlockShape& shape = grid_.shape();
    std::vector<Piece> all;
    std::vector<int> coarse[6];
    const auto visit = [&](int leaf, const Triple<int>& way) {
      if (axes_of(way) != 1) return;
      const int axis = way[0] ? 0 : way[1] ? 1 : 2, high = way[axis] > 0;
      std::vector<Piece> cover;
      add_cover(cover, tree, beside(tree.domain(), tree.leaves()[leaf], way),
                ghost_box(shape, leaf, way, 1));
      if (cover[0].kind != Piece::Kind::average) return;
      for (Piece piece : cover) {
        piece.from.cell = on_side(shape, axis, 1 - high, piece.from.cell);
        piece.to.cell = on_side(shape, axis, high, piece.to.cell);
        piece.size = on_side(shape, axis, high, piece.size);
        piece.ratio = on_side(shape, axis, high, piece.ratio);
        piece.size[2] = piece.ratio[2] = 1;
        all.push_back(piece);
      }
      if (tree.owner(leaf) == comm.rank())
        coarse[2 * axis + high].push_back(leaf - tree.first(comm.rank()));
    };
    comm::together(comm, [&] { for_each_contact(tree, comm.rank(), visit); });
    for (int side = 0; side < 6; ++side) coarse_[side] = listed(grid_.space(), coarse[side]);
    return all;
  }

  Grid<Space, T> grid_;
  typename Grid<Space, T>::Field fine_;
  detail::Array<Space, int> coarse_[6];
  detail::Transfer<Space, T, Comm> transfer_;
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
