// What a team of warps does with a matrix and a vector. Lanes run down the columns.
#pragma once

#include <heddle/batched/gpu/teams.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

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
HEDDLE_SIMT void find_dots(const Threads& team, int m, int n, Strided<S> a, const S* x, S* y) {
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
HEDDLE_SIMT S row_times(int n, Strided<S> a, int i, const S* x) {
  S sum(0);
  for (int j = 0; j < n; ++j) sum = mul_add(a(i, j), x[j], sum);
  return sum;
}

/// A x from row and column `first` on, reading the lower triangle once. After a barrier it is the
/// sum of the columns of `shares`, of which there is one more than there are warps.
template <Warps Threads, Scalar S>
HEDDLE_SIMT void hermitian_product(const Threads& team, int first, int n, Strided<S> a, const S* x,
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

/// Puts the v of the reflector of x(0), ..., x(m - 1) in `v`. keep(i, entry) is given beta and then
/// v's tail. `first` is room for one entry.
template <Warps Threads, Scalar S, std::invocable<int> Read, std::invocable<int, S> Keep>
HEDDLE_SIMT Reflector<S> find_reflector(const Threads& team, int m, const Read& x, S* v, S* first,
                                        const Keep& keep) {
  RealOf<S> tail = 0;
  share(team, 0, m, [&](int i) {
    const S entry = (i == 0 ? *first : v[i]) = x(i);
    if (i > 0) tail = add_square(entry, tail);
  });
  tail = team.total(tail);
  const Reflector<S> h(*first, tail);
  share(team, 0, m, [&](int i) {
    v[i] = i == 0 ? S(1) : v[i] * h.scale;
    keep(i, i == 0 ? S(h.beta) : v[i]);
  });
  team.barrier();
  return h;
}

/// A = (I - tau v v^H)^H A for an m x n matrix. `dots` is room for n entries.
template <Warps Threads, Scalar S>
HEDDLE_SIMT void reflect_columns(const Threads& team, int m, int n, const S* v, const S& tau,
                                 Strided<S> a, S* dots) {
  find_dots(team, m, n, a, v, dots);
  team.barrier();
  share(team, 0, m, [&](int i) {
    const S factor = -(v[i] * conj(tau));
    for (int j = 0; j < n; ++j) a(i, j) = mul_add(factor, conj(dots[j]), a(i, j));
  });
  team.barrier();
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
