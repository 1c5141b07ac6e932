// The eigen and SVD solvers in one line. Each takes a matrix a(i, j) or a batch a(b, i, j) in any
// layout, leaves it alone, allocates the results and returns when they are ready. Without a space,
// the input's is used.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/results.hpp>
#include <heddle/batched/plans.hpp>

namespace heddle {
namespace batched::detail::inline HEDDLE_BUILD {

/// `b` is one view, or none.
template <ExecutionSpace Space, AnyView A, AnyView... B>
auto eigh(const Space& space, const EighOptions& options, const A& a, const B&... b) {
  using Made = Results<Space, A>;
  constexpr bool general = sizeof...(B) > 0;
  const ViewRef<Space, const ScalarOf<A>> input(a);
  const Shape shape = shape_of("a", input);
  shape.check_square("a");
  const Made made(shape);
  const Index count = pairs_wanted(options, shape.n);
  Eigenpairs<typename Made::Values, typename Made::Matrices, typename Made::Each> pairs{
      made.values("w", count),
      made.matrices("v", shape.n, options.job == Job::vectors ? count : 0),
      {}};
  const EigenViews<ScalarOf<A>> views{input, ViewRef<Space, const ScalarOf<A>>(b...),
                                      out<Space>(pairs.w), out<Space>(pairs.v),
                                      made.statuses.ref()};
  solve_once<general>(space, general ? "sygv" : "syev", options.settings,
                      views.task(general, options));
  pairs.status = made.finish(space);
  return pairs;
}

/// For Kokkos to call on each entry of a batch with matrices of this size.
template <std::copyable U>
struct CopyEntries {
  Index m, n;
  StridedBatch<U> from, to;

  KOKKOS_FUNCTION void operator()(Index at) const {
    to[at / n / m](at / n % m, at % n) = from[at / n / m](at / n % m, at % n);
  }
};

/// The first `count` along the last index of `from`, in a view of their own.
template <ExecutionSpace Space, AnyView View>
View trimmed(const Space& space, const View& from, Index count) {
  constexpr int rank = heddle::detail::rank_of<View>;
  if (static_cast<Index>(from.extent(rank - 1)) <= count) return from;
  auto layout = from.layout();
  layout.dimension[rank - 1] = static_cast<std::size_t>(count);
  const View to = [&]<int... R>(std::integer_sequence<int, R...>) {
    return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, from.label()),
                layout.dimension[R]...);
  }(std::make_integer_sequence<int, rank>{});
  using U = typename View::value_type;
  const auto strided = [](const View& view) {
    const auto stride = [&](int r) { return r < 0 ? 0 : static_cast<Index>(view.stride(r)); };
    return StridedBatch<U>(view.data(), stride(rank - 3), stride(rank - 2), stride(rank - 1));
  };
  const Index rows = rank > 1 ? static_cast<Index>(to.extent(std::max(rank - 2, 0))) : 1;
  heddle::detail::launch("heddle::trim", space, static_cast<Index>(to.size()),
                         CopyEntries<U>{rows, count, strided(from), strided(to)});
  space.fence();
  return to;
}

/// The results have space for as many pairs as any matrix has in the interval.
template <ExecutionSpace Space, AnyView A, AnyView... B>
auto eigh(const Space& space, const Interval& between, const EighOptions& options, const A& a,
          const B&... b) {
  using Made = Results<Space, A>;
  constexpr bool general = sizeof...(B) > 0;
  const ViewRef<Space, const ScalarOf<A>> input(a);
  const Shape shape = shape_of("a", input);
  shape.check_square("a");
  const Made made(shape);
  const Index count = pairs_wanted(options, shape.n);
  const auto w = made.values("w", count);
  const auto v = made.matrices("v", shape.n, options.job == Job::vectors ? count : 0);
  const auto counts = made.template per_matrix<int>("found");
  const EigenViews<ScalarOf<A>> views{input,
                                      ViewRef<Space, const ScalarOf<A>>(b...),
                                      out<Space>(w),
                                      out<Space>(v),
                                      made.statuses.ref(),
                                      counts.ref()};
  solve_once<general>(space, general ? "sygv" : "syev", options.settings,
                      views.task(general, options, &between));
  const auto found = counts.finish(space);
  int most = 0;
  if constexpr (AnyView<std::remove_const_t<decltype(found)>>) {
    const auto all = heddle::detail::download(space, found);
    for (Index at = 0; at < shape.batch; ++at) most = std::max(most, all(at));
  } else {
    most = found;
  }
  return SomeEigenpairs{trimmed(space, w, most), trimmed(space, v, most), found,
                        made.finish(space)};
}

}  // namespace batched::detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// auto [w, v, status] = eigh(a), for symmetric or Hermitian matrices.
template <ExecutionSpace Space, AnyView A>
auto eigh(const Space& space, const A& a, const EighOptions& options = {}) {
  return batched::detail::eigh(space, options, a);
}

