/* Heddle's compiled library, for C99 and whatever can call C. Link it with -lheddle. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HEDDLE_API __attribute__((visibility("default")))

/* NOLINTBEGIN(modernize-*, performance-enum-size) */

/* ---- Errors ---- */

typedef enum heddle_error {
  HEDDLE_OK = 0,
  HEDDLE_MATRIX_FAILED = 1, /* its results are NaN, and those of the other matrices are right */
  HEDDLE_BAD_ARGUMENT = 2,  /* or a bad setting; nothing has been written */
  HEDDLE_OUT_OF_MEMORY = 3,
  HEDDLE_NOT_CONVERGED = 4, /* of heddle_multigrid_solve */
  HEDDLE_INTERNAL_ERROR = 5
} heddle_error;

/* What became of one matrix. */
typedef enum heddle_status {
  HEDDLE_STATUS_OK = 0,
  HEDDLE_STATUS_NOT_FINITE = 1,
  HEDDLE_STATUS_NOT_POSITIVE_DEFINITE = 2,
  HEDDLE_STATUS_NO_CONVERGENCE = 3,
  HEDDLE_STATUS_OVERFLOW = 4,
  HEDDLE_STATUS_SINGULAR = 5,
  HEDDLE_STATUS_OUT_OF_DOMAIN = 6
} heddle_status;

typedef struct heddle_failure {
  int64_t count; /* of the matrices that failed */
  int64_t index; /* of the first, from 0, with the batch's last axis fastest */
  heddle_status status;
} heddle_failure;

/* Of this thread's last call that returned an error. It lasts until the next one. */
HEDDLE_API const char* heddle_message(void);

/* Of this thread's last call that returned HEDDLE_MATRIX_FAILED. */
HEDDLE_API heddle_failure heddle_last_failure(void);

/* As in "not positive definite". */
HEDDLE_API const char* heddle_status_name(int status);

/* ---- The library ---- */

HEDDLE_API const char* heddle_version(void);

/* "avx512", "avx2", "neon" or "portable". NULL, with a message, if HEDDLE_MAX_ISA is malformed. */
HEDDLE_API const char* heddle_instruction_set(void);

/* The most threads of any later call in the process. 0 leaves that to OpenMP, as at the start. */
HEDDLE_API heddle_error heddle_set_threads(int threads);

/* The most that a call from this thread would use now. */
HEDDLE_API int heddle_threads(void);

/* ---- Arrays ---- */

typedef enum heddle_type {
  HEDDLE_NO_TYPE = 0, /* of a descriptor that has not been filled in */
  HEDDLE_FLOAT32 = 1,
  HEDDLE_FLOAT64 = 2,
  HEDDLE_COMPLEX64 = 3,
  HEDDLE_COMPLEX128 = 4,
  HEDDLE_INT32 = 5
} heddle_type;

#define HEDDLE_MAX_RANK 64

/* The last axes are a matrix's rows and columns, or a vector's entries. Those before them are the
 * batch. An input that lacks some of the batch's first axes, or has an extent of 1, is repeated. */
typedef struct heddle_array {
  const void* data; /* a result is written all the same */
  heddle_type type;
  int rank;
  const int64_t* extents;
  const int64_t* strides; /* in entries, of any sign; NULL for those of a C array */
} heddle_array;

/* In C, a contiguous array for one call: HEDDLE_ARRAY(a, HEDDLE_FLOAT64, batch, n, n). */
#define HEDDLE_ARRAY(data, type, ...)                                                        \
  (&(const heddle_array){(data), (type), sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                         (const int64_t[]){__VA_ARGS__}, 0})

/* ---- Plans ---- */

/* It keeps the workspace between calls, so one that needs no more than an earlier one allocates
 * nothing. It serves any routine, one call at a time. Each routine also takes NULL. */
typedef struct heddle_plan heddle_plan;

