// How a host's threads and memory are cut for a batch. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/jobs.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Threads share a batch, or work on one matrix together.
template <Real T>
class HostEngine {
 public:
  using Executor = cpu::CpuExecutor<T>;

  Index bytes() const {
    return (arenas_ * arena_size_ + threads_ * packing_size_) * Index{sizeof(T)};
  }

  /// The bytes that a job needs for each matrix.
  template <std::invocable<Executor, Chunk> Job>
  static Index measure(const Knobs& knobs, const Job& job) {
    Index peak = 0;
    job(Executor({cpu::Arena(peak)}, knobs), Chunk{0});
    return peak;
  }

  /// `packing` is what each thread needs for its products.
  void divide(int threads, const Load& load, Index bytes_each, Index packing) {
    threads_ = threads;
    arenas_ = std::min<Index>(threads_, load.batch);
    arena_size_ = round_up(bytes_each / Index{sizeof(T)}, 64);
    packing_size_ = packing;
  }

  /// `memory` has `bytes()`, from a cache line. Returns when the job is done.
  template <std::invocable<Executor, Chunk> Job>
  void run(ThreadTeam threads, T* memory, const Load& load, const Knobs& knobs,
           const Job& job) const {
    if (load.batch == 0) return;
    const auto size = [](Index count) { return static_cast<double>(count); };
    const Index grain = load.in_lanes ? simd::width<T> : 1;
    const double cycles = size(ceil_div(load.batch, grain)) * size(load.longer + 8) *
                          size(load.shorter + 8) * size(load.shorter + 8) / load.lightness;
    const Index workers =
        std::min(arenas_, static_cast<Index>(std::clamp(cycles / 32768, 1.0, 1e9)));
    threads.size = threads_;
    // All threads on one matrix are about as fast as one thread for each 256 of its order.
    const bool together =
        workers == 1 || (load.divisible && !load.in_lanes && load.batch < threads_ &&
                         load.batch <= load.shorter / 256);
    const auto work = [&](int worker, Index first, Index end) {
      const cpu::Arena arena(memory + worker * arena_size_, arena_size_ * Index{sizeof(T)});
      T* const packing = memory + arenas_ * arena_size_ + worker * packing_size_;
      job(Executor({arena, packing, together ? threads : ThreadTeam{}, packing_size_}, knobs,
                   end - first),
          Chunk{first});
    };
    threads.share(together ? 1 : workers, load.batch, work, grain);
  }

 private:
  int threads_ = 1;
  Index arenas_ = 0, arena_size_ = 0, packing_size_ = 0;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
