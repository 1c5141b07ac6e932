// What runs a plan's tasks on a host space. gpu/runner.hpp has the same for GPUs.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include <heddle/batched/detail/routes.hpp>
#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/detail/views.hpp>
#include <heddle/batched/detail/workers.hpp>
#include <heddle/simt/target.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Scalar S, ExecutionSpace Space>
Tuning tuning_for([[maybe_unused]] const Space& space, const Settings& settings) {
  std::string gpu;
  if constexpr (experimental::simt::GpuSpace<Space>)
    gpu = experimental::simt::device_of(space).architecture;
  return {sizeof(RealOf<S>), ComplexEntry<S>, settings, gpu};
}

template <ExecutionSpace Space, Scalar S, AnyTask Task, bool General>
class Runner {
  using T = RealOf<S>;

 public:
  template <std::invocable<int, int> Like>
  Runner(const Space& space, const Shape& limits, const Tuning& tuning, const Settings&,
         const Like& like)
      : route_(route_of(like(limits.longer(), limits.shorter()), tuning.at(limits.shorter()))),
        workers_(space, limits.batch, room(limits, tuning, like),
                 route_ == Route::blocked ? limits.longer() : 0) {}

  void run(const Task& task, const Knobs& knobs) const {
    const Index together = route_of(task, knobs) == Route::blocked ? 1 : simd::width<T>;
    workers_.run({task.batch, longer_side(task), shorter_side(task), together}, knobs,
                 [&](const Work<T>& work, Index first, Index end) {
                   if constexpr (std::same_as<Task, SvdTask<S>>) {
                     Solvers<S>::gesvd(work, task, first, end);
                   } else if constexpr (General) {
                     Solvers<S>::sygv(work, task, first, end);
                   } else {
                     Solvers<S>::syev(work, task, first, end);
                   }
                 });
  }

  /// The hardware, the route and the bytes.
  std::string describe() const {
    constexpr std::array routes{"Jacobi's method in lanes", "reflectors and QR in lanes",
                                "blocked reduction, and divide and conquer"};
    return heddle::detail::concat(simd::Native::name, ": ", routes[static_cast<int>(route_)], "; ",
                                  workers_.bytes());
  }

 private:
  /// A smaller matrix may be in a bucket with wider blocks.
  template <std::invocable<int, int> Like>
  static Index room(const Shape& limits, const Tuning& tuning, const Like& like) {
    const auto at = [&](int n) { return room_for(like(limits.longer(), n), tuning.at(n)); };
    Index most = at(limits.shorter());
    for (const int end : bucket_ends) {
      if (end < limits.shorter()) most = std::max(most, at(end));
    }
    return most;
  }

  Route route_;
  Workers<Space, T> workers_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
