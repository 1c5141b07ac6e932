// An execution space with a plan's memory. It takes a batch through a job(executor, chunk), which
// is for the executor's count of matrices.
#pragma once

#include <algorithm>
#include <string>

#include <heddle/batched/detail/solvers.hpp>
#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/gpu/grading.hpp>
#include <heddle/batched/gpu/panels.hpp>
#include <heddle/batched/gpu/sb2st.hpp>
#include <heddle/batched/gpu/stedc.hpp>
#include <heddle/tune/guard.hpp>
#include <heddle/tune/space.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

namespace simt = heddle::experimental::simt;

template <Scalar S, ExecutionSpace Space>
Tuning tuning_for(const Space& space, const Settings& settings) {
  if constexpr (simt::GpuSpace<Space>) {
    const simt::Device device = simt::device_of(space);
    return {sizeof(RealOf<S>), ComplexEntry<S>, settings, device.architecture, device.shared_bytes};
  } else {
    return {sizeof(RealOf<S>), ComplexEntry<S>, settings};
  }
}

/// Returns use(tuning), for a call without a plan.
template <Scalar S, ExecutionSpace Space, std::invocable<Tuning> Use>
auto with_tuning(const Space& space, const Settings& settings, const Use& use) {
  if constexpr (heddle::detail::on_host<Space>) {
    const Tuning* const kept =
        settings.empty() ? kept_tuning<sizeof(RealOf<S>), ComplexEntry<S>>() : nullptr;
    if (kept) return use(*kept);
  }
  return use(tuning_for<S>(space, settings));
}

/// What the choice of threads knows of a batch.
struct Load {
  Index batch, longer, shorter;
  bool in_lanes = false;
  bool divisible = true;  ///< whether threads can share one matrix
  int lightness = 1;      ///< how many times less work it is than an eigenproblem
};

/// On a host, threads share a batch or work on one matrix together.
template <ExecutionSpace Space, Real T>
class Engine {
  static_assert(heddle::detail::on_host<Space>,
                "Heddle: the eigen and SVD solvers need a host, CUDA or HIP execution space");

 public:
  using Executor = cpu::CpuExecutor<T>;

  explicit Engine(const Space& space) : space_(space) {}

  tune::Hardware hardware() const {
    return {tune::detail::this_cpu(), std::string(simd::Native::name), {}};
  }
  Index bytes() const {
    return (arenas_ * arena_size_ + threads_ * packing_size_) * Index{sizeof(T)};
  }

  /// The bytes that a job needs for each matrix.
  template <std::invocable<Executor, Chunk> Job>
  Index measure(const Knobs& knobs, const Job& job) const {
    Index peak = 0;
    job(Executor({cpu::Arena(peak)}, knobs), Chunk{0});
    return peak;
  }

  /// `packing` is what each thread needs for its products.
  void reserve(const Load& load, Index bytes_each, Index packing, const Settings&) {
    threads_ = space_.concurrency();
    arenas_ = std::min<Index>(threads_, load.batch);
    arena_size_ = round_up(bytes_each / Index{sizeof(T)}, 64);
    packing_size_ = packing;
    memory_ = Workspace<T>(bytes() / Index{sizeof(T)});
  }

