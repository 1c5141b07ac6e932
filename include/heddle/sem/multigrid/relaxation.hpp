// One step of the Schwarz smoother, before its gather-scatter:
//   x = (x at its owner) + step |w| local(|w| (b - A x)),
//   local(r) = (St x Ss x Sr) diag(1 / (Lr_i + Ls_j + Lt_k)) (St x Ss x Sr)' r.
// That is the fast diagonalisation method (Lynch, Rice and Thomas, 1964).
#pragma once

#include <cstdint>

#include <heddle/sem/detail/reference.hpp>
#include <heddle/sem/detail/roles.hpp>
#include <heddle/sem/detail/vector_pass.hpp>

namespace heddle::sem::detail {

/// Where the parts of an element's table start.
struct LocalTable {
  int lx;

  /// S(node, mode) of direction a, at node + lx mode.
  KOKKOS_FUNCTION constexpr int modes(int a) const { return a * lx * lx; }
  /// Ls_j + Lt_k, at j + lx k.
  KOKKOS_FUNCTION constexpr int plane_values() const { return 3 * lx * lx; }
  /// Lr_i.
  KOKKOS_FUNCTION constexpr int line_values() const { return 4 * lx * lx; }
  KOKKOS_FUNCTION constexpr int size() const { return 4 * lx * lx + lx; }
};

struct Relaxation {
  Grid grid;
  const float* tables;
  const float* weight;  ///< w, with each point's role as its sign
  const float* b;       ///< assembled
  const float* ax;      ///< A x, assembled. Without it, x is taken as zero.
  float* x;
  float step;

  KOKKOS_FUNCTION const float* table(std::int64_t e) const {
    return tables + e * LocalTable{grid.lx}.size();
  }

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE V weighted_residual(const I& at) const {
    return simd::abs(at(weight)) * (ax ? at(b) - at(ax) : at(b));
  }

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void update(const I& at, const V& local) const {
    const V w = at(weight);
    at.set(x, mul_add(V(step) * simd::abs(w), local, ax ? if_owned(w, at(x)) : V(0)));
  }
};

using Relax = tune::experimental::Kernel<Relaxation>;
using RelaxOffers = tune::experimental::Offers<Relaxation>;

/// One point, for a device's thread.
using OnePoint = VectorItem<simd::Pack<float, 1>>;

/// The same step around the diagonal: |w| is its inverse, and x stays continuous.
struct JacobiStep {
  static constexpr int sums = 0;
  Relaxation job;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(job.x, mul_add(V(job.step), job.weighted_residual(at), job.ax ? at(job.x) : V(0)));
  }
};

/// One of the six contractions, a thread for each point of some elements.
struct RelaxStage {
  Relaxation job;
  std::int64_t first;  // point
  int stage;
  const float* in;
  float* out;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const int lx = job.grid.lx;
    const LocalTable layout{lx};
    const Index at = Index::of(first + point, lx);
    const float* const table = job.table(at.e);
    const int a = stage % 3;
    const std::int64_t stride = a == 0 ? 1 : a == 1 ? lx : lx * lx;
    float sum = 0;
    for (int l = 0; l < lx; ++l) {
      const std::int64_t from = point + (l - at.along(a)) * stride;
      const int entry = stage < 3 ? l + lx * at.along(a) : at.along(a) + lx * l;
      sum = mul_add(table[layout.modes(a) + entry],
                    stage == 0 ? job.weighted_residual(OnePoint{first + from})[0] : in[from], sum);
    }
    if (stage == 2)
      sum /= table[layout.line_values() + at.i] + table[layout.plane_values() + at.j + lx * at.k];
    if (stage == 5) return job.update(OnePoint{first + point}, OnePoint::Value(sum));
    out[point] = sum;
  }
};

/// The oracle, on any space and at any order.
template <ExecutionSpace Space>
Relax reference_relaxation(const Space& space, Grid grid) {
  const std::int64_t chunk = chunk_elements(space, grid) * grid.cube();
  const auto workspace = uninitialised<float>(space, "heddle::sem halves", 2 * chunk);
  return [=](const Relaxation& job) {
    for (std::int64_t first = 0; first < job.grid.points(); first += chunk) {
      for (int stage = 0; stage < 6; ++stage) {
        launch("heddle::relax", space, std::min(chunk, job.grid.points() - first),
               RelaxStage{job, first, stage, workspace.data() + stage % 2 * chunk,
                          workspace.data() + (1 - stage % 2) * chunk});
      }
    }
  };
}

}  // namespace heddle::sem::detail
