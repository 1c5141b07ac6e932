#pragma once

#include <heddle/flow/detail/neighbours.hpp>
#include <heddle/flow/detail/transfer.hpp>

namespace heddle::flow::inline HEDDLE_BUILD {

/// Collective. Carries a state from the blocks of one octree to those of another, across ranks and
/// by at most one level, and keeps its integrals. `grid` is this rank's part of `after`. It reads
/// and writes no ghosts, and returns when `to` is ready.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess>
void regrid(const Grid<Space, T>& grid, const Octree& before, const Octree& after,
            const typename Grid<Space, T>::Input& from, const typename Grid<Space, T>::Output& to,
            const Comm& comm = {}) {
  const heddle::detail::ProfilingRegion region("flow", "regrid");
  using namespace detail;
  check_part(grid, after, comm);
  const int rank = comm.rank();
  std::vector<Piece> pieces;
  Field<const T> source;
  Field<T> target;
  comm::together(comm, [&] {
    if (before.domain() != after.domain() || before.ranks() != after.ranks())
      fail("before and after must have one domain and one number of ranks");
    source = field_of(before.first(rank + 1) - before.first(rank), grid.shape(), from, "from",
                      variables, 0);
    target = field_of(grid, to, "to");
    for (int leaf = 0; leaf < after.size(); ++leaf)
      add_cover(pieces, before, after.leaves()[leaf], ghost_box(grid.shape(), leaf, {0, 0, 0}, 0));
  });
  const Transfer<Space, T, Comm> transfer(grid.space(), comm, before, after, pieces,
                                          {.search = false});
  transfer.start(source, target);
  transfer.finish(target);
  grid.space().fence();
}

}  // namespace heddle::flow::inline HEDDLE_BUILD
