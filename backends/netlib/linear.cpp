// LAPACK's symbols for linear systems and QR, with 32-bit integers. Arguments are checked as LAPACK
// 3.11 checks them. As there, only a pivot that is exactly zero makes a matrix singular.
#include <algorithm>

#include <heddle/backends/netlib/arguments.hpp>

namespace heddle::netlib::detail {
namespace {

/// Returns whether the arguments are right.
bool admits(const char* routine, std::initializer_list<Check> checks, int* info) {
  *info = -first_wrong(routine, checks);
  return *info == 0;
}

template <Scalar S>
void checked_getrf(const char* routine, int m, int n, StridedBatch<S> a, int* pivots, int* info) {
  if (admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, info))
    *info = kernels<S>().getrf(m, n, a, pivots);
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
    kernels<S>().getrs(op_of(op), n, columns, lu, pivots, b);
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
  *info = kernels<S>().getrf(n, n, a, pivots);
  if (*info == 0) kernels<S>().getrs(Op::none, n, columns, a, pivots, b);
}

template <Scalar S>
void checked_potrf(const char* routine, char part, int n, StridedBatch<S> a, int* info) {
  if (admits(routine, {{1, !is(part, "LU")}, {2, n < 0}, {4, a.column_stride < least_stride(n)}},
             info))
    *info = kernels<S>().potrf(is(part, "U"), n, a);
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
    kernels<S>().potrs(is(part, "U"), n, columns, a, b);
  }
}

/// Input that is not finite gives NaN.
template <Scalar S>
void checked_geqrf(const char* routine, int m, int n, StridedBatch<S> a, S* tau,
                   const WorkArrays<S>& arrays, int* info) {
  if (arrays.admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, 7,
                    {m == 0 ? 1 : std::max(1, n)}, info)) {
    kernels<S>().linear({}, Method::qr, geqrf_task(m, n, a, vector(tau)));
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
    kernels<S>().linear({}, Method::qr,
                        ormqr_task(right, is(op, "N") ? Op::none : Op::conjugate_transpose, m, n, k,
                                   a, false, vector(tau), c));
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
