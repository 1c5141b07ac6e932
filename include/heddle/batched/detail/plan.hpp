// What every solver's plan is made of: its limits, its knobs and what runs it.
#pragma once

#include <algorithm>
#include <string>

#include <heddle/batched/detail/runner.hpp>
#include <heddle/batched/gpu/runner.hpp>
#include <heddle/core/one_call.hpp>
#include <heddle/tune/guard.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// `General` says that there is a B.
template <ExecutionSpace Space, Scalar S, AnyTask Task, bool General = false>
class Plan {
 public:
  /// like(longer, shorter) gives a task of these sides, with data in what is wanted.
  template <std::invocable<int, int> Like>
  Plan(const Space& space, const Shape& limits, const Settings& settings, const Like& like)
      : limits_((limits.check("a plan's matrices"), limits)),
        tuning_(tuning_for<S>(space, settings)),
        runner_(space, limits, tuning_, settings, like) {}

  /// The shape of the input, which must be within the plan's.
  template <std::destructible U>
  Shape accept(const char* name, const ViewRef<Space, U>& input) const {
    const Shape shape = shape_of(name, input);
    if (shape.m > limits_.m || shape.n > limits_.n || shape.batch > limits_.batch) {
      fail(name, " must be at most the plan's ", limits_.m, " x ", limits_.n, " in a batch of ",
           limits_.batch, ", but has extents ", input.shape());
    }
    return shape;
  }

  void run(const Task& task) const {
    const auto call = one_call_.enter("this plan");
    runner_.run(task, tuning_.at(shorter_side(task)));
  }

  std::string describe(const char* name) const {
    return heddle::detail::concat("batched/", name, ' ', limits_.m, " x ", limits_.n, " on ",
                                  Space::name(), " with ", runner_.describe(),
                                  " bytes of workspace\n", tuning_.describe(limits_.shorter()));
  }

 private:
  tune::detail::Guard<Space> guard_;
  heddle::detail::OneCall one_call_;
  Shape limits_;
  Tuning tuning_;
  Runner<Space, S, Task, General> runner_;
};

/// The eigenproblem, with a B if `General`.
template <ExecutionSpace Space, RealOrComplex Given, bool General>
class EigenPlan {
  using S = EntryFor<Given>;
  using In = ViewRef<Space, const Given>;

 public:
  EigenPlan(const Space& space, Index n, Index batch, const EighOptions& options)
      : options_(options), plan_(space, {batch, n, n}, options.settings, [&](int, int order) {
          static S some;
          EigenTask<S> task{};
          task.n = task.count = order, task.b.data = General ? &some : nullptr;
          task.v.data = options.job == Job::vectors ? &some : nullptr;
          return task;
        }) {
    pairs_wanted(options, n);
  }

  /// Without `v`, the vectors replace a's first columns.
  void run(const In& a, const In& b, const ViewRef<Space, RealOf<S>>& w,
           const ViewRef<Space, Given>* v, const ViewRef<Space, Status>& status) const {
    const Shape shape = plan_.accept("a", a);
    shape.check_square("a");
    const Index n = shape.n, count = pairs_wanted(options_, n);
    const bool upper = options_.triangle == Triangle::upper;
    EigenTask<S> task{shape.batch,
                      static_cast<int>(n),
                      static_cast<int>(options_.first),
                      static_cast<int>(count),
                      upper,
                      shape.stack("a", a, {n, n}),
                      {},
                      shape.stack("w", w, {count}),
                      {},
                      shape.statuses(status)};
    if (General)
      task.b = Shape{shape.batch, n, n, shape.single || b.rank == 2}.stack("b", b, {n, n});
    if (options_.job == Job::vectors) task.v = v ? shape.stack("v", *v, {n, count}) : task.a;
    if (options_.job == Job::vectors && count == 0) task.v = task.a;  // an empty v may be null
    if (options_.job == Job::values && v && v->size() > 0)
      fail("v is given, but the plan's job is values");
    Arguments<Space> views;
    views.add("a", a), views.add("b", b), views.add("w", w), views.add("status", status);
    if (v) views.add("v", *v, true);
    if (!v && task.v.data && a.data != b.data) heddle::detail::check_apart("a", a, "b", b);
    if (upper) task.a = task.a.transposed(), task.b = task.b.transposed();
    plan_.run(task);
  }

