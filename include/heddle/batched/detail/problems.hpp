// From the views of a plan's call to its task, with every check.
#pragma once

#include <utility>

#include <heddle/batched/detail/plan.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The eigenproblem, with a B if `General`.
template <ExecutionSpace Space, RealOrComplex Given, Policy P, bool General>
class EigenPlan : public Plan<Space, EntryFor<Given>, EigenTask<EntryFor<Given>>, P, General> {
  using S = EntryFor<Given>;
  using In = ViewRef<Space, const Given>;

 public:
  EigenPlan(const Space& space, Index n, Index batch, const EighOptions& options)
      : EigenPlan::Plan(space, General ? "sygv" : "syev", {batch, n, n}, options.settings,
                        [&](int, int order) {
                          static S some;
                          EigenTask<S> task{};
                          task.n = task.count = order;
                          task.b.data = General ? &some : nullptr;
                          task.v.data = options.job == Job::vectors ? &some : nullptr;
                          return task;
                        }),
        options_(options) {
    pairs_wanted(options, n);
  }

  /// Without `v`, the vectors replace a's first columns.
  void solve(const In& a, const In& b, const ViewRef<Space, RealOf<S>>& w,
             const ViewRef<Space, Given>* v, const ViewRef<Space, Status>& status) const {
    const Shape shape = this->accept("a", a);
    shape.check_square("a");
    const Index n = shape.n, count = pairs_wanted(options_, n);
    const bool upper = options_.triangle == Triangle::upper;
    EigenTask<S> task{shape.batch,
                      static_cast<int>(n),
                      static_cast<int>(options_.first),
                      static_cast<int>(count),
                      upper,
                      shape.batch_of("a", a, {n, n}),
                      {},
                      shape.batch_of("w", w, {count}),
                      {},
                      shape.statuses(status)};
    if (General)
      task.b = Shape{shape.batch, n, n, shape.single || b.rank == 2}.batch_of("b", b, {n, n});
    if (options_.job == Job::vectors) task.v = v ? shape.batch_of("v", *v, {n, count}) : task.a;
    if (options_.job == Job::vectors && count == 0) task.v = task.a;  // an empty v may be null
    if (options_.job == Job::values && v && v->size() > 0)
      fail("v is given, but the plan's job is values");
    Arguments<Space> views;
    views.add("a", a);
    views.add("b", b);
    views.add("w", w);
    views.add("status", status);
    if (v) views.add("v", *v, true);
    if (!v && task.v.data && a.data != b.data) heddle::detail::check_apart("a", a, "b", b);
    if (upper) {
      task.a = task.a.transposed();
      task.b = task.b.transposed();
    }
    this->launch(task);
  }

 private:
  EighOptions options_;
};

/// The SVD, or the polar decomposition that is made of it.
template <ExecutionSpace Space, RealOrComplex Given, Policy P>
class SvdPlan : public Plan<Space, EntryFor<Given>, SvdTask<EntryFor<Given>>, P> {
  using S = EntryFor<Given>;
  using Out = ViewRef<Space, Given>;

 public:
  SvdPlan(const Space& space, const Shape& limits, const SvdOptions& options, bool polar = false)
      : SvdPlan::Plan(space, polar ? "polar" : "gesvd", limits, options.settings,
                      [&](int longer, int shorter) {
                        SvdTask<S> task = blank({0, longer, shorter}, options.factors,
                                                options.signs == Signs::proper);
                        task.polar = polar;
                        return task;
                      }),
        factors_(options.factors),
        proper_(options.signs == Signs::proper) {
    if (proper_ && ComplexEntry<S>)
      fail("proper signs need a real matrix, but this one is complex");
    if (proper_ && factors_ == Factors::none)
      fail("proper signs need the factors, but none are asked for");
    if (proper_) limits.check_square("a matrix with proper signs");
  }

  /// A wide matrix is solved as its transpose, whose U and conj(V) are its conj(V) and U.
  void svd(const ViewRef<Space, const Given>& a, const Out& u, const ViewRef<Space, RealOf<S>>& s,
           const Out& vh, const ViewRef<Space, Status>& status) const {
    const Shape shape = this->accept("a", a);
    if (proper_) shape.check_square("a matrix with proper signs");
    const auto [columns, rows] = factor_sizes(factors_, shape.m, shape.n);
    SvdTask<S> task = blank(shape, factors_, proper_);
    task.a = shape.batch_of("a", a, {shape.m, shape.n});
    task.s = shape.batch_of("s", s, {task.shape.n});
    task.status = shape.statuses(status);
    if (factors_ != Factors::none) {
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
    this->launch(task);
  }

  void polar(const ViewRef<Space, const Given>& f, const Out& r, const Out& s,
             const ViewRef<Space, Status>& status) const {
    const Shape shape = this->accept("f", f);
    shape.check_square("f");
    const Index n = shape.n;
    Arguments<Space> views;
    views.add("f", f);
    views.add("r", r, true);
    views.add("s", s, true);
    views.add("status", status);
    this->launch({shape.batch,
                  blank(shape, factors_, proper_).shape,
                  true,
                  shape.batch_of("f", f, {n, n}),
                  {},
                  shape.batch_of("r", r, {n, n}),
                  shape.batch_of("s", s, {n, n}),
                  shape.statuses(status)});
  }

 private:
  static SvdTask<S> blank(const Shape& shape, Factors factors, bool proper) {
    const int m = shape.longer(), n = shape.shorter();
    SvdTask<S> task{};
    task.batch = shape.batch;
    task.shape = {m, n, static_cast<int>(factor_sizes(factors, m, n)[0]), proper};
    return task;
  }

  Factors factors_;
  bool proper_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
