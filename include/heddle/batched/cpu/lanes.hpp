// A task's matrices, one in each lane. Spare lanes repeat the last matrix, so that each
// goes through the same instructions wherever it stands.
#pragma once

#include <algorithm>
#include <utility>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/lapack/tasks.hpp>
#include <heddle/batched/small/eigen.hpp>
#include <heddle/batched/small/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// The matrices of one pack.
template <Entry S>
struct Lanewise {
  using E = PackOf<S>;
  static constexpr int lanes = simd::width<RealOf<S>>;
  const S* matrices[lanes];
  Index row_stride, column_stride;

  HEDDLE_CPU_INLINE Lanewise(const StridedBatch<S>& all, Index first, Index end)
      : row_stride(all.row_stride), column_stride(all.column_stride) {
    HEDDLE_UNROLL
    for (int at = 0; at < lanes; ++at)
      matrices[at] = all.data + std::min(first + at, end - 1) * all.step;
  }

  HEDDLE_INLINE E operator()(int i, int j) const {
    const Index offset = i * row_stride + j * column_stride;
    return blas::detail::gather<E>([&](int at)
                                       HEDDLE_LAMBDA_INLINE { return matrices[at][offset]; });
  }
};

/// Writes one lane of a column of m entries.
template <int N, bool Conjugate = false, Entry E, Entry S>
HEDDLE_CPU_INLINE void put_column(int m, const E* from, int at, Strided<S> to, int j) {
  S* const column = &to(0, j);
  repeat<N>(0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
    column[i * to.row_stride] = conj<Conjugate>(lane_of(from[i], at));
  });
}

/// While column j of a matrix is stored, asks for a line of the one that takes its place a round or
/// two later. Requests in a burst would be dropped. The diagonal has that line in any layout.
template <int N, Entry S>
HEDDLE_CPU_INLINE void look_ahead(const StridedBatch<S>& all, Index matrix, Index end, int j) {
  const Index next = matrix + Index{most_interleaved} * simd::width<RealOf<S>>;
  if (N == 0 && all.data && next < end) simd::prefetch(&all[next](j, j));
}

/// How many packs of this many vectors take turns: fewer, where they would crowd the caches.
constexpr int packs_together(Index size) {
  return size * simd::Native::vector_bytes <= 40 << 10 ? most_interleaved : 2;
}

/// Takes the workspace for packs of `size` vectors, or of any fewer.
template <Real T>
void take_packs(Arena arena, Index size) {
  const Index crowded = (40 << 10) / simd::Native::vector_bytes;
  arena.take<simd::Pack<T>>(std::max(2 * size, most_interleaved * std::min(size, crowded)));
}

/// The same for this task or any smaller one, as far as its order is at most `side`.
template <Scalar S>
void take_lanes(const Arena& arena, const EigenTask<S>& task, int side) {
  const int n = std::max(two_sided_up_to, std::min(task.n, side));
  take_packs<RealOf<S>>(arena, SmallEigen<PackOf<S>, 0, true>::size(n));
}

/// The same, as far as its area is at most that of a square of this side.
template <Scalar S>
void take_lanes(const Arena& arena, const SvdTask<S>& task, Index side) {
  const SvdShape& s = task.shape;
  const Index columns = std::max(s.n, s.columns), entries = std::min(s.m * columns, side * side);
  const Index n = std::min<Index>(s.n, side);
  const Index matrices = parts<S> * (3 * entries + 3 * std::min(columns, side) + 48);
  take_packs<RealOf<S>>(arena, matrices + 9 * n + std::min<Index>(s.m, entries) +
                                   2 * SweepLog<float>::size(static_cast<int>(n)));
}

/// load(problem, first, work) and store(problem, first, lanes) move a pack of matrices.
template <class Small, class Load, class Store>
  requires std::invocable<Load, Small&, Index, typename Small::V*> &&
           std::invocable<Store, Small&, Index, int>
HEDDLE_CPU_INLINE void in_packs(Index end, Arena arena, int size, const Load& load,
                                const Store& store) {
  constexpr int lanes = Small::V::size;
  const int together = packs_together(size);
  auto* const workspaces = arena.take<typename Small::V>(Index{together} * size);
  for (Index first = 0; first < end; first += together * lanes) {
    const int count =
        static_cast<int>(std::min<Index>(together, (end - first + lanes - 1) / lanes));
    Small all[most_interleaved];
    HEDDLE_NO_UNROLL
    for (int g = 0; g < count; ++g) load(all[g], first + g * lanes, workspaces + Index{g} * size);
    Small::template solve<most_interleaved>(OneThread{}, all, count);
    HEDDLE_NO_UNROLL
    for (int g = 0; g < count; ++g) {
      all[g].finish(OneThread{});
      store(all[g], first + g * lanes,
            static_cast<int>(std::min<Index>(lanes, end - first - g * lanes)));
    }
  }
}

/// Stores the function of some lanes' matrices.
template <int N, Scalar S>
[[gnu::noinline]] void store_function(const EigenTask<S>& task,
                                      SmallEigen<PackOf<S>, N, false> small, Index first,
                                      int lanes) {
  small.apply(OneThread{}, task.function);
  for (int at = 0; at < lanes; ++at) task.status[first + at](0, 0) = small.faults().at(at);
  const StridedBatch<S> to = task.v[Chunk{first}];
  for (int j = 0; j < small.n(); ++j) {
    for (int i = j; i < small.n(); ++i) {
      const PackOf<S> x = small.entry(i, j);
      for (int at = 0; at < lanes; ++at) {
        const Strided<S> matrix{to.data + at * to.step, to.row_stride, to.column_stride};
        matrix(j, i) = conj(lane_of(x, at));
        matrix(i, j) = lane_of(x, at);
      }
    }
  }
}

