// LAPACK's symbols for eigenproblems and singular values, with 32-bit integers. Arguments are
// checked as LAPACK 3.11 checks them.
#include <algorithm>
#include <bit>
#include <vector>

#include <heddle/backends/netlib/arguments.hpp>

namespace heddle::netlib::detail {
namespace {

template <AnyTask Task>
Status solve_alone(Task task) {
  Status status{};
  task.status = &status;
  if constexpr (Task::is_eigen) {
    kernels<typename Task::Entry>().eigen({}, task);
  } else {
    kernels<typename Task::Entry>().svd({}, task);
  }
  return status;
}

/// Each job is A for all vectors, S for min(m, n) of them, O for those in place of `a`, or N.
template <Scalar S>
Status gesvd(char job_u, char job_v, int m, int n, StridedBatch<S> a, RealOf<S>* s,
             StridedBatch<S> u, StridedBatch<S> vh) {
  if (m < n) return gesvd(job_v, job_u, n, m, a.transposed(), s, vh.transposed(), u.transposed());
  const int columns = is(job_u, "A") ? m : is(job_u, "N") && is(job_v, "N") ? 0 : n;
  std::vector<S> unwanted(columns == 0     ? 0
                          : is(job_u, "N") ? Index{m} * n
                          : is(job_v, "N") ? Index{n} * n
                                           : 0);
  const auto target = [&](char job, StridedBatch<S> given, int rows) {
    return is(job, "O") ? a : is(job, "N") ? StridedBatch<S>(unwanted.data(), 0, 1, rows) : given;
  };
  return solve_alone(SvdTask<S>{1,
                                {m, n, columns},
                                false,
                                a,
                                vector(s),
                                target(job_u, u, m),
                                target(job_v, vh, n).transposed()});
}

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
  *info = kernels<S>().syevd(is(job, "V"), is(part, "U"), n, a, w);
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
  *info = kernels<S>().sygvd(type, is(job, "V"), is(part, "U"), n, a, b, w);
}

template <Scalar S>
void checked_sytrd(const char* routine, char part, int n, StridedBatch<S> a, RealOf<S>* d,
                   RealOf<S>* e, S* tau, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine,
                     {{1, !is(part, "LU")}, {2, n < 0}, {4, a.column_stride < least_stride(n)}}, 9,
                     {1}, info))
    return;
  kernels<S>().sytrd(is(part, "U"), n, a, d, e, tau);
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
  *info = kernels<S>().stedc(!is(job, "N"), is(job, "V"), n, d, e, z);
}

template <Scalar S>
void checked_gebrd(const char* routine, int m, int n, StridedBatch<S> a, RealOf<S>* d, RealOf<S>* e,
                   S* tau_q, S* tau_p, const WorkArrays<S>& arrays, int* info) {
  if (!arrays.admits(routine, {{1, m < 0}, {2, n < 0}, {4, a.column_stride < least_stride(m)}}, 10,
                     {std::max({1, m, n})}, info))
    return;
  kernels<S>().gebrd(m, n, a, d, e, tau_q, tau_p);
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
  *info = gesvd(job_u, job_v, m, n, a, s, u, vh) != Status::ok;
}

/// The job A gives all vectors and S min(m, n) of each side; O puts the longer ones in place of
/// `a`.
template <Scalar S>
void checked_gesdd(const char* routine, char job, int m, int n, StridedBatch<S> a, RealOf<S>* s,
                   StridedBatch<S> u, StridedBatch<S> vh, const WorkArrays<S>& arrays, int* info) {
  const int k = std::min(m, n);
  const char job_u = is(job, "O") && m < n ? 'S' : job, job_v = is(job, "O") && m >= n ? 'S' : job;
  if (!arrays.admits(routine,
                     {{1, !is(job, "ASON")},
                      {2, m < 0},
                      {3, n < 0},
                      {5, a.column_stride < least_stride(m)},
                      {8, u.column_stride < least_stride(is(job_u, "AS") ? m : 1)},
                      {10, vh.column_stride < least_stride(is(job_v, "A")   ? n
                                                           : is(job_v, "S") ? k
                                                                            : 1)}},
                     12, {std::max<Index>(1, Index{3} * k)}, info) ||
      k == 0) {
    return;
  }
  const Status status = gesvd(job_u, job_v, m, n, a, s, u, vh);
  *info = status == Status::not_finite ? -4 : status != Status::ok;
}

template <Scalar S>
void checked_syev(const char* routine, char job, char part, int n, StridedBatch<S> a, RealOf<S>* w,
                  const WorkArrays<S>& arrays, int* info) {
  if (arrays.admits(routine,
                    {{1, !is(job, "NV")},
                     {2, !is(part, "LU")},
                     {3, n < 0},
                     {5, a.column_stride < least_stride(n)}},
                    8, {std::max<Index>(1, Index{ComplexEntry<S> ? 2 : 3} * n - 1)}, info)) {
    *info = kernels<S>().syevd(is(job, "V"), is(part, "U"), n, a, w);
  }
}

