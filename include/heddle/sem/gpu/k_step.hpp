#pragma once

#include <algorithm>

#include <heddle/sem/gpu/point.hpp>
#include <heddle/simt/target.hpp>

namespace heddle::sem::detail {

/// KSTEP: lx^2 threads walk through an element's planes, each with its column in registers.
/// Planes alternate between two sets of buffers, so a step needs one barrier.
template <Form F, GeometryKind Kind, Real T, int Lx, int MaxThreads>
struct KStepKernel {
  static constexpr int max_threads = MaxThreads;
  static constexpr int gradients = F::signature.gradients;
  static constexpr int divergences = F::signature.divergences;
  static constexpr int results = F::signature.results;
  static constexpr int plane = Lx * Lx;
  static constexpr int sheets = gradients + 2 * divergences;  // the fields, then fluxes r and s

  /// With no factors to stream, shared memory sets the pace and there are registers to spare.
  static constexpr bool holds_rows =
      Kind == GeometryKind::affine && gradients <= 1 && Lx * sizeof(T) <= 64;

  /// As an argument, the matrix costs a GPU neither a load nor a register.
  static constexpr bool holds_matrix =
      sizeof(Operands<T>) + (plane + 1) / 2 * sizeof(T) <= simt::max_kernel_bytes;

  Operands<T> all;
  T half_matrix[holds_matrix ? (plane + 1) / 2 : 1];

  KStepKernel(const Operands<T>& operands, const double* matrix) : all(operands) {
    std::copy_n(matrix, std::size(half_matrix), half_matrix);
  }

  static BlockPlan plan(int, int elements) {
    return {{elements * plane, simt::shared_bytes<T>(2 * plane) +
                                   simt::shared_bytes<T>(elements * 2 * sheets * plane)},
            elements};
  }

  /// D(i, l) = -D(lx - 1 - i, lx - 1 - l).
  template <std::copyable Matrices>
  HEDDLE_SIMT T derivative([[maybe_unused]] const Matrices& shared, int i, int l) const {
    const int at = i + Lx * l;
    if constexpr (holds_matrix) {
      return 2 * at < plane ? half_matrix[at] : -half_matrix[plane - 1 - at];
    } else {
      return shared.load(at);
    }
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const int members = block.threads() / plane;
    const int member = block.thread() / plane;
    const int ij = block.thread() % plane;
    const int i = ij % Lx;
    const int j = ij / Lx;
    const auto matrices = block.template shared<T>(2 * plane);  // D, then D'
    const auto planes = block.template shared<T>(members * 2 * sheets * plane);
    const auto sheet = [&](int k, int n) { return ((2 * member + k % 2) * sheets + n) * plane; };
    const Element<Kind, T> element(all, block.index() * members + member);

    T u[3][Lx];
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < gradients * Lx; ++n) {
      u[n / Lx][n % Lx] = all.differentiated[n / Lx].element(element.e)[ij + n % Lx * plane];
    }
    Streamed<F, Kind, T> next;
    next.fetch(all, element.e, ij);
    if (member == 0) {
      matrices.store(ij, all.tables.data[ij]);
      matrices.store(plane + ij, all.tables.data[j + Lx * i]);
    }
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < gradients; ++n) planes.store(sheet(0, n) + ij, u[n][0]);
    block.sync();

    // Rows i and j of D, then of D'.
    const auto load_entry = [&](int row, int l) {
      return matrices.load(row / 2 * plane + (row % 2 == 0 ? i : j) + Lx * l);
    };
    T rows[4][holds_rows ? Lx : 1];
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < (holds_rows ? 4 * Lx : 0); ++n)
      rows[n / Lx][n % Lx] = load_entry(n / Lx, n % Lx);
    const auto contract = [&](int row, int from, T sum) HEDDLE_LAMBDA_INLINE {
      HEDDLE_DEVICE_UNROLL
      for (int l = 0; l < Lx; ++l) {
        sum = mul_add(holds_rows ? rows[row][l] : load_entry(row, l),
                      planes.load(from + (row % 2 == 0 ? l + Lx * j : i + Lx * l)), sum);
      }
      return sum;
    };

    T out[3][Lx] = {};
    simt::unrolled<Lx>([&](int k) HEDDLE_LAMBDA_INLINE {
      const Streamed<F, Kind, T> streamed = next;
      if (k + 1 < Lx) next.fetch(all, element.e, ij + (k + 1) * plane);

      ThreadPoint<F, Kind, T> point{all, element, streamed, Lx, ij, k};
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < gradients; ++n) {
        T along_t = 0;
        HEDDLE_DEVICE_UNROLL
        for (int l = 0; l < Lx; ++l)
          along_t = mul_add(derivative(matrices, k, l), u[n][l], along_t);
        point.field[n] = u[n][k];
        point.derivative[n] = {{contract(0, sheet(k, n), 0), contract(1, sheet(k, n), 0), along_t}};
        if (k + 1 < Lx) planes.store(sheet(k + 1, n) + ij, u[n][k + 1]);
      }
      point.evaluate();

      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < results; ++n) {
        if (element.exists) all.out[n].element(element.e)[ij + k * plane] = point.term[n];
      }
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < 2 * divergences; ++n) {
        planes.store(sheet(k, gradients + n) + ij, point.flux[n / 2][n % 2]);
      }
      if constexpr (sheets > 0) block.sync();

      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < divergences; ++n) {
        HEDDLE_DEVICE_UNROLL
        for (int l = 0; l < Lx; ++l)
          out[n][l] = mul_add(derivative(matrices, k, l), point.flux[n][2], out[n][l]);
        out[n][k] = contract(2, sheet(k, gradients + 2 * n), out[n][k]) +
                    contract(3, sheet(k, gradients + 2 * n + 1), point.term[n]);
        HEDDLE_DEVICE_UNROLL
        for (int l = 0; l < Lx; ++l) block.settle(out[n][l]);
      }
    });

    if (!element.exists) return;
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < divergences * Lx; ++n) {
      all.out[n / Lx].element(element.e)[ij + n % Lx * plane] = out[n / Lx][n % Lx];
    }
  }
};

}  // namespace heddle::sem::detail
