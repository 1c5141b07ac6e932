// The Schwarz step on a GPU. A thread holds a line of an element in registers, along t, s, r, s
// and t in turn. Between those the element waits in shared memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <heddle/sem/gpu/point.hpp>
#include <heddle/sem/multigrid/relaxation.hpp>

namespace heddle::sem::detail {

template <int N>
struct RelaxLinesKernel {
  static constexpr int area = N * N;
  static constexpr int max_threads = area > 256 ? area : 256;
  static constexpr int row = N | 1;  // odd, so that the lines along r start in different banks
  static constexpr int cube = area * row;
  static constexpr int table_size = LocalTable{N}.size();

  Relaxation job;

  static simt::Shape shape(int elements) {
    return {elements * area, simt::shared_bytes<float>(elements * cube) +
                                 simt::shared_bytes<float>(elements * table_size)};
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    constexpr LocalTable layout{N};
    const int elements = block.threads() / area;
    const auto cubes = block.template shared<float>(elements * cube);
    const auto tables = block.template shared<float>(elements * table_size);
    const int slot = block.thread() / area;
    const int line = block.thread() % area;
    const std::int64_t e = block.index() * elements + slot;
    const bool active = e < job.grid.elements;
    const int table = slot * table_size;
    const auto point = [&](int k)
                           HEDDLE_LAMBDA_INLINE { return OnePoint{(e * N + k) * area + line}; };

    float u[N];
    HEDDLE_DEVICE_UNROLL
    for (int k = 0; k < N; ++k) u[k] = active ? job.weighted_residual(point(k))[0] : 0;
    for (int p = line; p < table_size; p += area)
      tables.store(table + p, active ? job.table(e)[p] : 1);
    block.sync();

    const auto apply = [&](int a, bool back) HEDDLE_LAMBDA_INLINE {
      float y[N] = {};
      HEDDLE_DEVICE_UNROLL
      for (int outer = 0; outer < N; ++outer) {
        HEDDLE_DEVICE_UNROLL
        for (int node = 0; node < N; ++node) {
          const float s = tables.load(table + layout.modes(a) + node + N * outer);
          float& sum = y[back ? node : outer];
          sum = mul_add(s, u[back ? outer : node], sum);
        }
      }
      HEDDLE_DEVICE_UNROLL
      for (int l = 0; l < N; ++l) u[l] = y[l];
    };
    const auto place = [&](int a, int l) HEDDLE_LAMBDA_INLINE {
      const int low = line % N;
      const int high = line / N;
      return slot * cube + (a == 0   ? line * row + l
                            : a == 1 ? (high * N + l) * row + low
                                     : (l * N + high) * row + low);
    };
    // A thread stores where it last loaded, so one barrier does for each turn.
    const auto turn = [&](int from, int to) HEDDLE_LAMBDA_INLINE {
      HEDDLE_DEVICE_UNROLL
      for (int l = 0; l < N; ++l) cubes.store(place(from, l), u[l]);
      block.sync();
      HEDDLE_DEVICE_UNROLL
      for (int l = 0; l < N; ++l) u[l] = cubes.load(place(to, l));
    };

    apply(2, false);
    turn(2, 1);
    apply(1, false);
    turn(1, 0);
    apply(0, false);
    const float others = tables.load(table + layout.plane_values() + line);
    HEDDLE_DEVICE_UNROLL
    for (int i = 0; i < N; ++i) u[i] /= tables.load(table + layout.line_values() + i) + others;
    apply(0, true);
    turn(0, 1);
    apply(1, true);
    turn(1, 2);
    apply(2, true);
    if (!active) return;
    HEDDLE_DEVICE_UNROLL
    for (int k = 0; k < N; ++k) job.update(point(k), OnePoint::Value(u[k]));
  }
};

template <int N, simt::GpuSpace Space>
void offer_gpu_relaxation(const Space& space, Grid grid, RelaxOffers& offers) {
  using K = RelaxLinesKernel<N>;
  int last = 0;
  for (const int threads : {64, 128, 256}) {
    const int elements = std::max(1, threads / K::area);
    if (elements == std::exchange(last, elements)) continue;
    const simt::Launcher<Space, K> launcher(space, K::shape(elements));
    const auto blocks = [=](Grid some) {
      return heddle::detail::ceil_div(some.elements, elements);
    };
    offers.push_back({{.formulation = "LINES",
                       .knobs = {{"elements", std::to_string(elements)}},
                       .preference = threads == 128 ? 1 : 0,
                       .unsupported_reason = launcher.unsupported_reason(blocks(grid))},
                      [=]() -> Relax {
                        return [=](const Relaxation& job) { launcher(blocks(job.grid), {job}); };
                      }});
  }
}

}  // namespace heddle::sem::detail
