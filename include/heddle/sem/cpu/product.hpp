#pragma once

#include <algorithm>
#include <cstddef>

#include <heddle/simd/detail/registers.hpp>
#include <heddle/simd/pack.hpp>

namespace heddle::sem::detail {

/// C = A B (+ addend) for small sizes that are known at run time. B, C and the addend are
/// row-major with `columns` in a row, and C shares memory with none of the others.
template <Real T>
struct Product {
  int rows, columns, depth;
  const T* a;
  std::ptrdiff_t a_row, a_column;  // strides
  const T* b;
  const T* addend;
  T* c;
};

/// Works in blocks of 4 rows by up to 3 packs. A block at an edge repeats rows or columns.
template <int Packs, int M, simd::InstructionSet Isa, Real T>
void multiply_in_blocks(const Product<T>& job) {
  using V = simd::Pack<T, M, Isa>;
  constexpr int height = 4;
  const auto [rows, columns, depth, a, a_row, a_column, b, addend, c] = job;
  for (int left = 0; left < columns; left += Packs * M) {
    std::ptrdiff_t column[Packs];
    HEDDLE_UNROLL
    for (int p = 0; p < Packs; ++p) column[p] = std::min(left + p * M, columns - M);
    for (int top = 0; top < rows; top += height) {
      std::ptrdiff_t row[height];
      V sum[height][Packs];
      HEDDLE_UNROLL
      for (int r = 0; r < height; ++r) {
        row[r] = std::min(top + r, rows - 1);
        HEDDLE_UNROLL
        for (int p = 0; p < Packs; ++p) {
          sum[r][p] = addend ? V::load(addend + row[r] * columns + column[p]) : V(0);
        }
      }
      for (std::ptrdiff_t l = 0; l < depth; ++l) {
        V right[Packs];
        HEDDLE_UNROLL
        for (int p = 0; p < Packs; ++p)
          simd::detail::keep(right[p] = V::load(b + l * columns + column[p]));
        HEDDLE_UNROLL
        for (int r = 0; r < height; ++r) {
          const V entry(a[row[r] * a_row + l * a_column]);
          HEDDLE_UNROLL
          for (int p = 0; p < Packs; ++p) sum[r][p] = mul_add(entry, right[p], sum[r][p]);
        }
      }
      HEDDLE_UNROLL
      for (int n = 0; n < height * Packs; ++n) {
        sum[n / Packs][n % Packs].store(c + row[n / Packs] * columns + column[n % Packs]);
      }
    }
  }
}

template <simd::InstructionSet Isa, Real T, int M = simd::width<T, Isa>>
void multiply(const Product<T>& job) {
  if constexpr (M > 1) {
    if (job.columns < M) return multiply<Isa, T, M / 2>(job);
  }
  if constexpr (M == simd::width<T, Isa>) {
    const int packs = (job.columns + M - 1) / M;
    if (packs > 2 && packs != 4) return multiply_in_blocks<3, M, Isa>(job);
  }
  if (job.columns == M) return multiply_in_blocks<1, M, Isa>(job);
  multiply_in_blocks<2, M, Isa>(job);
}

/// Applies a matrix of `to` by `from` entries, M(i, l) at i + to * l, along the middle index of
/// in[outer][from][inner].
template <simd::InstructionSet Isa, Real T>
void contract(const T* matrix, int to, int from, int outer, int inner, const T* in, const T* addend,
              T* out) {
  if (inner == 1) return multiply<Isa, T>({outer, to, from, in, from, 1, matrix, addend, out});
  for (std::ptrdiff_t o = 0; o < outer; ++o) {
    const std::ptrdiff_t at = o * to * inner;
    multiply<Isa, T>({to, inner, from, matrix, 1, to, in + o * from * inner,
                      addend ? addend + at : nullptr, out + at});
  }
}

}  // namespace heddle::sem::detail