/// All values are found as well as they can be, so there is no tolerance. Each vector's support is
/// given as all of its rows.
template <Scalar S>
void checked_syevr(const char* routine, char job, char range, char part, int n, StridedBatch<S> a,
                   const RealOf<S>* lower, const RealOf<S>* upper, Int first, Int last, int* found,
                   RealOf<S>* w, StridedBatch<S> z, int* support, const WorkArrays<S>& arrays,
                   int* info) {
  const bool vectors = is(job, "V"), by_value = is(range, "V"), by_place = is(range, "I");
  const auto times_n = [&](Index factor) { return std::max<Index>(1, factor * n); };
  if (!arrays.admits(routine,
                     {{1, !is(job, "NV")},
                      {2, !is(range, "AVI")},
                      {3, !is(part, "LU")},
                      {4, n < 0},
                      {6, a.column_stride < least_stride(n)},
                      {8, by_value && n > 0 && *upper <= *lower},
                      {9, by_place && (*first < 1 || *first > std::max(1, n))},
                      {10, by_place && (*last < std::min(n, *first) || *last > n)},
                      {15, z.column_stride < least_stride(vectors ? n : 1)}},
                     18, {times_n(ComplexEntry<S> ? 2 : 26), times_n(24), times_n(10)}, info)) {
    return;
  }
  *found = by_place ? std::max(0, *last - *first + 1) : n;
  if (n == 0 || *found == 0) return;
  // z may have fewer columns than an interval could need, and `a` may be destroyed.
  EigenTask<S> task{.batch = 1,
                    .n = n,
                    .first = by_place ? *first - 1 : 0,
                    .count = *found,
                    .a = a,
                    .w = vector(w),
                    .v = !vectors   ? StridedBatch<S>{}
                         : by_value ? a
                                    : z,
                    .found = by_value ? found : nullptr,
                    .lower = by_value ? *lower : 0,
                    .upper = by_value ? *upper : 0};
  task.read(is(part, "U") ? Triangle::upper : Triangle::lower);
  *info = solve_alone(task) != Status::ok;
  for (int j = 0; vectors && by_value && j < *found; ++j) std::copy_n(&a(0, j), n, &z(0, j));
  for (int k = 0; vectors && *found == n && k < 2 * n; ++k) support[k] = k % 2 == 0 ? 1 : n;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

// Complex routines have an array of real numbers as well.
#define HEDDLE_REAL_PARAMETERS(T)
#define HEDDLE_REAL_ARRAYS {work, lwork, nullptr, nullptr, iwork, liwork}
#define HEDDLE_REAL_RWORK(T)
#define HEDDLE_COMPLEX_PARAMETERS(T) T *rwork, Int lrwork,
#define HEDDLE_COMPLEX_ARRAYS {work, lwork, rwork, lrwork, iwork, liwork}
#define HEDDLE_COMPLEX_RWORK(T) T*,

// x is the type's letter, and sy begins the names that differ; X and SY are their capitals.
#define HEDDLE_LAPACK(x, sy, X, SY, KIND, S, T)                                                    \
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
  HEDDLE_EXPORT x##gesdd_(Letter job, Int m, Int n, S* a, Int lda, T* s, S* u, Int ldu, S* vh,     \
                          Int ldv, S* work, Int lwork, HEDDLE_##KIND##_RWORK(T) int*, int* info) { \
    checked_gesdd<S>(X "GESDD", *job, *m, *n, {a, 0, 1, *lda}, s, {u, 0, 1, *ldu},                 \
                     {vh, 0, 1, *ldv}, {work, lwork}, info);                                       \
  }                                                                                                \
  HEDDLE_EXPORT x##sy##ev_(Letter job, Letter part, Int n, S* a, Int lda, T* w, S* work,           \
                           Int lwork, HEDDLE_##KIND##_RWORK(T) int* info) {                        \
    checked_syev<S>(X SY "EV ", *job, *part, *n, {a, 0, 1, *lda}, w, {work, lwork}, info);         \
  }                                                                                                \
  HEDDLE_EXPORT x##sy##evr_(Letter job, Letter range, Letter part, Int n, S* a, Int lda,           \
                            const T* lower, const T* upper, Int first, Int last, const T*,         \
                            int* found, T* w, S* z, Int ldz, int* support, S* work, Int lwork,     \
                            HEDDLE_##KIND##_PARAMETERS(T) int* iwork, Int liwork, int* info) {     \
    checked_syevr<S>(X SY "EVR", *job, *range, *part, *n, {a, 0, 1, *lda}, lower, upper, first,    \
                     last, found, w, {z, 0, 1, *ldz}, support, HEDDLE_##KIND##_ARRAYS, info);      \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_LAPACK(s, sy, "S", "SY", REAL, float, float)
HEDDLE_LAPACK(d, sy, "D", "SY", REAL, double, double)
HEDDLE_LAPACK(c, he, "C", "HE", COMPLEX, Cx<float>, float)
HEDDLE_LAPACK(z, he, "Z", "HE", COMPLEX, Cx<double>, double)

}  // namespace heddle::netlib::detail
