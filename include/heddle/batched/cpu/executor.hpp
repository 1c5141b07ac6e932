// The CPU's executor, which works on one matrix at a time. Nothing in cpu/ needs Kokkos.
#pragma once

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

  /// For one of its threads, which then needs an arena of its own.
  CpuExecutor of_worker(int worker) const {
    CpuExecutor own = *this;
    own.packing += worker * this->packing_step;
    own.threads = {};
    return own;
  }

  /// Calls f(executor, chunk) for each matrix.
  template <std::invocable<CpuExecutor, Chunk> F>
  void for_each_chunk(const F& f) const {
    for (Index b = 0; b < batch; ++b) f(CpuExecutor(*this, knobs), Chunk{b});
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
