// What runs a plan's tasks on a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <heddle/batched/detail/runner.hpp>
#include <heddle/batched/gpu/eigen.hpp>
#include <heddle/batched/gpu/engine.hpp>
#include <heddle/batched/gpu/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <ExecutionSpace Space, Scalar S, AnyTask Task, bool General>
  requires experimental::simt::GpuSpace<Space>
class Runner<Space, S, Task, General> {
 public:
  /// A smaller matrix may take other kernels, and more memory. So it rehearses the largest size
  /// before each change of route or of knobs.
  template <std::invocable<int, int> Like>
  Runner(const Space& space, const Shape& limits, const Tuning& tuning, const Settings& settings,
         const Like& like)
      : engine_(space) {
    const int m = limits.longer(), n = limits.shorter();
    const Knobs knobs = tuning.at(n);
    route_ = gpu::route_on_gpu(like(m, n), knobs);
    std::vector<int> sides{
        0, 1, 2, 3, 4, 5, n, knobs.two_stage_from - 1, knobs.two_stage_values_from - 1};
    sides.insert(sides.end(), bucket_ends.begin(), bucket_ends.end());
    sides.push_back(widest_tall(m));
    Index room = 0;
    for (const int side : sides) {
      if (side < 0 || side > n) continue;
      for (const int rows : std::array{side, std::min(m, tall_from(side) - 1), m}) {
        const Task task = like(rows, side);
        room = std::max(room, engine_.rehearse(tuning.at(side), job(task)));
      }
    }
    engine_.reserve(limits.batch, room, settings);
  }

  void run(const Task& task, const Knobs& knobs) const {
    engine_.run(task.batch, knobs, job(task));
  }

  /// The hardware, the route and the bytes.
  std::string describe() const {
    constexpr std::array routes{"Jacobi's method in a thread",
                                "reflectors and QR in part of a warp",
                                "blocked reduction, and divide and conquer",
                                "reduction in two stages, and divide and conquer"};
    return heddle::detail::concat(engine_.device().architecture, ": ",
                                  routes[static_cast<int>(route_)], "; ", engine_.bytes());
  }

 private:
  static auto job(const Task& task) {
    return [&task](const gpu::Pipeline<Space>& pipeline, Chunk chunk) {
      gpu::solve<General>(pipeline, task.part(chunk, pipeline.batch));
    };
  }

  static int widest_tall(int m) {
    int n = m / 3 * 2;
    while (n > 0 && m < tall_from(n)) --n;
    return n;
  }

  gpu::Engine<Space> engine_;
  gpu::Route route_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
