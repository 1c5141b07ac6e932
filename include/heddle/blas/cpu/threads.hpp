// A batch of products, shared among threads. No sum is split, so the bits do not
// depend on how many there are.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/cpu/fixed.hpp>
#include <heddle/core/thread_team.hpp>

namespace heddle::blas::detail {

using heddle::detail::ThreadTeam;

/// As many threads as get some microseconds of work each.
template <Scalar S>
Index workers_for(const ThreadTeam& threads, const Batch<S>& batch) {
  const auto size = [](Index extent) { return static_cast<double>(extent); };
  const Product<S>& p = batch.first;
  const double work = size(batch.count) * (size(p.m + 8) * size(p.n) * size(p.k + 8) + 256);
  const double worth = work * parts<S> * parts<S> / (1 << 18);
  return worth < 2 ? 1 : static_cast<Index>(std::min<double>(worth, threads.size));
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

/// get_work(workers, size) returns memory for that many workers' `size` numbers.
template <Scalar S, Available Isa, std::invocable<Index, Index> GetWork>
void run_blocked(const ThreadTeam& threads, const Blocked<S, Isa>& blocked, const Batch<S>& given,
                 const GetWork& get_work) {
  const Batch<S> batch = given.oriented();
  const Index m = batch.first.m, n = batch.first.n, workers = workers_for(threads, batch);
  const Cut cut = cut_for(m, n, batch.count, workers, blocked.tile_rows(), blocked.tile_columns());
  const Product<S> largest =
      batch.first.part(0, 0, std::min(m, cut.rows), std::min(n, cut.columns));
  const Route route = blocked.route_for(largest);
  const Index size = blocked.workspace(largest, route), cuts = cut.down * cut.across;
  RealOf<S>* const work = get_work(workers, size);
  threads.share(workers, batch.count * cuts, [&](Index worker, Index first, Index end) {
    RealOf<S>* const mine = work + worker * size;
    if (cuts == 1) return blocked(batch, first, end, route, mine);
    for (Index item = first; item < end; ++item) {
      const Index i = item % cut.down * cut.rows, j = item % cuts / cut.down * cut.columns;
      const Index rows = std::min(cut.rows, m - i), columns = std::min(cut.columns, n - j);
      blocked(batch.at(item / cuts).part(i, j, rows, columns), route, mine);
    }
  });
}

template <int M, int N, int K, simd::InstructionSet Isa, Real T>
void run_fixed(const ThreadTeam& threads, const Batch<T>& given) {
  const bool across = given.first.lies_across();
  const Batch<T> batch = given.oriented();
  threads.share(workers_for(threads, batch), batch.count, [&](Index, Index first, Index end) {
    if (batch.first.only_scales()) {
      const Product<T>& p = batch.first;
      for (Index n = first; n < end; ++n) scale(p.m, p.n, p.beta, batch.at(n).c);
    } else {
      (across ? Fixed<T, N, M, K, Isa>::run : Fixed<T, M, N, K, Isa>::run)(batch, first, end);
    }
  });
}

}  // namespace heddle::blas::detail
