// From the views of an eigen or SVD call to its task, with every check. It needs no Kokkos.
#pragma once

#include <utility>

#include <heddle/batched/detail/views.hpp>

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
template <GivenScalar Given>
struct EigenViews {
  using S = EntryFor<Given>;
  ArrayRef<const Given> a, b;
  ArrayRef<RealOf<S>> w;
  ArrayRef<Given> v;  ///< without it, the vectors replace a's first columns
  ArrayRef<Status> status;
  ArrayRef<int> found = {};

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
    Arguments views;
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

/// X = f(A), where f is what the task holds.
template <GivenScalar Given, std::copy_constructible F>
auto function_task(const ArrayRef<const Given>& a, const F& f, const ArrayRef<Given>& x,
                   const ArrayRef<Status>& status, Triangle triangle) {
  const Shape shape = shape_of("a", a);
  shape.check_square("a");
  auto task = blank_eigen_task<EntryFor<Given>>(static_cast<int>(shape.n), false, true, f);
  task.batch = shape.batch;
  task.a = shape.batch_of("a", a, {shape.n, shape.n});
  task.v = shape.batch_of("x", x, {shape.n, shape.n});
  task.status = shape.per_matrix("status", status);
  Arguments views;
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
template <GivenScalar Given>
SvdTask<EntryFor<Given>> svd_task(const ArrayRef<const Given>& a, const ArrayRef<Given>& u,
                                  const ArrayRef<RealFor<Given>>& s, const ArrayRef<Given>& vh,
                                  const ArrayRef<Status>& status, Factors factors, Signs signs) {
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
  Arguments views;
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

template <GivenScalar Given>
SvdTask<EntryFor<Given>> polar_task(const ArrayRef<const Given>& f, const ArrayRef<Given>& r,
                                    const ArrayRef<Given>& s, const ArrayRef<Status>& status,
                                    Signs signs, std::array<const char*, 2> names = {"f", "s"}) {
  const auto [input, hermitian] = names;
  using S = EntryFor<Given>;
  const Shape shape = shape_of(input, f);
  shape.check_square(input);
  check_signs<S>(shape, Factors::thin, signs);
  const Index n = shape.n;
  SvdTask<S> task = blank_svd_task<S>(shape, Factors::thin, signs, true);
  task.a = shape.batch_of(input, f, {n, n});
  task.u = shape.batch_of("r", r, {n, n});
  task.v = shape.batch_of(hermitian, s, {n, n});
  task.status = shape.per_matrix("status", status);
  Arguments views;
  views.add(input, f);
  views.add("r", r, true);
  views.add(hermitian, s, true);
  views.add("status", status);
  return task;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
