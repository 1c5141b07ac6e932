// Packing, as reference_packm defines it, for any width of panel.
#pragma once

#include <algorithm>

#include <heddle/blas/cpu/body.hpp>
#include <heddle/blas/reference.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::blas::detail {

/// A's columns are contiguous. A few at a time are dealt to all the panels, so that both the reads
/// and the writes run on for a while.
template <VectorOperations Ops, Real T>
void pack_contiguous(Index m, Index k, T kappa, Strided<const T> a, Panels<T> to) {
  constexpr Index columns = 8;
  const int lanes = Ops::width();
  const auto scale = Ops::splat(kappa);
  for (Index start = 0; start < k; start += columns) {
    const Index end = std::min(k, start + columns);
    for (Index first = 0; first < m; first += to.width) {
      const int rows = static_cast<int>(std::min<Index>(to.width, m - first));
      for (Index p = start; p < end; ++p) {
        const T* from = &a(first, p);
        T* into = to.data + first * to.length + p * to.width;
        int i = 0;
        for (; i + lanes <= rows; i += lanes) {
          simd::prefetch(from + i + columns * a.column_stride);
          Ops::store(Ops::mul(scale, Ops::load(from + i)), into + i);
        }
        if (i < rows) {
          Ops::store_first(Ops::mul(scale, Ops::load_first(from + i, rows - i)), into + i,
                           rows - i);
        }
      }
    }
  }
}

/// Rows `first` to `rows` of one panel, entry by entry or by the hardware's gathers.
template <VectorOperations Ops, Real T>
void pack_gathering(int first, int rows, Index k, T kappa, Strided<const T> a, T* panel,
                    int width) {
  for (Index p = 0; p < k; ++p, panel += width) {
    if constexpr (requires { Ops::gather(a.data, k, rows); }) {
      for (int i = first; i < rows; i += Ops::width()) {
        const int n = std::min(Ops::width(), rows - i);
        Ops::store_first(Ops::mul(Ops::splat(kappa), Ops::gather(&a(i, p), a.row_stride, n)),
                         panel + i, n);
      }
    } else {
      for (int i = first; i < rows; ++i) panel[i] = kappa * a(i, p);
    }
  }
}

/// A's rows are contiguous: blocks of N rows are transposed in registers, then narrower ones.
template <FixedWidth Ops, int N, Real T>
void pack_transposing(int first, int rows, Index k, T kappa, Strided<const T> a, T* panel,
                      int width) {
  if constexpr (N == 1) {
    pack_gathering<Ops>(first, rows, k, kappa, a, panel, width);
  } else {
    using V = simd::Pack<T, N, typename Ops::PackIsa>;
    constexpr int columns = std::min(N, 32 / static_cast<int>(sizeof(T)));
    for (; first + N <= rows; first += N) {
      const T* from[N];
      HEDDLE_UNROLL
      for (int i = 0; i < N; ++i) from[i] = &a(first + i, 0);
      Index p = 0;
      for (; p + columns <= k; p += columns) {
        V block[columns];
        simd::detail::load_columns<columns>(from, static_cast<int>(p), block);
        HEDDLE_UNROLL
        for (int c = 0; c < columns; ++c) (block[c] * kappa).store(panel + first + (p + c) * width);
      }
      pack_gathering<Ops>(first, first + N, k - p, kappa, a.from(0, p), panel + p * width, width);
    }
    if (first < rows) pack_transposing<Ops, N / 2>(first, rows, k, kappa, a, panel, width);
  }
}

template <VectorOperations Ops, Real T>
void packm(Index m, Index k, T kappa, Strided<const T> a, Panels<T> to) {
  if (a.row_stride == 1) pack_contiguous<Ops>(m, k, kappa, a, to);
  for (Index first = 0; first < m; first += to.width) {
    const int rows = static_cast<int>(std::min<Index>(to.width, m - first));
    T* const panel = to.data + first * to.length;
    if (a.row_stride != 1) {
      auto pack = pack_gathering<Ops, T>;
      if constexpr (FixedWidth<Ops>) {
        if (a.column_stride == 1 && k < 1 << 30) pack = pack_transposing<Ops, Ops::width(), T>;
      }
      pack(0, rows, k, kappa, a.from(first, 0), panel, to.width);
    }
    for (Index p = 0; p < k && rows < to.width; ++p) {
      std::fill(panel + p * to.width + rows, panel + (p + 1) * to.width, T(0));
    }
    std::fill(panel + k * to.width, panel + to.length * to.width, T(0));
  }
}

}  // namespace heddle::blas::detail
