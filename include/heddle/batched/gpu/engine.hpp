// A GPU's queue with a plan's memory. It takes a batch through in chunks that fit.
#pragma once

#include <algorithm>
#include <cstddef>

#include <heddle/batched/gpu/pipeline.hpp>
#include <heddle/batched/gpu/settings.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// A job is job(pipeline, chunk), for the pipeline's batch of matrices.
template <class Job, class Space>
concept JobOn = std::invocable<Job, const Pipeline<Space>&, Chunk>;

template <simt::GpuSpace Space>
class Engine {
 public:
  explicit Engine(const Space& space) : queue_(space) {}

  const simt::Device& device() const { return queue_.device(); }

  /// Loads a job's kernels, and returns the bytes that it needs for each matrix.
  template <JobOn<Space> Job>
  Index rehearse(const Knobs& knobs, const Job& job) const {
    Index room = 0;
    job(Pipeline<Space>(queue_, knobs, room), Chunk{0});
    return room;
  }

  /// For as much of the batch as the setting allows, and for at least one matrix.
  void reserve(Index batch, Index room, const Settings& given) {
    const SettingsScope scope(given);
    const Index limit = Index{read(settings::gpu_workspace_mib).integer} << 20;
    const Index chunk = room == 0 ? 0 : std::min(batch, std::max<Index>(limit / room, 1));
    memory_ = heddle::detail::uninitialised<double>(queue_.space(), "heddle::batched",
                                                    chunk * room / Index{sizeof(double)});
  }

  /// Queues the job's kernels, and returns without waiting.
  template <JobOn<Space> Job>
  void run(Index batch, const Knobs& knobs, const Job& job) const {
    if (batch == 0) return;
    Index room = std::min(rehearse(knobs, job), bytes());
    const Index fit = std::min(room == 0 ? batch : bytes() / room, longest_chunk);
    const Index chunks = (batch + fit - 1) / fit, chunk = (batch + chunks - 1) / chunks;
    auto* const memory = reinterpret_cast<std::byte*>(memory_.data());
    for (Index first = 0; first < batch; first += chunk)
      job(Pipeline<Space>(queue_, knobs, std::min(chunk, batch - first), memory, room),
          Chunk{first});
  }

  Index bytes() const { return static_cast<Index>(memory_.size() * sizeof(double)); }

 private:
  /// The kernels that need no memory then stay within any device's limit on a launch.
  static constexpr Index longest_chunk = 1 << 24;

  Queue<Space> queue_;
  heddle::detail::Array<Space, double> memory_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
