// What a solver is asked to do, as plain data, free of Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/small/svd.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// What is done with an orthogonal factor Q and a matrix C.
struct QUse {
  bool right = false, transpose = false, conjugate = false;

  /// C op(Q) is the transpose of op(Q)^T C^T, and conj(Q) C the conjugate of Q conj(C).
  bool adjoint() const { return transpose != right; }
  bool conjugates_c() const { return conjugate != adjoint(); }
};

/// Eigenpairs `first` to `first + count` of the lower triangles of `a`, or of `a` and `b`.
template <Entry S>
struct EigenTask {
  static constexpr bool is_eigen = true;
  Index batch;
  int n, first, count;
  bool conjugate;  ///< the matrices are the conjugates of what is stored
  StridedBatch<S> a, b;
  StridedBatch<RealOf<S>> w;
  StridedBatch<S> v;
  StridedBatch<Status> status;

  Index longer() const { return n; }
  Index shorter() const { return n; }
  Index area() const { return Index{n} * n; }  ///< the entries of its largest matrix

  EigenTask part(Chunk at, Index size) const {
    return {size, n, first, count, conjugate, a[at], b[at], w[at], v[at], status[at]};
  }
};

/// A matrix of n columns and at least this many rows first shrinks to its R.
constexpr int tall_from(int n) { return n + n / 2 + 17; }

/// A = U diag(s) V^H with m >= n. `u` gets U and `v` the conjugate of V; or if `polar`, R and S.
template <Entry S>
struct SvdTask {
  static constexpr bool is_eigen = false;
  Index batch;
  SvdShape shape;
  bool polar;
  StridedBatch<S> a;
  StridedBatch<RealOf<S>> s;
  StridedBatch<S> u, v;
  StridedBatch<Status> status;

  Index longer() const { return shape.m; }
  Index shorter() const { return shape.n; }
  Index area() const { return Index{shape.m} * std::max(shape.n, shape.columns); }

  SvdTask part(Chunk at, Index size) const {
    return {size, shape, polar, a[at], s[at], u[at], v[at], status[at]};
  }
};

template <class Task>
concept AnyTask = requires(const Task& task) { task.area(); };

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
