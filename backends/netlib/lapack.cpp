// LAPACK's symbols, with 32-bit integers. Arguments are checked as LAPACK 3.11 checks them.
#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>

#include <heddle/backends/netlib/drivers.hpp>

HEDDLE_BATCHED_EXTERN(float);
HEDDLE_BATCHED_EXTERN(double);
HEDDLE_BATCHED_EXTERN(std::complex<float>);
HEDDLE_BATCHED_EXTERN(std::complex<double>);

namespace heddle::netlib::detail {
namespace {

/// The least lengths of a routine's arrays of scalars, real numbers and integers.
struct Lengths {
  Index work, reals = 1, integers = 1;
};

/// Those arrays, each followed by its length. A routine may lack the second, or the last two.
template <Scalar S>
struct WorkArrays {
  S* work;
  const int* work_length;
  RealOf<S>* reals = nullptr;
  const int* reals_length = nullptr;
  int* integers = nullptr;
  const int* integers_length = nullptr;

  /// Checks the arguments and then the lengths, of which the first is at `position`. Returns
  /// whether there is work to do, which a query for the lengths has not.
  bool admits(const char* routine, std::initializer_list<Check> checks, int position,
              const Lengths& least, int* info) const {
    const auto asks = [](const int* length) { return length && *length == -1; };
    const bool query = asks(work_length) || asks(reals_length) || asks(integers_length);
    const auto lacks = [&](const int* length, Index needed) {
      return !query && length && *length < needed;
    };
    *info = -first_wrong(routine, checks);
    if (*info == 0) {
      *info = -first_wrong(
          routine, {{position, lacks(work_length, least.work)},
                    {position + 2, lacks(reals_length, least.reals)},
                    {position + (reals_length ? 4 : 2), lacks(integers_length, least.integers)}});
    }
    if (*info != 0) return false;
    const auto rounded_up = [](Index length) {
      const auto near = static_cast<RealOf<S>>(length);
      return static_cast<Index>(near) < length ? std::nextafter(near, 2 * near) : near;
    };
    *work = S(rounded_up(least.work));
    if (reals_length) *reals = rounded_up(least.reals);
    if (integers_length) *integers = static_cast<int>(least.integers);
    return !query;
  }
};

int least_stride(int rows) { return std::max(1, rows); }

template <Scalar S>
Lengths eigen_lengths(bool vectors, Index n) {
  if (n <= 1) return {1};
  if (!vectors) return {ComplexEntry<S> ? n + 1 : 2 * n + 1, n};
  return {ComplexEntry<S> ? 2 * n + n * n : 1 + 6 * n + 2 * n * n, 1 + 5 * n + 2 * n * n,
          3 + 5 * n};
}

template <Scalar S>
Lengths stedc_lengths(char job, Index n) {
  if (n <= 1 || is(job, "N")) return {1};
  if (n <= 25) return {ComplexEntry<S> ? 1 : 2 * (n - 1), 2 * (n - 1)};
  if (is(job, "I"))
    return {ComplexEntry<S> ? 1 : 1 + 4 * n + n * n, 1 + 4 * n + 2 * n * n, 3 + 5 * n};
  const Index levels = std::bit_width(static_cast<unsigned>(n - 1)),
              reals = 1 + 3 * n + 2 * n * levels + 4 * n * n;
  return {ComplexEntry<S> ? n * n : reals, reals, 6 + 6 * n + 5 * n * levels};
}

template <Scalar S>
void checked_syevd(const char* routine, char job, char part, int n, StridedBatch<S> a, RealOf<S>* w,
                   const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine,
                     {{1, !is(job, "NV")},
                      {2, !is(part, "LU")},
                      {3, n < 0},
                      {5, a.column_stride < least_stride(n)}},
                     8, eigen_lengths<S>(is(job, "V"), n), info)) {
    return;
  }
  *info = syevd(is(job, "V"), is(part, "U"), n, a, w);
}

template <Scalar S>
void checked_sygvd(const char* routine, int type, char job, char part, int n, StridedBatch<S> a,
                   StridedBatch<S> b, RealOf<S>* w, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine,
                     {{1, type < 1 || type > 3},
                      {2, !is(job, "NV")},
                      {3, !is(part, "LU")},
                      {4, n < 0},
                      {6, a.column_stride < least_stride(n)},
                      {8, b.column_stride < least_stride(n)}},
                     11, eigen_lengths<S>(is(job, "V"), n), info) ||
      n == 0) {
    return;
  }
  *info = sygvd(type, is(job, "V"), is(part, "U"), n, a, b, w);
}

