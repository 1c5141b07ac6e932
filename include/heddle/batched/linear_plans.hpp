// The linear solvers as plans. Building one allocates its workspace. It then takes one matrix
// x(i, j) or a batch x(b, i, j), in any layout, and of any sizes up to its own. Below, the shapes
// are those of one matrix; a batch adds a first index to each. One right-hand side may be a vector.
// `status` (out) has an entry for each matrix, even for one, and so have `det` and `rank`.
#pragma once

#include <algorithm>
#include <optional>

#include <heddle/batched/detail/linear_plan.hpp>

namespace heddle::batched::inline HEDDLE_BUILD {

using blas::Index;

/// A X = B, by LU with partial pivoting.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Gesv : public detail::LinearPlan<Space, S, detail::Method::lu, P> {
 public:
  Gesv(const Space& space, Index n, Index columns, Index batch)
      : Gesv::LinearPlan(space, "gesv", {batch, n, n}, columns, {}) {}

  /// In: a is n x n, and b is n x columns. Out: x is likewise, and may be b itself.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, const S>& b,
                  const ViewRef<Space, S>& x, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).square().solving(b, x));
  }
};

/// A X = B for a positive definite A, by Cholesky.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Posv : public detail::LinearPlan<Space, S, detail::Method::cholesky, P> {
 public:
  Posv(const Space& space, Index n, Index columns, Index batch, const CholeskyOptions& options = {})
      : Posv::LinearPlan(space, "posv", {batch, n, n}, columns, {}), triangle_(options.triangle) {}

  /// In: a is n x n, and b is n x columns. Out: x is likewise, and may be b itself.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, const S>& b,
                  const ViewRef<Space, S>& x, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).hermitian(triangle_).solving(b, x));
  }

 private:
  Triangle triangle_;
};

/// P A = L U, as LuFactors describes it.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Getrf : public detail::LinearPlan<Space, S, detail::Method::lu, P> {
 public:
  Getrf(const Space& space, Index m, Index n, Index batch)
      : Getrf::LinearPlan(space, "getrf", {batch, m, n}, 0, {}) {}

  /// In: a is m x n. Out: lu is likewise, and may be a itself; pivots has min(m, n) entries.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& lu,
                  const ViewRef<Space, int>& pivots, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).keeping_lu(lu, pivots));
  }
};

/// A X = B with Getrf's factors.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Getrs : public detail::LinearPlan<Space, S, detail::Method::lu, P> {
 public:
  Getrs(const Space& space, Index n, Index columns, Index batch)
      : Getrs::LinearPlan(space, "getrs", {batch, n, n}, columns, {.factored = true}) {}

  /// In: lu is n x n, pivots has n entries, and b is n x columns. Out: x is likewise, and may be b
  /// itself.
  void operator()(const ViewRef<Space, const S>& lu, const ViewRef<Space, const int>& pivots,
                  const ViewRef<Space, const S>& b, const ViewRef<Space, S>& x,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("lu", lu, status).factored(pivots).solving(b, x));
  }
};

/// A = L L^H for a positive definite A.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Potrf : public detail::LinearPlan<Space, S, detail::Method::cholesky, P> {
 public:
  Potrf(const Space& space, Index n, Index batch, const CholeskyOptions& options = {})
      : Potrf::LinearPlan(space, "potrf", {batch, n, n}, 0, {.clears = true}),
        triangle_(options.triangle) {}

  /// In: a is n x n. Out: l is likewise, with zeros above its diagonal, and may be a itself.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& l,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).hermitian(triangle_).keeping_l(l));
  }

 private:
  Triangle triangle_;
};

/// A X = B with Potrf's factor.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Potrs : public detail::LinearPlan<Space, S, detail::Method::cholesky, P> {
 public:
  Potrs(const Space& space, Index n, Index columns, Index batch)
      : Potrs::LinearPlan(space, "potrs", {batch, n, n}, columns, {.factored = true}) {}

  /// In: l is n x n, and b is n x columns. Out: x is likewise, and may be b itself.
  void operator()(const ViewRef<Space, const S>& l, const ViewRef<Space, const S>& b,
                  const ViewRef<Space, S>& x, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("l", l, status).factored().solving(b, x));
  }
};

