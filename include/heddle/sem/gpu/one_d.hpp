#pragma once

#include <heddle/sem/gpu/point.hpp>

namespace heddle::sem::detail {

/// 1D: a block takes one element, with its cubes in shared memory, and threads stride over the
/// points. Lx may be 0, for an order that is known only at run time.
template <Form F, GeometryKind Kind, Real T, int Lx, int MaxThreads>
struct OneDKernel {
  static constexpr int max_threads = MaxThreads;
  static constexpr int gradients = F::signature.gradients;
  static constexpr int divergences = F::signature.divergences;
  static constexpr int outputs = F::signature.outputs();
  static constexpr int cubes = gradients + 3 * divergences;

  Operands<T> all;

  OneDKernel(const Operands<T>& operands, const double*) : all(operands) {}

  static BlockPlan plan(int lx, int threads) {
    return {{threads, simt::shared_bytes<T>(cubes > 0 ? 2 * lx * lx : 0) +
                          simt::shared_bytes<T>(cubes * lx * lx * lx)}};
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const int lx = Lx > 0 ? Lx : all.grid.lx;
    const int plane = lx * lx;
    const int cube = plane * lx;
    const auto matrices = block.template shared<T>(cubes > 0 ? 2 * plane : 0);  // D, then D'
    const auto shared = block.template shared<T>(cubes * cube);  // the fields, then the fluxes
    const Element<Kind, T> element(all, block.index());

    // The matrix at `matrix` along r, s and t, on the cubes that start at `first`, `step` apart.
    const auto contract = [&](int matrix, int first, int step, int p) HEDDLE_LAMBDA_INLINE {
      const int index[] = {p % lx, p / lx % lx, p / plane};
      const int stride[] = {1, lx, plane};
      Triple<T> sum{};
      HEDDLE_DEVICE_UNROLL
      for (int a = 0; a < 3; ++a) {
        const int line = first + a * step + p - index[a] * stride[a];
        for (int l = 0; l < lx; ++l) {
          sum.at[a] = mul_add(matrices.load(matrix + index[a] + lx * l),
                              shared.load(line + l * stride[a]), sum[a]);
        }
      }
      return sum;
    };

    if constexpr (cubes > 0) {
      for (int p = block.thread(); p < cube; p += block.threads()) {
        HEDDLE_DEVICE_UNROLL
        for (int n = 0; n < gradients; ++n) {
          shared.store(n * cube + p, all.differentiated[n].element(element.e)[p]);
        }
      }
      if (const int p = block.thread(); p < plane) {
        matrices.store(p, all.tables.data[p]);
        matrices.store(plane + p, all.tables.data[p / lx + p % lx * lx]);
      }
      if constexpr (gradients > 0) block.sync();
    }

    // A mass term waits in the output, which saves a cube of shared memory.
    for (int p = block.thread(); p < cube; p += block.threads()) {
      Streamed<F, Kind, T> streamed;
      streamed.fetch(all, element.e, p);
      ThreadPoint<F, Kind, T> point{all, element, streamed, lx, p % plane, p / plane};
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < gradients; ++n) {
        point.field[n] = shared.load(n * cube + p);
        point.derivative[n] = contract(0, n * cube, 0, p);
      }
      point.evaluate();
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < 3 * divergences; ++n) {
        shared.store((gradients + n) * cube + p, point.flux[n / 3][n % 3]);
      }
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < outputs; ++n) {
        if (divergences == 0 || all.with_mass) all.out[n].element(element.e)[p] = point.term[n];
      }
    }

    if constexpr (divergences > 0) {
      block.sync();
      for (int p = block.thread(); p < cube; p += block.threads()) {
        HEDDLE_DEVICE_UNROLL
        for (int n = 0; n < divergences; ++n) {
          T& out = all.out[n].element(element.e)[p];
          const T term = all.with_mass ? out : 0;
          const Triple<T> sum = contract(plane, (gradients + 3 * n) * cube, cube, p);
          out = sum[0] + sum[1] + sum[2] + term;
        }
      }
    }
  }
};

}  // namespace heddle::sem::detail
