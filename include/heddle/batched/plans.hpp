// The solvers as plans. Building one fixes its knobs and allocates its workspace. It then takes one
// matrix x(i, j) or a batch x(b, i, j), in any layout, and of any sizes up to its own. Below, the
// shapes are those of one matrix; a batch adds a first index to each. `status` (out) has an entry
// for each matrix.
#pragma once

#include <string>

#include <heddle/batched/detail/plan.hpp>

namespace heddle::batched::inline HEDDLE_BUILD {

using blas::Index;

/// A v = w v for symmetric or Hermitian matrices.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Syev {
  using Values = ViewRef<Space, detail::RealFor<S>>;

 public:
  Syev(const Space& space, Index n, Index batch, const EighOptions& options = {})
      : plan_(space, n, batch, options) {}

  /// In: a is n x n. Out: w has `count` entries, and v is n x count.
  void operator()(const ViewRef<Space, const S>& a, const Values& w, const ViewRef<Space, S>& v,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a, {}, w, v, status});
  }

  /// In place: the vectors, if they are wanted, replace the first columns of `a`.
  void operator()(const ViewRef<Space, S>& a, const Values& w,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a.as_const(), {}, w, {}, status});
  }

  /// The pairs whose values are in an interval. Out: `found` has their number for each matrix. The
  /// first `count` of them are stored, and then zeros. For values alone, v is an empty view.
  void operator()(const ViewRef<Space, const S>& a, const Interval& between, const Values& w,
                  const ViewRef<Space, S>& v, const ViewRef<Space, int>& found,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a, {}, w, v, status, found}, &between);
  }

  tune::Choice choice() const { return plan_.choice(); }
  std::string describe() const { return plan_.describe(); }

 private:
  detail::EigenPlan<Space, S, P, false> plan_;
};

/// A v = w B v with a positive definite B, and V^H B V = I. A single B serves a whole batch.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Sygv {
  using In = ViewRef<Space, const S>;
  using Values = ViewRef<Space, detail::RealFor<S>>;

 public:
  Sygv(const Space& space, Index n, Index batch, const EighOptions& options = {})
      : plan_(space, n, batch, options) {}

  /// In: a and b are n x n. Out: w has `count` entries, and v is n x count.
  void operator()(const In& a, const In& b, const Values& w, const ViewRef<Space, S>& v,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a, b, w, v, status});
  }

  /// In place, as for Syev. `b` is left alone.
  void operator()(const ViewRef<Space, S>& a, const In& b, const Values& w,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a.as_const(), b, w, {}, status});
  }

  /// In an interval, as for Syev.
  void operator()(const In& a, const In& b, const Interval& between, const Values& w,
                  const ViewRef<Space, S>& v, const ViewRef<Space, int>& found,
                  const ViewRef<Space, Status>& status) const {
    plan_.solve({a, b, w, v, status, found}, &between);
  }

  tune::Choice choice() const { return plan_.choice(); }
  std::string describe() const { return plan_.describe(); }

 private:
  detail::EigenPlan<Space, S, P, true> plan_;
};

/// X = f(A) = V f(w) V^H for symmetric or Hermitian matrices. F is the type of f.
template <ExecutionSpace Space, RealOrComplex S, ScalarFunction<detail::RealFor<S>> F,
          Policy P = Auto>
class Funm {
  using Entry = detail::EntryFor<S>;
  using Held = decltype(detail::function_for<Space, detail::RealFor<S>>(std::declval<F>()));

 public:
  Funm(const Space& space, Index n, Index batch, const F& f, const FunmOptions& options = {})
      : f_(f),
        triangle_(options.triangle),
        plan_(space, "funm", {batch, n, n}, options.settings, [&](int, int order) {
          return detail::blank_eigen_task<Entry>(
              order, false, true, detail::function_for<Space, detail::RealFor<S>>(f));
        }) {}

  /// In: a is n x n. Out: x is likewise, with both triangles, and may be a itself.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& x,
                  const ViewRef<Space, Status>& status) const {
    plan_.accept("a", a);
    plan_.launch(detail::function_task(a, detail::function_for<Space, detail::RealFor<S>>(f_), x,
                                       status, triangle_));
  }

  tune::Choice choice() const { return plan_.choice(); }
  std::string describe() const { return plan_.describe(); }

 private:
  F f_;
  Triangle triangle_;
  detail::Plan<Space, Entry, detail::EigenTask<Entry, Held>, P> plan_;
};

/// A = U diag(s) Vh
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Gesvd {
  using Values = ViewRef<Space, detail::RealFor<S>>;

 public:
  Gesvd(const Space& space, Index m, Index n, Index batch, const SvdOptions& options = {})
      : plan_(space, {batch, m, n}, options) {}

  /// In: a is m x n. Out, with k = min(m, n): s has k entries, u is m x k and vh is k x n; full
  /// factors are square.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& u, const Values& s,
                  const ViewRef<Space, S>& vh, const ViewRef<Space, Status>& status) const {
    plan_.accept("a", a);
    plan_.launch(detail::svd_task(a, u, s, vh, status, plan_.factors, plan_.signs));
  }

  /// For a plan without factors.
  void operator()(const ViewRef<Space, const S>& a, const Values& s,
                  const ViewRef<Space, Status>& status) const {
    (*this)(a, {}, s, {}, status);
  }

  tune::Choice choice() const { return plan_.choice(); }
  std::string describe() const { return plan_.describe(); }

 private:
  detail::SvdPlan<Space, S, P> plan_;
};

/// F = R S for square matrices, with a unitary R and a Hermitian S.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Polar {
 public:
  Polar(const Space& space, Index n, Index batch, const PolarOptions& options = {})
      : plan_(space, {batch, n, n}, {Factors::thin, options.signs, options.settings}, true) {}

  /// In: f is n x n. Out: r and s are n x n.
  void operator()(const ViewRef<Space, const S>& f, const ViewRef<Space, S>& r,
                  const ViewRef<Space, S>& s, const ViewRef<Space, Status>& status) const {
    plan_.accept("f", f);
    plan_.launch(detail::polar_task(f, r, s, status, plan_.signs));
  }

  tune::Choice choice() const { return plan_.choice(); }
  std::string describe() const { return plan_.describe(); }

 private:
  detail::SvdPlan<Space, S, P> plan_;
};

}  // namespace heddle::batched::inline HEDDLE_BUILD
