// What a solver is asked to do, as plain data, free of Kokkos.
#pragma once

#include <heddle/batched/small/svd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Matrices or vectors at even steps. Without data, it is not wanted.
template <std::destructible U>
struct Stack {
  U* data = nullptr;
  Index step = 0, row_stride = 0, column_stride = 0;

  HEDDLE_INLINE Strided<U> operator[](Index n) const {
    return {data ? data + n * step : nullptr, row_stride, column_stride};
  }

  /// The matrices from number `first` on.
  Stack after(Index first) const { return {(*this)[first].data, step, row_stride, column_stride}; }

  /// The part of each from entry (i, j) on.
  Stack from(Index i, Index j) const {
    return {data ? &(*this)[0](i, j) : nullptr, step, row_stride, column_stride};
  }

  HEDDLE_INLINE Stack transposed() const { return {data, step, column_stride, row_stride}; }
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

  EigenTask part(Index at, Index size) const {
    return {size, n, first, count, conjugate, a.after(at), b.after(at), w.after(at), v.after(at), status.after(at)};
  }
};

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

  SvdTask part(Index at, Index size) const {
    return {size, shape, polar, a.after(at), s.after(at), u.after(at), v.after(at), status.after(at)};
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
