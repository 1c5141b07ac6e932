// A linear task's matrices, one in each lane. A block of packs is loaded, solved and stored.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/lapack/linear_task.hpp>
#include <heddle/batched/small/least_squares.hpp>
#include <heddle/batched/small/linear.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// In vectors: what a block should stay within.
inline constexpr Index block_of_slots = (16 << 10) / simd::Native::vector_bytes;

/// Orders up to this are compiled one by one.
template <Method M, Scalar S>
inline constexpr int unrolled_up_to = M == Method::cholesky ? (Real<S> ? 8 : 4)
                                      : M == Method::lu     ? (Real<S> ? 8 : 3)
                                                            : 0;

/// The slots of `groups` packs lie `size` apart, and each is followed by its faults.
template <Method M, Scalar S, int N>
[[gnu::noinline]] void run_packs(const LinearJob job, Index groups, Index size,
                                 simd::Pack<RealOf<S>>* work) {
  for (; groups > 0; --groups, work += size)
    work[size - 1] = run(OneThread{}, Slots<M, PackOf<S>, N>{job, work}).code;
}

template <Method M, Scalar S, int N = unrolled_up_to<M, S>>
auto packs_runner(const LinearJob& job) {
  if constexpr (N < 2) {
    return run_packs<M, S, 0>;
  } else {
    return job.m == N && job.n == N ? run_packs<M, S, N> : packs_runner<M, S, N - 1>(job);
  }
}

/// Between a vector of each matrix and its lanes, for numbers that are not the matrices' own.
template <bool Out, std::regular U, Real T>
void move_numbers(Index count, int length, StridedBatch<U> x, StridedBatch<simd::Pack<T>> packs) {
  constexpr int lanes = simd::width<T>;
  for (Index b = 0; b < (Out ? count : round_up(count, lanes)); ++b) {
    U* const numbers = x.data + std::min(b, count - 1) * x.step;
    T* const mine = reinterpret_cast<T*>(packs.data + b / lanes * packs.step) + b % lanes;
    for (Index i = 0; i < length; ++i) {
      if constexpr (Out) {
        numbers[i * x.row_stride] = static_cast<U>(mine[i * lanes]);
      } else {
        mine[i * lanes] = static_cast<T>(numbers[i * x.row_stride]);
      }
    }
  }
}

template <Method M, Scalar S>
void solve_small(CpuExecutor<RealOf<S>> exec, const LinearTask<S>& task) {
  using E = PackOf<S>;
  using V = RealOf<E>;
  const Index size = Slots<M, E>::size(task.job) + parts<S>;
  V* const work = exec.arena.template take<V>(std::clamp(size, block_of_slots, largest_slots + 2));
  if (exec.is_dry()) return;
  const Slots<M, E> slots{task.job, work};
  const auto runner = packs_runner<M, S>(task.job);
  const Index together = std::max<Index>(1, block_of_slots / size) * V::size;

  for (Index first = 0; first < task.batch; first += together) {
    const Index count = std::min(together, task.batch - first), groups = ceil_div(count, V::size);
    const auto packs = [&]<Entry X>(Strided<X> slot) {
      return StridedBatch<X>(slot, size / parts<X>);
    };
    task.template inputs<M>(
        slots, [&]<std::regular U>(StridedBatch<U> from, int m, int n, auto slot, Diagonals part) {
          if constexpr (std::same_as<U, S>) {
            interleave(count, m, n, from[Chunk{first}], packs(slot), part);
          } else if (m > 0) {
            move_numbers<false>(count, m, from[Chunk{first}], packs(slot));
          }
        });
    runner(task.job, groups, size, work);

    bool failed = false;
    for (Index g = 0; g < groups && task.status.data; ++g) {
      const Faults<V> faults{work[g * size + size - 1]};
      Status* const to = &task.status[first + g * V::size](0, 0);
      if (!any(faults.where()) && task.status.step == 1 && (g + 1) * V::size <= count) {
        std::fill_n(to, V::size, Status::ok);
        continue;
      }
      failed = failed || any(faults.where());
      for (int at = 0; at < V::size && g * V::size + at < count; ++at)
        to[at * task.status.step] = faults.at(at);
    }
    task.template outputs<M>(slots, [&]<std::regular U>(StridedBatch<U> all, int m, int n,
                                                        auto slot, Diagonals part) {
      if (!all.data) return;
      const StridedBatch<U> to = all[Chunk{first}];
      if constexpr (!std::same_as<U, S>) {
        move_numbers<true>(count, m, to, packs(slot));
      } else if (!failed || task.on_fault != OnFault::skip) {
        deinterleave(count, m, n, packs(slot), to, part);
      } else {
        for (Index b = 0; b < count; ++b) {
          if (is_bad_input(task.status[first + b](0, 0))) continue;
          each_entry(OneThread{}, m, n, part, [&](int i, int j) {
            to[b](i, j) = lane_of(packs(slot)[b / V::size](i, j), static_cast<int>(b % V::size));
          });
        }
      }
    });
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
