// A linear solver's job on a batch, as plain data, free of Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/executor.hpp>
#include <heddle/batched/small/job.hpp>
#include <heddle/blas/op.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// What the job does not use is null.
template <Scalar S>
struct LinearTask {
  Index batch = 1;
  LinearJob job = {};
  StridedBatch<S> a = {}, b = {}, factors = {}, x = {};
  StridedBatch<S> scalars = {};  ///< the reflectors' tau, or the determinant or its sign
  StridedBatch<RealOf<S>> logarithm = {};
  StridedBatch<int> integers = {};  ///< the pivots' rows, counted from 0; or the rank
  StridedBatch<Status> status = {};
  OnFault on_fault = OnFault::fill_nan;  ///< of the factors and tau

  LinearTask part(Chunk at, Index size) const {
    return {size,        job,           a[at],        b[at],      factors[at], x[at],
            scalars[at], logarithm[at], integers[at], status[at], on_fault};
  }

  HEDDLE_BEGIN_CALLBACKS

  /// Calls move(array, m, n, its place in the slots, part) for each input of a small matrix.
  template <Method M, class Slots, std::copy_constructible Move>
    requires std::is_class_v<Slots>
  HEDDLE_INLINE void inputs(const Slots& slots, const Move& move) const {
    const int k = job.factored ? job.shorter() : 0;
    move(a, job.m, job.n, slots.a(), job.part(M));
    if (!job.identity && job.columns > 0) move(b, job.m, job.columns, slots.x(), Diagonals{});
    if constexpr (M == Method::lu) move(integers, k, 1, slots.integers(), Diagonals{});
    if constexpr (M == Method::qr) move(scalars, k, 1, slots.scalars(), Diagonals{});
  }

  /// The same for each result, but the status.
  template <Method M, class Slots, std::copy_constructible Move>
    requires std::is_class_v<Slots>
  HEDDLE_INLINE void outputs(const Slots& slots, const Move& move) const {
    const int k = job.factored ? 0 : job.shorter();
    move(x, job.x_rows(M), job.columns, slots.x(), Diagonals{});
    if constexpr (M == Method::lu || M == Method::cholesky || M == Method::qr)
      move(factors, job.factor_rows, job.n, slots.a(), job.factor_part(M));
    if constexpr (M == Method::qr) move(scalars, k, 1, slots.scalars(), Diagonals{});
    if constexpr (M == Method::least_squares) move(integers, 1, 1, slots.integers(), Diagonals{});
    if constexpr (M == Method::lu) {
      move(integers, k, 1, slots.integers(), Diagonals{});
      move(scalars, 1, 1, slots.scalars(), Diagonals{});
      move(logarithm, 1, 1, slots.logarithm(), Diagonals{});
    }
  }

  HEDDLE_END_CALLBACKS
};

/// In place, as LAPACK's routine of that name leaves it.
template <Scalar S>
LinearTask<S> geqrf_task(int m, int n, StridedBatch<S> a, StridedBatch<S> tau) {
  return {.job = {.m = m, .n = n, .factor_rows = m}, .a = a, .factors = a, .scalars = tau};
}

/// Likewise. The upper triangle's factor is the transpose of that of conj(A).
template <Scalar S>
LinearTask<S> potrf_task(int n, Triangle triangle, StridedBatch<S> a) {
  if (triangle == Triangle::upper) a = a.transposed();
  return {.job = {.m = n, .n = n, .factor_rows = n}, .a = a, .factors = a};
}

/// C = op(Q) C, or on the `right` C op(Q), for an m x n matrix C. `a` holds Q's k reflectors below
/// its diagonal, or their `conjugates`.
template <Scalar S>
LinearTask<S> ormqr_task(bool right, Op op, int m, int n, int k, StridedBatch<S> a, bool conjugates,
                         StridedBatch<S> tau, StridedBatch<S> c) {
  // C op(Q) is the transpose of op(Q)^T C^T, and conj(Q) C the conjugate of Q conj(C).
  const bool adjoint = transposes(op) != right;
  const LinearJob job{.m = right ? n : m,
                      .n = k,
                      .columns = right ? m : n,
                      .factored = true,
                      .conjugate_a = conjugates,
                      .conjugate_x = blas::detail::conjugates(op) != adjoint,
                      .adjoint = adjoint};
  if (right) c = c.transposed();
  return {1, job, a, c, {}, c, tau};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