template <Scalar S>
void checked_sytrd(const char* routine, char part, int n, StridedBatch<S> a, RealOf<S>* d,
                   RealOf<S>* e, S* tau, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine,
                     {{1, !is(part, "LU")}, {2, n < 0}, {4, a.column_stride < least_stride(n)}}, 9,
                     {1}, info))
    return;
  const Triangle triangle = is(part, "U") ? Triangle::upper : Triangle::lower;
  const Status status = execute<S>(n, n, [&](const Cpu<S>& exec) {
    CpuStages<S>::xsytrd(exec, n, triangle, a, vector(d), vector(e), vector(tau));
  });
  pass_on(status, n, d, e);
}

template <Scalar S>
void checked_stedc(const char* routine, char job, int n, RealOf<S>* d, RealOf<S>* e,
                   StridedBatch<S> z, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine,
                     {{1, !is(job, "NVI")},
                      {2, n < 0},
                      {6, z.column_stride < least_stride(is(job, "N") ? 1 : n)}},
                     8, stedc_lengths<S>(job, n), info)) {
    return;
  }
  *info = stedc(job, n, d, e, z);
}

template <Scalar S>
void checked_gebrd(const char* routine, int m, int n, StridedBatch<S> a, RealOf<S>* d, RealOf<S>* e,
                   S* tau_q, S* tau_p, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, 10,
                     {std::max({1, m, n})}, info))
    return;
  const Status status = execute<S>(m, n, [&](const Cpu<S>& exec) {
    CpuStages<S>::xgebrd(exec, m, n, a, vector(d), vector(e), vector(tau_q), vector(tau_p));
  });
  pass_on(status, std::min(m, n), d, e);
}

/// The length is the least that any of LAPACK's paths takes.
template <Scalar S>
void checked_gesvd(const char* routine, char job_u, char job_v, int m, int n, StridedBatch<S> a,
                   RealOf<S>* s, StridedBatch<S> u, StridedBatch<S> vh, const WorkArrays<S>& arrays,
                   int* info) {
  const int k = std::min(m, n);
  if (!arrays.admits(routine,
                     {{1, !is(job_u, "ASON")},
                      {2, !is(job_v, is(job_u, "O") ? "ASN" : "ASON")},
                      {3, m < 0},
                      {4, n < 0},
                      {6, a.column_stride < least_stride(m)},
                      {9, u.column_stride < least_stride(is(job_u, "AS") ? m : 1)},
                      {11, vh.column_stride < least_stride(is(job_v, "A")   ? n
                                                           : is(job_v, "S") ? k
                                                                            : 1)}},
                     13, {std::max<Index>(1, Index{ComplexEntry<S> ? 3 : 5} * k)}, info) ||
      k == 0) {
    return;
  }
  *info = gesvd(job_u, job_v, m, n, a, s, u, vh);
}

template <Scalar S>
void checked_ormqr(const char* routine, char side, char op, int m, int n, int k, StridedBatch<S> a,
                   S* tau, StridedBatch<S> c, const WorkArrays<S>& arrays, int* info) {
  const bool right = is(side, "R"), adjoint = !is(op, "N");
  const int order = right ? n : m;
  if (!arrays.admits(routine,
                     {{1, !is(side, "LR")},
                      {2, !is(op, ComplexEntry<S> ? "NC" : "NT")},
                      {3, m < 0},
                      {4, n < 0},
                      {5, k < 0 || k > order},
                      {7, a.column_stride < least_stride(order)},
                      {10, c.column_stride < least_stride(m)}},
                     12, {std::max(1, right ? m : n)}, info)) {
    return;
  }
  execute<S>(std::max(m, n), k, [&](const Cpu<S>& exec) {
    CpuStages<S>::xormqr(exec, {right, adjoint, adjoint}, m, n, k, a, false, vector(tau), c);
  });
}

using Int = const int*;
using Letter = const char*;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_EXPORT extern "C" [[gnu::visibility("default")]] void

