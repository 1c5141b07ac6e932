// BLAS level 2 for a team of warps. Lanes run down the columns.
#pragma once

#include <heddle/blas/gpu/teams.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// The columns that a warp takes at a time.
inline constexpr int strip = 8;

/// The warp's total of sums[rank % strip]. The first steps halve what each lane holds.
template <simt::Block B, Scalar S>
HEDDLE_SIMT S fold_strip(const Group<B>& warp, S (&sums)[strip]) {
  simt::unrolled<3>([&](int level) HEDDLE_LAMBDA_INLINE {
    const int half = strip >> (level + 1);
    const bool upper = (warp.rank() & half) != 0;
    simt::unrolled<strip / 2>([&](int c) HEDDLE_LAMBDA_INLINE {
      if (c >= half) return;
      const S low = sums[c], high = sums[c + half];
      sums[c] = (upper ? high : low) + warp.swap(upper ? low : high, half);
    });
  });
  for (int mask = strip; mask < warp.size(); mask *= 2)
    sums[0] = sums[0] + warp.swap(sums[0], mask);
  return sums[0];
}

/// y = A^H x for an m x n matrix. No barrier follows.
template <Warps Threads, Scalar S>
HEDDLE_SIMT void gemv_h(const Threads& team, int m, int n, Strided<S> a, const S* x, S* y) {
  const auto warp = team.lanes();
  for (int j = (team.warps() - 1 - team.warp()) * strip; j < n; j += team.warps() * strip) {
    S sums[strip] = {};
    share(warp, 0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
      const S factor = x[i];
      simt::unrolled<strip>([&](int c) HEDDLE_LAMBDA_INLINE {
        if (j + c < n) sums[c] = mul_add(conj(a(i, j + c)), factor, sums[c]);
      });
    });
    const S sum = fold_strip(warp, sums);
    if (warp.rank() < lesser(strip, n - j)) y[j + warp.rank()] = sum;
  }
}

/// Entry i of A x, for n columns.
template <Scalar S>
HEDDLE_SIMT S gemv_row(int n, Strided<S> a, int i, const S* x) {
  S sum(0);
  for (int j = 0; j < n; ++j) sum = mul_add(a(i, j), x[j], sum);
  return sum;
}

/// A x from row and column `first` on, reading the lower triangle once. After a barrier it is the
/// sum of the columns of `shares`, of which there is one more than there are warps.
template <Warps Threads, Scalar S>
HEDDLE_SIMT void hemv(const Threads& team, int first, int n, Strided<S> a, const S* x,
                      Strided<S> shares) {
  const auto warp = team.lanes();
  S* const mine = &shares(0, 1 + team.warp());
  const auto rows_from = [&](int top, const auto& f) HEDDLE_LAMBDA_INLINE {
    // A lane keeps its rows, so that it alone adds to them.
    for (int i = top + ((warp.rank() - top) & (warp.size() - 1)); i < n; i += warp.size()) f(i);
  };
  rows_from(first, [&](int i) { mine[i] = S(0); });
  for (int j = first + team.warp() * strip; j < n; j += team.warps() * strip) {
    S sums[strip] = {}, factors[strip];
    simt::unrolled<strip>([&](int c)
                              HEDDLE_LAMBDA_INLINE { factors[c] = x[lesser(j + c, n - 1)]; });
    rows_from(j, [&](int i) HEDDLE_LAMBDA_INLINE {
      const S factor = x[i];
      S across = mine[i];
      simt::unrolled<strip>([&](int c) HEDDLE_LAMBDA_INLINE {
        const S entry = i >= j + c ? a(i, j + c) : S(0);
        const bool diagonal = i == j + c;
        across = mul_add(diagonal ? S(real(entry)) : entry, factors[c], across);
        if (!diagonal) sums[c] = mul_add(conj(entry), factor, sums[c]);
      });
      mine[i] = across;
    });
    const S sum = fold_strip(warp, sums);
    if (warp.rank() < lesser(strip, n - j)) shares(j + warp.rank(), 0) = sum;
  }
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
