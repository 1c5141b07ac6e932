// What a solver is asked to do, as plain data, free of Kokkos.
#pragma once

#include <heddle/batched/small/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The matrices of a batch from number `first` on.
struct Chunk {
  Index first;
};

/// Matrices or vectors at even steps. Without data, it is not wanted.
template <std::destructible U>
struct Stack {
  U* data = nullptr;
  Index step = 0, row_stride = 0, column_stride = 0;

  HEDDLE_INLINE Strided<U> operator[](Index n) const {
    return {data ? data + n * step : nullptr, row_stride, column_stride};
  }

  Stack operator[](Chunk chunk) const {
    return {(*this)[chunk.first].data, step, row_stride, column_stride};
  }

  /// The part of each from entry (i, j) on.
  Stack from(Index i, Index j) const {
    return {data ? &(*this)[0](i, j) : nullptr, step, row_stride, column_stride};
  }

  HEDDLE_INLINE Stack transposed() const { return {data, step, column_stride, row_stride}; }
};

/// The same m x n entries, from the last to the first. An upper triangle becomes a lower one.
template <class Matrix>
  requires requires(Matrix x) { x.from(0, 0).row_stride; }
Matrix reversed(Index m, Index n, Matrix x) {
  if (m <= 0 || n <= 0) return x;
  x = x.from(m - 1, n - 1);
  x.row_stride = -x.row_stride, x.column_stride = -x.column_stride;
  return x;
}

/// What is done with an orthogonal factor Q and a matrix C.
struct Use {
  bool right = false, transpose = false, conjugate = false;

  /// C op(Q) is the transpose of op(Q)^T C^T, and conj(Q) C the conjugate of Q conj(C).
  bool adjoint() const { return transpose != right; }
  bool conjugates_c() const { return conjugate != adjoint(); }
};

/// Eigenpairs `first` to `first + count` of the lower triangles of `a`, or of `a` and `b`.
template <Entry S>
struct EigenTask {
  Index batch;
  int n, first, count;
  bool conjugate;  ///< the matrices are the conjugates of what is stored
  Stack<S> a, b;
  Stack<RealOf<S>> w;
  Stack<S> v;
  Stack<Status> status;

  EigenTask part(Chunk at, Index size) const {
    return {size, n, first, count, conjugate, a[at], b[at], w[at], v[at], status[at]};
  }
};

/// A matrix of n columns and at least this many rows first shrinks to its R.
constexpr int tall_from(int n) { return n + n / 2 + 17; }

/// A = U diag(s) V^H with m >= n. `u` gets U and `v` the conjugate of V; or if `polar`, R and S.
template <Entry S>
struct SvdTask {
  Index batch;
  SvdShape shape;
  bool polar;
  Stack<S> a;
  Stack<RealOf<S>> s;
  Stack<S> u, v;
  Stack<Status> status;

  SvdTask part(Chunk at, Index size) const {
    return {size, shape, polar, a[at], s[at], u[at], v[at], status[at]};
  }
};

template <Scalar S>
Index longer_side(const EigenTask<S>& task) {
  return task.n;
}

template <Scalar S>
Index longer_side(const SvdTask<S>& task) {
  return task.shape.m;
}

template <Scalar S>
Index shorter_side(const EigenTask<S>& task) {
  return task.n;
}

template <Scalar S>
Index shorter_side(const SvdTask<S>& task) {
  return task.shape.n;
}

template <class Task>
concept AnyTask = requires(const Task& task) { shorter_side(task); };

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
