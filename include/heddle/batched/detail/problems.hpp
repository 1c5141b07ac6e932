// From the views of an eigen or SVD call to its task, with every check.
#pragma once

#include <utility>

#include <heddle/batched/detail/plan.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A task of this order, with data in what is wanted.
template <Scalar S, std::copy_constructible F = HostFunction<RealOf<S>>>
EigenTask<S, F> blank_eigen_task(int n, bool general, bool vectors, const F& function = {}) {
  static S some;
  return {.batch = 0,
          .n = n,
          .first = 0,
          .count = n,
          .b = general ? &some : nullptr,
          .v = vectors ? &some : nullptr,
          .function = function};
}

/// The views of an eigenproblem. Those that it lacks have rank 0.
template <ExecutionSpace Space, RealOrComplex Given>
struct EigenViews {
  using S = EntryFor<Given>;
  ViewRef<Space, const Given> a, b;
  ViewRef<Space, RealOf<S>> w;
  ViewRef<Space, Given> v;  ///< without it, the vectors replace a's first columns
  ViewRef<Space, Status> status;
  ViewRef<Space, int> found = {};

  /// `between` is given where `found` is.
  EigenTask<S> task(bool general, const EighOptions& options,
                    const Interval* between = nullptr) const {
    const Shape shape = shape_of("a", a);
    shape.check_square("a");
    const Index n = shape.n, count = pairs_wanted(options, n);
    EigenTask<S> task{.batch = shape.batch,
                      .n = static_cast<int>(n),
                      .first = static_cast<int>(options.first),
                      .count = static_cast<int>(count),
                      .a = shape.batch_of("a", a, {n, n}),
                      .w = shape.batch_of("w", w, {count}),
                      .status = shape.per_matrix("status", status)};
    if (general)
      task.b = Shape{shape.batch, n, n, shape.single || b.rank == 2}.batch_of("b", b, {n, n});
    if (options.job == Job::vectors) task.v = v.rank ? shape.batch_of("v", v, {n, count}) : task.a;
    if (options.job == Job::vectors && count == 0) task.v = task.a;  // an empty v may be null
    if (options.job == Job::values && v.size() > 0)
      fail("v is given, but the plan's job is values");
    if (between) {
      if (options.first != 0) fail("first must be 0 with an interval, but is ", options.first);
      if (!(between->lower <= between->upper)) {
        fail("an interval must not end before it starts, but is from ", between->lower, " to ",
             between->upper);
      }
      task.found = shape.per_matrix("found", found);
      task.lower = between->lower;
      task.upper = between->upper;
    }
    Arguments<Space> views;
    views.add("a", a);
    views.add("b", b);
    views.add("w", w);
    views.add("status", status);
    views.add("v", v, true);
    views.add("found", found);
    if (!v.rank && task.v.data && a.data != b.data) heddle::detail::check_apart("a", a, "b", b);
    task.read(options.triangle);
    return task;
  }
};

/// A host calls the function through a pointer, so that its solvers are compiled once. A GPU's
/// kernels hold a copy.
template <ExecutionSpace Space, Real T, ScalarFunction<T> F>
auto function_for(const F& f) {
  if constexpr (heddle::detail::on_host<Space>) {
    return HostFunction<T>::of(f);
  } else {
    return f;
  }
}

/// X = f(A)
template <ExecutionSpace Space, RealOrComplex Given, ScalarFunction<RealFor<Given>> F>
auto function_task(const ViewRef<Space, const Given>& a, const F& f, const ViewRef<Space, Given>& x,
                   const ViewRef<Space, Status>& status, Triangle triangle) {
  const Shape shape = shape_of("a", a);
  shape.check_square("a");
  auto task = blank_eigen_task<EntryFor<Given>>(static_cast<int>(shape.n), false, true,
                                                function_for<Space, RealFor<Given>>(f));
  task.batch = shape.batch;
  task.a = shape.batch_of("a", a, {shape.n, shape.n});
  task.v = shape.batch_of("x", x, {shape.n, shape.n});
  task.status = shape.per_matrix("status", status);
  Arguments<Space> views;
  views.add("a", a);
  views.add("x", x, true);
  views.add("status", status);
  task.read(triangle);
  return task;
}

/// A task of this shape, without its data.
template <Scalar S>
SvdTask<S> blank_svd_task(const Shape& shape, Factors factors, Signs signs, bool polar = false) {
  const int m = shape.longer(), n = shape.shorter();
  const int columns = static_cast<int>(factor_sizes(factors, m, n)[0]);
  return {.batch = shape.batch, .shape = {m, n, columns, signs == Signs::proper}, .polar = polar};
}