/* Its calls use up to `threads`; with 0, as many as heddle_threads gives. */
HEDDLE_API heddle_error heddle_plan_create(heddle_plan** plan, int threads);
HEDDLE_API void heddle_plan_destroy(heddle_plan* plan);

/* ---- Dense linear algebra ----
 *
 * Extents are those for one matrix. All arrays have a's type, except that w, s and logabsdet are
 * real, and that status, found, pivots and rank are HEDDLE_INT32. `status` has a heddle_status for
 * each matrix, and may be NULL. Right-hand sides b and x are vectors if b's rank is below a's. */

enum {
  HEDDLE_UPPER = 1 << 0,             /* a's upper triangle is read, and not its lower one */
  HEDDLE_POSITIVE_DEFINITE = 1 << 1, /* by Cholesky, from one triangle */
  HEDDLE_PROPER = 1 << 2,            /* the real orthogonal factors have determinant 1 */
  HEDDLE_UNIT_DIAGONAL = 1 << 3,
  HEDDLE_RIGHT = 1 << 4,
  HEDDLE_TRANSPOSE_A = 1 << 5,
  HEDDLE_CONJUGATE_A = 1 << 6,
  HEDDLE_TRANSPOSE_B = 1 << 7,
  HEDDLE_CONJUGATE_B = 1 << 8
};

/* A v = w B v for Hermitian n x n matrices; b may be NULL. w gets as many values as it has entries,
 * ascending from number `first`, and v's columns their vectors, unless v is NULL. Flags: UPPER. */
HEDDLE_API heddle_error heddle_eigh(heddle_plan* plan, const heddle_array* a, const heddle_array* b,
                                    const heddle_array* w, const heddle_array* v,
                                    const heddle_array* status, int64_t first, unsigned flags);

/* The same for lower < w <= upper. `found` counts those; w and v get what fits, and then zeros. */
HEDDLE_API heddle_error heddle_eigh_between(heddle_plan* plan, const heddle_array* a,
                                            const heddle_array* b, const heddle_array* w,
                                            const heddle_array* v, const heddle_array* found,
                                            const heddle_array* status, double lower, double upper,
                                            unsigned flags);

/* X = V f(w) V^H for a Hermitian A. Several threads may call f at once. Flags: UPPER. */
HEDDLE_API heddle_error heddle_funm(heddle_plan* plan, const heddle_array* a, const heddle_array* x,
                                    const heddle_array* status, double (*f)(double, void* context),
                                    void* context, unsigned flags);

/* A = U diag(s) Vh for m x n, with k = min(m, n) values. u is m x k and vh is k x n; or both are
 * square, or both NULL. Flags: PROPER. */
HEDDLE_API heddle_error heddle_svd(heddle_plan* plan, const heddle_array* a, const heddle_array* u,
                                   const heddle_array* s, const heddle_array* vh,
                                   const heddle_array* status, unsigned flags);

/* A = R P for n x n, with a unitary R and a Hermitian P. Flags: PROPER. */
HEDDLE_API heddle_error heddle_polar(heddle_plan* plan, const heddle_array* a,
                                     const heddle_array* r, const heddle_array* p,
                                     const heddle_array* status, unsigned flags);

/* A X = B. Flags: POSITIVE_DEFINITE, and with it UPPER. */
HEDDLE_API heddle_error heddle_solve(heddle_plan* plan, const heddle_array* a,
                                     const heddle_array* b, const heddle_array* x,
                                     const heddle_array* status, unsigned flags);

/* X = A^-1, with the same flags. */
HEDDLE_API heddle_error heddle_inv(heddle_plan* plan, const heddle_array* a, const heddle_array* x,
                                   const heddle_array* status, unsigned flags);

/* A = L L^H, with zeros above L's diagonal. Flags: UPPER. */
HEDDLE_API heddle_error heddle_cholesky(heddle_plan* plan, const heddle_array* a,
                                        const heddle_array* l, const heddle_array* status,
                                        unsigned flags);