/// The inverse, by LU.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Inverse : public detail::LinearPlan<Space, S, detail::Method::lu, P> {
 public:
  Inverse(const Space& space, Index n, Index batch)
      : Inverse::LinearPlan(space, "inverse", {batch, n, n}, n, {.identity = true}) {}

  /// In: a is n x n. Out: x is likewise, and may be a itself.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& x,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).square().inverting(x));
  }
};

/// The determinant, by LU.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Det : public detail::LinearPlan<Space, S, detail::Method::lu, P> {
 public:
  Det(const Space& space, Index n, Index batch)
      : Det::LinearPlan(space, "det", {batch, n, n}, 0,
                        {.determinant = detail::LinearJob::Determinant::value}) {}

  /// In: a is n x n.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& det,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).determinant(det));
  }

  /// As LogDeterminants describes it.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& sign,
                  const ViewRef<Space, detail::RealFor<S>>& logabsdet,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).determinant(sign, logabsdet));
  }
};

/// A = Q R, by reflectors.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Qr : public detail::LinearPlan<Space, S, detail::Method::qr, P> {
 public:
  Qr(const Space& space, Index m, Index n, Index batch, const QrOptions& options = {})
      : Qr::LinearPlan(space, "qr", {batch, m, n},
                       options.factors == Factors::none   ? 0
                       : options.factors == Factors::full ? m
                                                          : std::min(m, n),
                       {.identity = true, .clears = true}, options.settings),
        factors_(options.factors) {}

  /// In: a is m x n. Out, with k = min(m, n), or m for full factors: q is m x k and r is k x n.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& q,
                  const ViewRef<Space, S>& r, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).keeping_qr(q, r, factors_));
  }

  /// For a plan without Q.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& r,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).keeping_qr({}, r, factors_));
  }

 private:
  Factors factors_;
};

/// The X that makes |A X - B| least, and of those the shortest.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Lstsq : public detail::LinearPlan<Space, S, detail::Method::least_squares, P> {
 public:
  Lstsq(const Space& space, Index m, Index n, Index columns, Index batch,
        const LstsqOptions& options = {})
      : Lstsq::LinearPlan(space, "lstsq", {batch, m, n}, columns, {}, options.settings),
        rcond_(options.rcond) {}

  /// In: a is m x n, and b is m x columns. Out: x is n x columns.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, const S>& b,
                  const ViewRef<Space, S>& x, const ViewRef<Space, int>& rank,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).solving(b, x).ranking(rank, rcond_));
  }

 private:
  std::optional<double> rcond_;
};

/// The pseudoinverse.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Pinv : public detail::LinearPlan<Space, S, detail::Method::least_squares, P> {
 public:
  Pinv(const Space& space, Index m, Index n, Index batch, const LstsqOptions& options = {})
      : Pinv::LinearPlan(space, "pinv", {batch, m, n}, std::min(m, n), {.identity = true},
                         options.settings),
        rcond_(options.rcond) {}

  /// In: a is m x n. Out: x is n x m.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& x,
                  const ViewRef<Space, int>& rank, const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).inverting(x).ranking(rank, rcond_));
  }

 private:
  std::optional<double> rcond_;
};

/// Solves with a triangle of A.
template <ExecutionSpace Space, RealOrComplex S, Policy P = Auto>
class Trsm : public detail::LinearPlan<Space, S, detail::Method::triangular, P> {
 public:
  Trsm(const Space& space, Index n, Index columns, Index batch, const TrsmOptions& options = {})
      : Trsm::LinearPlan(space, "trsm", {batch, n, n}, columns, {.factored = true}),
        options_(options) {}

  /// In: a is n x n. In and out: b is n x columns, or on the right columns x n.
  void operator()(const ViewRef<Space, const S>& a, const ViewRef<Space, S>& b,
                  const ViewRef<Space, Status>& status) const {
    this->launch(this->call("a", a, status).substituting(b, options_));
  }

 private:
  TrsmOptions options_;
};

}  // namespace heddle::batched::inline HEDDLE_BUILD
