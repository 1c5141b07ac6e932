// LAPACK's symbols for linear systems and QR, with 32-bit integers. Arguments are checked as LAPACK
// 3.11 checks them. As there, only a pivot that is exactly zero makes a matrix singular.
#include <algorithm>
#include <vector>

#include <heddle/backends/netlib/arguments.hpp>

namespace heddle::netlib::detail {
namespace {

/// Returns whether the arguments are right.
bool admits(const char* routine, std::initializer_list<Check> checks, int* info) {
  *info = -first_wrong(routine, checks);
  return *info == 0;
}

/// Returns LAPACK's info, as does `factor_cholesky`.
template <Scalar S>
int factor_lu(int m, int n, StridedBatch<S> a, int* pivots) {
  execute<S>(m, n, [&](const Cpu<S>& exec) { getrf(exec, m, n, a, vector(pivots)); });
  int info = 0;
  for (int k = std::min(m, n); k > 0; --k) {
    ++pivots[k - 1];
    if (a(k - 1, k - 1) == S(0)) info = k;
  }
  return info;
}

/// A zero on the diagonal makes X NaN, where LAPACK divides by it.
template <Scalar S>
void solve_triangles(int n, int columns, const Triangular<S>& first, const Triangular<S>& second,
                     StridedBatch<S> x) {
  execute<S>(n, columns, [&](const Cpu<S>& exec) {
    trsm(exec, n, columns, first, x);
    trsm(exec, n, columns, second, x);
    exec.each(n, 1, CheckDiagonal<S>{first.a, exec.states, Status::singular});
    store(exec, n, columns, x, x);
  });
}

template <Scalar S>
void solve_lu(char op, int n, int columns, StridedBatch<S> lu, const int* pivots,
              StridedBatch<S> x) {
  std::vector<int> rows(n);
  for (int k = 0; k < n; ++k) rows[k] = pivots[k] - 1;
  const auto permute = [&](int first, int end) {
    laswp(Cpu<S>({{nullptr, 0}}, {}), first, end, vector(rows.data()), columns, x);
  };
  const Triangular<S> l{lu, false, true, is(op, "C")}, u{lu, true, false, is(op, "C")};
  if (is(op, "N")) {
    permute(0, n);
    solve_triangles(n, columns, l, u, x);
  } else {
    solve_triangles(n, columns, u.transposed(), l.transposed(), x);
    permute(n - 1, -1);
  }
}

/// The columns before one that fails are stored.
template <Scalar S>
int factor_cholesky(bool upper, int n, StridedBatch<S> a) {
  int info = 0;
  if (upper) a = a.transposed();
  execute<S>(n, n, [&](Cpu<S> exec) {
    const CopyOptions triangle{.real_diagonal = true, .part = lower_triangle};
    const StridedBatch<S> l = exec.template padded<S>(n, n);
    copy(exec, n, n, a, l, triangle);
    potrf(exec, n, n, l);
    if (!exec.is_dry()) info = first_failure(n, l);
    copy(exec, n, info == 0 ? n : info - 1, l, a, {.part = lower_triangle});
  });
  return info;
}

template <Scalar S>
void checked_getrf(const char* routine, int m, int n, StridedBatch<S> a, int* pivots, int* info) {
  if (admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, info))
    *info = factor_lu(m, n, a, pivots);
}

template <Scalar S>
void checked_getrs(const char* routine, char op, int n, int columns, StridedBatch<S> lu,
                   const int* pivots, StridedBatch<S> b, int* info) {
  if (admits(routine,
             {{1, !is(op, "NTC")},
              {2, n < 0},
              {3, columns < 0},
              {5, lu.column_stride < least_stride(n)},
              {8, b.column_stride < least_stride(n)}},
             info)) {
    solve_lu(op, n, columns, lu, pivots, b);
  }
}

template <Scalar S>
void checked_gesv(const char* routine, int n, int columns, StridedBatch<S> a, int* pivots,
                  StridedBatch<S> b, int* info) {
  if (!admits(routine,
              {{1, n < 0},
               {2, columns < 0},
               {4, a.column_stride < least_stride(n)},
               {7, b.column_stride < least_stride(n)}},
              info)) {
    return;
  }
  *info = factor_lu(n, n, a, pivots);
  if (*info == 0) solve_lu('N', n, columns, a, pivots, b);
}

template <Scalar S>
void checked_potrf(const char* routine, char part, int n, StridedBatch<S> a, int* info) {
  if (admits(routine, {{1, !is(part, "LU")}, {2, n < 0}, {4, a.column_stride < least_stride(n)}},
             info))
    *info = factor_cholesky(is(part, "U"), n, a);
}

template <Scalar S>
void checked_potrs(const char* routine, char part, int n, int columns, StridedBatch<S> a,
                   StridedBatch<S> b, int* info) {
  if (admits(routine,
             {{1, !is(part, "LU")},
              {2, n < 0},
              {3, columns < 0},
              {5, a.column_stride < least_stride(n)},
              {7, b.column_stride < least_stride(n)}},
             info)) {
    const Triangular<S> l = is(part, "U") ? Triangular<S>{a, true}.adjoint() : Triangular<S>{a};
    solve_triangles(n, columns, l, l.adjoint(), b);
  }
}

template <Scalar S>
void run_qr(const LinearTask<S>& task) {
  using Solver = LinearSolver<Cpu<S>, S, Method::qr>;
  const auto solve =
      goes_unblocked<Method::qr, S>(task.job, 1, false) ? Solver::unblocked : Solver::blocked;
  execute<S>(std::max(task.job.longer(), task.job.columns), task.job.shorter(),
             [&](const Cpu<S>& exec) { solve(exec, task); });
}

/// Input that is not finite gives NaN.
template <Scalar S>
void checked_geqrf(const char* routine, int m, int n, StridedBatch<S> a, S* tau,
                   const WorkArrays<S>& arrays, int* info) {
  if (arrays.admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, 7,
                    {m == 0 ? 1 : std::max(1, n)}, info)) {
    run_qr(geqrf_task(m, n, a, vector(tau)));
  }
}

