// Between a caller's matrices, in any layout, and the padded ones that the routines work on.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>

#include <heddle/batched/large/work.hpp>
#include <heddle/batched/small/grading.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

enum class Part { all, lower, below_diagonal };

/// Copies a part of an m x n matrix, or its conjugate.
template <Scalar S>
[[gnu::noinline]] void copy(Index m, Index n, Strided<S> from, Strided<S> to,
                            bool conjugate = false, Part part = Part::all) {
  const bool plain = from.row_stride == 1 && to.row_stride == 1 && !(ComplexEntry<S> && conjugate);
  const Index height = plain ? m : 32;  // so that a transposed side stays in the cache
  for (Index top = 0; top < m; top += height) {
    const Index end = std::min(m, top + height);
    for (Index j = 0; j < n; ++j) {
      const Index first = part == Part::all ? top : std::max(top, j + (part != Part::lower));
      if (first >= end) break;
      if (plain) {
        std::memcpy(&to(first, j), &from(first, j), (end - first) * sizeof(S));
        continue;
      }
      for (Index i = first; i < end; ++i) to(i, j) = conjugate ? conj(from(i, j)) : from(i, j);
    }
  }
}

template <Scalar S>
void fill(Index m, Index n, Strided<S> to, RealOf<S> value) {
  for (Index j = 0; j < n && to.data; ++j) {
    for (Index i = 0; i < m; ++i) to(i, j) = by_parts([=](auto) { return value; }, S(0));
  }
}

/// Makes a matrix Hermitian, from its lower triangle.
template <Scalar S>
void mirror(Index n, Strided<S> a) {
  copy(n, n, a, a.transposed(), true, Part::below_diagonal);
  for (Index j = 0; j < n && ComplexEntry<S>; ++j) a(j, j) = S(real(a(j, j)));
}

/// Scales `count` numbers in place, as a whole.
template <Real T>
[[gnu::noinline]] Scaling<T> normalise(Index count, T* x, Faults<T>& faults) {
  using P = simd::Pack<T>;
  const Index whole = count / P::size * P::size;
  Extent<P> wide;
  Extent<T> extent;
  for (Index i = 0; i < whole; i += P::size) wide.show(P::load(x + i));
  for (int at = 0; at < P::size; ++at) extent.show(wide.most[at]), extent.show(wide.poison[at]);
  for (Index i = whole; i < count; ++i) extent.show(x[i]);
  faults.note(extent.is_bad(), Status::not_finite);
  const Scaling<P> all(Extent<P>{extent.most, extent.poison});
  const Scaling<T> scaling(extent);
  for (Index i = 0; i < whole; i += P::size) all.apply(P::load(x + i)).store(x + i);
  for (Index i = whole; i < count; ++i) x[i] = scaling.apply(x[i]);
  return scaling;
}

/// Of n columns whose padding is zero.
template <Scalar S>
Scaling<RealOf<S>> normalise(Index n, Strided<S> a, Faults<RealOf<S>>& faults) {
  return normalise(parts<S> * a.column_stride * n, reinterpret_cast<RealOf<S>*>(a.data), faults);
}

/// A scaled copy, padded with zeros.
template <Scalar S>
struct Scaled {
  Strided<S> a;
  Scaling<RealOf<S>> scaling;
};

template <Scalar S>
Scaled<S> load(Work<RealOf<S>>& work, Index m, Index n, Strided<S> from, bool conjugate,
               Faults<RealOf<S>>& faults) {
  const Strided<S> a = work.template zeros<S>(m, n);
  copy(m, n, from, a, conjugate);
  return {a, normalise(n, a, faults)};
}

/// From the lower triangle. Its columns are padded too.
template <Scalar S>
Scaled<S> load_hermitian(Work<RealOf<S>>& work, Index n, Strided<S> from, bool conjugate,
                         Faults<RealOf<S>>& faults) {
  const Strided<S> a = work.template zeros<S>(n, round_up(n, granule<S>));
  copy(n, n, from, a, conjugate, Part::lower);
  mirror(n, a);
  return {a, normalise(n, a, faults)};
}

/// Sorts a scaled matrix if it is graded, and returns how.
template <bool Hermitian, Scalar S>
std::optional<Grading<Hermitian, S, double>> sort_if_graded(Work<RealOf<S>>& work, int m, int n,
                                                            Strided<S> a) {
  Grading<Hermitian, S, double> grading{m, n, nullptr};
  if (!grading.is_graded(a)) return {};
  grading.pivots = work.template take<double>(grading.size(m, n));
  grading.sort(OneThread{}, a, true);
  return grading;
}

/// Column j of `to` becomes the real column order[j] of `from`.
template <Scalar S>
void gather_columns(Index m, Index n, Strided<RealOf<S>> from, const int* order, Strided<S> to) {
  for (Index j = 0; j < n; ++j) {
    const RealOf<S>* const column = &from(0, order[j]);
    if constexpr (ComplexEntry<S>) {
      for (Index i = 0; i < m; ++i) to(i, j) = S(column[i]);
    } else {
      std::copy_n(column, m, &to(0, j));
    }
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