  /// Returns when the job is done.
  template <std::invocable<Executor, Chunk> Job>
  void run(const Load& load, const Knobs& knobs, const Job& job) const {
    if (load.batch == 0) return;
    const auto size = [](Index count) { return static_cast<double>(count); };
    const Index grain = load.in_lanes ? simd::width<T> : 1;
    const double cycles = size(ceil_div(load.batch, grain)) * size(load.longer + 8) *
                          size(load.shorter + 8) * size(load.shorter + 8) / load.lightness;
    const Index workers =
        std::min(arenas_, static_cast<Index>(std::clamp(cycles / 32768, 1.0, 1e9)));
    ThreadTeam threads = heddle::detail::threads_of(space_);
    threads.size = threads_;
    // All threads on one matrix are about as fast as one thread for each 256 of its order.
    const bool together =
        workers == 1 || (load.divisible && !load.in_lanes && load.batch < threads_ &&
                         load.batch <= load.shorter / 256);
    const auto work = [&](int worker, Index first, Index end) {
      const cpu::Arena arena(memory_.data() + worker * arena_size_, arena_size_ * Index{sizeof(T)});
      T* const packing = memory_.data() + arenas_ * arena_size_ + worker * packing_size_;
      job(Executor({arena, packing, together ? threads : ThreadTeam{}, packing_size_}, knobs,
                   end - first),
          Chunk{first});
    };
    threads.share(together ? 1 : workers, load.batch, work, grain);
  }

 private:
  Space space_;
  int threads_ = 1;
  Index arenas_ = 0, arena_size_ = 0, packing_size_ = 0;
  Workspace<T> memory_{0};
};

/// On a GPU, a batch goes in chunks that fit the memory.
template <ExecutionSpace Space, Real T>
  requires simt::GpuSpace<Space>
class Engine<Space, T> {
 public:
  using Executor = gpu::GpuExecutor<Space, T>;

  explicit Engine(const Space& space) : queue_(space) {}

  tune::Hardware hardware() const {
    return {tune::detail::this_cpu(), std::string(simd::Native::name),
            std::string(queue_.device().architecture)};
  }
  Index bytes() const { return static_cast<Index>(memory_.size() * sizeof(double)); }

  /// It also loads the job's kernels.
  template <std::invocable<Executor, Chunk> Job>
  Index measure(const Knobs& knobs, const Job& job) const {
    Index peak = 0;
    job(Executor({gpu::Arena(peak), &queue_}, knobs), Chunk{0});
    return peak;
  }

  /// For as much of the batch as the setting allows, and for at least one matrix.
  void reserve(const Load& load, Index bytes_each, Index, const Settings& given) {
    const SettingsScope scope(given);
    const Index limit = Index{read(settings::gpu_workspace_mib).integer} << 20;
    const Index chunk =
        bytes_each == 0 ? 0 : std::min(load.batch, std::max<Index>(limit / bytes_each, 1));
    memory_ = heddle::detail::uninitialised<double>(queue_.space(), "heddle::batched",
                                                    chunk * bytes_each / Index{sizeof(double)});
  }

  /// Queues the job's kernels, and returns without waiting.
  template <std::invocable<Executor, Chunk> Job>
  void run(const Load& load, const Knobs& knobs, const Job& job) const {
    if (load.batch == 0) return;
    const Index each = std::min(measure(knobs, job), bytes());
    const Index fit = std::min(each == 0 ? load.batch : bytes() / each, longest_chunk);
    const Index chunk = ceil_div(load.batch, ceil_div(load.batch, fit));
    for (Index first = 0; first < load.batch; first += chunk) {
      const gpu::Arena arena(memory_.data(), bytes());
      job(Executor({arena, &queue_, std::min(chunk, load.batch - first)}, knobs), Chunk{first});
    }
  }

 private:
  /// The kernels that need no memory then stay within any device's limit on a launch.
  static constexpr Index longest_chunk = 1 << 24;

  gpu::Queue<Space> queue_;
  heddle::detail::Array<Space, double> memory_;
};

/// Runs a job once, in memory of its own. A GPU's work is done when it returns.
template <Real T, ExecutionSpace Space,
          std::invocable<typename Engine<Space, T>::Executor, Chunk> Job>
void run_once(const Space& space, const Load& load, const Knobs& knobs, Index packing,
              const Settings& settings, const Job& job) {
  const tune::detail::Guard<Space> guard;
  Engine<Space, T> engine(space);
  engine.reserve(load, engine.measure(knobs, job), packing, settings);
  engine.run(load, knobs, job);
  if constexpr (!heddle::detail::on_host<Space>) space.fence();
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
