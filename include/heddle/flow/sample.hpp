// A field's values between its cells.
#pragma once

#include <heddle/flow/detail/loops.hpp>

namespace heddle::flow {

struct Probe {
  int block;  ///< that holds the point
  Triple<double> point;
};

namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct Sample {
  BlockShape shape;
  const Placement* placements;
  Field<const T> q;
  const Probe* probes;
  State<double>* results;

  HEDDLE_INLINE void operator()(std::int64_t n) const {
    const Probe probe = probes[n];
    const Placement place = placements[probe.block];
    At low{probe.block, {}};
    Triple<double> share;
    for (int d = 0; d < 3; ++d) {
      const double x =
          (probe.point[d] - place.origin[d]) / place.spacing[d] - (shape.flat[d] ? 0 : 0.5);
      const double cell = simd::max<double>(-shape.ghosts(d, 1),
                                            simd::min<double>(std::floor(x), shape.cells[d] - 1));
      low.cell[d] = static_cast<int>(cell), share[d] = shape.flat[d] ? 0 : x - cell;
    }
    State<double> sum{};
    for (int corner = 0; corner < 8; ++corner) {
      At at = low;
      double weight = 1;
      for (int d = 0; d < 3; ++d)
        at.cell[d] += corner >> d & 1, weight *= corner >> d & 1 ? share[d] : 1 - share[d];
      for (int v = 0; v < variables && weight != 0; ++v)
        sum[v] = mad<double>(weight, q(at, v), sum[v]);
    }
    results[n] = sum;
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// By trilinear interpolation. q needs one ghost layer, with its edges and corners.
template <ExecutionSpace Space, Real T>
std::vector<State<double>> sample(const Grid<Space, T>& grid,
                                  const typename Grid<Space, T>::Input& q,
                                  const std::vector<Probe>& probes) {
  const heddle::detail::ProfilingRegion region("flow", "sample");
  using namespace detail;
  for (const Probe& probe : probes) {
    if (probe.block < 0 || probe.block >= grid.blocks() ||
        !std::isfinite(probe.point[0] + probe.point[1] + probe.point[2]))
      fail("probe ", &probe - probes.data(), " must have a finite point and a block below ",
           grid.blocks());
  }
  const auto list = listed(grid.space(), probes);
  const auto results = heddle::detail::uninitialised<State<double>>(
      grid.space(), "heddle::flow samples", std::ssize(probes));
  launch("heddle::flow", grid.space(), std::ssize(probes),
         Sample<T>{grid.shape(), grid.device_placements(), field_of(grid, q, "q", variables, 1),
                   list.data(), results.data()});
  const auto found = heddle::detail::download(grid.space(), results);
  return {found.data(), found.data() + found.size()};
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