HEDDLE_API heddle_error heddle_cholesky_solve(heddle_plan* plan, const heddle_array* l,
                                              const heddle_array* b, const heddle_array* x,
                                              const heddle_array* status);

/* P A = L U for m x n. Step k of min(m, n) exchanges rows k and pivots[k], counted from 0. A
 * singular matrix fails, but gets its factors. */
HEDDLE_API heddle_error heddle_lu(heddle_plan* plan, const heddle_array* a, const heddle_array* lu,
                                  const heddle_array* pivots, const heddle_array* status);
HEDDLE_API heddle_error heddle_lu_solve(heddle_plan* plan, const heddle_array* lu,
                                        const heddle_array* pivots, const heddle_array* b,
                                        const heddle_array* x, const heddle_array* status);

/* A = Q R for m x n. r is k x n, with k = min(m, n) or m, and q is m x k or NULL. */
HEDDLE_API heddle_error heddle_qr(heddle_plan* plan, const heddle_array* a, const heddle_array* q,
                                  const heddle_array* r, const heddle_array* status);

/* The same in LAPACK's compact form: factors is m x n, and tau has min(m, n) entries. */
HEDDLE_API heddle_error heddle_geqrf(heddle_plan* plan, const heddle_array* a,
                                     const heddle_array* factors, const heddle_array* tau,
                                     const heddle_array* status);

HEDDLE_API heddle_error heddle_det(heddle_plan* plan, const heddle_array* a,
                                   const heddle_array* det, const heddle_array* status);

/* The determinant as sign times exp(logabsdet). */
HEDDLE_API heddle_error heddle_slogdet(heddle_plan* plan, const heddle_array* a,
                                       const heddle_array* sign, const heddle_array* logabsdet,
                                       const heddle_array* status);

/* The shortest X that makes |A X - B| least. Singular values up to rcond times the largest count as
 * zero; with a negative rcond, only rounding errors do. */
HEDDLE_API heddle_error heddle_lstsq(heddle_plan* plan, const heddle_array* a,
                                     const heddle_array* b, const heddle_array* x,
                                     const heddle_array* rank, const heddle_array* status,
                                     double rcond);

/* The pseudoinverse, likewise. */
HEDDLE_API heddle_error heddle_pinv(heddle_plan* plan, const heddle_array* a, const heddle_array* x,
                                    const heddle_array* rank, const heddle_array* status,
                                    double rcond);

/* B becomes op(A)^-1 B for a triangle of A, or with RIGHT B op(A)^-1. Flags: that, UPPER,
 * UNIT_DIAGONAL, TRANSPOSE_A and CONJUGATE_A. */
HEDDLE_API heddle_error heddle_trsm(heddle_plan* plan, const heddle_array* a, const heddle_array* b,
                                    const heddle_array* status, unsigned flags);

/* C = alpha op(A) op(B) + beta C. alpha and beta point to numbers of the arrays' type, or are NULL
 * for 1 and 0. Flags: TRANSPOSE_A, CONJUGATE_A, TRANSPOSE_B and CONJUGATE_B. */
HEDDLE_API heddle_error heddle_gemm(heddle_plan* plan, const heddle_array* a, const heddle_array* b,
                                    const heddle_array* c, const void* alpha, const void* beta,
                                    unsigned flags);

/* ---- Spectral elements, in a library that was built with Kokkos ----
 *
 * A field is lx^3 doubles for each element, with the index along r fastest. Calls on spectral
 * elements all come from one thread. Destroy a gs and a multigrid on all ranks, before MPI ends. */

typedef struct heddle_geometry heddle_geometry;
typedef struct heddle_gs heddle_gs;
typedef struct heddle_multigrid heddle_multigrid;

/* A field, or if that is NULL a constant. */
typedef struct heddle_coefficient {
  double value;
  const double* field;
} heddle_coefficient;

