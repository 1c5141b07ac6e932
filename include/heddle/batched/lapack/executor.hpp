// What a driver asks of the hardware. cpu/ and gpu/ each have an executor, with the routines that
// the concept lists. Nothing in lapack/ needs Kokkos.
#pragma once

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/small/scaling.hpp>
#include <heddle/blas/detail/trsm.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

HEDDLE_INLINE bool is_bad_input(Status status) {
  return status == Status::not_finite || status == Status::not_positive_definite;
}

/// What is known of a matrix. All go through every routine, a faulty one as zeros.
template <Real T>
struct State {
  static constexpr int of_a = 0, of_b = 1, of_standard_form = 2;

  Faults<T> faults;
  Scaling<T> scaling[3];
  T largest_entry;  ///< that `check_finite` saw last

  /// Notes the scaling of a matrix with this largest entry.
  HEDDLE_INLINE void scale(int which, const MaxAbs<T>& size) {
    faults.note(size.is_bad(), which == of_standard_form ? Status::overflow : Status::not_finite);
    scaling[which] = Scaling<T>(size);
  }

  /// A value of the scaled problem as one of the given problem, which has a B if `general`.
  HEDDLE_INLINE T unscaled(T x, bool general) {
    const T value = general
                        ? scaling[of_a].undo_over(scaling[of_standard_form].undo(x), scaling[of_b])
                        : scaling[of_a].undo(x);
    if (!(abs(value) <= largest<T>)) faults.note(true, Status::overflow);
    return value;
  }

  /// What `unscaled` multiplies by, if a double holds that.
  double unit(bool general) const {
    const double own = scaling[of_a].unit();
    return general ? own / scaling[of_b].unit() * scaling[of_standard_form].unit() : own;
  }

  HEDDLE_INLINE bool has_bad_input() const { return is_bad_input(faults.at(0)); }
};

template <Scalar S>
using States = StridedBatch<State<RealOf<S>>>;

/// What a copy does for a matrix with a fault. `skip` writes nothing if the input was at fault.
enum class OnFault { copy, fill_nan, skip };

struct CopyOptions {
  bool conjugate = false, real_diagonal = false;
  Diagonals part = {};
  OnFault on_fault = OnFault::copy;
};

/// Q = H(0) ... H(k - 1), whose vectors are the columns below the diagonal of the m x k matrix `a`.
/// They are applied in blocks of `width`, each as I - V T V^H: the compact WY form
/// (Schreiber and Van Loan, 1989).
template <Scalar S>
struct Reflectors {
  int m, k;
  StridedBatch<S> a, tau;
  int width;
  bool conjugate = false;  ///< `a` holds their conjugates
};

/// What Q does to C. With `form`, C is the identity, and becomes Q's first columns.
enum class Apply { plain, adjoint, form };

/// Columns `first` to `end` of a reduction of the m x n matrix `a`. The panel holds its updates
/// back: the rest of the matrix is A - L R^H (Dongarra, Sorensen and Hammarling, 1989).
template <Scalar S>
struct Panel {
  int m, n, first, end;
  StridedBatch<S> a;
  StridedBatch<RealOf<S>> de;  ///< n x 2: the diagonal, and what is beside it
  StridedBatch<S> tau;
  StridedBatch<S> left, right;  ///< L and R, with two columns for each of the panel's
  StridedBatch<S> work;         ///< one entry more than L has columns
};

/// Eigenpairs `first` to `first + count`, or those with values above `lower` and up to `upper`.
struct Selection {
  int first = 0, count = Diagonals::far;
  bool by_value = false;
  double lower = 0, upper = 0;
};

struct StedcOptions {
  bool vectors;
  bool general = false;   ///< the matrix is a standard form
  bool by_qr = false;     ///< by implicit QR alone
  bool graded = false;    ///< it may have small values that merges would lose
  bool careful = false;   ///< and is to keep them whatever the merges seem to do
  bool unsorted = false;  ///< it has not been through `sort_graded`
  Selection wanted = {};  ///< the others may be left out
};

/// The unscaled values: rising eigenvalues, or falling singular values. Value k has column
/// order[k] of the real n x n matrices v and, for an SVD, u.
template <Real T>
struct Solution {
  StridedBatch<T> values, v, u;
  StridedBatch<int> order;
};

/// A BLAS context with knobs, and the states of the matrices that it works on: one on a CPU, and a
/// chunk on a GPU. A routine takes it by value, so that what the routine allocates is free again
/// when it returns. Run dry, a driver only measures that memory.
template <class X, class T = typename X::Real>
concept Executor = requires(X exec, int n, StridedBatch<T> a, Panel<T> panel, Reflectors<T> q,
                            Solution<T> solution) {
  { exec.knobs } -> std::convertible_to<Knobs>;
  { exec.states } -> std::convertible_to<States<T>>;
  exec.template take<T>(n, n);
  exec.template zeros<T>(n, n);
  exec.template padded<T>(n, n);
  exec.each(n, n, Laset<T>{a});

  gemm(exec, n, n, n, a, a, a, GemmForm{});
  trsm_block(exec, n, n, Triangular<T>{a}, a);

  copy(exec, n, n, a, a, CopyOptions{});     // m x n entries, unless the target is null
  normalise(exec, n, n, a, State<T>::of_a);  // scales a padded matrix by a power of two
  clear(exec, n, n, a, Diagonals{});
  check_finite(exec, n, n, a, Diagonals{}, Status::overflow);  // notes that fault if it is not
  may_not_be_finite(exec, n, n, a);                            // true unless the host can tell
  unscale(exec, n, n, a, Diagonals{});                         // undoes A's scaling
  gather(exec, n, n, n, a, solution.order, a, false);  // sorted vectors, continued as the identity
  sort_graded<true>(exec, n, n, a).restore(exec, n, a, a);

  potf2(exec, n, n, a);  // the panels
  getf2(exec, n, n, n, a, solution.order);
  laswp(exec, n, n, solution.order, n, a);  // from one pivot up or down to another
  geqr2(exec, n, n, a, a);
  latrd(exec, panel);
  her2k(exec, panel);
  labrd(exec, panel);
  larft(exec, q, a, a);  // one block's V and V T

  ormqr(exec, q, Apply::plain, n, a);
  sb2st(exec, n, n, a, a, a);
  sb2st_back(exec, n, n, a, n, a);
  solution = stedc<false>(exec, n, a, StedcOptions{true});  // and with `true`, bdsdc
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
