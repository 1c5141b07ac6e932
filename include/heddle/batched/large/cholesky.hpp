// Blocked Cholesky factors, and solves with them.
#pragma once

#include <algorithm>

#include <heddle/batched/large/columns.hpp>
#include <heddle/batched/large/copies.hpp>
#include <heddle/batched/small/cholesky.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// X = X L^-H column by column, for a padded X of m x n, or for its lower triangle. inverse(j)
/// gives 1 / L(j, j), once column j lacks only that.
template <Scalar S, std::invocable<Index> Inverse>
void eliminate(const Work<RealOf<S>>& work, Index m, Index n, Strided<S> l, Strided<S> x, Part part,
               const Inverse& inverse) {
  constexpr Index width = 16;
  S factors[width];
  m = round_up(m, granule<S>);
  for (Index first = 0; first < n; first += width) {
    const Index end = std::min(n, first + width), top = part == Part::all ? 0 : first;
    work.gemm(m - top, end - first, first, -1, x.from(top, 0), l.from(first, 0).transposed(), 1,
              x.from(top, first), {.b = true});
    for (Index j = first; j < end; ++j) {
      for (Index k = first; k < j; ++k) factors[k - first] = -conj(l(j, k));
      add_product(m - top, j - first, x.from(top, first), factors, &x(top, j));
      scale(parts<S> * (m - top), inverse(j), reinterpret_cast<RealOf<S>*>(&x(top, j)));
    }
  }
}

/// B = L L^H in the lower triangle. Returns how many pivots were positive before one was not.
template <Scalar S>
Index factorise(const Work<RealOf<S>>& work, Index n, Strided<S> b, Faults<RealOf<S>>& faults) {
  Index positive = 0;
  eliminate(work, n, n, b, b, Part::lower, [&](Index j) {
    const RealOf<S> inverse = inverse_root(real(b(j, j)), faults);
    positive += positive == j && inverse > 0;
    return inverse;
  });
  return positive;
}

template <Scalar S>
void divide_right(const Work<RealOf<S>>& work, Index m, Index n, Strided<S> l, Strided<S> x,
                  Part part) {
  eliminate(work, m, n, l, x, part, [&](Index j) { return 1 / real(l(j, j)); });
}

/// A = L^-1 A L^-H, with both triangles.
template <Scalar S>
void to_standard_form(Work<RealOf<S>> work, Index n, Strided<S> l, Strided<S> a) {
  const Strided<S> half = work.template zeros<S>(n, n);
  copy(n, n, a, half);
  divide_right(work, n, n, l, half, Part::all);
  copy(n, n, half.transposed(), a, true, Part::lower);
  divide_right(work, n, n, l, a, Part::lower);
  mirror(n, a);
}

/// to = factor L^-H Z for `count` columns. It is the same solve on the transpose, from the last row
/// up.
template <Scalar S>
void from_standard_form(Work<RealOf<S>> work, Index n, Index count, Strided<S> l, RealOf<S> factor,
                        Strided<S> z, Strided<S> to) {
  const Strided<S> x = work.template zeros<S>(count, n);
  const Strided<S> turned{&x(0, n - 1), -x.column_stride, 1};
  copy(n, count, z, turned);
  divide_right<S>(work, count, n, {&l(n - 1, n - 1), -l.column_stride, -l.row_stride}, x,
                  Part::all);
  scale(parts<S> * x.column_stride * n, factor, reinterpret_cast<RealOf<S>*>(x.data));
  copy(n, count, turned, to);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
