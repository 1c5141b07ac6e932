// What a solver is asked to do, as plain data, free of Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/small/svd.hpp>
#include <heddle/blas/detail/strided_batch.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A real function that only the host calls, on some numbers at a time and in place.
template <Real T>
struct HostFunction {
  const void* function = nullptr;  ///< null for none
  void (*call)(const void* function, T* values, int count) = nullptr;

  /// It refers to f.
  template <std::invocable<T> F>
  static HostFunction of(const F& f) {
    return {&f, [](const void* given, T* values, int count) {
              for (int i = 0; i < count; ++i)
                values[i] = static_cast<T>((*static_cast<const F*>(given))(values[i]));
            }};
  }

  template <Lanes V>
  HEDDLE_FUNCTION V operator()(V x) const {
    call(function, reinterpret_cast<T*>(&x), lanes_of<V>);
    return x;
  }
};

/// Eigenpairs `first` to `first + count` of the lower triangles of `a`, or of `a` and `b`. With a
/// function, `v` gets that function of the matrix instead.
template <Scalar S, std::copy_constructible F = HostFunction<RealOf<S>>>
struct EigenTask {
  using Entry = S;
  static constexpr bool is_eigen = true;
  static constexpr bool holds_function = !std::same_as<F, HostFunction<RealOf<S>>>;

  Index batch;
  int n, first, count;
  bool conjugate = false;  ///< the matrices are the conjugates of what is stored
  StridedBatch<S> a = {}, b = {};
  StridedBatch<RealOf<S>> w = {};
  StridedBatch<S> v = {};
  StridedBatch<Status> status = {};
  /// With data, it gets the number of values above `lower` and up to `upper`. The pairs are then
  /// the first `count` of those, and zeros.
  StridedBatch<int> found = {};
  double lower = 0, upper = 0;
  F function = {};
  float lanes_share = 1;  ///< of their reach, which is less unless the packs are full

  Index longer() const { return n; }
  Index shorter() const { return n; }
  Index area() const { return Index{n} * n; }  ///< the entries of its largest matrix

  bool has_function() const {
    if constexpr (holds_function) {
      return true;
    } else {
      return function.function != nullptr;
    }
  }

  /// Turns to that triangle of the matrices.
  void read(Triangle triangle) {
    conjugate = triangle == Triangle::upper;
    if (conjugate) a = a.transposed();
    if (conjugate) b = b.transposed();
  }

  EigenTask part(Chunk at, Index size) const {
    return {size,  n,          first,     count, conjugate, a[at],    b[at],      w[at],
            v[at], status[at], found[at], lower, upper,     function, lanes_share};
  }
};

/// A matrix of n columns and at least this many rows first shrinks to its R.
constexpr int tall_from(int n) { return n + n / 2 + 17; }

/// A = U diag(s) V^H with m >= n. `u` gets U and `v` the conjugate of V; or if `polar`, R and S.
template <Scalar S>
struct SvdTask {
  using Entry = S;
  static constexpr bool is_eigen = false, holds_function = false;
  Index batch;
  SvdShape shape;
  bool polar;
  StridedBatch<S> a = {};
  StridedBatch<RealOf<S>> s = {};
  StridedBatch<S> u = {}, v = {};
  StridedBatch<Status> status = {};
  float lanes_share = 1;

  Index longer() const { return shape.m; }
  Index shorter() const { return shape.n; }
  Index area() const { return Index{shape.m} * std::max(shape.n, shape.columns); }

  SvdTask part(Chunk at, Index size) const {
    return {size, shape, polar, a[at], s[at], u[at], v[at], status[at], lanes_share};
  }
};

template <class Task>
concept AnyTask = requires(const Task& task) { task.area(); };

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
