// Divide and conquer, for a tridiagonal matrix (Cuppen, 1981) or with `Svd` an upper bidiagonal one
// (Gu and Eisenstat, 1995).
#pragma once

#include <utility>

#include <heddle/batched/gpu/copies.hpp>
#include <heddle/batched/gpu/merge.hpp>
#include <heddle/batched/gpu/small.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A group of lanes solves each leaf by QR. Its band and its rotations are in shared memory, unless
/// they `spill`.
template <Real T, bool Svd>
struct SolveLeaves {
  static constexpr int max_threads = 128, largest_shared = 64;
  static constexpr int work_each_row = 2 + (1 + Svd) * SweepLog<T>::size(1);
  Torn<T, Svd> torn;
  Index batch;
  int width;
  Solved<T> to;
  States<T> states;
  StridedBatch<T> spill;

  HEDDLE_INLINE int step() const {
    return spill.data ? 0 : (work_each_row * ceil_div(torn.n, torn.leaves)) | 1;
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Group group(block, width);
    T* const shared = shared_array<T>(block, group.count() * step()) + group.index() * step();
    const Index which = block.index() * group.count() + group.index(), at = which / torn.leaves;
    if (at >= batch) return;
    const Tearing<T, Svd> tearing = torn[at];
    const int leaf = static_cast<int>(which % torn.leaves), first = tearing.border(leaf);
    const int n = tearing.border(leaf + 1) - first, rows = torn.vectors ? n : 2;
    T* const d = spill.data ? &spill[at](Index{work_each_row} * first, 0) : shared;
    T* const e = d + n;
    const Strided<T> v = to.v[at].from(torn.vectors ? first : 0, first);
    const Strided<T> u = torn.sides() == 2 ? to.u[at].from(first, first) : v;
    share(group, 0, n, [&](int i) {
      d[i] = tearing.torn(first + i, first, first + n);
      e[i] = i + 1 < n ? tearing.beside[first + i] : 0;
      if (torn.vectors) v(i, i) = u(i, i) = 1;
      if (!torn.vectors && i == 0) v(0, 0) = v(1, n - 1) = 1;
    });

    const Band<T> band{d, e, n};
    const SweepLog<T> log{reinterpret_cast<Rotation<T>*>(e + n), n};
    std::conditional_t<Svd, BidiagonalQr<T>, TridiagonalQr<T>> qr;
    if constexpr (Svd) {
      qr = {band,
            log,
            {log.rotations + log.capacity * n, n},
            rows_of(u, torn.vectors ? n : 0),
            rows_of(v, rows)};
    } else {
      qr = {band, log, rows_of(v, rows)};
    }
    iterate<1>(group, &qr, 1);
    if (group.rank() == 0 && qr.band.unfinished())
      states[at].data->faults.note(true, Status::no_convergence);
    share(group, 0, n, [&](int j) { to.values[at](first + j, 0) = Svd ? abs(d[j]) : d[j]; });
    for (int j = 0; Svd && j < n; ++j) {
      if (d[j] < 0) share(group, 0, rows, [&](int i) { v(i, j) = -v(i, j); });
    }
  }
};

/// Sorts the values, rising or falling, and undoes their scaling.
template <Real T>
struct SortValues {
  int n;
  bool falling, general;
  StridedBatch<T> from, to;
  StridedBatch<int> order;
  States<T> states;

  HEDDLE_SIMT void operator()(Index b, int j, int) const {
    const int rising = place_of(j, n, from[b].data), place = falling ? n - 1 - rising : rising;
    to[b](place, 0) = states[b].data->unscaled(from[b](j, 0), general);
    order[b](place, 0) = j;
  }
};

/// `de` comes from a scaled matrix of order n >= 1.
template <bool Svd, OnGpu X, Real T>
Solution<T> stedc(X& exec, int n, StridedBatch<T> de, const StedcOptions& options) {
  const bool vectors = options.vectors;
  const States<T> states = exec.states;
  const int threshold = options.by_qr ? n : exec.knobs.stedc_recursion_threshold;
  const Torn<T, Svd> torn{n, count_leaves(n, threshold), vectors, de};
  const auto new_set = [&](X& from, bool wanted) {
    return Solved<T>{from.template take<T>(n),
                     from.template zeros<T>(vectors ? n : 2, wanted ? n : 0),
                     from.template zeros<T>(n, wanted && torn.sides() == 2 ? n : 0)};
  };
  const Solved<T> last = new_set(exec, true);
  const Solution<T> solution{exec.template take<T>(n), last.v, last.u, exec.template take<int>(n)};
  X scratch = exec;
  Level<T, Svd> level{torn, 1, last, new_set(scratch, torn.leaves > 1), {}, {}, {}};
  for (int span = 1; span < torn.leaves; span *= 2) std::swap(level.from, level.to);

  using Leaves = SolveLeaves<T, Svd>;
  const int size = ceil_div(n, torn.leaves);
  Leaves leaves{torn,       exec.batch, lanes_for(exec.device(), vectors ? size : 2),
                level.from, states,     {}};
  if (std::min(n, threshold) > Leaves::largest_shared)
    leaves.spill = scratch.template take<T>(Index{Leaves::work_each_row} * n);
  const int groups = groups_in_block(exec.device(), leaves.width, leaves.step() * sizeof(T));
  exec.launch(ceil_div(exec.batch * torn.leaves, groups),
              {groups * leaves.width, array_bytes<T>(groups * leaves.step())}, leaves);

  level.ints = scratch.template take<int>(n, level.int_columns);
  level.doubles = scratch.template take<double>(n, level.double_columns);
  level.secular = scratch.template take<T>(n, vectors && torn.leaves > 1 ? torn.sides() * n : 0);
  for (; level.span < torn.leaves; level.span *= 2) {
    merge_level(exec, level);
    std::swap(level.from, level.to);
  }
  exec.each(
      n, 1,
      SortValues<T>{n, Svd, options.general, last.values, solution.values, solution.order, states});
  return solution;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