template <Scalar S>
void checked_ormqr(const char* routine, char side, char op, int m, int n, int k, StridedBatch<S> a,
                   S* tau, StridedBatch<S> c, const WorkArrays<S>& arrays, int* info) {
  const bool right = is(side, "R");
  const int order = right ? n : m;
  if (arrays.admits(routine,
                    {{1, !is(side, "LR")},
                     {2, !is(op, ComplexEntry<S> ? "NC" : "NT")},
                     {3, m < 0},
                     {4, n < 0},
                     {5, k < 0 || k > order},
                     {7, a.column_stride < least_stride(order)},
                     {10, c.column_stride < least_stride(m)}},
                    12, {std::max(1, right ? m : n)}, info)) {
    run_qr(ormqr_task(right, is(op, "N") ? Op::none : Op::conjugate_transpose, m, n, k, a, false,
                      vector(tau), c));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
// x is the type's letter, and orm begins the name that differs; X and ORM are their capitals.
#define HEDDLE_LINEAR(x, orm, X, ORM, S)                                                           \
  HEDDLE_EXPORT x##getrf_(Int m, Int n, S* a, Int lda, int* pivots, int* info) {                   \
    checked_getrf<S>(X "GETRF", *m, *n, {a, 0, 1, *lda}, pivots, info);                            \
  }                                                                                                \
  HEDDLE_EXPORT x##getrs_(Letter op, Int n, Int columns, S* a, Int lda, Int pivots, S* b, Int ldb, \
                          int* info) {                                                             \
    checked_getrs<S>(X "GETRS", *op, *n, *columns, {a, 0, 1, *lda}, pivots, {b, 0, 1, *ldb},       \
                     info);                                                                        \
  }                                                                                                \
  HEDDLE_EXPORT x##gesv_(Int n, Int columns, S* a, Int lda, int* pivots, S* b, Int ldb,            \
                         int* info) {                                                              \
    checked_gesv<S>(X "GESV ", *n, *columns, {a, 0, 1, *lda}, pivots, {b, 0, 1, *ldb}, info);      \
  }                                                                                                \
  HEDDLE_EXPORT x##potrf_(Letter part, Int n, S* a, Int lda, int* info) {                          \
    checked_potrf<S>(X "POTRF", *part, *n, {a, 0, 1, *lda}, info);                                 \
  }                                                                                                \
  HEDDLE_EXPORT x##potrs_(Letter part, Int n, Int columns, S* a, Int lda, S* b, Int ldb,           \
                          int* info) {                                                             \
    checked_potrs<S>(X "POTRS", *part, *n, *columns, {a, 0, 1, *lda}, {b, 0, 1, *ldb}, info);      \
  }                                                                                                \
  HEDDLE_EXPORT x##geqrf_(Int m, Int n, S* a, Int lda, S* tau, S* work, Int lwork, int* info) {    \
    checked_geqrf<S>(X "GEQRF", *m, *n, {a, 0, 1, *lda}, tau, {work, lwork}, info);                \
  }                                                                                                \
  HEDDLE_EXPORT x##orm##qr_(Letter side, Letter op, Int m, Int n, Int k, S* a, Int lda, S* tau,    \
                            S* c, Int ldc, S* work, Int lwork, int* info) {                        \
    checked_ormqr<S>(X ORM "QR", *side, *op, *m, *n, *k, {a, 0, 1, *lda}, tau, {c, 0, 1, *ldc},    \
                     {work, lwork}, info);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_LINEAR(s, orm, "S", "ORM", float)
HEDDLE_LINEAR(d, orm, "D", "ORM", double)
HEDDLE_LINEAR(c, unm, "C", "UNM", Cx<float>)
HEDDLE_LINEAR(z, unm, "Z", "UNM", Cx<double>)

}  // namespace heddle::netlib::detail
