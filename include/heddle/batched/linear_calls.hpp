// The linear solvers in one line. Each takes a matrix a(i, j) or a batch a(b, i, j) in any layout,
// allocates the results and returns when they are ready. Right-hand sides have a's rank, or one
// less for a single vector, and x is like them. Without a space, the input's is used.
#pragma once

#include <heddle/batched/detail/linear_plan.hpp>
#include <heddle/batched/detail/results.hpp>

namespace heddle {
namespace batched::detail::inline HEDDLE_BUILD {

/// A call that makes its own results.
template <ExecutionSpace Space, AnyView A>
struct OneLine : Results<Space, A> {
  using S = ScalarOf<A>;

  OneLine(const Space& where, const A& a, const char* name = "a")
      : Results<Space, A>(shape_of(name, ViewRef<Space, const S>(a))),
        space(where),
        call(name, ViewRef<Space, const S>(a), this->statuses.ref()) {}

  const Space& space;
  LinearCall<S> call;

  template <AnyView View>
  static auto result(const View& view) {
    return out<Space>(view);
  }

  /// Adds B, and returns the X that it makes for it.
  template <AnyView B>
  auto solving(const B& b) {
    constexpr int fewer = heddle::detail::rank_of<A> - heddle::detail::rank_of<B>;
    static_assert(fewer == 0 || fewer == 1,
                  "Heddle: b must hold a matrix or a vector for each matrix of a");
    const ViewRef<Space, const S> given(b);
    auto x = [&] {
      if constexpr (fewer == 0) {
        return this->matrices("x", call.shape.n, call.columns_of(call.shape, given));
      } else {
        return this->template make<typename OneLine::template ViewOf<S*>>("x", call.shape.n);
      }
    }();
    call.solving(given, out<Space>(x));
    return x;
  }

  auto inverting() {
    auto x = this->matrices("x", call.shape.n, call.shape.m);
    call.inverting(out<Space>(x));
    return x;
  }

  /// Returns the statuses, once the results are ready.
  template <Method M>
  auto run(const char* name, const Settings& settings = {}) const {
    solve_once<M>(space, name, call.task, settings);
    return this->finish(space);
  }

  auto run_square(const char* general, const char* definite, const SolveOptions& options) {
    if (!options.positive_definite) return run<Method::lu>(general);
    call.hermitian(options.triangle);
    return run<Method::cholesky>(definite);
  }

