// Between matrices in memory and packs that hold one of them in each lane. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <type_traits>

#include <heddle/blas/detail/loops.hpp>
#include <heddle/blas/detail/strided_batch.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

template <Scalar S>
using PackOf =
    std::conditional_t<ComplexEntry<S>, Cx<simd::Pack<RealOf<S>>>, simd::Pack<RealOf<S>>>;

/// Moves a line of contiguous numbers of each matrix, by transposing a few at a time. An entry has
/// `Parts` numbers. All steps are in numbers.
template <Real T, int Parts, bool Out>
struct LineMover {
  using P = simd::Pack<T>;
  static constexpr int widest = std::min<int>(P::size, 32 / sizeof(T));

  const Index* offsets;  ///< of each lane's matrix
  Index groups;          ///< of as many matrices as there are lanes
  Index group_step, pack_step, entry_step;
  bool prefetches = false;  ///< the same line of as many groups again

  [[gnu::noinline]] void operator()(T* line, Index length, T* packs) const {
    const LineMover own = *this;  // which no store can change
    Index at = 0;
    for (Index g = groups; own.prefetches && g < 2 * groups; ++g) {
      for (Index next = 0; next < length; next += 64 / sizeof(T))
        repeat<P::size>(0, P::size, [&](int l) HEDDLE_LAMBDA_INLINE {
          simd::prefetch(line + g * group_step + offsets[l] + next);
        });
    }
    for (; at + widest <= length; at += widest) own.move<widest>(line, at, packs);
    own.finish<widest>(line, at, length, packs);
  }

 private:
  struct Lines {
    T* first;
    const Index* offsets;

    HEDDLE_INLINE T* operator[](int lane) const { return first + offsets[lane]; }
  };

  /// The last piece may overlap the one before it.
  template <int C>
  HEDDLE_CPU_INLINE void finish(T* line, Index at, Index length, T* packs) const {
    if (2 * (length - at) > C && length >= C) {
      move<C>(line, std::min(at, length - C), packs);
      at += C;
    }
    if constexpr (C > Parts) finish<C / 2>(line, at, length, packs);
  }

  template <int C>
  HEDDLE_CPU_INLINE void move(T* line, Index at, T* packs) const {
    Lines lines{line + at, offsets};
    packs += at / Parts * entry_step;
    HEDDLE_NO_UNROLL
    for (Index g = 0; g < groups; ++g, lines.first += group_step, packs += pack_step) {
      const auto place = [&](int c) HEDDLE_LAMBDA_INLINE {
        return packs + c / Parts * entry_step + c % Parts * P::size;
      };
      P block[C];
      if constexpr (Out) {
        repeat<C>(0, C, [&](int c) HEDDLE_LAMBDA_INLINE { block[c] = P::load(place(c)); });
        if constexpr (C > 1) {
          simd::detail::store_columns<C>(block, lines, 0);
        } else {
          repeat<P::size>(0, P::size, [&](int l) HEDDLE_LAMBDA_INLINE { *lines[l] = block[0][l]; });
        }
      } else {
        if constexpr (C > 1) {
          simd::detail::load_columns<C>(lines, 0, block);
        } else {
          block[0] = simd::from_lanes<P>([&](int l) HEDDLE_LAMBDA_INLINE { return *lines[l]; });
        }
        repeat<C>(0, C, [&](int c) HEDDLE_LAMBDA_INLINE { block[c].store(place(c)); });
      }
    }
  }
};

/// Moves a part of `count` matrices of m x n entries into packs, or with `Out` back. The packs'
/// strides are in numbers. Spare lanes repeat the last matrix, and must still do so on the way out.
template <bool Out, Scalar S>
[[gnu::noinline]] void move_lanes(Index count, Index m, Index n, StridedBatch<S> matrices,
                                  StridedBatch<RealOf<S>> packs, Diagonals part) {
  using T = RealOf<S>;
  using P = simd::Pack<T>;
  if (m <= 0 || n <= 0) return;
  if (n == 1 || (m > 1 && matrices.row_stride == 1)) {  // so that the lines are rows
    std::swap(m, n);
    matrices = matrices.transposed();
    packs = packs.transposed();
    part = part.transposed();
  }
  const bool contiguous = matrices.column_stride == 1;
  if (contiguous && part.contain(m - 1, 0) && part.contain(0, n - 1) && matrices.row_stride == n &&
      packs.row_stride == n * packs.column_stride) {
    n *= m;
    m = 1;
    part = {};
  }

  const auto move = [&](Index first, Index groups, Index lanes) {
    Index offsets[P::size];
    for (int l = 0; l < P::size; ++l)
      offsets[l] = std::min<Index>(l, lanes - 1) * matrices.step * parts<S>;
    const LineMover<T, parts<S>, Out> mover{offsets,
                                            groups,
                                            P::size * matrices.step * parts<S>,
                                            packs.step,
                                            packs.column_stride,
                                            !Out && contiguous && m * n * parts<S> >= 128};
    const bool interleaved = Real<S> && matrices.step == 1 && lanes == P::size;
    for (Index i = 0; i < m; ++i) {
      const Index end = std::min(n, i - part.lowest + 1);
      for (Index j = std::max<Index>(0, i - part.highest); j < end; ++j) {
        T* const line = reinterpret_cast<T*>(&matrices[first * P::size](i, j));
        T* const into = &packs[first](i, j);
        if (interleaved) {
          const Index step = packs.step;
          for (Index g = 0; g < groups; ++g) {
            Out ? P::load(into + g * step).store(line + g * P::size)
                : P::load(line + g * P::size).store(into + g * step);
          }
          continue;
        }
        mover(line, parts<S> * (contiguous ? end - j : 1), into);
        if (contiguous) break;
      }
    }
  };
  const Index whole = count / P::size;
  if (whole > 0) move(0, whole, P::size);
  if (count % P::size != 0) move(whole, 1, count % P::size);
}

template <Entry E>
StridedBatch<NumberOf<RealOf<E>>> as_numbers(StridedBatch<E> packs) {
  using T = NumberOf<RealOf<E>>;
  constexpr Index size = sizeof(E) / sizeof(T);
  return {reinterpret_cast<T*>(packs.data), size * packs.step, size * packs.row_stride,
          size * packs.column_stride};
}

/// Matrix b goes to lane b % lanes of packs[b / lanes].
template <Scalar S>
void interleave(Index count, Index m, Index n, StridedBatch<S> from, StridedBatch<PackOf<S>> packs,
                Diagonals part = {}) {
  move_lanes<false>(count, m, n, from, as_numbers(packs), part);
}

template <Scalar S>
void deinterleave(Index count, Index m, Index n, StridedBatch<PackOf<S>> packs, StridedBatch<S> to,
                  Diagonals part = {}) {
  move_lanes<true>(count, m, n, to, as_numbers(packs), part);
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
