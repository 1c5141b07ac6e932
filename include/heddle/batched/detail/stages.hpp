// The stages on one matrix in LAPACK's storage, with any strides. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/tasks.hpp>
#include <heddle/batched/large/cholesky.hpp>
#include <heddle/batched/large/divide.hpp>
#include <heddle/batched/large/room.hpp>
#include <heddle/batched/large/two_stage.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A vector is a matrix's first column. Input that is not finite is left as it is. The functions
/// are not inline, so that a program can have them compiled once.
template <Scalar S>
struct Stages {
  using T = RealOf<S>;
  using Matrix = Strided<S>;
  using Reals = Strided<T>;

  /// For a matrix of m x n and k reflectors.
  static Index room(Index m, Index n, Index k, const Knobs& knobs) {
    return parts<S> * std::max(padded(m, n + (m == n ? 16 : 0)), padded(n, m)) +
           scraps<S>(std::max(m, n), k, knobs);
  }

  /// For the stages that solve.
  static Index room_to_solve(Index n, bool vectors, const Knobs& knobs) {
    return (vectors ? (8 + 3 * parts<S>)*padded(n, n) / 2 : padded(n, merge_panel)) +
           scraps<S>(n, n, knobs);
  }

  static Status sytrd(Work<T> work, Index n, Triangle triangle, Matrix a, Reals d, Reals e,
                      Matrix tau);
  static Status sy2sb(Work<T> work, Index n, Index width, Matrix a, Matrix band, Matrix tau);
  static Status sb2st(Work<T> work, Index n, Index width, Matrix band, Reals d, Reals e,
                      Matrix kept);
  static Status gebrd(Work<T> work, Index m, Index n, Matrix a, Reals d, Reals e, Matrix tau_q,
                      Matrix tau_p);
  static Status geqrf(Work<T> work, Index m, Index n, Matrix a, Matrix tau);
  /// `positive` gets the number of pivots before the first that is not.
  static Status potrf(Work<T> work, Index n, Triangle triangle, Matrix a, Index& positive);

  static Status steqr(Work<T> work, Index n, Reals d, Reals e, Matrix z);
  static Status stedc(Work<T> work, Index n, Reals d, Reals e, Matrix z);
  static Status bdsdc(Work<T> work, Index n, Reals d, Reals e, Matrix u, Matrix vh);

  /// C is m x n. `a` holds k reflectors below its diagonal, or their conjugates.
  static void ormqr(Work<T> work, Use use, Index m, Index n, Index k, Matrix a, bool conjugates,
                    Matrix tau, Matrix c);
  static void orgqr(Work<T> work, Index m, Index n, Index k, Matrix a, Matrix tau);
  static void sb2st_back(Work<T> work, Index n, Index width, Matrix kept, Index columns, Matrix c);

 private:
  /// d and then e, scaled as one.
  static Scaled<T> load_diagonals(Work<T>& work, Index n, Reals d, Reals e, Faults<T>& faults) {
    const Reals both = work.template zeros<T>(n, 2);
    copy(n, 1, d, both), copy(n - 1, 1, e, both.from(0, 1));
    return {both, normalise(2, both, faults)};
  }

  template <Scalar U>
  static void unscale(Index m, Strided<U> from, const Scaling<T>& scaling, Strided<U> to,
                      Faults<T>& faults) {
    Extent<T> extent;
    for (Index i = 0; i < m; ++i) extent.show(to(i, 0) = scaling.undo(from(i, 0)));
    faults.note(extent.is_bad(), Status::overflow);
  }

  /// The matrix's own entries, and into its diagonal and the one below, d and e.
  static void store_diagonals(Index n, Reals both, const Scaling<T>& scaling, Reals d, Reals e,
                              Matrix a, Faults<T>& faults) {
    unscale(n, both, scaling, d, faults), unscale(n - 1, both.from(0, 1), scaling, e, faults);
    for (Index j = 0; j < n && a.data; ++j) {
      a(j, j) = S(d(j, 0));
      if (j + 1 < n) a(j + 1, j) = S(e(j, 0));
    }
  }

  /// Column j of z is column order[j] of the real `vectors`.
  static void store_solution(Work<T> work, Index n, const T* values, const int* order,
                             const Scaling<T>& scaling, Reals vectors, Reals d, Matrix z,
                             Faults<T>& faults) {
    for (Index j = 0; j < n; ++j) d(j, 0) = values[order[j]];
    unscale(n, d, scaling, d, faults);
    if (!z.data) return;
    const Matrix sorted = work.template matrix<S>(n, n);
    gather_columns(n, n, vectors, order, sorted);
    copy(n, n, sorted, z);
  }

  /// One that rises is solved from its other end, as the solvers would sort it.
  static Status solve_tridiagonal(Work<T> work, Index n, Reals d, Reals e, Matrix z, bool whole) {
    const bool rises = n > 1 && abs(d(0, 0)) < abs(d(n - 1, 0));
    const auto turned = [&](Index rows, Reals x) { return rises ? reversed(rows, 1, x) : x; };
    Faults<T> faults;
    const auto [x, scaling] = load_diagonals(work, n, turned(n, d), turned(n - 1, e), faults);
    if (n == 0 || faults.at(0) != Status::ok) return faults.at(0);
    const Divide<T, false> solved(work, static_cast<int>(n), x.data, &x(0, 1), z.data != nullptr,
                                  faults, whole);
    if (rises && z.data) z = {&z(n - 1, 0), -z.row_stride, z.column_stride};
    store_solution(work, n, solved.values, solved.order, scaling, solved.v, d, z, faults);
    return faults.at(0);
  }
};

template <Scalar S>
Status Stages<S>::sytrd(Work<T> work, Index n, Triangle triangle, Matrix a, Reals d, Reals e,
                        Matrix tau) {
  if (triangle == Triangle::upper) {
    a = reversed(n, n, a), d = reversed(n, 1, d), e = reversed(n - 1, 1, e),
    tau = reversed(n - 1, 1, tau);
  }
  Faults<T> faults;
  const Scaled<S> x = load_hermitian(work, n, a, false, faults);
  if (n == 0 || faults.at(0) != Status::ok) return faults.at(0);
  const Reals both = work.template matrix<T>(n, 2);
  const Matrix taus = work.template matrix<S>(n, 1);
  reduce_to_tridiagonal(work, n, x.a, both.data, &both(0, 1), taus.data);
  copy(n, n, x.a, a, false, Part::lower), copy(n - 1, 1, taus, tau);
  store_diagonals(n, both, x.scaling, d, e, a, faults);
  return faults.at(0);
}

template <Scalar S>
Status Stages<S>::sy2sb(Work<T> work, Index n, Index width, Matrix a, Matrix band, Matrix tau) {
  Faults<T> faults;
  const Scaled<S> x = load_hermitian(work, n, a, false, faults);
  if (faults.at(0) != Status::ok) return faults.at(0);
  const Matrix taus = work.template matrix<S>(n, 1);
  reduce_to_band(work, n, width, x.a, taus.data);
  fill(width + 1, n, band, 0);
  for (Index j = 0; j < n; ++j) {
    const Index length = std::min(width + 1, n - j);
    unscale(length, x.a.from(j, j), x.scaling, x.a.from(j, j), faults);
    copy(length, 1, x.a.from(j, j), band.from(0, j));
  }
  copy(n, n, x.a, a, false, Part::lower), copy(n - width, 1, taus, tau);
  return faults.at(0);
}

template <Scalar S>
Status Stages<S>::sb2st(Work<T> work, Index n, Index width, Matrix band, Reals d, Reals e,
                        Matrix kept) {
  if (n == 0) return Status::ok;
  Faults<T> faults;
  const Matrix x = work.template zeros<S>(std::min(width + 1, n), n);
  for (Index j = 0; j < n; ++j) {
    copy(std::min(width + 1, n - j), 1, band.from(0, j), x.from(0, j));
    x(0, j) = S(real(x(0, j)));
  }
  const Scaling<T> scaling = normalise(n, x, faults);
  if (faults.at(0) != Status::ok) return faults.at(0);
  const Reals both = work.template matrix<T>(n, 2);
  const Matrix chased = kept.data ? work.template zeros<S>(n, n) : Matrix{};
  reduce_band<S>(work, n, width, {x.data, 1, x.column_stride - 1}, both.data, &both(0, 1), chased);
  if (kept.data) copy(n, n, chased, kept);
  store_diagonals(n, both, scaling, d, e, {}, faults);
  return faults.at(0);
}

template <Scalar S>
Status Stages<S>::gebrd(Work<T> work, Index m, Index n, Matrix a, Reals d, Reals e, Matrix tau_q,
                        Matrix tau_p) {
  const bool wide = m < n;  // its adjoint is reduced
  if (wide) std::swap(m, n), std::swap(tau_q, tau_p), a = a.transposed();
  Faults<T> faults;
  const Scaled<S> x = load(work, m, n, a, wide, faults);
  if (n == 0 || faults.at(0) != Status::ok) return faults.at(0);
  const Reals both = work.template matrix<T>(n, 2);
  const Matrix taus = work.template matrix<S>(n, 2);
  reduce_to_bidiagonal(work, m, n, x.a, both.data, &both(0, 1), taus.data, &taus(0, 1));
  copy(m, n, x.a, a, wide), copy(n, 1, taus, tau_q), copy(n, 1, taus.from(0, 1), tau_p);
  store_diagonals(n, both, x.scaling, d, e, a.transposed(), faults);
  return faults.at(0);
}

