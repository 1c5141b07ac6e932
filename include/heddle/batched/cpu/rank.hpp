// A least-squares problem whose rank is in doubt needs no SVD if its singular values keep well away
// from the cutoff. Power iteration and QR with column pivoting show that.
#pragma once

#include <algorithm>
#include <cmath>

#include <heddle/batched/cpu/copies.hpp>
#include <heddle/batched/cpu/panels.hpp>
#include <heddle/batched/lapack/geqrf.hpp>
#include <heddle/batched/small/rank.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// Estimates the norm of a k x k matrix M from below, by two rounds of power iteration on a few
/// vectors. times(adjoint, columns, z) replaces Z by M Z or M^H Z. It is NaN after an overflow.
template <Scalar S, std::invocable<bool, int, StridedBatch<S>> Times>
RealOf<S> estimate_norm(CpuExecutor<RealOf<S>> exec, int k, const Times& times) {
  const int probes = std::min(k, 4);
  const StridedBatch<S> z = exec.template take<S>(k, 4);
  exec.each(k, probes, [&](Index, int i, int j) { z(i, j) = S(probe(most_probes + 1, i, j)); });
  RealOf<S> most = 0;
  for (int step = 0; step < 4 && !exec.is_dry(); ++step) {
    times(step % 2 == 1, probes, z);
    for (int j = 0; j < probes; ++j) {
      const RealOf<S> length = std::sqrt(real(dotc(k, &z(0, j), &z(0, j))));
      if (!std::isnormal(length)) return not_a_number<RealOf<S>>;
      scal(k, S(1 / length), &z(0, j));
      if (step > 0) most = std::max(most, length);
    }
  }
  return most;
}

/// Whether the least singular value of a triangle is surely above `floor`.
template <Scalar S>
bool stays_above(const CpuExecutor<RealOf<S>>& exec, int k, const Triangular<S>& t,
                 RealOf<S> floor) {
  for (int j = 0; j < k && !exec.is_dry(); ++j) {
    if (!(abs1(t.a(j, j)) > floor)) return false;
  }
  return 3 * floor *
             estimate_norm<S>(exec, k,
                              [&](bool adjoint, int columns, StridedBatch<S> z) {
                                trsm(exec, k, columns, adjoint ? t.adjoint() : t, z);
                              }) <
         1;
}

/// A P = Q R for a k x k matrix (Businger and Golub, 1965), until what is left has a norm of at
/// most `floor`. Returns the steps taken. Step j exchanges columns j and pivots[j].
template <Scalar S>
int geqp3(CpuExecutor<RealOf<S>> exec, int k, Strided<S> a, Strided<S> tau, int* pivots,
          RealOf<S> floor) {
  S* const dots = exec.arena.template take<S>(k);
  for (int j = 0; j < k && !exec.is_dry(); ++j) {
    RealOf<S> left = 0, most = -1;
    for (int c = j; c < k; ++c) {
      const RealOf<S> squared = real(dotc(k - j, &a(j, c), &a(j, c)));
      left += squared;
      if (squared > most) pivots[j] = c;
      most = std::max(most, squared);
    }
    if (!(left > floor * floor)) return j;
    swap(k, &a(0, j), &a(0, pivots[j]));
    tau(j, 0) = reflect_column(k - j, k - j, a.from(j, j), dots);
  }
  return k;
}

/// X = T^+ X for a scaled triangle, by a complete orthogonal factorisation as in LAPACK's gelsy.
/// Returns the rank; or -1, with X as it was, if only the SVD can tell.
template <Scalar S>
int solve_if_rank_is_clear(CpuExecutor<RealOf<S>> exec, const LinearJob& job,
                           const Triangular<S>& t, StridedBatch<S> x) {
  using T = RealOf<S>;
  const int k = job.shorter(), columns = job.columns, width = exec.knobs.ormqr_block_size;
  const StridedBatch<S> a = exec.template zeros<S>(k, k),
                        w = exec.template take<S>(k, std::max(k, 4));
  const StridedBatch<S> tau = exec.template take<S>(k, 2);
  int* const pivots = exec.arena.template take<int>(k);
  copy(exec, k, k, t.a, a, {.conjugate = t.conjugate, .part = t.part()});
  const T norm = estimate_norm<S>(exec, k, [&](bool adjoint, int n, StridedBatch<S> z) {
    gemm(exec, k, n, k, adjoint ? a.transposed() : a, z, w, {.conjugate_a = adjoint});
    lacpy<S>(k, n, w, z);
  });
  const T floor = job.cutoff<T>() * norm;
  if (!exec.is_dry() && !(floor > negligible<T>)) return -1;
  if (stays_above(exec, k, t, floor) && !exec.is_dry()) {
    trsm(exec, k, columns, t, x);
    return k;
  }

  // Only rounding errors may be dropped: more would turn the solution away from the SVD's.
  const int rank = geqp3(exec, k, a, tau, pivots, std::min(floor, job.noise<T>() * norm));
  if (!exec.is_dry()) std::fill_n(w.data, w.column_stride * rank, S(0));
  copy(exec, k, rank, a.transposed(), w, {.conjugate = true, .part = lower_triangle});
  geqrf(exec, k, rank, w, tau.from(0, 1));
  const Triangular<S> lower = Triangular<S>{w, true}.adjoint();
  if (!stays_above(exec, rank, lower, floor)) return -1;
  ormqr(exec, Reflectors<S>{k, rank, a, tau, width}, Apply::adjoint, columns, x);
  trsm(exec, rank, columns, lower, x);
  exec.each(k - rank, columns, Laset<S>{x.from(rank, 0)});
  ormqr(exec, Reflectors<S>{k, rank, w, tau.from(0, 1), width}, Apply::plain, columns, x);
  laswp(exec, rank - 1, -1, Strided<int>{pivots, 1, 0}, columns, x);
  return rank;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
