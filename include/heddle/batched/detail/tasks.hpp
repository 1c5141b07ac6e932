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

  Stack transposed() const { return {data, step, column_stride, row_stride}; }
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
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
