#pragma once

#include <string>

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/detail/offers.hpp>
#include <heddle/blas/detail/trial.hpp>
#include <heddle/blas/detail/views.hpp>
#include <heddle/core/view_ref.hpp>
#include <heddle/tune/guard.hpp>

namespace heddle::blas {

/// C = alpha op(A) op(B) + beta C for matrices of one size, alone or in batches. Building it tunes
/// the kernel and allocates the workspace.
template <ExecutionSpace Space, RealOrComplex S, Shapes Fixed = any_size, Policy P = Auto>
class Gemm {
  static_assert(Fixed.m.count() == 0 ||
                    (Fixed.m.first >= 1 && Fixed.n >= 0 && Fixed.k >= 0 &&
                     std::max({Fixed.m.last, Fixed.n, Fixed.k}) <= Shapes::largest),
                "Heddle: specialised extents run from 1 to 64");
  static_assert(tune::experimental::PolicyTraits<P>::template supports<
                    experimental::Problem<Space, S, 0, 0, 0>>,
                "Heddle: this policy of Gemm cannot run on this space or this scalar");

 public:
  Gemm(const Space& space, const Extents& extents, const PlanOptions& options = {});

  /// In: op(a) is m x k and op(b) is k x n. In and out: c is m x n, and must not overlap them. Each
  /// is a matrix x(i, j) or a batch x(b, i, j), in any layout. A single A or B serves a whole
  /// batch.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, const S>& b,
                  const ViewRef<Space, S>& c, const GemmOptions<S>& options = {}) const {
    const heddle::detail::ProfilingRegion region("blas", "gemm");
    const detail::Batch<Scalar> batch = detail::batch_of(a, b, c, options);
    const detail::Product<Scalar>& p = batch.first;
    if (p.m != extents_.m || p.n != extents_.n || p.k != extents_.k) {
      detail::fail("m x n x k must be the plan's ", extents_.m, " x ", extents_.n, " x ",
                   extents_.k, ", but is ", p.m, " x ", p.n, " x ", p.k);
    }
    if (c.size() > 0) selection_.kernel(batch);
  }

  const tune::Choice& choice() const { return selection_.choice; }
  std::string describe() const { return choice().describe(); }

 private:
  using Scalar = detail::EntryFor<S>;

  tune::detail::Guard<Space> guard_;
  Extents extents_;
  tune::detail::Selection<detail::Batch<Scalar>> selection_;
};

// Outside the class, so that `extern template` keeps a translation unit from compiling the kernels.
template <ExecutionSpace Space, RealOrComplex S, Shapes Fixed, Policy P>
Gemm<Space, S, Fixed, P>::Gemm(const Space& space, const Extents& extents,
                               const PlanOptions& options)
    : extents_(extents) {
  const auto [m, n, k, batch] = extents;
  if (std::min({m, n, k, batch}) < 0) {
    detail::fail("extents must not be negative, but are ", m, " x ", n, " x ", k, " in a batch of ",
                 batch);
  }
  const bool special = m >= Fixed.m.first && m - Fixed.m.first < Fixed.m.count() &&
                       n == (Fixed.n ? Fixed.n : m) && k == (Fixed.k ? Fixed.k : m);
  if (Fixed.m.exclusive && !special) {
    const int rows = Fixed.m.first;
    detail::fail("extents must be ", rows, " x ", Fixed.n ? Fixed.n : rows, " x ",
                 Fixed.k ? Fixed.k : rows, " for this type of plan, but are ", m, " x ", n, " x ",
                 k);
  }
  const SettingsScope scope(options.settings);
  experimental::Offers<Scalar> offers;
  tune::with_size<Fixed.m>(special ? static_cast<int>(m) : tune::dynamic, [&](auto size) {
    constexpr int rows = decltype(size)::value;
    using Problem = experimental::Problem<Space, S, rows, rows && Fixed.n ? Fixed.n : rows,
                                          rows && Fixed.k ? Fixed.k : rows>;
    offers = tune::experimental::offers_of<P>(Problem{space, extents});
  });
  selection_ = tune::detail::select(
      space, tune::detail::search_among(space, detail::problem_of<Scalar>(extents), offers), offers,
      [&] { return detail::Trial<Space, Scalar>(space, extents); },
      {.timed = options.search && m > 0 && n > 0 && batch > 0});
}

}  // namespace heddle::blas