template <Scalar S>
void check_signs(const Shape& shape, Factors factors, Signs signs) {
  if (signs != Signs::proper) return;
  if (ComplexEntry<S>) fail("proper signs need a real matrix, but this one is complex");
  if (factors == Factors::none) fail("proper signs need the factors, but none are asked for");
  shape.check_square("a matrix with proper signs");
}

/// A wide matrix is solved as its transpose, whose U and conj(V) are its conj(V) and U.
template <ExecutionSpace Space, RealOrComplex Given>
SvdTask<EntryFor<Given>> svd_task(const ViewRef<Space, const Given>& a,
                                  const ViewRef<Space, Given>& u,
                                  const ViewRef<Space, RealFor<Given>>& s,
                                  const ViewRef<Space, Given>& vh,
                                  const ViewRef<Space, Status>& status, Factors factors,
                                  Signs signs) {
  using S = EntryFor<Given>;
  const Shape shape = shape_of("a", a);
  check_signs<S>(shape, factors, signs);
  const auto [columns, rows] = factor_sizes(factors, shape.m, shape.n);
  SvdTask<S> task = blank_svd_task<S>(shape, factors, signs);
  task.a = shape.batch_of("a", a, {shape.m, shape.n});
  task.s = shape.batch_of("s", s, {task.shape.n});
  task.status = shape.per_matrix("status", status);
  if (factors != Factors::none) {
    task.u = shape.batch_of("u", u, {shape.m, columns});
    task.v = shape.batch_of("vh", vh, {rows, shape.n}).transposed();
  } else if (u.size() + vh.size() > 0) {
    fail("u and vh are given, but the plan's factors are none");
  }
  Arguments<Space> views;
  views.add("a", a);
  views.add("u", u, true);
  views.add("s", s);
  views.add("vh", vh, true);
  views.add("status", status);
  if (shape.m < shape.n) {
    task.a = task.a.transposed();
    std::swap(task.u, task.v);
  }
  return task;
}

template <ExecutionSpace Space, RealOrComplex Given>
SvdTask<EntryFor<Given>> polar_task(const ViewRef<Space, const Given>& f,
                                    const ViewRef<Space, Given>& r, const ViewRef<Space, Given>& s,
                                    const ViewRef<Space, Status>& status, Signs signs) {
  using S = EntryFor<Given>;
  const Shape shape = shape_of("f", f);
  shape.check_square("f");
  check_signs<S>(shape, Factors::thin, signs);
  const Index n = shape.n;
  SvdTask<S> task = blank_svd_task<S>(shape, Factors::thin, signs, true);
  task.a = shape.batch_of("f", f, {n, n});
  task.u = shape.batch_of("r", r, {n, n});
  task.v = shape.batch_of("s", s, {n, n});
  task.status = shape.per_matrix("status", status);
  Arguments<Space> views;
  views.add("f", f);
  views.add("r", r, true);
  views.add("s", s, true);
  views.add("status", status);
  return task;
}

/// The plan of an eigenproblem, with a B if `General`.
template <ExecutionSpace Space, RealOrComplex Given, Policy P, bool General>
class EigenPlan : public Plan<Space, EntryFor<Given>, EigenTask<EntryFor<Given>>, P, General> {
 public:
  EigenPlan(const Space& space, Index n, Index batch, const EighOptions& options)
      : EigenPlan::Plan(space, General ? "sygv" : "syev", {batch, n, n}, options.settings,
                        [&](int, int order) {
                          return blank_eigen_task<EntryFor<Given>>(order, General,
                                                                   options.job == Job::vectors);
                        }),
        options_(options) {
    pairs_wanted(options, n);
  }

  void solve(const EigenViews<Space, Given>& views, const Interval* between = nullptr) const {
    this->accept("a", views.a);
    this->launch(views.task(General, options_, between));
  }

 private:
  EighOptions options_;
};

/// The plan of an SVD, or of the polar decomposition that is made of it.
template <ExecutionSpace Space, RealOrComplex Given, Policy P>
class SvdPlan : public Plan<Space, EntryFor<Given>, SvdTask<EntryFor<Given>>, P> {
  using S = EntryFor<Given>;

 public:
  SvdPlan(const Space& space, const Shape& limits, const SvdOptions& options, bool polar = false)
      : SvdPlan::Plan(space, polar ? "polar" : "gesvd", limits, options.settings,
                      [&](int longer, int shorter) {
                        return blank_svd_task<S>({0, longer, shorter}, options.factors,
                                                 options.signs, polar);
                      }),
        factors(options.factors),
        signs(options.signs) {
    check_signs<S>(limits, factors, signs);
  }

  Factors factors;
  Signs signs;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
