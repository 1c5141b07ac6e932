// From the views of a linear solver's call to its task, with every check. It needs no Kokkos.
#pragma once

#include <utility>

#include <heddle/batched/detail/views.hpp>
#include <heddle/batched/lapack/linear_task.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Starts from A and the statuses. Each step adds the views of one part of the job.
template <GivenScalar Given>
class LinearCall {
  using S = EntryFor<Given>;

 public:
  using In = ArrayRef<const Given>;
  using Out = ArrayRef<Given>;

  LinearCall(const char* name, const In& a, const ArrayRef<Status>& status)
      : shape(shape_of(name, a)), name_(name) {
    task.batch = shape.batch;
    task.job.m = static_cast<int>(shape.m);
    task.job.n = static_cast<int>(shape.n);
    task.a = noted(name, a, {shape.m, shape.n});
    task.status = shape.per_matrix("status", status);
    views_.add("status", status);
  }

  Shape shape;
  LinearTask<S> task;

  /// The right-hand sides of each matrix: a vector, or the columns of a matrix.
  static Index columns_of(const Shape& shape, const In& b) {
    const Index columns = b.rank == 3 - shape.single ? b.extent[b.rank - 1] : 1;
    if (columns > longest_side)
      fail("b must have at most ", longest_side, " columns, but has ", columns);
    return columns;
  }

  LinearCall& square() {
    shape.check_square(name_);
    return *this;
  }

  LinearCall& hermitian(Triangle triangle) {
    task.job.conjugate_a = triangle == Triangle::upper;
    if (task.job.conjugate_a) task.a = task.a.transposed();
    return square();
  }

  /// A holds a Cholesky factor.
  LinearCall& factored() {
    task.job.factored = true;
    return square();
  }

  LinearCall& factored(const ArrayRef<const int>& pivots) {
    task.integers = noted("pivots", pivots, {shape.m});
    return factored();
  }

  /// X may be B itself, if A is square.
  LinearCall& solving(const In& b, const Out& x) {
    const Index columns = columns_of(shape, b);
    const bool vectors = b.rank == 2 - shape.single;
    task.job.columns = static_cast<int>(columns);
    task.b = vectors ? noted("b", b, {shape.m}) : noted("b", b, {shape.m, columns});
    const bool replaces = x.data == b.data && shape.m == shape.n && !replaces_a(x);
    task.x =
        vectors ? noted("x", x, {shape.n}, replaces) : noted("x", x, {shape.n, columns}, replaces);
    return *this;
  }

  /// X is the inverse or the pseudoinverse, and may be a square A itself. A tall matrix is solved
  /// as its transpose.
  LinearCall& inverting(const Out& x) {
    task.x = noted("x", x, {shape.n, shape.m}, shape.m == shape.n);
    task.job.identity = true;
    task.job.columns = shape.shorter();
    if (shape.m > shape.n) {
      std::swap(task.job.m, task.job.n);
      task.a = task.a.transposed();
      task.x = task.x.transposed();
    }
    return *this;
  }

  LinearCall& keeping_lu(const Out& lu, const ArrayRef<int>& pivots) {
    task.job.factor_rows = task.job.m;
    task.factors = noted("lu", lu, {shape.m, shape.n}, true);
    task.integers = noted("pivots", pivots, {shape.shorter()});
    return *this;
  }

  LinearCall& keeping_l(const Out& l) {
    task.job.factor_rows = task.job.m;
    task.job.clears = true;
    task.factors = noted("l", l, {shape.m, shape.n}, true);
    return *this;
  }

  LinearCall& keeping_qr(const Out& q, const Out& r, Factors factors) {
    const Index rows = factors == Factors::full ? shape.m : shape.shorter();
    task.job.factor_rows = static_cast<int>(rows);
    task.job.clears = task.job.identity = true;
    if (factors != Factors::none) {
      task.job.columns = task.job.factor_rows;
      task.x = noted("q", q, {shape.m, rows}, true);
    } else if (q.size() > 0) {
      fail("q is given, but the plan's factors are none");
    }
    task.factors = noted("r", r, {rows, shape.n}, true);
    return *this;
  }

  /// As LAPACK's geqrf leaves them.
  LinearCall& keeping_reflectors(const Out& factors, const Out& tau) {
    task.job.factor_rows = task.job.m;
    task.factors = noted("factors", factors, {shape.m, shape.n}, true);
    task.scalars = noted("tau", tau, {shape.shorter()});
    return *this;
  }

  LinearCall& determinant(const Out& det) {
    task.job.determinant = LinearJob::Determinant::value;
    task.scalars = each("det", det);
    return square();
  }

  LinearCall& determinant(const Out& sign, const ArrayRef<RealOf<S>>& logarithm) {
    task.job.determinant = LinearJob::Determinant::logarithm;
    task.scalars = each("sign", sign);
    task.logarithm = each("logabsdet", logarithm);
    return square();
  }

  LinearCall& ranking(const ArrayRef<int>& rank, const std::optional<double>& rcond) {
    if (rcond && !(*rcond >= 0)) fail("rcond must be 0 or more, but is ", *rcond);
    task.job.rcond = rcond.value_or(-1);
    task.integers = each("rank", rank);
    return *this;
  }

  /// X op(A) = B is op(A)^T X^T = B^T.
  LinearCall& substituting(const Out& b, const TrsmOptions& options) {
    const bool right = options.side == Side::right, vectors = b.rank == 2 - shape.single;
    const Index n = shape.n;
    const Index columns = right && !vectors ? shape_of("b", b).m : columns_of(shape, b.as_const());
    task.x = vectors ? noted("b", b, {n})
             : right ? noted("b", b, {columns, n}).transposed()
                     : noted("b", b, {n, columns});
    task.b = task.x;
    const bool turns = transposes(options.op) != right;
    if (turns) task.a = task.a.transposed();
    task.job.columns = static_cast<int>(columns);
    task.job.upper = (options.triangle == Triangle::upper) != turns;
    task.job.unit = options.unit_diagonal;
    task.job.conjugate_a = conjugates(options.op);
    return factored();
  }

 private:
  bool replaces_a(const Out& x) const {
    return static_cast<const void*>(x.data) == static_cast<const void*>(task.a.data);
  }

  template <std::destructible U>
  auto noted(const char* name, const ArrayRef<U>& view, std::initializer_list<Index> extents,
             bool in_place = false) {
    const auto batch = shape.batch_of(name, view, extents);
    views_.add(name, view, in_place);
    return batch;
  }

  template <std::destructible U>
  auto each(const char* name, const ArrayRef<U>& view) {
    const auto batch = shape.per_matrix(name, view);
    views_.add(name, view);
    return batch;
  }

  const char* name_;
  Arguments views_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