  template <AnyView X>
  auto run_least_squares(const char* name, const X& x, const LstsqOptions& options) {
    const auto rank = this->template per_matrix<int>("rank");
    call.ranking(rank.ref(), options.rcond);
    const auto status = run<Method::least_squares>(name, options.settings);
    return LeastSquares{x, rank.finish(space), status};
  }
};

}  // namespace batched::detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// auto [x, status] = solve(a, b): A X = B for a square A.
template <ExecutionSpace Space, AnyView A, AnyView B>
auto solve(const Space& space, const A& a, const B& b, const SolveOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  line.call.square();
  return Solved{line.solving(b), line.run_square("gesv", "posv", options)};
}

/// The same with the result of `lu`.
template <ExecutionSpace Space, AnyView A, AnyView Pivots, detail::Statuses Each, AnyView B>
auto solve(const Space& space, const LuFactors<A, Pivots, Each>& factors, const B& b) {
  batched::detail::OneLine line(space, factors.lu, "lu");
  line.call.square().factored(ViewRef<Space, const int>(factors.pivots));
  return Solved{line.solving(b), line.template run<batched::detail::Method::lu>("getrs")};
}

/// The same with the result of `cholesky`.
template <ExecutionSpace Space, AnyView A, detail::Statuses Each, AnyView B>
auto solve(const Space& space, const CholeskyFactor<A, Each>& factor, const B& b) {
  batched::detail::OneLine line(space, factor.l, "l");
  line.call.factored();
  return Solved{line.solving(b), line.template run<batched::detail::Method::cholesky>("potrs")};
}

/// auto [x, status] = inv(a)
template <ExecutionSpace Space, AnyView A>
auto inv(const Space& space, const A& a, const SolveOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  line.call.square();
  return Solved{line.inverting(), line.run_square("inverse", "inverse", options)};
}

/// auto [l, status] = cholesky(a)
template <ExecutionSpace Space, AnyView A>
auto cholesky(const Space& space, const A& a, const CholeskyOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  const auto n = line.call.hermitian(options.triangle).shape.n;
  const auto l = line.matrices("l", n, n);
  line.call.keeping_l(line.result(l));
  return CholeskyFactor{l, line.template run<batched::detail::Method::cholesky>("potrf")};
}

/// auto [lu, pivots, status] = lu(a), for any shape.
template <ExecutionSpace Space, AnyView A>
auto lu(const Space& space, const A& a) {
  batched::detail::OneLine line(space, a);
  const auto& shape = line.call.shape;
  using Pivots = typename decltype(line)::template ViewOf<int*>;
  const auto factors = line.matrices("lu", shape.m, shape.n);
  const auto pivots = line.template make<Pivots>("pivots", blas::Index{shape.shorter()});
  line.call.keeping_lu(line.result(factors), line.result(pivots));
  return LuFactors{factors, pivots, line.template run<batched::detail::Method::lu>("getrf")};
}

/// auto [q, r, status] = qr(a), for any shape.
template <ExecutionSpace Space, AnyView A>
auto qr(const Space& space, const A& a, const QrOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  const auto& shape = line.call.shape;
  const blas::Index k = options.factors == Factors::full ? shape.m : shape.shorter();
  const auto q = line.matrices("q", shape.m, options.factors == Factors::none ? 0 : k);
  const auto r = line.matrices("r", k, shape.n);
  line.call.keeping_qr(line.result(q), line.result(r), options.factors);
  return QrFactors{q, r, line.template run<batched::detail::Method::qr>("qr", options.settings)};
}

/// auto [d, status] = det(a)
template <ExecutionSpace Space, AnyView A>
auto det(const Space& space, const A& a) {
  batched::detail::OneLine line(space, a);
  const auto found = line.template per_matrix<detail::ScalarOf<A>>("det");
  line.call.determinant(found.ref());
  const auto status = line.template run<batched::detail::Method::lu>("det");
  return Determinants{found.finish(space), status};
}

/// auto [sign, logabsdet, status] = slogdet(a), which neither overflows nor underflows.
template <ExecutionSpace Space, AnyView A>
auto slogdet(const Space& space, const A& a) {
  using S = detail::ScalarOf<A>;
  batched::detail::OneLine line(space, a);
  const auto sign = line.template per_matrix<S>("sign");
  const auto logarithm = line.template per_matrix<batched::detail::RealFor<S>>("logabsdet");
  line.call.determinant(sign.ref(), logarithm.ref());
  const auto status = line.template run<batched::detail::Method::lu>("det");
  return LogDeterminants{sign.finish(space), logarithm.finish(space), status};
}

/// auto [x, rank, status] = lstsq(a, b): the X that makes |A X - B| least, and of those the
/// shortest.
template <ExecutionSpace Space, AnyView A, AnyView B>
auto lstsq(const Space& space, const A& a, const B& b, const LstsqOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  return line.run_least_squares("lstsq", line.solving(b), options);
}

/// auto [x, rank, status] = pinv(a)
template <ExecutionSpace Space, AnyView A>
auto pinv(const Space& space, const A& a, const LstsqOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  return line.run_least_squares("pinv", line.inverting(), options);
}

/// Solves with a triangle of A in place of b, and returns the statuses.
template <ExecutionSpace Space, AnyView A, AnyView B>
auto trsm(const Space& space, const A& a, const B& b, const TrsmOptions& options = {}) {
  batched::detail::OneLine line(space, a);
  line.call.square().substituting(ViewRef<Space, detail::ScalarOf<A>>(b), options);
  return line.template run<batched::detail::Method::triangular>("trsm");
}

template <AnyView A, AnyView B>
auto solve(const A& a, const B& b, const SolveOptions& options = {}) {
  return heddle::solve(typename A::execution_space{}, a, b, options);
}

template <AnyView A, AnyView Pivots, detail::Statuses Each, AnyView B>
auto solve(const LuFactors<A, Pivots, Each>& factors, const B& b) {
  return heddle::solve(typename A::execution_space{}, factors, b);
}

template <AnyView A, detail::Statuses Each, AnyView B>
auto solve(const CholeskyFactor<A, Each>& factor, const B& b) {
  return heddle::solve(typename A::execution_space{}, factor, b);
}

template <AnyView A>
auto inv(const A& a, const SolveOptions& options = {}) {
  return heddle::inv(typename A::execution_space{}, a, options);
}

template <AnyView A>
auto cholesky(const A& a, const CholeskyOptions& options = {}) {
  return heddle::cholesky(typename A::execution_space{}, a, options);
}

template <AnyView A>
auto lu(const A& a) {
  return heddle::lu(typename A::execution_space{}, a);
}

template <AnyView A>
auto qr(const A& a, const QrOptions& options = {}) {
  return heddle::qr(typename A::execution_space{}, a, options);
}

template <AnyView A>
auto det(const A& a) {
  return heddle::det(typename A::execution_space{}, a);
}

template <AnyView A>
auto slogdet(const A& a) {
  return heddle::slogdet(typename A::execution_space{}, a);
}

template <AnyView A, AnyView B>
auto lstsq(const A& a, const B& b, const LstsqOptions& options = {}) {
  return heddle::lstsq(typename A::execution_space{}, a, b, options);
}

template <AnyView A>
auto pinv(const A& a, const LstsqOptions& options = {}) {
  return heddle::pinv(typename A::execution_space{}, a, options);
}

template <AnyView A, AnyView B>
auto trsm(const A& a, const B& b, const TrsmOptions& options = {}) {
  return heddle::trsm(typename A::execution_space{}, a, b, options);
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle
