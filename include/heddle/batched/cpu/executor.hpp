// The CPU's executor, which works on one matrix at a time. Nothing in cpu/ needs Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/executor.hpp>
#include <heddle/blas/cpu/routines.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

using namespace blas::detail::cpu;

template <heddle::Real T>
struct CpuExecutor : Context<T> {
  using Real = T;
  static constexpr bool on_gpu = false;

  Knobs knobs;
  Index batch = 1;  ///< the matrices that are given to it
  States<T> states = {};

  CpuExecutor(const Context<T>& context, const Knobs& given, Index matrices = 1)
      : Context<T>(context), knobs(given), batch(matrices) {}

  State<T>& state() const { return *states.data; }

  /// Calls f(executor, first, end) with shares of the items, on up to `most` threads, and on no
  /// more than have memory for what take(executor) takes. Results must not depend on the shares.
  template <std::invocable<CpuExecutor> Take, std::invocable<CpuExecutor, Index, Index> F>
  void share_with_memory(Index most, Index items, const Take& take, const F& f) const {
    Index workers = std::min({most, items, Index{this->threads.size}}), each = 64;
    if (workers > 1) take(CpuExecutor({Arena(each)}, knobs));
    workers = std::min(workers, this->arena.bytes_left() / each);
    if (workers < 2) return f(*this, 0, items);
    this->threads.share(workers, items, [&](int worker, Index first, Index end) {
      CpuExecutor own = *this;
      own.arena = this->arena.part(worker, static_cast<int>(workers));
      own.packing += worker * this->packing_step;
      own.threads = {};
      f(own, first, end);
    });
  }

  /// Calls f(executor, chunk) for each matrix.
  template <std::invocable<CpuExecutor, Chunk> F>
  void for_each_chunk(const F& f) const {
    for (Index b = 0; b < batch; ++b) f(CpuExecutor(*this, knobs), Chunk{b});
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
