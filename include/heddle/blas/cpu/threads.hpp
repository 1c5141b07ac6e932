// A batch of products, shared among threads. No sum is split, so the bits do not
// depend on how many there are.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/blas/cpu/across.hpp>
#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/cpu/fixed.hpp>
#include <heddle/blas/cpu/interleaved.hpp>
#include <heddle/blas/cpu/shallow.hpp>
#include <heddle/blas/cpu/thin.hpp>
#include <heddle/core/thread_team.hpp>

namespace heddle::blas::detail {

using heddle::detail::ThreadTeam;

/// As many threads as get some microseconds of work each.
template <Scalar S, Scalar In>
Index workers_for(const ThreadTeam& threads, const Batch<S, In>& batch) {
  const auto size = [](Index extent) { return static_cast<double>(extent); };
  const Product<S, In>& p = batch.first;
  const double work = size(batch.count) * (size(p.m + 8) * size(p.n + 4) * size(p.k + 8) + 256);
  const double worth = work * parts<S> * parts<S> / (1 << 18);
  return worth < 2 ? 1 : static_cast<Index>(std::min<double>(worth, threads.size));
}

/// Each C is cut into `down` x `across` parts of whole tiles.
struct Cut {
  Index rows, columns;  ///< of a part
  Index down = 1, across = 1;

