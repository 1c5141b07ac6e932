// The stages on a chunk of matrices in LAPACK's storage, with the arguments of the host's.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <heddle/batched/gpu/cholesky.hpp>
#include <heddle/batched/gpu/divide.hpp>
#include <heddle/batched/gpu/reductions.hpp>
#include <heddle/batched/gpu/two_stage.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// Undoes the scaling of a part of a matrix.
template <Scalar S>
struct Unscale {
  Stack<S> a;
  States<S> states;
  Diagonals part;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    if (!part.hold(i, j)) return;
    State<RealOf<S>>& state = *states[b].data;
    Extent<RealOf<S>> extent;
    extent.show(a[b](i, j) = state.scaling[0].undo(a[b](i, j)));
    if (extent.is_bad()) state.faults.note(true, Status::overflow);
  }
};

/// Sets the diagonal to real numbers, or to the inverses of its own.
template <Scalar S>
struct SetDiagonal {
  Stack<S> a;
  Stack<RealOf<S>> values = {};

  HEDDLE_SIMT void operator()(Index b, int j, int) const {
    a[b](j, j) = S(values.data ? values[b](j, 0) : 1 / real(a[b](j, j)));
  }
};

/// Those that can fail return the states, which hold until the next kernel takes their memory.
template <ExecutionSpace Space, Scalar S>
struct Stages {
  using T = RealOf<S>;
  using Matrix = Stack<S>;
  using Reals = Stack<T>;

  /// A dry run measures it.
  static Index room(Index, Index, Index, const Knobs&) { return 0; }
  static Index room_to_solve(Index, bool, const Knobs&) { return 0; }

  /// A pipeline, with the states of its matrices.
  struct Work : Pipeline<Space> {
    States<S> states = this->template take<State<T>>(1);

    Work(const Pipeline<Space>& pipeline) : Pipeline<Space>(pipeline) {}
    Pipeline<Space>& base() { return *this; }

    /// Unless the input was at fault.
    template <Scalar U>
    void give(Index m, Index n, Stack<U> from, Stack<U> to, Diagonals part = {},
              bool conjugate = false) {
      copy(base(), m, n, from, to, {conjugate, false, part, states, OnFault::skip});
    }

    template <Scalar U>
    void unscale(int m, int n, Stack<U> a, Diagonals part = {}) {
      each(base(), m, n, Unscale<U>{a, states, part});
    }

    /// Gives d and e, and puts them on the diagonal of `a` and below it.
    void give_diagonals(int n, Reals de, Reals d, Reals e, Matrix a = {}) {
      unscale(n, 1, de), unscale(n - 1, 1, de.from(0, 1));
      give(n, 1, de, d), give(n - 1, 1, de.from(0, 1), e);
      if (!a.data) return;
      each(base(), n, 1, SetDiagonal<S>{a, de});
      each(base(), n - 1, 1, SetDiagonal<S>{a.from(1, 0), de.from(0, 1)});
    }
  };

  static States<S> sytrd(Work work, int n, Triangle triangle, Matrix a, Reals d, Reals e,
                         Matrix tau) {
    if (n == 0) return {};
    if (triangle == Triangle::upper) {
      a = reversed(n, n, a), d = reversed(n, 1, d);
      e = reversed(n - 1, 1, e), tau = reversed(n - 1, 1, tau);
    }
    const Matrix x = load(work.base(), n, n, a, true, false, work.states);
    const Matrix taus = work.template take<S>(n);
    const Reals de = work.template take<T>(n, 2);
    reduce_to_tridiagonal(work.base(), n, x, de, taus);
    work.give_diagonals(n, de, d, e, x);
    work.give(n, n, x, a, lower_triangle), work.give(n - 1, 1, taus, tau);
    return work.states;
  }

  static States<S> sy2sb(Work work, int n, int width, Matrix a, Matrix band, Matrix tau) {
    if (n == 0) return {};
    const Matrix x = load(work.base(), n, n, a, true, false, work.states);
    const Matrix taus = work.template take<S>(n), y = zeros<S>(work.base(), width + 1, n);
    reduce_to_band(work.base(), n, width, x, taus);
    work.unscale(n, n, x, {0, width});
    copy(work.base(), n, n, x, unbanded(y), {.part = {0, width}});
    work.give(width + 1, n, y, band);
    work.give(n, n, x, a, lower_triangle), work.give(n - width, 1, taus, tau);
    return work.states;
  }

  static States<S> sb2st(Work work, int n, int width, Matrix band, Reals d, Reals e, Matrix kept) {
    if (n == 0) return {};
    const Matrix x = load_band(work.base(), n, width, unbanded(band));
    normalise(work.base(), Normalise<S>{std::min(width + 1, n), n, x, work.states});
    const Reals de = work.template take<T>(n, 2);
    const Matrix chased = kept.data ? zeros<S>(work.base(), n, n) : Matrix{};
    reduce_band(work.base(), n, width, x, de, chased);
    work.give_diagonals(n, de, d, e);
    work.give(n, n, chased, kept);
    return work.states;
  }

