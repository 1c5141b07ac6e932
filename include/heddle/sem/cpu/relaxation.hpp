// The Schwarz step on a CPU, an element at a time.
#pragma once

#include <cstdint>
#include <string>

#include <heddle/sem/cpu/product.hpp>
#include <heddle/sem/cpu/rotating.hpp>
#include <heddle/sem/cpu/workers.hpp>
#include <heddle/sem/multigrid/relaxation.hpp>

namespace heddle::sem::detail {

template <int N, simd::InstructionSet Isa, bool Prefetch>
class LocalSolve {
 public:
  static constexpr int area = N * N, cube = N * area;

  /// `workspace` holds two cubes.
  [[gnu::flatten]] static void run(const Relaxation& given, std::int64_t first, std::int64_t end,
                                   float* workspace) {
    using V = simd::Pack<float, simd::width<float, Isa>, Isa>;
    const Relaxation job = given;
    float* const u = workspace;
    float* const v = workspace + heddle::detail::round_up(cube, 16);
    for (std::int64_t e = first; e < end; ++e) {
      const std::int64_t start = e * cube;
      const float* const table = job.tables + e * layout.size();
      for_items<V>(0, cube, [&](auto at) HEDDLE_LAMBDA_INLINE {
        if constexpr (Prefetch) {
          if (at.at < layout.size()) simd::prefetch(table + layout.size() + at.at);
        }
        at.set(u, job.weighted_residual(at.moved(start)));
      });
      const auto next = [&](const float* field) {
        return Prefetch ? field + start + cube : nullptr;
      };
      Planes::template to_fastest<N, N>(ToModes{table + layout.modes(2)}, u, v, next(job.b));
      Planes::template to_fastest<N, N>(ToModes{table + layout.modes(1)}, v, u, next(job.weight));
      divide(table, u, v, next(job.ax ? job.ax : job.b));
      Planes::template to_slowest<N, N>(ToNodes{table + layout.modes(1)}, v, u, next(job.x));
      Planes::template to_slowest<N, N>(ToNodes{table + layout.modes(2)}, u, v);
      for_items<V>(0, cube,
                   [&](auto at) HEDDLE_LAMBDA_INLINE { job.update(at.moved(start), at(v)); });
    }
  }

 private:
  static constexpr LocalTable layout{N};

  using Planes = Rotating<Isa, area>;
  using ToModes = SmallMatrix<N, 1>;
  using ToNodes = SmallMatrix<1, N>;

  /// Along r, which is the slowest index by now: to the modes, divided by their eigenvalues, and
  /// back.
  HEDDLE_CPU_INLINE static void divide(const float* table, const float* in, float* out,
                                       const float* ahead) {
    const float* const s = table + layout.modes(0);
    Planes::template across<N>(ahead, [&](auto pack, std::ptrdiff_t at) HEDDLE_LAMBDA_INLINE {
      using V = typename decltype(pack)::type;
      V modes[N], y[N];
      ToModes{s}.template apply<N>(
          [&](int l) HEDDLE_LAMBDA_INLINE { return V::load(in + l * area + at); }, modes);
      const V others = V::load(table + layout.plane_values() + at);
      HEDDLE_UNROLL
      for (int i = 0; i < N; ++i) modes[i] /= others + V(table[layout.line_values() + i]);
      ToNodes{s}.template apply<N>([&](int l) HEDDLE_LAMBDA_INLINE { return modes[l]; }, y);
      HEDDLE_UNROLL
      for (int i = 0; i < N; ++i) y[i].store(out + i * area + at);
    });
  }
};

/// At an order that is known only at run time. `workspace` holds two cubes and a plane.
template <simd::InstructionSet Isa>
void relax_any_order(const Relaxation& job, std::int64_t first, std::int64_t end,
                     float* workspace) {
  using V = simd::Pack<float, simd::width<float, Isa>, Isa>;
  const int n = job.grid.lx;
  const int cube = job.grid.cube();
  const LocalTable layout{n};
  float* u = workspace;
  float* v = workspace + cube;
  float* const transpose = v + cube;
  const auto along = [&](int a, const float* matrix) {
    const int inner = a == 0 ? 1 : a == 1 ? n : n * n;
    contract<Isa, float>(matrix, n, n, n * n / inner, inner, u, nullptr, v);
    std::swap(u, v);
  };
  for (std::int64_t e = first; e < end; ++e) {
    const float* const table = job.table(e);
    for_items<V>(0, cube, [&](auto at) { at.set(u, job.weighted_residual(at.moved(e * cube))); });
    for (int a = 0; a < 3; ++a) {
      for (int p = 0; p < n * n; ++p) transpose[p] = table[layout.modes(a) + p / n + p % n * n];
      along(a, transpose);
    }
    for (int row = 0; row < n * n; ++row) {
      for (int i = 0; i < n; ++i)
        u[row * n + i] /= table[layout.line_values() + i] + table[layout.plane_values() + row];
    }
    for (int a = 0; a < 3; ++a) along(a, table + layout.modes(a));
    for_items<V>(0, cube, [&](auto at) { job.update(at.moved(e * cube), at(u)); });
  }
}

using RelaxElements = void (*)(const Relaxation&, std::int64_t first, std::int64_t end, float*);

template <ExecutionSpace Space>
Relax on_threads(const Space& space, Grid grid, RelaxElements run) {
  const PerWorker<Space, float> workspace(space, 2 * grid.cube() + grid.lx * grid.lx + 32);
  return [=](const Relaxation& job) {
    threads_of(space).share(workspace.workers(), job.grid.elements,
                            [&](int worker, std::int64_t first, std::int64_t end) {
                              run(job, first, end, workspace[worker].data());
                            });
  };
}

template <int N, simd::InstructionSet Isa, ExecutionSpace Space>
void offer_cpu_relaxation(const Space& space, Grid grid, RelaxOffers& offers) {
  const auto offer = [&](bool prefetch, RelaxElements run) {
    offers.push_back({{"ALONG_I",
                       {{"prefetch", prefetch ? "1" : "0"}, {"isa", std::string(Isa::name)}},
                       prefetch == (grid.points() > 1 << 16) ? 1 : 0},
                      [=] { return on_threads(space, grid, run); }});
  };
  if constexpr (N == tune::dynamic) {
    offer(false, relax_any_order<Isa>);
  } else {
    offer(true, LocalSolve<N, Isa, true>::run);
    offer(false, LocalSolve<N, Isa, false>::run);
  }
}

}  // namespace heddle::sem::detail
