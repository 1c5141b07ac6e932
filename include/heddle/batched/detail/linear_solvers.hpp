// From a linear task to the kernels of its route, on any executor. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/linear.hpp>
#include <heddle/batched/detail/solvers.hpp>
#include <heddle/batched/lapack/gels.hpp>
#include <heddle/batched/lapack/getrf.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Estimates in cycles, fitted on one core of Zen 5, for whether a CPU's lanes beat its blocked
/// route on so many matrices.
template <Method M, Scalar S>
bool lanes_pay(const LinearJob& job, Index batch) {
  constexpr bool reflects = M == Method::qr || M == Method::least_squares;
  constexpr double lanes = simd::width<RealOf<S>>, share = M == Method::cholesky ? 0.5 : 1;
  const double k = job.shorter(), rows = job.longer(), columns = job.columns;
  const double factor = job.factored ? 0 : (reflects ? 2 : share) * k * k * (rows / 2 - k / 6);
  const double solve = columns * k *
                       (reflects                  ? 2 * rows - k
                        : M == Method::triangular ? k / 2
                                                  : k);
  const double products = (factor + solve) * parts<S> * parts<S>;
  const double numbers = rows * (k + columns) * parts<S>;
  const double bytes = numbers * simd::Native::vector_bytes;
  const double crowded = bytes > 512 << 10 ? 3 : bytes > 48 << 10 ? 1.4 : 1;
  const double steps = job.factored ? 0.4 * k : k;
  const bool light = M == Method::cholesky || M == Method::triangular;
  const double each_pack = (reflects && job.identity ? 0.5 : 1) * crowded * products +
                           (light      ? 5
                            : reflects ? 22 * crowded
                                       : 15) *
                               numbers +
                           (reflects ? 380
                            : light  ? 150
                                     : 280) *
                               steps;
  const double copied = job.factored && !reflects ? rows * (0.1 * k + columns) * parts<S> : numbers;
  const double each_matrix = 800 +
                             (reflects ? (job.factored || columns == 0 ? 170 : 350)
                              : light  ? 45
                                       : 100) *
                                 parts<S> * steps +
                             (M == Method::lu ? 6 : 2) * copied +
                             (0.8 * products + 14 * copied) / lanes;
  return static_cast<double>(ceil_div(batch, simd::width<RealOf<S>>)) * each_pack <=
         static_cast<double>(batch) * each_matrix;
}

/// Whether the unblocked route has space for the job.
template <Method M, Scalar S>
bool fits_unblocked(const LinearJob& job, bool gpu) {
  if (job.shorter() > 256 || std::max(job.longer(), job.columns) > largest_slots) return false;
  const Index size = Slots<M, S>::size(job);
  return gpu ? size * Index{sizeof(RealOf<S>)} <= largest_shared_slots : size <= largest_slots;
}

/// Auto's choice.
template <Method M, Scalar S>
bool goes_unblocked(const LinearJob& job, Index batch, bool gpu) {
  return fits_unblocked<M, S>(job, gpu) && (gpu || lanes_pay<M, S>(job, batch));
}

/// These are not inline, so that a program can have them compiled once.
template <Executor X, Scalar S, Method M>
struct LinearSolver {
  static void unblocked(const X& exec, const LinearTask<S>& task);
  static void blocked(const X& exec, const LinearTask<S>& task);
};

template <Executor X, Scalar S, Method M>
void LinearSolver<X, S, M>::unblocked(const X& exec, const LinearTask<S>& task) {
  solve_small<M>(exec, task);
}

template <Executor X, Scalar S, Method M>
void LinearSolver<X, S, M>::blocked(const X& exec, const LinearTask<S>& task) {
  exec.for_each_chunk([&](const X& part, Chunk chunk) {
    const LinearTask<S> some = task.part(chunk, part.batch);
    if constexpr (M == Method::lu) gesv(part, some);
    if constexpr (M == Method::cholesky) posv(part, some);
    if constexpr (M == Method::triangular) trtrs(part, some);
    if constexpr (M == Method::qr) factor_or_apply_q(part, some);
    if constexpr (M == Method::least_squares && X::on_gpu) gels(part, some);
    if constexpr (M == Method::least_squares && !X::on_gpu) gels_by_blocks(part, some);
  });
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
