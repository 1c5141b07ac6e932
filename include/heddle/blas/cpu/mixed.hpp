// Products of floats, with their sums and C in double. The kernels are those of doubles: large
// operands are widened as they are packed, and others in pieces that stay in the caches.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include <heddle/blas/cpu/threads.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

using MixedBatch = Batch<double, float>;

/// One index of an operand.
struct Axis {
  Index extent, stride;
};

/// Copies an operand without gaps, and with its axes in the same order. They get the copy's
/// strides.
inline void widen_operand(const float* from, std::array<Axis, 3>& axes, double* to) {
  std::array order{&axes[0], &axes[1], &axes[2]};
  const auto rank = [](const Axis* axis) {
    return axis->extent == 1 ? INT64_MAX : std::abs(axis->stride);
  };
  for (const int n : {0, 1, 0}) {
    if (rank(order[n + 1]) < rank(order[n])) std::swap(order[n], order[n + 1]);
  }
  Axis run = *order[0], middle = *order[1], outer = *order[2];
  while (middle.extent > 1 && middle.stride == run.extent * run.stride) {
    run.extent *= middle.extent;
    middle = std::exchange(outer, {1, 0});
  }
  for (Index o = 0; o < outer.extent; ++o) {
    for (Index m = 0; m < middle.extent; ++m, to += run.extent)
      widen(run.extent, 1, from + o * outer.stride + m * middle.stride, run.stride, to);
  }
  for (Index stride = 1; Axis * axis : order)
    axis->stride = std::exchange(stride, stride * axis->extent);
}

/// The same products, on copies in `a` and `b`.
inline Batch<double> widened(const MixedBatch& batch, double* a, double* b) {
  const Product<double, float>& p = batch.first;
  const auto copy = [&](Strided<const float> x, Index rows, Index columns, Index step, double* to) {
    std::array<Axis, 3> axes{
        {{rows, x.row_stride}, {columns, x.column_stride}, {step == 0 ? 1 : batch.count, step}}};
    widen_operand(x.data, axes, to);
    return std::pair{Strided<const double>{to, axes[0].stride, axes[1].stride},
                     step == 0 ? 0 : axes[2].stride};
  };
  const auto [x, a_step] = copy(p.a, p.m, p.k, batch.a_step, a);
  const auto [y, b_step] = copy(p.b, p.k, p.n, batch.b_step, b);
  return {{p.m, p.n, p.k, p.alpha, x, y, p.beta, p.c}, batch.count, a_step, b_step, batch.c_step};
}

/// The pieces depend on the shape alone, so the bits do not depend on the threads.
template <Available Isa>
void run_in_pieces(const ThreadTeam& threads, const Blocked<double, Isa>& blocked,
                   const MixedBatch& batch) {
  constexpr Index first_cache = 4 << 10, second_cache = 32 << 10;  // in doubles
  const Product<double, float>& p = batch.first;
  Index m = p.m, n = p.n, k = p.k;
  // A thin product only streams its larger operand, so it takes long runs of that.
  const bool thin = std::min(m, n) <= 8;
  const bool along_k = std::abs(m >= n ? p.a.column_stride : p.b.row_stride) == 1;
  const Index k_weight = thin && !along_k ? 32 : 1, side_weight = thin && along_k ? 32 : 1;
  while ((m + n) * k > (thin ? first_cache : second_cache)) {
    Index& side = m > n ? m : n;
    const Index unit = thin ? 8 : 32;
    Index& longest = side <= unit || (k > unit && k * k_weight > side * side_weight) ? k : side;
    longest = round_up(ceil_div(longest, 2), unit);
  }
  const Cut cut{m, n, ceil_div(p.m, m), ceil_div(p.n, n)};
  const Index cuts = cut.down * cut.across, each = (m + n) * k;
  const Index fit = batch.is_interleaved() ? std::max<Index>(second_cache / each / 16, 1) * 16
                                           : std::max<Index>(first_cache / 2 / each, 1);
  const Index together = cuts > 1 ? 1 : std::min(fit, batch.count);
  const Index a_size = round_up(together * m * k, 8), size = a_size + together * k * n;
  threads.share(workers_for(threads, batch), ceil_div(batch.count, together) * cuts,
                [&](Index, Index first, Index end) {
                  alignas(64) double small[first_cache + 8];
                  const Workspace<double> large(size > first_cache + 8 ? size : 0);
                  double* const a = large.data() ? large.data() : small;
                  for (Index item = first; item < end; ++item) {
                    MixedBatch piece = batch;
                    const Product<double, float> whole = cut.part(batch, item * together);
                    if (cuts == 1) piece.count = std::min(together, batch.count - item * together);
                    if (cuts > 1) piece.count = 1;
                    for (Index l = 0; l < p.k; l += k) {
                      piece.first = whole.layer(l, std::min(k, p.k - l));
                      run_blocked({}, blocked, widened(piece, a, a + a_size));
                    }
                  }
                });
}

/// A matrix, whose rows or columns are contiguous, times a vector. Only the vector is copied.
inline void run_gemv(const ThreadTeam& threads, const MixedBatch& batch) {
  constexpr Index height = 1024, depth = 2048;
  const Cut cut{height, 1, ceil_div(batch.first.m, height)};
  threads.share(workers_for(threads, batch), batch.count * cut.down,
                [&](Index, Index first, Index end) {
                  alignas(64) double x[depth], sums[height], dots[height];
                  for (; first < end; ++first) {
                    const Product<double, float> p = cut.part(batch, first);
                    std::fill_n(sums, p.m, 0.0);
                    for (Index l = 0; l < p.k; l += depth) {
                      const Index k = std::min(depth, p.k - l);
                      const Strided<float> a = unconst(p.a).from(0, l);
                      widen(k, 1, &p.b(l, 0), p.b.row_stride, x);
                      if (a.row_stride == 1) {
                        cpu::gemv(p.m, k, a, x, sums);
                      } else {
                        cpu::gemv_h(k, p.m, a.transposed(), x, dots);
                        cpu::axpy(p.m, dots, 1.0, sums);
                      }
                    }
                    const int m = static_cast<int>(p.m);
                    merge<simd::Native>(m, 1, p.alpha, sums, m, p.beta, p.c);
                  }
                });
}

template <Available Isa>
void run_mixed(const ThreadTeam& threads, const Blocked<double, Isa>& blocked,
               const MixedBatch& given) {
  const MixedBatch batch = given.oriented();
  const Product<double, float>& p = batch.first;
  if (p.only_scales()) {
    for (Index n = 0; n < batch.count; ++n) scale(p.m, p.n, p.beta, batch.at(n).c);
    return;
  }
  if (p.n == 1 && p.m >= 8 && (p.a.row_stride == 1 || p.a.column_stride == 1))
    return run_gemv(threads, batch);
  if (std::min(p.m, p.n) <= 128) return run_in_pieces(threads, blocked, batch);
  const Index workers = workers_for(threads, batch);
  const Cut cut =
      cut_for(p.m, p.n, batch.count, workers, blocked.tile_rows(), blocked.tile_columns());
  const Index size = blocked.workspace(cut.part(batch, 0), {});
  const Workspace<double> work(workers * size);
  threads.share(workers, batch.count * cut.down * cut.across,
                [&](Index worker, Index first, Index end) {
                  for (; first < end; ++first)
                    blocked(cut.part(batch, first), {}, work.data() + worker * size);
                });
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
