// Between a caller's matrices, in any layout, and the scaled and sorted ones that routines work on.
#pragma once

#include <algorithm>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/small/grading.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

template <Scalar S>
[[gnu::noinline]] void copy(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> from,
                            Strided<S> to, const CopyOptions& how) {
  if (exec.is_dry() || !to.data) return;
  if (how.on_fault == OnFault::skip && exec.state().has_bad_input()) return;
  if (how.on_fault == OnFault::fill_nan && exec.state().faults.at(0) != Status::ok) {
    S nan = by_parts([](auto) { return not_a_number<RealOf<S>>; }, S(0));
    return lacpy<S>(m, n, {&nan, 0, 0}, to, false, how.part);
  }
  lacpy(m, n, from, to, how.conjugate, how.part);
  if (how.real_diagonal) make_diagonal_real(n, to);
}

/// Of n padded columns.
template <Scalar S>
MaxAbs<RealOf<S>> max_abs(Index n, Strided<S> a) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  const T* const x = reinterpret_cast<const T*>(a.data);
  MaxAbs<P> wide;
  for (Index i = 0; i < parts<S> * a.column_stride * n; i += P::size) wide.update(P::load(x + i));
  MaxAbs<T> size;
  for (int at = 0; at < P::size; ++at) {
    size.update(wide.most[at]);
    size.update(wide.nan_flag[at]);
  }
  return size;
}

template <Scalar S>
[[gnu::noinline]] void normalise(const CpuExecutor<RealOf<S>>& exec, Index, Index n, Strided<S> a,
                                 int which) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  if (exec.is_dry()) return;
  const MaxAbs<T> size = max_abs(n, a);
  exec.state().scale(which, size);
  const Scaling<P> scaling(MaxAbs<P>{size.most, size.nan_flag});
  T* const x = reinterpret_cast<T*>(a.data);
  for (Index i = 0; i < parts<S> * a.column_stride * n; i += P::size)
    scaling.apply(P::load(x + i)).store(x + i);
}

template <Scalar S>
void check_finite(const CpuExecutor<RealOf<S>>& exec, Index n, Strided<S> a) {
  if (!exec.is_dry()) exec.state().faults.note(max_abs(n, a).is_bad(), Status::not_finite);
}

template <Scalar S>
void unscale(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> a, Diagonals part) {
  if (exec.is_dry()) return;
  const auto scaling = exec.state().scaling[0];
  MaxAbs<RealOf<S>> size;
  for (Index j = 0; j < n; ++j) {
    for (Index i = std::max<Index>(0, j + part.lowest); i < std::min(m, j + part.highest + 1); ++i)
      size.update(a(i, j) = scaling.undo(a(i, j)));
  }
  exec.state().faults.note(size.is_bad(), Status::overflow);
}

/// Column j of the m x `columns` matrix `to` becomes the real column order[j] of the n x n matrix
/// `from`. With `general`, it undoes what B's scaling does to eigenvectors.
template <Scalar S>
void gather(const CpuExecutor<RealOf<S>>& exec, Index m, Index columns, Index n,
            Strided<RealOf<S>> from, Strided<int> order, Strided<S> to, bool general) {
  for (Index j = 0; j < columns && !exec.is_dry(); ++j) {
    S* const column = &to(0, j);
    std::fill(column + (j < n ? n : 0), column + m, S(0));
    if (j >= n) {
      column[j] = S(1);
    } else if (!ComplexEntry<S> && from.row_stride == 1) {
      std::copy_n(&from(0, order(j, 0)), n, reinterpret_cast<RealOf<S>*>(column));
    } else {
      for (Index i = 0; i < n; ++i) column[i] = S(from(i, order(j, 0)));
    }
    if (general) scal(n, S(1 / exec.state().scaling[State<RealOf<S>>::of_b].root()), column);
  }
}

template <bool Hermitian, Scalar S>
struct Sorted {
  Grading<Hermitian, S, double> grading;
  bool moved = false;
  bool graded = false;  ///< the input defines its small values to more digits than merges find

  /// Gives `count` eigenvectors or left vectors their rows back, and the right ones too.
  void restore(const CpuExecutor<RealOf<S>>&, int count, Strided<S> u, Strided<S> v) const {
    if (moved) grading.restore_left(OneThread{}, count, u);
    if (moved && !Hermitian) grading.restore_right(OneThread{}, v);
  }
};

/// Sorts a scaled matrix if it is graded.
template <bool Hermitian, Scalar S>
Sorted<Hermitian, S> sort_graded(CpuExecutor<RealOf<S>>& exec, int m, int n, Strided<S> a) {
  Grading<Hermitian, S, double> grading{m, n, nullptr};
  grading.pivots = exec.arena.template take<double>(grading.size(m, n));
  if (exec.is_dry()) return {grading};
  const bool bidiagonal = !Hermitian && grading.is_band(a, 1, 0), graded = grading.is_graded(a);
  if (graded) grading.sort(OneThread{}, a, true);
  return {grading, graded, graded || bidiagonal};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
