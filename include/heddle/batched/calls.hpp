// The solvers in one line. Each takes a matrix a(i, j) or a batch a(b, i, j) in any layout, leaves
// it alone, allocates the results and returns when they are ready. Without a space, the input's is
// used.
#pragma once

#include <algorithm>

#include <heddle/batched/plans.hpp>

namespace heddle {
namespace batched::detail::inline HEDDLE_BUILD {

/// `b` is one view, or none.
template <template <class, class, class> class Solver, ExecutionSpace Space, AnyView A,
          AnyView... B>
auto eigh(const Space& space, const EighOptions& options, const A& a, const B&... b) {
  using Made = Results<A>;
  const ViewRef<Space, const ScalarOf<A>> input(a);
  const Shape shape = shape_of("a", input);
  shape.check_square("a");
  const Solver<Space, ScalarOf<A>, Auto> solve(space, shape.n, shape.batch, options);
  const Made made(shape);
  const Index count = pairs_wanted(options, shape.n);
  const auto w = made.values("w", count);
  const auto v = made.matrices("v", shape.n, options.job == Job::vectors ? count : 0);
  solve(input, b..., w, v, made.statuses);
  return Eigenpairs<typename Made::Values, typename Made::Matrices, typename Made::Each>{
      w, v, made.finish(space)};
}

}  // namespace batched::detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// auto [w, v, status] = eigh(a), for symmetric or Hermitian matrices.
template <ExecutionSpace Space, AnyView A>
auto eigh(const Space& space, const A& a, const EighOptions& options = {}) {
  return batched::detail::eigh<batched::Syev>(space, options, a);
}

/// A v = w B v with a positive definite B, and V^H B V = I. A single B serves a whole batch.
template <ExecutionSpace Space, AnyView A, AnyView B>
auto eigh(const Space& space, const A& a, const B& b, const EighOptions& options = {}) {
  return batched::detail::eigh<batched::Sygv>(space, options, a, b);
}

/// auto [u, s, vh, status] = svd(a). In: a(i, j) or a(b, i, j). Out: the shapes of batched::Gesvd.
template <ExecutionSpace Space, AnyView A>
auto svd(const Space& space, const A& a, const SvdOptions& options = {}) {
  using Made = batched::detail::Results<A>;
  using S = batched::detail::ScalarOf<A>;
  const ViewRef<Space, const S> input(a);
  const auto shape = batched::detail::shape_of("a", input);
  const batched::Gesvd<Space, S> solve(space, shape.m, shape.n, shape.batch, options);
  const Made made(shape);
  const auto [columns, rows] = batched::detail::factor_sizes(options.factors, shape.m, shape.n);
  const auto u = made.matrices("u", shape.m, columns), vh = made.matrices("vh", rows, shape.n);
  const auto s = made.values("s", std::min(shape.m, shape.n));
  solve(input, u, s, vh, made.statuses);
  return SingularTriplets<typename Made::Values, typename Made::Matrices, typename Made::Each>{
      u, s, vh, made.finish(space)};
}

/// auto [r, s, status] = polar(f), for square matrices.
template <ExecutionSpace Space, AnyView F>
auto polar(const Space& space, const F& f, const PolarOptions& options = {}) {
  using Made = batched::detail::Results<F>;
  using S = batched::detail::ScalarOf<F>;
  const ViewRef<Space, const S> input(f);
  const auto shape = batched::detail::shape_of("f", input);
  shape.check_square("f");
  const batched::Polar<Space, S> solve(space, shape.n, shape.batch, options);
  const Made made(shape);
  const auto r = made.matrices("r", shape.n, shape.n), s = made.matrices("s", shape.n, shape.n);
  solve(input, r, s, made.statuses);
  return PolarFactors<typename Made::Matrices, typename Made::Each>{r, s, made.finish(space)};
}

template <AnyView A>
auto eigh(const A& a, const EighOptions& options = {}) {
  return heddle::eigh(typename A::execution_space{}, a, options);
}

template <AnyView A, AnyView B>
auto eigh(const A& a, const B& b, const EighOptions& options = {}) {
  return heddle::eigh(typename A::execution_space{}, a, b, options);
}

template <AnyView A>
auto svd(const A& a, const SvdOptions& options = {}) {
  return heddle::svd(typename A::execution_space{}, a, options);
}

template <AnyView F>
auto polar(const F& f, const PolarOptions& options = {}) {
  return heddle::polar(typename F::execution_space{}, f, options);
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle
