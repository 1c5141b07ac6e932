// The stages on a caller's arrays, in LAPACK's storage and with any strides.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <heddle/batched/lapack/potrf.hpp>
#include <heddle/batched/lapack/reductions.hpp>
#include <heddle/batched/lapack/tasks.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Scalar S>
struct SetDiagonal {
  StridedBatch<S> a;
  StridedBatch<RealOf<S>> values;

  HEDDLE_SIMT void operator()(Index b, int j, int) const { a[b](j, j) = S(values[b](j, 0)); }
};

/// The x stands for the type's letter, as in LAPACK's manual; batched/stages.hpp describes the
/// arguments. The caller starts the executor, and reports its statuses. The functions are not
/// inline, so that a program can have them compiled once.
template <Executor X, Scalar S>
struct Stages {
  using T = RealOf<S>;
  using Matrix = StridedBatch<S>;
  using Reals = StridedBatch<T>;

  static void xsytrd(X exec, int n, Triangle triangle, Matrix a, Reals d, Reals e, Matrix tau);
  static void xsy2sb(X exec, int n, int width, Matrix a, Matrix band, Matrix tau);
  static void xsb2st(X exec, int n, int width, Matrix band, Reals d, Reals e, Matrix kept);
  static void xgebrd(X exec, int m, int n, Matrix a, Reals d, Reals e, Matrix tau_q, Matrix tau_p);

  static void xstedc(X exec, int n, Reals d, Reals e, Matrix z, bool by_qr);
  static void xbdsdc(X exec, int n, Reals d, Reals e, Matrix u, Matrix vh);
  static void xsb2st_back(X exec, int n, int width, Matrix kept, int columns, Matrix c);

 private:
  /// Copies a result to the caller, unless the input was at fault.
  template <Scalar U>
  static void give(const X& exec, int m, int n, StridedBatch<U> from, StridedBatch<U> to,
                   Diagonals part = {}) {
    copy(exec, m, n, from, to, {.part = part, .on_fault = OnFault::skip});
  }

  /// Gives d and e, and puts them on the diagonal of `a` and below it, unless that is null.
  static void give_diagonals(const X& exec, int n, Reals de, Reals d, Reals e, Matrix a) {
    for (int which = 0; which < 2; ++which) {
      const Reals values = de.from(0, which);
      unscale(exec, n - which, 1, values, {});
      give(exec, n - which, 1, values, which == 0 ? d : e);
      if (a.data) exec.each(n - which, 1, SetDiagonal<S>{a.from(which, 0), values});
    }
  }

  template <bool Svd>
  static void solve_band(X exec, int n, Reals d, Reals e, Matrix u, Matrix v, bool by_qr) {
    if (n == 0) return;
    const Reals de = exec.template zeros<T>(n, 2);
    copy(exec, n, 1, d, de, {});
    copy(exec, n - 1, 1, e, de.from(0, 1), {});
    normalise(exec, n, 2, de, State<T>::of_a);
    const Solution<T> solved =
        stedc<Svd>(exec, n, de, {.vectors = v.data != nullptr, .by_qr = by_qr, .unsorted = true});
    give(exec, n, 1, solved.values, d);
    const Matrix sorted = exec.template take<S>(n, v.data ? n : 0);
    for (const auto& [from, to] : std::array{std::pair{solved.u, u}, std::pair{solved.v, v}}) {
      if (!to.data) continue;
      gather(exec, n, n, n, from, solved.order, sorted, false);
      give(exec, n, n, sorted, to);
    }
  }
};

template <Executor X, Scalar S>
void Stages<X, S>::xsytrd(X exec, int n, Triangle triangle, Matrix a, Reals d, Reals e,
                          Matrix tau) {
  if (n == 0) return;
  if (triangle == Triangle::upper) {
    a = reversed(n, n, a);
    d = reversed(n, 1, d);
    e = reversed(n - 1, 1, e);
    tau = reversed(n - 1, 1, tau);
  }
  const Matrix x = load_hermitian(exec, n, a), taus = exec.template take<S>(n);
  const Reals de = exec.template take<T>(n, 2);
  sytrd(exec, n, x, de, taus);
  give_diagonals(exec, n, de, d, e, x);
  give(exec, n, n, x, a, lower_triangle);
  give(exec, n - 1, 1, taus, tau);
}

template <Executor X, Scalar S>
void Stages<X, S>::xsy2sb(X exec, int n, int width, Matrix a, Matrix band, Matrix tau) {
  if (n == 0) return;
  const Matrix x = load_hermitian(exec, n, a), taus = exec.template take<S>(n);
  const Matrix y = exec.template zeros<S>(width + 1, n);
  sy2sb(exec, n, width, x, taus);
  unscale(exec, n, n, x, {0, width});
  copy(exec, n, n, x, unbanded(y), {.part = {0, width}});
  give(exec, width + 1, n, y, band);
  give(exec, n, n, x, a, lower_triangle);
  give(exec, n - width, 1, taus, tau);
}

template <Executor X, Scalar S>
void Stages<X, S>::xsb2st(X exec, int n, int width, Matrix band, Reals d, Reals e, Matrix kept) {
  if (n == 0) return;
  const int rows = std::min(width + 1, n);
  const Matrix x = exec.template zeros<S>(rows, n);
  copy(exec, n, n, unbanded(band), unbanded(x), {.real_diagonal = true, .part = {0, width}});
  normalise(exec, rows, n, x, State<T>::of_a);
  const Reals de = exec.template take<T>(n, 2);
  const Matrix chased = kept.data ? exec.template zeros<S>(n, n) : Matrix{};
  sb2st(exec, n, width, unbanded(x), de, chased);
  give_diagonals(exec, n, de, d, e, {});
  give(exec, n, n, chased, kept);
}

template <Executor X, Scalar S>
void Stages<X, S>::xgebrd(X exec, int m, int n, Matrix a, Reals d, Reals e, Matrix tau_q,
                          Matrix tau_p) {
  const bool wide = m < n;
  if (wide) {  // its adjoint is reduced
    std::swap(m, n);
    std::swap(tau_q, tau_p);
    a = a.transposed();
  }
  if (n == 0) return;
  const Matrix x = load(exec, m, n, a, wide), taus = exec.template take<S>(n, 2);
  const Reals de = exec.template take<T>(n, 2);
  gebrd(exec, m, n, x, de, taus);
  give_diagonals(exec, n, de, d, e, x.transposed());
  copy(exec, m, n, x, a, {.conjugate = wide, .on_fault = OnFault::skip});
  give(exec, n, 1, taus, tau_q);
  give(exec, n, 1, taus.from(0, 1), tau_p);
}

template <Executor X, Scalar S>
void Stages<X, S>::xstedc(X exec, int n, Reals d, Reals e, Matrix z, bool by_qr) {
  solve_band<false>(exec, n, d, e, {}, z, by_qr);
}

template <Executor X, Scalar S>
void Stages<X, S>::xbdsdc(X exec, int n, Reals d, Reals e, Matrix u, Matrix vh) {
  solve_band<true>(exec, n, d, e, u, vh.transposed(), false);
}

template <Executor X, Scalar S>
void Stages<X, S>::xsb2st_back(X exec, int n, int width, Matrix kept, int columns, Matrix c) {
  if (n < 2 || columns == 0) return;
  const Matrix x = exec.template take<S>(n, columns);
  copy(exec, n, columns, c, x, {});
  sb2st_back(exec, n, width, kept, columns, x);
  copy(exec, n, columns, x, c, {});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