/// Counts one matrix's values in the interval, and fills the places that they leave with zeros.
/// Returns the range of its pairs that are to be stored.
template <Scalar S>
[[gnu::noinline]] std::pair<int, int> keep_between(const EigenTask<S>& task, Index matrix,
                                                   int below, int found, bool failed) {
  task.found[matrix](0, 0) = found;
  if (failed) return {0, task.count};
  for (int j = found; j < task.count; ++j) {
    task.w[matrix](j, 0) = 0;
    for (int i = 0; i < task.n && task.v.data; ++i) task.v[matrix](i, j) = S(0);
  }
  return {below, std::min(found, task.count)};
}

template <int N, bool General, Entry S>
[[gnu::noinline]] void solve_in_lanes(const EigenTask<S>& given, Index end, const Arena& arena) {
  using Small = SmallEigen<PackOf<S>, N, General>;
  using V = typename Small::V;
  const EigenTask<S> task = given;
  const int size = Small::size(task.n);
  const auto load = [&](Small& small, Index first, V* work) HEDDLE_LAMBDA_INLINE {
    const Lanewise<S> a(task.a, first, end), b(General ? task.b : task.a, first, end);
    small = Small(task.n, task.v.data != nullptr, work);
    small.load(OneThread{}, [&](int which, int i, int j) HEDDLE_LAMBDA_INLINE {
      const PackOf<S> x = which == 0 ? a(i, j) : b(i, j);
      return ComplexEntry<S> && task.conjugate ? conj(x) : x;
    });
  };
  const auto store = [&](const Small& small, Index first, int lanes) HEDDLE_LAMBDA_INLINE {
    if constexpr (!General) {
      if (task.has_function()) return store_function(given, small, first, lanes);
    }
    HEDDLE_NO_UNROLL
    for (int at = 0; at < lanes; ++at) {
      std::pair wanted{task.first, task.count};
      if (task.found.data) {
        const int below = small.count_up_to(task.lower, at);
        wanted = keep_between(given, first + at, below, small.count_up_to(task.upper, at) - below,
                              small.faults().at(at) != Status::ok);
      }
      const auto w = task.w[first + at];
      const auto v = task.v[first + at];
      task.status[first + at](0, 0) = small.faults().at(at);
      repeat<N>(0, small.n(), [&](int j) HEDDLE_LAMBDA_INLINE {
        look_ahead<N>(task.a, first + at, end, j);
        if (j < task.count) look_ahead<N>(task.v, first + at, end, j);
        const int place = static_cast<int>(small.places()[j][at]) - wanted.first;
        if (static_cast<unsigned>(place) >= static_cast<unsigned>(wanted.second)) return;
        w(place, 0) = small.d()[j][at];
        if (v.data) put_column<N>(small.n(), &small.z()(0, j), at, v, place);
      });
    }
  };
  in_packs<Small>(end, arena, size, load, store);
}

template <int N, bool General, Entry S>
[[gnu::noinline]] void solve_in_lanes(const SvdTask<S>& given, Index end, const Arena& arena) {
  using Small = SmallSvd<PackOf<S>, N>;
  using V = typename Small::V;
  const SvdTask<S> task = given;
  const int size = Small::size(task.shape);
  const auto load = [&](Small& small, Index first, V* work) HEDDLE_LAMBDA_INLINE {
    small = Small(task.shape, work);
    small.load(OneThread{}, Lanewise<S>(task.a, first, end));
  };
  const auto store = [&](const Small& small, Index first, int lanes) HEDDLE_LAMBDA_INLINE {
    const int m = small.m(), n = small.n();
    for (int at = 0; at < lanes; ++at) task.status[first + at](0, 0) = small.faults().at(at);
    if (task.polar) {
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) {
          const PackOf<S> r = small.rotation(i, j),
                          s = i < j ? conj(small.stretch(j, i)) : small.stretch(i, j);
          for (int at = 0; at < lanes; ++at) {
            task.u[first + at](i, j) = lane_of(r, at);
            task.v[first + at](i, j) = lane_of(s, at);
          }
        }
      }
      return;
    }
    HEDDLE_NO_UNROLL
    for (int at = 0; at < lanes; ++at) {
      const auto s = task.s[first + at];
      const auto u = task.u[first + at], v = task.v[first + at];
      repeat<N>(0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
        const int place = static_cast<int>(small.places()[j][at]);
        s(place, 0) = small.d()[j][at];
        look_ahead<N>(task.a, first + at, end, j);
        if (task.shape.columns == 0) return;
        look_ahead<N>(task.u, first + at, end, j);
        look_ahead<N>(task.v, first + at, end, j);
        put_column<N>(m, &small.u()(0, j), at, u, place);
        put_column<N, true>(n, &small.v()(0, j), at, v, place);
      });
      for (int j = n; N == 0 && j < task.shape.columns; ++j)
        put_column<0>(m, &small.u()(0, j), at, u, j);
    }
  };
  in_packs<Small>(end, arena, size, load, store);
}

/// With N > 0 by Jacobi's method at that order, and with N = 0 by reflectors and QR.
template <int N, bool General, Real T, AnyTask Task>
void solve_small(const CpuExecutor<T>& exec, const Task& task) {
  if (!exec.is_dry()) solve_in_lanes<N, General>(task, exec.batch, exec.arena);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
