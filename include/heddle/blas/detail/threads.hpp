// A batch of products, shared among a host space's threads. No sum is split, so the bits do not
// depend on how many there are.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/blas/detail/blocked.hpp>
#include <heddle/blas/detail/fixed.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::blas::detail {

/// As many threads as get some microseconds of work each.
template <ExecutionSpace Space, Number S>
Index workers_for(const Space& space, const Batch<S>& batch) {
  const auto size = [](Index extent) { return static_cast<double>(extent); };
  const Product<S>& p = batch.first;
  const double work = size(batch.count) * (size(p.m + 8) * size(p.n) * size(p.k + 8) + 256);
  const double worth = work * parts<S> * parts<S> / (1 << 18);
  return worth < 2 ? 1 : static_cast<Index>(std::min<double>(worth, space.concurrency()));
}

/// Calls work(worker, first, end) with even shares of the items.
template <ExecutionSpace Space, std::invocable<Index, Index, Index> Work>
void share(const Space& space, Index workers, Index items, const Work& work) {
  workers = std::min(workers, items);
  if (workers == 1) return work(0, 0, items);
  heddle::detail::launch("heddle::gemm", space, workers, [&](Index worker) {
    work(worker, items * worker / workers, items * (worker + 1) / workers);
  });
}

/// Each C is cut into `down` x `across` parts of whole tiles.
struct Cut {
  Index rows, columns;  ///< of a part
  Index down = 1, across = 1;
};

/// The cut that finishes soonest. A part's rows and columns each cost some packing.
inline Cut cut_for(Index m, Index n, Index count, Index workers, int mr, int nr) {
  Cut best{m, n};
  if (count >= 4 * workers || workers == 1) return best;
  const auto cost = [&](const Cut& cut) {
    return ceil_div(count * cut.down * cut.across, workers) * (cut.rows + 16) * (cut.columns + 16);
  };
  for (Index down = 1; down <= workers; ++down) {
    for (Index across = 1; down * across <= workers; ++across) {
      const Index rows = round_up(ceil_div(m, down), mr),
                  columns = round_up(ceil_div(n, across), nr);
      const Cut cut{rows, columns, ceil_div(m, rows), ceil_div(n, columns)};
      if (cost(cut) < cost(best)) best = cut;
    }
  }
  return best;
}

/// get_work(workers, size) returns room for that many workers' `size` numbers.
template <ExecutionSpace Space, Number S, Available Isa, std::invocable<Index, Index> GetWork>
void run_blocked(const Space& space, const Blocked<S, Isa>& blocked, const Batch<S>& given,
                 const GetWork& get_work) {
  const Batch<S> batch = given.oriented();
  const Index m = batch.first.m, n = batch.first.n, workers = workers_for(space, batch);
  const Cut cut = cut_for(m, n, batch.count, workers, blocked.tile_rows(), blocked.tile_columns());
  const Product<S> largest =
      batch.first.part(0, 0, std::min(m, cut.rows), std::min(n, cut.columns));
  const Route route = blocked.route_for(largest);
  const Index size = blocked.workspace(largest, route), pieces = cut.down * cut.across;
  RealOf<S>* const work = get_work(workers, size);
  share(space, workers, batch.count * pieces, [&](Index worker, Index first, Index end) {
    RealOf<S>* const mine = work + worker * size;
    if (pieces == 1) return blocked(batch, first, end, route, mine);
    for (Index item = first; item < end; ++item) {
      const Index i = item % cut.down * cut.rows, j = item % pieces / cut.down * cut.columns;
      const Index rows = std::min(cut.rows, m - i), columns = std::min(cut.columns, n - j);
      blocked(batch.at(item / pieces).part(i, j, rows, columns), route, mine);
    }
  });
}

template <int M, int N, int K, simd::InstructionSet Isa, ExecutionSpace Space, Real T>
void run_fixed(const Space& space, const Batch<T>& given) {
  const bool across = given.first.lies_across();
  const Batch<T> batch = given.oriented();
  share(space, workers_for(space, batch), batch.count, [&](Index, Index first, Index end) {
    if (batch.first.only_scales()) {
      const Product<T>& p = batch.first;
      for (Index n = first; n < end; ++n) scale(p.m, p.n, p.beta, batch.at(n).c);
    } else {
      (across ? Fixed<T, N, M, K, Isa>::run : Fixed<T, M, N, K, Isa>::run)(batch, first, end);
    }
  });
}

}  // namespace heddle::blas::detail
