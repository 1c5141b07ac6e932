// An execution space with a plan's memory. It takes a batch through a job(executor, chunk), which
// is for the executor's count of matrices.
#pragma once

#include <algorithm>
#include <string>

#include <heddle/batched/detail/host_engine.hpp>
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
    return with_host_tuning<sizeof(RealOf<S>), ComplexEntry<S>>(settings, use);
  } else {
    return use(tuning_for<S>(space, settings));
  }
}

/// On a host.
template <ExecutionSpace Space, Real T>
class Engine : public HostEngine<T> {
  static_assert(heddle::detail::on_host<Space>,
                "Heddle: the dense solvers need a host, CUDA, HIP or SYCL execution space");

 public:
  using Executor = cpu::CpuExecutor<T>;

  explicit Engine(const Space& space) : space_(space) {}

  tune::Hardware hardware() const {
    return {tune::detail::this_cpu(), std::string(simd::Native::name), {}};
  }

  /// `packing` is what each thread needs for its products.
  void reserve(const Load& load, Index bytes_each, Index packing, const Settings&) {
    this->divide(space_.concurrency(), load, bytes_each, packing);
    memory_ = Workspace<T>(this->bytes() / Index{sizeof(T)});
  }

  /// Returns when the job is done.
  template <std::invocable<Executor, Chunk> Job>
  void run(const Load& load, const Knobs& knobs, const Job& job) const {
    HostEngine<T>::run(heddle::detail::threads_of(space_), memory_.data(), load, knobs, job);
  }

 private:
  Space space_;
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