template <Scalar S>
Status Stages<S>::geqrf(Work<T> work, Index m, Index n, Matrix a, Matrix tau) {
  const Index k = std::min(m, n);
  Faults<T> faults;
  const Scaled<S> x = load(work, m, n, a, false, faults);
  if (k == 0 || faults.at(0) != Status::ok) return faults.at(0);
  const Matrix taus = work.template matrix<S>(k, 1);
  factorise_qr(work, m, n, x.a, taus.data);
  for (Index j = 0; j < n; ++j)
    unscale(std::min(j + 1, m), x.a.from(0, j), x.scaling, x.a.from(0, j), faults);
  copy(m, n, x.a, a), copy(k, 1, taus, tau);
  return faults.at(0);
}

template <Scalar S>
Status Stages<S>::potrf(Work<T> work, Index n, Triangle triangle, Matrix a, Index& positive) {
  if (triangle == Triangle::upper) a = a.transposed();  // conj(A) = U^T conj(U)
  const Matrix x = work.template zeros<S>(n, n);
  copy(n, n, a, x, false, Part::lower);
  Extent<T> extent;
  for (Index j = 0; j < n; ++j) {
    x(j, j) = S(real(x(j, j)));
    for (Index i = j; i < n; ++i) extent.show(x(i, j));
  }
  Faults<T> faults;
  faults.note(extent.is_bad(), Status::not_finite);
  positive = factorise(work, n, x, faults);
  if (faults.at(0) != Status::ok) return faults.at(0);
  for (Index j = 0; j < n; ++j) x(j, j) = S(real(x(j, j)));
  copy(n, n, x, a, false, Part::lower);
  return Status::ok;
}

template <Scalar S>
Status Stages<S>::steqr(Work<T> work, Index n, Reals d, Reals e, Matrix z) {
  return solve_tridiagonal(work, n, d, e, z, true);
}

template <Scalar S>
Status Stages<S>::stedc(Work<T> work, Index n, Reals d, Reals e, Matrix z) {
  return solve_tridiagonal(work, n, d, e, z, false);
}

template <Scalar S>
Status Stages<S>::bdsdc(Work<T> work, Index n, Reals d, Reals e, Matrix u, Matrix vh) {
  Faults<T> faults;
  const auto [x, scaling] = load_diagonals(work, n, d, e, faults);
  if (n == 0 || faults.at(0) != Status::ok) return faults.at(0);
  const Divide<T, true> solved(work, static_cast<int>(n), x.data, &x(0, 1), u.data != nullptr,
                               faults);
  store_solution(work, n, solved.values, solved.order, scaling, solved.u, d, u, faults);
  store_solution(work, n, solved.values, solved.order, scaling, solved.v, d, vh.transposed(),
                 faults);
  return faults.at(0);
}

template <Scalar S>
void Stages<S>::ormqr(Work<T> work, Use use, Index m, Index n, Index k, Matrix a, bool conjugates,
                      Matrix tau, Matrix c) {
  if (k <= 0) return;
  if (use.right) std::swap(m, n), c = c.transposed();
  const bool adjoint = use.adjoint(), conjugate = use.conjugates_c();
  const Matrix x = work.template matrix<S>(m, n), taus = work.template matrix<S>(k, 1);
  copy(m, n, c, x, conjugate), copy(k, 1, tau, taus);
  multiply_by_q<S>(work, {m, k, a, taus.data, conjugates}, adjoint, n, x,
                   work.knobs.ormqr_block_size);
  copy(m, n, x, c, conjugate);
}

template <Scalar S>
void Stages<S>::orgqr(Work<T> work, Index m, Index n, Index k, Matrix a, Matrix tau) {
  const Matrix q = work.template zeros<S>(m, n), taus = work.template matrix<S>(k, 1);
  for (Index j = 0; j < n; ++j) q(j, j) = S(1);
  copy(k, 1, tau, taus);
  multiply_by_q<S>(work, {m, k, a, taus.data}, false, n, q, work.knobs.ormqr_block_size, true);
  copy(m, n, q, a);
}

template <Scalar S>
void Stages<S>::sb2st_back(Work<T> work, Index n, Index width, Matrix kept, Index columns,
                           Matrix c) {
  if (n < 2 || columns == 0) return;
  const Matrix x = work.template matrix<S>(n, columns);
  copy(n, columns, c, x);
  multiply_by_band_q(work, n, width, kept, columns, x);
  copy(n, columns, x, c);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
