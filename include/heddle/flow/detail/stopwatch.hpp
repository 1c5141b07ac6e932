#pragma once

#include <array>
#include <chrono>
#include <utility>

#include <heddle/core/kokkos.hpp>

namespace heddle::flow {

enum class Phase { fluxes, ghosts, immersed, reflux, update, adaptation };
inline constexpr std::array phase_names{"fluxes", "ghosts", "immersed",
                                        "reflux", "update", "adaptation"};
using Seconds = std::array<double, phase_names.size()>;

namespace detail {

template <ExecutionSpace Space>
class Stopwatch {
 public:
  Stopwatch(const Space& space, bool fences) : space_(space), fences_(fences) {}

  void start() { last_ = Clock::now(); }

  /// Gives the phase the time since the last call.
  void lap(Phase phase) {
    if (fences_) space_.fence();
    const Clock::time_point before = std::exchange(last_, Clock::now());
    seconds_.at(static_cast<int>(phase)) += std::chrono::duration<double>(last_ - before).count();
  }

  const Seconds& seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  Space space_;
  bool fences_;
  Clock::time_point last_;
  Seconds seconds_{};
};

}  // namespace detail
}  // namespace heddle::flow