  std::string describe() const { return plan_.describe(General ? "sygv" : "syev"); }

 private:
  EighOptions options_;
  Plan<Space, S, EigenTask<S>, General> plan_;
};

/// The SVD, or the polar decomposition that is made of it.
template <ExecutionSpace Space, RealOrComplex Given>
class SvdPlan {
  using S = EntryFor<Given>;
  using Out = ViewRef<Space, Given>;

 public:
  SvdPlan(const Space& space, const Shape& limits, const SvdOptions& options, bool polar = false)
      : factors_(options.factors),
        proper_(options.signs == Signs::proper),
        plan_(space, limits, options.settings, [&](int longer, int shorter) {
          SvdTask<S> task = blank({0, longer, shorter});
          task.polar = polar;
          return task;
        }) {
    if (proper_ && ComplexEntry<S>)
      fail("proper signs need a real matrix, but this one is complex");
    if (proper_ && factors_ == Factors::none)
      fail("proper signs need the factors, but none are asked for");
    if (proper_) limits.check_square("a matrix with proper signs");
  }

  /// A wide matrix is solved as its transpose, whose U and conj(V) are its conj(V) and U.
  void svd(const ViewRef<Space, const Given>& a, const Out& u, const ViewRef<Space, RealOf<S>>& s,
           const Out& vh, const ViewRef<Space, Status>& status) const {
    const Shape shape = plan_.accept("a", a);
    if (proper_) shape.check_square("a matrix with proper signs");
    const auto [columns, rows] = factor_sizes(factors_, shape.m, shape.n);
    SvdTask<S> task = blank(shape);
    task.a = shape.stack("a", a, {shape.m, shape.n});
    task.s = shape.stack("s", s, {task.shape.n});
    task.status = shape.statuses(status);
    if (factors_ != Factors::none) {
      task.u = shape.stack("u", u, {shape.m, columns});
      task.v = shape.stack("vh", vh, {rows, shape.n}).transposed();
    } else if (u.size() + vh.size() > 0) {
      fail("u and vh are given, but the plan's factors are none");
    }
    Arguments<Space> views;
    views.add("a", a), views.add("u", u, true), views.add("s", s), views.add("vh", vh, true);
    views.add("status", status);
    if (shape.m < shape.n) task.a = task.a.transposed(), std::swap(task.u, task.v);
    plan_.run(task);
  }

  void polar(const ViewRef<Space, const Given>& f, const Out& r, const Out& s,
             const ViewRef<Space, Status>& status) const {
    const Shape shape = plan_.accept("f", f);
    shape.check_square("f");
    const Index n = shape.n;
    Arguments<Space> views;
    views.add("f", f), views.add("r", r, true), views.add("s", s, true),
        views.add("status", status);
    plan_.run({shape.batch,
               blank(shape).shape,
               true,
               shape.stack("f", f, {n, n}),
               {},
               shape.stack("r", r, {n, n}),
               shape.stack("s", s, {n, n}),
               shape.statuses(status)});
  }

  std::string describe(const char* name) const { return plan_.describe(name); }

 private:
  SvdTask<S> blank(const Shape& shape) const {
    const int m = shape.longer(), n = shape.shorter();
    SvdTask<S> task{};
    task.batch = shape.batch,
    task.shape = {m, n, static_cast<int>(factor_sizes(factors_, m, n)[0]), proper_};
    return task;
  }

  Factors factors_;
  bool proper_;
  Plan<Space, S, SvdTask<S>> plan_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