/// A v = w B v with a positive definite B, and V^H B V = I. A single B serves a whole batch.
template <ExecutionSpace Space, AnyView A, AnyView B>
auto eigh(const Space& space, const A& a, const B& b, const EighOptions& options = {}) {
  return batched::detail::eigh(space, options, a, b);
}

/// auto [w, v, found, status] = eigh(a, Interval(lower, upper)), for the pairs whose values are in
/// it.
template <ExecutionSpace Space, AnyView A>
auto eigh(const Space& space, const A& a, const Interval& between,
          const EighOptions& options = {}) {
  return batched::detail::eigh(space, between, options, a);
}

template <ExecutionSpace Space, AnyView A, AnyView B>
auto eigh(const Space& space, const A& a, const B& b, const Interval& between,
          const EighOptions& options = {}) {
  return batched::detail::eigh(space, between, options, a, b);
}

/// auto [x, status] = funm(a, f): X = V f(w) V^H, from the eigenpairs of a Hermitian matrix.
template <ExecutionSpace Space, AnyView A,
          ScalarFunction<batched::detail::RealFor<detail::ScalarOf<A>>> F>
auto funm(const Space& space, const A& a, const F& f, const FunmOptions& options = {}) {
  using S = detail::ScalarOf<A>;
  const ViewRef<Space, const S> input(a);
  const auto shape = batched::detail::shape_of("a", input);
  shape.check_square("a");
  const batched::detail::Results<Space, A> made(shape);
  const auto x = made.matrices("x", shape.n, shape.n);
  batched::detail::solve_once<false>(
      space, "funm", options.settings,
      batched::detail::function_task(
          input, batched::detail::function_for<Space, batched::detail::RealFor<S>>(f),
          batched::detail::out<Space>(x), made.statuses.ref(), options.triangle));
  return Solved{x, made.finish(space)};
}

/// auto [u, s, vh, status] = svd(a). In: a(i, j) or a(b, i, j). Out: the shapes of batched::Gesvd.
template <ExecutionSpace Space, AnyView A>
auto svd(const Space& space, const A& a, const SvdOptions& options = {}) {
  using batched::detail::out;
  using Made = batched::detail::Results<Space, A>;
  using S = detail::ScalarOf<A>;
  const ViewRef<Space, const S> input(a);
  const auto shape = batched::detail::shape_of("a", input);
  const Made made(shape);
  const auto [columns, rows] = batched::detail::factor_sizes(options.factors, shape.m, shape.n);
  SingularTriplets<typename Made::Values, typename Made::Matrices, typename Made::Each> found{
      made.matrices("u", shape.m, columns),
      made.values("s", std::min(shape.m, shape.n)),
      made.matrices("vh", rows, shape.n),
      {}};
  batched::detail::solve_once<false>(
      space, "gesvd", options.settings,
      batched::detail::svd_task(input, out<Space>(found.u), out<Space>(found.s),
                                out<Space>(found.vh), made.statuses.ref(), options.factors,
                                options.signs));
  found.status = made.finish(space);
  return found;
}

/// auto [r, s, status] = polar(f), for square matrices.
template <ExecutionSpace Space, AnyView F>
auto polar(const Space& space, const F& f, const PolarOptions& options = {}) {
  using batched::detail::out;
  using Made = batched::detail::Results<Space, F>;
  using S = detail::ScalarOf<F>;
  const ViewRef<Space, const S> input(f);
  const auto shape = batched::detail::shape_of("f", input);
  shape.check_square("f");
  const Made made(shape);
  const auto r = made.matrices("r", shape.n, shape.n), s = made.matrices("s", shape.n, shape.n);
  batched::detail::solve_once<false>(
      space, "polar", options.settings,
      batched::detail::polar_task(input, out<Space>(r), out<Space>(s), made.statuses.ref(),
                                  options.signs));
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
auto eigh(const A& a, const Interval& between, const EighOptions& options = {}) {
  return heddle::eigh(typename A::execution_space{}, a, between, options);
}

template <AnyView A, AnyView B>
auto eigh(const A& a, const B& b, const Interval& between, const EighOptions& options = {}) {
  return heddle::eigh(typename A::execution_space{}, a, b, between, options);
}

template <AnyView A, ScalarFunction<batched::detail::RealFor<detail::ScalarOf<A>>> F>
auto funm(const A& a, const F& f, const FunmOptions& options = {}) {
  return heddle::funm(typename A::execution_space{}, a, f, options);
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