  static States<S> gebrd(Work work, int m, int n, Matrix a, Reals d, Reals e, Matrix tau_q,
                         Matrix tau_p) {
    const bool wide = m < n;  // its adjoint is reduced
    if (wide) std::swap(m, n), std::swap(tau_q, tau_p), a = a.transposed();
    if (n == 0) return {};
    const Matrix x = load(work.base(), m, n, a, false, wide, work.states);
    const Matrix taus = work.template take<S>(n, 2);
    const Reals de = work.template take<T>(n, 2);
    reduce_to_bidiagonal(work.base(), m, n, x, de, taus);
    work.give_diagonals(n, de, d, e, x.transposed());
    work.give(m, n, x, a, {}, wide);
    work.give(n, 1, taus, tau_q), work.give(n, 1, taus.from(0, 1), tau_p);
    return work.states;
  }

  static States<S> geqrf(Work work, int m, int n, Matrix a, Matrix tau) {
    const int k = std::min(m, n);
    if (k == 0) return {};
    const Matrix x = load(work.base(), m, n, a, false, false, work.states);
    const Matrix taus = work.template take<S>(k);
    factorise_qr(work.base(), m, n, x, taus);
    work.unscale(k, n, x, upper_triangle);
    work.give(m, n, x, a), work.give(k, 1, taus, tau);
    return work.states;
  }

  static States<S> potrf(Work work, int n, Triangle triangle, Matrix a, Index&) {
    if (n == 0) return {};
    if (triangle == Triangle::upper) a = a.transposed();
    const Matrix x = work.template take<S>(n, n);
    copy(work.base(), n, n, a, x, {.real_diagonal = true, .part = lower_triangle});
    normalise(work.base(), Normalise<S>{n, n, x, work.states, lower_triangle, 0, false});
    factorise_cholesky(work.base(), n, x, work.states);
    each(work.base(), n, 1, SetDiagonal<S>{x});
    work.give(n, n, x, a, lower_triangle);
    return work.states;
  }

  static States<S> steqr(Work work, int n, Reals d, Reals e, Matrix z) {
    work.knobs.stedc_recursion_threshold = n;
    return stedc(work, n, d, e, z);
  }

  static States<S> stedc(Work work, int n, Reals d, Reals e, Matrix z) {
    return solve<false>(work, n, d, e, {}, z);
  }

  static States<S> bdsdc(Work work, int n, Reals d, Reals e, Matrix u, Matrix vh) {
    return solve<true>(work, n, d, e, u, vh.transposed());
  }

  static void ormqr(Pipeline<Space> pipeline, Use use, int m, int n, int k, Matrix a,
                    bool conjugates, Matrix tau, Matrix c) {
    if (use.right) std::swap(m, n), c = c.transposed();
    const Matrix x = pipeline.template take<S>(m, n);
    copy(pipeline, m, n, c, x, {use.conjugates_c()});
    multiply_by_q(pipeline,
                  Reflectors<S>{m, k, a, tau, pipeline.knobs.ormqr_block_size, conjugates},
                  use.adjoint(), n, x);
    copy(pipeline, m, n, x, c, {use.conjugates_c()});
  }

  static void orgqr(Pipeline<Space> pipeline, int m, int n, int k, Matrix a, Matrix tau) {
    const Matrix q = pipeline.template take<S>(m, n);
    each(pipeline, m, n, Fill<S>{q, 1});
    multiply_by_q(pipeline, Reflectors<S>{m, k, a, tau, pipeline.knobs.ormqr_block_size}, false, n,
                  q);
    copy(pipeline, m, n, q, a);
  }

  static void sb2st_back(Pipeline<Space> pipeline, int n, int width, Matrix kept, int columns,
                         Matrix c) {
    const Matrix x = pipeline.template take<S>(n, columns);
    copy(pipeline, n, columns, c, x);
    multiply_by_band_q(pipeline, n, width, kept, columns, x);
    copy(pipeline, n, columns, x, c);
  }

 private:
  template <bool Svd>
  static States<S> solve(Work& work, int n, Reals d, Reals e, Matrix u, Matrix v) {
    if (n == 0) return {};
    const Reals de = zeros<T>(work.base(), n, 2);
    copy(work.base(), n, 1, d, de), copy(work.base(), n - 1, 1, e, de.from(0, 1));
    normalise(work.base(), Normalise<T>{n, 2, de, work.states});
    const Solution<T> solved = divide<Svd>(work.base(), n, de, v.data != nullptr, work.states);
    work.give(n, 1, solved.values, d);
    const Matrix sorted = work.template take<S>(n, v.data ? n : 0);
    for (const auto& [from, to] : std::array{std::pair{solved.u, u}, std::pair{solved.v, v}}) {
      if (!to.data) continue;
      each(work.base(), n, n, Arrange<S>{n, from, solved.order, sorted});
      work.give(n, n, sorted, to);
    }
    return work.states;
  }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