  /// Part `item` of a whole batch's.
  template <Scalar S, Scalar In>
  Product<S, In> part(const Batch<S, In>& batch, Index item) const {
    const Index cuts = down * across;
    if (cuts == 1) return batch.at(item);
    const Index i = item % down * rows, j = item % cuts / down * columns;
    return batch.at(item / cuts)
        .part(i, j, std::min(rows, batch.first.m - i), std::min(columns, batch.first.n - j));
  }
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

/// Vectors run along C's memory, unless that side leaves most of their lanes empty for a long sum.
template <Scalar S>
Batch<S> for_tiles(const Batch<S>& given) {
  const Batch<S> batch = given.oriented();
  const Product<S>& p = batch.first;
  const bool turns = 2 * parts<S> * p.m <= simd::width<RealOf<S>> && p.n >= 4 * p.m && p.k >= 16 &&
                     p.b.column_stride == 1;
  return turns ? batch.transposed() : batch;
}

/// Each thread's numbers for any batch of products of this size.
template <Scalar S, Available Isa>
Index workspace_for_batches(const Blocked<S, Isa>& blocked, const Product<S>& p) {
  const Index packing = std::max(blocked.workspace(p, {}), blocked.workspace(p.transposed(), {}));
  return std::max(cpu::InLanes<S>::workspace(p), cpu::Regrouped<S>::workspace(p) + packing);
}

/// Runs a batch that the tiles would be slow on, and returns whether it is one.
template <Scalar S, Available Isa, std::invocable<Index, Index> GetWork>
bool run_untiled(const ThreadTeam& threads, Index workers, const Blocked<S, Isa>& blocked,
                 const Batch<S>& batch, const GetWork& get_work) {
  using Thin = cpu::Thin<S>;
  using Shallow = cpu::Shallow<S, Isa>;
  constexpr int lanes = simd::width<RealOf<S>>;
  const auto share_batch = [&](Index size, const auto& run) {
    RealOf<S>* const work = get_work(workers, size);
    threads.share(
        workers, batch.count,
        [&](Index worker, Index first, Index end) { run(first, end, work + worker * size); },
        lanes);
    return true;
  };
  const auto upright = [](const Batch<S>& x) { return x.first.m < x.first.n ? x.transposed() : x; };
  if (cpu::Interleaved<S>::suits(batch)) {
    const cpu::Interleaved<S> product(batch);
    if (product.pays()) {
      threads.share(workers, product.items(),
                    [&](Index, Index first, Index end) { product.run(first, end); });
      return true;
    }
  }
  if (batch.count > 1 && cpu::InLanes<S>::pays(batch)) {
    return share_batch(cpu::InLanes<S>::workspace(batch.first),
                       [&](auto... part) { cpu::InLanes<S>::run(batch, part...); });
  }
  if (cpu::Regrouped<S>::pays(batch)) {
    const Product<S> dense = cpu::Regrouped<S>::copies(batch, nullptr).first;
    const Route route = blocked.route_for(dense);
    const Index size = cpu::Regrouped<S>::workspace(dense);
    return share_batch(
        size + blocked.workspace(dense, route), [&](Index first, Index end, auto* work) {
          cpu::Regrouped<S>::run(batch, first, end, work, [&](const Batch<S>& copies, Index count) {
            const Batch<S> tall = upright(copies);
            const bool thin = Thin::pays(tall.first);
            if (!thin && !Shallow::pays(copies.first))
              return blocked(copies, 0, count, route, work + size);
            for (Index at = 0; at < count; ++at)
              thin ? Thin::run(tall.at(at), 0, tall.first.m) : Shallow::run(copies.at(at));
          });
        });
  }
  if (std::min(batch.first.m, batch.first.n) > Thin::widest) return false;
  const Batch<S> tall = upright(batch);
  if (!Thin::pays(tall.first)) return false;
  const Index m = tall.first.m,
              rows = batch.count < workers ? round_up(ceil_div(m, workers), 16) : m;
  const Index cuts = ceil_div(m, rows);
  threads.share(workers, batch.count * cuts, [&](Index, Index first, Index end) {
    for (; first < end; ++first) {
      const Index top = cuts == 1 ? 0 : first % cuts * rows;
      Thin::run(tall.at(cuts == 1 ? first : first / cuts), top, std::min(m, top + rows));
    }
  });
  return true;
}

/// get_work(workers, size) returns memory for that many workers' `size` numbers.
template <Scalar S, Available Isa, std::invocable<Index, Index> GetWork>
void run_blocked(const ThreadTeam& threads, const Blocked<S, Isa>& blocked, const Batch<S>& given,
                 const GetWork& get_work) {
  const Batch<S> batch = blocked.always_packs ? given.oriented() : for_tiles(given);
  const Index m = batch.first.m, n = batch.first.n, workers = workers_for(threads, batch);
  if (m == 0 || n == 0) return;
  const bool free = !blocked.always_packs && !batch.first.only_scales();
  if (free && run_untiled(threads, workers, blocked, batch, get_work)) return;
  const bool shallow = free && cpu::Shallow<S, Isa>::pays(batch.first);
  const Cut cut = cut_for(m, n, batch.count, workers, blocked.tile_rows(), blocked.tile_columns());
  const Product<S> largest =
      batch.first.part(0, 0, std::min(m, cut.rows), std::min(n, cut.columns));
  const Route route = blocked.route_for(largest);
  const Index size = shallow ? 0 : blocked.workspace(largest, route), cuts = cut.down * cut.across;
  RealOf<S>* const work = get_work(workers, size);
  threads.share(workers, batch.count * cuts, [&](Index worker, Index first, Index end) {
    RealOf<S>* const mine = work + worker * size;
    if (cuts == 1 && !shallow) return blocked(batch, first, end, route, mine);
    for (Index item = first; item < end; ++item) {
      const Product<S> part = cut.part(batch, item);
      shallow ? cpu::Shallow<S, Isa>::run(part) : blocked(part, route, mine);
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

/// The same in memory of its own.
template <Scalar S, Available Isa>
void run_blocked(const ThreadTeam& threads, const Blocked<S, Isa>& blocked, const Batch<S>& batch) {
  Workspace<RealOf<S>> work(0);
  run_blocked(threads, blocked, batch, [&](Index workers, Index size) {
    work = Workspace<RealOf<S>>(workers * size);
    return work.data();
  });
}

}  // namespace heddle::blas::detail