// Complex routines have an array of real numbers as well.
#define HEDDLE_REAL_PARAMETERS(T)
#define HEDDLE_REAL_ARRAYS {work, lwork, nullptr, nullptr, iwork, liwork}
#define HEDDLE_REAL_RWORK(T)
#define HEDDLE_COMPLEX_PARAMETERS(T) T *rwork, Int lrwork,
#define HEDDLE_COMPLEX_ARRAYS {work, lwork, rwork, lrwork, iwork, liwork}
#define HEDDLE_COMPLEX_RWORK(T) T*,

// x is the type's letter, and sy and orm begin the names that differ; X, SY and ORM are their
// capitals.
#define HEDDLE_LAPACK(x, sy, orm, X, SY, ORM, KIND, S, T)                                          \
  HEDDLE_EXPORT x##sy##evd_(Letter job, Letter part, Int n, S* a, Int lda, T* w, S* work,          \
                            Int lwork, HEDDLE_##KIND##_PARAMETERS(T) int* iwork, Int liwork,       \
                            int* info) {                                                           \
    checked_syevd<S>(X SY "EVD", *job, *part, *n, {a, 0, 1, *lda}, w, HEDDLE_##KIND##_ARRAYS,      \
                     info);                                                                        \
  }                                                                                                \
  HEDDLE_EXPORT x##sy##gvd_(Int type, Letter job, Letter part, Int n, S* a, Int lda, S* b,         \
                            Int ldb, T* w, S* work, Int lwork,                                     \
                            HEDDLE_##KIND##_PARAMETERS(T) int* iwork, Int liwork, int* info) {     \
    checked_sygvd<S>(X SY "GVD", *type, *job, *part, *n, {a, 0, 1, *lda}, {b, 0, 1, *ldb}, w,      \
                     HEDDLE_##KIND##_ARRAYS, info);                                                \
  }                                                                                                \
  HEDDLE_EXPORT x##sy##trd_(Letter part, Int n, S* a, Int lda, T* d, T* e, S* tau, S* work,        \
                            Int lwork, int* info) {                                                \
    checked_sytrd<S>(X SY "TRD", *part, *n, {a, 0, 1, *lda}, d, e, tau, {work, lwork}, info);      \
  }                                                                                                \
  HEDDLE_EXPORT x##stedc_(Letter job, Int n, T* d, T* e, S* z, Int ldz, S* work, Int lwork,        \
                          HEDDLE_##KIND##_PARAMETERS(T) int* iwork, Int liwork, int* info) {       \
    checked_stedc<S>(X "STEDC", *job, *n, d, e, {z, 0, 1, *ldz}, HEDDLE_##KIND##_ARRAYS, info);    \
  }                                                                                                \
  HEDDLE_EXPORT x##gebrd_(Int m, Int n, S* a, Int lda, T* d, T* e, S* tau_q, S* tau_p, S* work,    \
                          Int lwork, int* info) {                                                  \
    checked_gebrd<S>(X "GEBRD", *m, *n, {a, 0, 1, *lda}, d, e, tau_q, tau_p, {work, lwork}, info); \
  }                                                                                                \
  HEDDLE_EXPORT x##gesvd_(Letter job_u, Letter job_v, Int m, Int n, S* a, Int lda, T* s, S* u,     \
                          Int ldu, S* vh, Int ldv, S* work, Int lwork,                             \
                          HEDDLE_##KIND##_RWORK(T) int* info) {                                    \
    checked_gesvd<S>(X "GESVD", *job_u, *job_v, *m, *n, {a, 0, 1, *lda}, s, {u, 0, 1, *ldu},       \
                     {vh, 0, 1, *ldv}, {work, lwork}, info);                                       \
  }                                                                                                \
  HEDDLE_EXPORT x##orm##qr_(Letter side, Letter op, Int m, Int n, Int k, S* a, Int lda, S* tau,    \
                            S* c, Int ldc, S* work, Int lwork, int* info) {                        \
    checked_ormqr<S>(X ORM "QR", *side, *op, *m, *n, *k, {a, 0, 1, *lda}, tau, {c, 0, 1, *ldc},    \
                     {work, lwork}, info);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_LAPACK(s, sy, orm, "S", "SY", "ORM", REAL, float, float)
HEDDLE_LAPACK(d, sy, orm, "D", "SY", "ORM", REAL, double, double)
HEDDLE_LAPACK(c, he, unm, "C", "HE", "UNM", COMPLEX, Cx<float>, float)
HEDDLE_LAPACK(z, he, unm, "Z", "HE", "UNM", COMPLEX, Cx<double>, double)

}  // namespace heddle::netlib::detail
