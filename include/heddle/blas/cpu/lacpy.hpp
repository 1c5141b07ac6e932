// Copies of matrices between any two layouts. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <heddle/blas/cpu/interleave.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// Copies `groups` packs' worth of rows of n <= K entries, which follow each other without gaps, to
/// contiguous columns or with `Out` from them.
template <bool Out, Real T, int K = 5>
void deal_rows(Index groups, Index n, T* rows, Strided<T> columns) {
  using P = simd::Pack<T>;
  if constexpr (K > 2) {
    if (n < K) return deal_rows<Out, T, K - 1>(groups, n, rows, columns);
  }
  for (; groups > 0; --groups, rows += K * P::size, columns.data += P::size) {
    P x[K];
    repeat<K>(0, K, [&](int k) HEDDLE_LAMBDA_INLINE {
      x[k] = P::load(Out ? &columns(0, k) : rows + k * P::size);
    });
    simd::detail::deal<!Out>(x);
    repeat<K>(0, K, [&](int k) HEDDLE_LAMBDA_INLINE {
      x[k].store(Out ? rows + k * P::size : &columns(0, k));
    });
  }
}

/// Copies `groups` packs' worth of contiguous rows, of n entries, to contiguous columns or with
/// `Out` from them.
template <bool Out, Real T>
void transpose_rows(Index groups, Index n, Strided<T> rows, Strided<T> columns) {
  constexpr int lanes = simd::width<T>;
  if (rows.row_stride == n && n >= 2 && n <= 5)
    return deal_rows<Out>(groups, n, rows.data, columns);
  Index offsets[lanes];
  for (int l = 0; l < lanes; ++l) offsets[l] = l * rows.row_stride;
  const LineMover<T, 1, Out> mover{offsets, groups, lanes * rows.row_stride, lanes,
                                   columns.column_stride};
  mover(rows.data, n, columns.data);
}

/// Copies a part of an m x n matrix, or its conjugate (LAPACK's lacpy).
template <Scalar S>
[[gnu::noinline]] void lacpy(Index m, Index n, Strided<S> from, Strided<S> to,
                             bool conjugate = false, Diagonals part = {}) {
  const bool rows = from.column_stride == 1 && to.column_stride == 1 && n > 1;
  const bool columns = from.row_stride == 1 && to.row_stride == 1 && m > 1;
  if (!columns && (rows || m < n)) {
    std::swap(m, n);
    from = from.transposed();
    to = to.transposed();
    part = part.transposed();
  }
  const auto by_entries = [=](Index top, Index bottom, Index left, Index right) {
    for (Index j = left; j < right; ++j) {
      const Index first = std::max(top, j + part.lowest);
      const Index end = std::min(bottom, j + part.highest + 1);
      if ((rows || columns) && !(ComplexEntry<S> && conjugate) && first < end) {
        std::memcpy(&to(first, j), &from(first, j), (end - first) * sizeof(S));
        continue;
      }
      if (ComplexEntry<S> && conjugate) {
        for (Index i = first; i < end; ++i) to(i, j) = conj(from(i, j));
      } else {
        for (Index i = first; i < end; ++i) std::memcpy(&to(i, j), &from(i, j), sizeof(S));
      }
    }
  };

  // A transposed side goes by strips that stay in the cache.
  using Word = std::conditional_t<sizeof(S) == 4, float, double>;  // which may hold a complex float
  constexpr int lanes = simd::width<Word>;
  const bool whole = part.contain(m - 1, 0) && part.contain(0, n - 1);
  const Index height = rows || columns ? m : !whole ? std::max(lanes, 8) : n <= 8 ? 256 : 32;
  for (Index top = 0; top < m; top += height) {
    const Index bottom = std::min(m, top + height), right = std::min(n, bottom - part.lowest);
    const Index left = std::max<Index>(0, top - part.highest);
    if constexpr (sizeof(S) == sizeof(Word)) {
      const bool in = from.column_stride == 1 && to.row_stride == 1;
      const bool out = from.row_stride == 1 && to.column_stride == 1;
      const Index groups = (bottom - top) / lanes, middle = top + groups * lanes;
      const Index first = std::max(left, middle - 1 - part.highest);
      const Index end = std::min(right, top - part.lowest + 1);
      if (in != out && (Real<S> || !conjugate) && groups > 0 && first < end) {
        const auto words = [&](Strided<S> z) {
          return Strided<Word>{reinterpret_cast<Word*>(&z(top, first)), z.row_stride,
                               z.column_stride};
        };
        const Strided<Word> x = words(from), y = words(to);
        in ? transpose_rows<false>(groups, end - first, x, y)
           : transpose_rows<true>(groups, end - first, y, x);
        by_entries(top, middle, left, first);
        by_entries(top, middle, end, right);
        if (middle < bottom) by_entries(middle, bottom, left, right);
        continue;
      }
    }
    by_entries(top, bottom, left, right);
  }
}

template <Scalar S>
void make_diagonal_real(Index n, Strided<S> a) {
  for (Index j = 0; j < n && ComplexEntry<S>; ++j) a(j, j) = S(real(a(j, j)));
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
