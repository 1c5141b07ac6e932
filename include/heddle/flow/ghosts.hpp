#pragma once

#include <optional>
#include <string>
#include <vector>

#include <heddle/flow/detail/neighbours.hpp>
#include <heddle/flow/detail/patches.hpp>
#include <heddle/flow/detail/transfer.hpp>

namespace heddle::flow {

template <comm::Communicator Comm>
struct GhostOptions {
  int depth = 3;     ///< across the faces
  int diagonal = 1;  ///< on the edges and corners; at most `depth`
  Boundaries boundaries = {};
  std::vector<bool> only = {};  ///< for each leaf of the octree, whether it wants ghosts; or all do
  comm::ExchangeOptions<Comm> exchange = {};
  std::optional<Gas> gas = {};  ///< which an outlet, a far field and a wall without slip need
};

inline namespace HEDDLE_BUILD {

/// Fills the ghost cells of an octree's blocks in one round of messages. A coarse ghost is the mean
/// of eight cells, and a fine one is one of Children. Every call is collective.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess>
class Ghosts {
 public:
  using List = detail::Array<Space, int>;

  Ghosts(const Grid<Space, T>& grid, const Octree& tree, const Comm& comm = {},
         const GhostOptions<Comm>& options = {})
      : Ghosts(grid, tree, comm, options, pieces(grid, tree, comm, options)) {}

  /// In and out: q(block, variable, k, j, i). When its work is done, the `inner` blocks have their
  /// ghosts.
  void start(const ViewRef<Space, T>& q) const {
    const heddle::detail::ProfilingRegion region("flow", "ghosts_start");
    const detail::Field<T> field = checked(q);
    transfer_.start(field.as_const(), field);
    bound(patches_[0], field);
  }

  /// Then the `outer` ones have theirs too. In between, q may be read but not written.
  void finish(const ViewRef<Space, T>& q) const {
    const heddle::detail::ProfilingRegion region("flow", "ghosts_finish");
    transfer_.finish(checked(q));
    bound(patches_[1], checked(q));
  }

  void operator()(const ViewRef<Space, T>& q) const { start(q), finish(q); }

  /// The blocks that need no message, and the rest.
  const List& inner() const { return blocks_[0]; }
  const List& outer() const { return blocks_[1]; }

  /// Experimental: the boxes beyond the domain that `start` (0) and `finish` (1) fill.
  const detail::Array<Space, detail::Patch>& patches(int part) const { return patches_[part]; }

  std::string transport() const { return transfer_.transport(); }

 private:
  using Options = GhostOptions<Comm>;

  static int depth(const Options& options, int leaf, const Triple<int>& way) {
    if (!options.only.empty() && !options.only[leaf]) return 0;
    return detail::axes_of(way) == 1 ? options.depth : options.diagonal;
  }

  static std::vector<detail::Piece> pieces(const Grid<Space, T>& grid, const Octree& tree,
                                           const Comm& comm, const Options& options) {
    using namespace detail;
    check_part(grid, tree, comm);
    return comm::together(comm, [&] {
      const BlockShape& shape = grid.shape();
      const auto [coarsest, finest] = std::ranges::minmax(tree.leaves(), {}, &Leaf::level);
      const int ratio = coarsest.level == finest.level ? 1 : 2;
      if (options.depth < 1 || options.depth > max_ghosts || options.diagonal < 0 ||
          options.diagonal > options.depth)
        fail("depth must be from 1 to ", max_ghosts, " and diagonal from 0 to depth, but they are ",
             options.depth, " and ", options.diagonal);
      for (int d = 0; d < 3; ++d) {
        if (shape.cells[d] < ratio * shape.ghosts(d, options.depth))
          fail("a depth of ", options.depth, " needs ", ratio * options.depth, " cells along axis ",
               d, " of a block, but there are ", shape.cells[d]);
      }
      check_sides(options.boundaries, options.gas, tree.domain());
      if (!options.only.empty() && std::ssize(options.only) != tree.size())
        fail("only must have an entry for each of ", tree.size(), " leaves, but has ",
             options.only.size());
      std::vector<Piece> all;
      for_each_contact(tree, comm.rank(), [&](int leaf, const Triple<int>& way) {
        if (const int layers = depth(options, leaf, way))
          add_cover(all, tree, beside(tree.domain(), tree.leaves()[leaf], way),
                    ghost_box(shape, leaf, way, layers));
      });
      return all;
    });
  }

  Ghosts(const Grid<Space, T>& grid, const Octree& tree, const Comm& comm, const Options& options,
         const std::vector<detail::Piece>& pieces)
      : grid_(grid),
        depth_(options.depth),
        boundaries_(options.boundaries),
        gas_(options.gas.value_or(Gas{})),
        transfer_(grid.space(), comm, tree, tree, pieces, options.exchange) {
    using namespace detail;
    const int rank = comm.rank(), first = tree.first(rank);
    std::vector<bool> waits(grid.blocks());
    for (const Piece& piece : pieces) {
      if (tree.owner(piece.to.block) == rank && tree.owner(piece.from.block) != rank)
        waits[piece.to.block - first] = true;
    }
    std::vector<int> blocks[2];
    std::vector<Patch> patches[2];
    const std::vector<Triple<int>> ways = directions(grid.shape());
    for (int b = 0; b < grid.blocks(); ++b) {
      blocks[waits[b]].push_back(b);
      for (const Triple<int>& way : ways) {
        const Triple<int> out = way_out(tree.domain(), tree.leaves()[first + b], way);
        const int layers = depth(options, first + b, way);
        if (axes_of(out) == 0 || layers == 0) continue;
        std::vector<Piece> parts;
        add_in_parts(parts, ghost_box(grid.shape(), b, way, layers));
        for (const Piece& part : parts) patches[waits[b]].push_back({part.to, part.size, out});
      }
    }
    for (int n = 0; n < 2; ++n)
      blocks_[n] = listed(grid.space(), blocks[n]), patches_[n] = listed(grid.space(), patches[n]);
  }

  detail::Field<T> checked(const ViewRef<Space, T>& q) const {
    return detail::field_of(grid_, q, "q", variables, depth_);
  }

  void bound(const detail::Array<Space, detail::Patch>& patches, const detail::Field<T>& q) const {
    constexpr bool alone = detail::on_host<Space>;
    detail::launch(
        "heddle::bound", grid_.space(), std::ssize(patches) * (alone ? 1 : detail::box_threads),
        detail::Bound<T, alone>{patches.data(), boundaries_, gas_, grid_.shape().cells, q});
  }

  Grid<Space, T> grid_;
  int depth_;
  Boundaries boundaries_;
  Gas gas_;
  detail::Transfer<Space, T, Comm> transfer_;
  List blocks_[2];
  detail::Array<Space, detail::Patch> patches_[2];
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
