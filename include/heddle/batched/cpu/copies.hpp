// Between a caller's matrices, in any layout, and the scaled and sorted ones that routines work on.
#pragma once

#include <algorithm>
#include <utility>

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
  if (from.data != to.data || from.row_stride != to.row_stride || how.conjugate)
    lacpy(m, n, from, to, how.conjugate, how.part);
  if (how.real_diagonal) make_diagonal_real(n, to);
}

template <Scalar S>
void clear(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> a, Diagonals part) {
  for (Index j = 0; j < n && !exec.is_dry(); ++j) {
    const Index first = std::max<Index>(0, j + part.lowest),
                end = std::min(m, j + part.highest + 1);
    if (first < end) std::fill(&a(first, j), &a(end, j), S(0));
  }
}

/// Of a part of a matrix in any layout.
template <Scalar S>
[[gnu::noinline]] MaxAbs<RealOf<S>> max_abs_of(Index m, Index n, Strided<S> a,
                                               Diagonals part = {}) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  if (a.row_stride != 1 || (m == 1 && n > 1)) {
    std::swap(m, n);
    a = a.transposed();
    part = part.transposed();
  }
  if (a.column_stride == m * a.row_stride && part.contain(m - 1, 0) && part.contain(0, n - 1)) {
    m *= std::exchange(n, 1);
    part.highest = Diagonals::far;
  }
  MaxAbs<T> size;
  MaxAbs<P> wide[4];
  for (Index j = 0; j < n; ++j) {
    const Index first = std::max<Index>(0, j + part.lowest);
    const Index end = part.highest == Diagonals::far ? m : std::min(m, j + part.highest + 1);
    for (Index i = first; i < end && a.row_stride != 1; ++i) size.update(a(i, j));
    const T* x = reinterpret_cast<const T*>(&a(first, j));
    Index left = a.row_stride == 1 ? parts<S> * (end - first) : 0;
    for (; left >= 4 * P::size; left -= 4 * P::size, x += 4 * P::size)
      repeat<4>(0, 4,
                [&](int c) HEDDLE_LAMBDA_INLINE { wide[c].update(P::load(x + c * P::size)); });
    repeat<4>(0, 4, [&](int c) HEDDLE_LAMBDA_INLINE {
      const Index lanes = std::min<Index>(P::size, left - c * P::size);
      if (lanes > 0) wide[c].update(P::load_first(x + c * P::size, static_cast<int>(lanes)));
    });
  }
  repeat<4>(1, 4, [&](int c) HEDDLE_LAMBDA_INLINE { wide[0].join(wide[c]); });
  size.join({fold(wide[0].most, [](const auto& x, const auto& y) { return max(x, y); }),
             fold(wide[0].nan_flag)});
  return size;
}

/// Returns the size that the matrix had.
template <Scalar S>
[[gnu::noinline]] MaxAbs<RealOf<S>> normalise(const CpuExecutor<RealOf<S>>& exec, Index, Index n,
                                              Strided<S> a, int which) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  if (exec.is_dry()) return {};
  const MaxAbs<T> size = max_abs_of(a.column_stride, n, a);
  exec.state().scale(which, size);
  const Scaling<P> scaling(MaxAbs<P>{size.most, size.nan_flag});
  T* const x = reinterpret_cast<T*>(a.data);
  for (Index i = 0; i < parts<S> * a.column_stride * n; i += P::size)
    scaling.apply(P::load(x + i)).store(x + i);
  return size;
}

template <Scalar S>
void check_finite(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> a,
                  Diagonals part, Status fault) {
  if (exec.is_dry()) return;
  const MaxAbs<RealOf<S>> size = max_abs_of(m, n, a, part);
  exec.state().faults.note(size.is_bad(), fault);
  exec.state().largest_entry = size.most;
}

template <Scalar S>
bool may_not_be_finite(const CpuExecutor<RealOf<S>>& exec, Index m, Index n, Strided<S> a) {
  return exec.is_dry() || max_abs_of(m, n, a).is_bad();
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
    } else if (order(j, 0) < 0) {
      std::fill_n(column, n, S(0));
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
  bool graded = false;    ///< the input defines its small values to more digits than merges find
  bool delicate = false;  ///< or it may: the lanes would take care of them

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
  return {grading, graded, graded || bidiagonal,
          graded || (!Hermitian && grading.is_band(a, 1, 1))};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