/* The lx Gauss-Lobatto-Legendre nodes on [-1, 1], and their weights. Either may be NULL. */
HEDDLE_API heddle_error heddle_gll(int lx, double* nodes, double* weights);

/* x, y and z are fields, which it goes on reading. Refresh it after they have moved. */
HEDDLE_API heddle_error heddle_geometry_create(heddle_geometry** geometry, int lx, int64_t elements,
                                               const double* x, const double* y, const double* z);
HEDDLE_API heddle_error heddle_geometry_refresh(heddle_geometry* geometry);
HEDDLE_API void heddle_geometry_destroy(heddle_geometry* geometry);

/* The weak form of -div(h1 grad u) + h2 u, element by element; and its diagonal. */
HEDDLE_API heddle_error heddle_helmholtz(heddle_geometry* geometry, const double* u, double* out,
                                         heddle_coefficient h1, heddle_coefficient h2);
HEDDLE_API heddle_error heddle_helmholtz_diagonal(heddle_geometry* geometry, double* out,
                                                  heddle_coefficient h1, heddle_coefficient h2);

/* Nek's operators. An axis is 0, 1 or 2. */
HEDDLE_API heddle_error heddle_mass(heddle_geometry* geometry, const double* u, double* out);
HEDDLE_API heddle_error heddle_opgrad(heddle_geometry* geometry, const double* u, double* ux,
                                      double* uy, double* uz);
HEDDLE_API heddle_error heddle_dudxyz(heddle_geometry* geometry, const double* u, double* out,
                                      int axis);
HEDDLE_API heddle_error heddle_cdtp(heddle_geometry* geometry, const double* u, double* out,
                                    int axis);
HEDDLE_API heddle_error heddle_conv1(heddle_geometry* geometry, const double* vx, const double* vy,
                                     const double* vz, const double* u, double* out);
HEDDLE_API heddle_error heddle_curl(heddle_geometry* geometry, const double* vx, const double* vy,
                                    const double* vz, double* wx, double* wy, double* wz);

typedef enum heddle_op { HEDDLE_ADD, HEDDLE_MUL, HEDDLE_MIN, HEDDLE_MAX } heddle_op;

/* Collective. The ids are gslib's. `comm` points to the handle that MPI_Comm_c2f gives, or is NULL
 * for one process, which needs no MPI. */
HEDDLE_API heddle_error heddle_gs_create(heddle_gs** gs, int64_t points, const int64_t* ids,
                                         const int* comm);
HEDDLE_API void heddle_gs_destroy(heddle_gs* gs);

/* Collective. Each copy of a point becomes the sum, or so on, of all. u holds `fields` in turn. */
HEDDLE_API heddle_error heddle_gather_scatter(heddle_gs* gs, double* u, int fields, heddle_op op);

/* Collective. Conjugate gradients with p-multigrid, for -div(h1 grad u) + h2 u = f. `mask` is a
 * field that is 0 where u is prescribed, as in Nek, or NULL. It copies h1 and h2, which must not be
 * negative. */
HEDDLE_API heddle_error heddle_multigrid_create(heddle_multigrid** multigrid,
                                                heddle_geometry* geometry, heddle_gs* gs,
                                                const double* mask, heddle_coefficient h1,
                                                heddle_coefficient h2);
HEDDLE_API void heddle_multigrid_destroy(heddle_multigrid* multigrid);

typedef struct heddle_solve_result {
  int iterations;
  double residual; /* relative to that with the free points at zero */
} heddle_solve_result;

/* Collective. b is the weak right-hand side, such as heddle_mass of f, not assembled. x holds a
 * first guess with the prescribed values. A tolerance of 0 goes as far as rounding allows, and a
 * max_iterations of 0 means 10000. `result` may be NULL. */
HEDDLE_API heddle_error heddle_multigrid_solve(heddle_multigrid* multigrid, const double* b,
                                               double* x, double tolerance, int max_iterations,
                                               heddle_solve_result* result);

/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif
