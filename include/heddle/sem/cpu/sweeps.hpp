// The contractions of the SIMD formulations: a matrix applied along one index of a block of
// values. They depend on the order but not on the operator, so each is compiled once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>

#include <heddle/sem/cpu/even_odd.hpp>
#include <heddle/sem/cpu/lookahead.hpp>
#include <heddle/simd/detail/registers.hpp>
#include <heddle/simd/detail/transpose.hpp>

namespace heddle::sem::detail {

/// D, its transpose, or a second derivative.
template <Real T>
struct SweepMatrix {
  int n;
  const T* plain;   ///< A(i, l) at i + n l
  const T* folded;  ///< from fold()
};

/// out = A in (+ addend, if that is not null). out shares memory with the others only where the
/// block is a whole number of vectors wide.
template <Real T>
using Sweep = void (*)(const SweepMatrix<T>& a, const T* in, const T* addend, T* out,
                       Lookahead& ahead);

/// How packs cover Extent values with no mask: the last one ends at the end, and so overlaps its
/// neighbour. It is narrower only among vectors of over 256 bits, where that saves time.
template <Real T, simd::InstructionSet Isa, int Extent>
struct Cover {
  static constexpr int width =
      std::min<int>(simd::width<T, Isa>, std::bit_floor(static_cast<unsigned>(Extent)));
  static constexpr int packs = (Extent + width - 1) / width;
  static constexpr int rest = Extent - (packs - 1) * width;
  static constexpr int last_width = width * sizeof(T) > 32 && 2 * rest <= width ? width / 2 : width;

  /// Calls body(pack type, first value).
  template <class Body>
  HEDDLE_LAMBDA_INLINE static void for_each(const Body& body) {
    constexpr int wide = last_width == width ? packs : packs - 1;
    for (std::ptrdiff_t at = 0; at < wide * width; at += width) {
      constexpr std::ptrdiff_t last = Extent - width;
      body(std::type_identity<simd::Pack<T, width, Isa>>{}, rest == width || at < last ? at : last);
    }
    if constexpr (wide < packs) {
      body(std::type_identity<simd::Pack<T, last_width, Isa>>{}, Extent - last_width);
    }
  }
};

template <class T, int Length>
struct EvenRows {
  T* first;
  HEDDLE_INLINE T* operator[](int row) const { return first + row * Length; }
};

/// Along the middle index of [Outer][N][Inner], with vectors along the last. Where that fills half
/// a vector, two blocks share one.
template <Real T, simd::InstructionSet Isa, int Outer, int N, int Inner,
          Parity Symmetry = Parity::odd>
void sweep_strided(const SweepMatrix<T>& a, const T* in, const T* addend, T* out,
                   Lookahead& ahead) {
  constexpr int blocks = 2 * Inner == simd::width<T, Isa> && Inner >= 8 && Outer % 2 == 0 ? 2 : 1;
  const T* const table = a.folded;
  Lookahead::Cursor cursor(ahead, ahead.in_sweeps);
  for (std::ptrdiff_t block = 0; block < Outer * N * Inner; block += blocks * N * Inner) {
    Cover<T, Isa, blocks * Inner>::for_each([&](auto pack,
                                                std::ptrdiff_t column) HEDDLE_LAMBDA_INLINE {
      using V = typename decltype(pack)::type;
      constexpr int piece = V::size / blocks;
      const std::ptrdiff_t at = block + column;
      cursor.step<Lookahead::lines(N * sizeof(V))>();
      // With one pointer for each array, g++ folds the rows' offsets into the instructions.
      const auto load = [&](const T* from, int l) HEDDLE_LAMBDA_INLINE {
        return simd::detail::load_pieces<piece, T, V::size, Isa>(EvenRows<const T, N>{from}, 0,
                                                                 l * Inner);
      };
      const T* const from = in + at;
      const EvenRows<T, N> to{out + at};
      V y[N];
      apply_folded<Symmetry>(table, [&](int l) HEDDLE_LAMBDA_INLINE { return load(from, l); }, y);
      if (addend) {
        const T* const more = addend + at;
        HEDDLE_UNROLL
        for (int i = 0; i < N; ++i) y[i] += load(more, i);
      }
      HEDDLE_UNROLL
      for (int i = 0; i < N; ++i) simd::detail::store_pieces<piece>(y[i], to, 0, i * Inner);
    });
  }
}

/// Entry l of rows of N values, a row in each lane. The calls for all l share their transposes.
/// Loads can insert into half a vector for nothing, so they fetch narrower pieces than stores.
template <int N, simd::Lanes V, Real T>
HEDDLE_CPU_INLINE V load_entry_of_rows(const T* rows, int l) {
  constexpr int loaded = std::min(
      {V::size, int{std::bit_floor(unsigned{N})}, std::max(simd::detail::granule<T>, V::size / 2)});
  const int first = std::min(l / loaded * loaded, N - loaded);
  V columns[loaded];
  simd::detail::load_columns<loaded>(EvenRows<const T, N>{rows}, first, columns);
  return columns[l - first];
}

/// rows[lane][i] = y[i][lane].
template <int N, simd::Lanes V, Real T>
HEDDLE_CPU_INLINE void store_rows(const V (&y)[N], T* rows) {
  constexpr int stored = std::min<int>(V::size, std::bit_floor(unsigned{N}));
  const EvenRows<T, N> to{rows};
  HEDDLE_UNROLL
  for (int i = 0; i + stored <= N; i += stored) simd::detail::store_columns<stored>(y + i, to, i);
  if constexpr (N % stored != 0) {
    constexpr int last = std::bit_ceil(unsigned{N % stored});
    simd::detail::store_columns<last>(y + N - last, to, N - last);
  }
}

/// Along the last index of [Rows][N], with a row in each lane: transposed in registers on the way
/// in and out, for the sake of the even-odd form. It takes no addend.
template <Real T, simd::InstructionSet Isa, int Rows, int N, Parity Symmetry = Parity::odd>
void sweep_rows_transposed(const SweepMatrix<T>& a, const T* in, const T*, T* out,
                           Lookahead& ahead) {
  const T* const table = a.folded;
  Lookahead::Cursor cursor(ahead, ahead.in_sweeps);
  Cover<T, Isa, Rows>::for_each([&](auto pack, std::ptrdiff_t row) HEDDLE_LAMBDA_INLINE {
    using V = typename decltype(pack)::type;
    cursor.step<Lookahead::lines(N * sizeof(V))>();
    const T* const from = in + row * N;
    V y[N];
    apply_folded<Symmetry>(
        table, [&](int l) HEDDLE_LAMBDA_INLINE { return load_entry_of_rows<N, V>(from, l); }, y);
    store_rows(y, out + row * N);
  });
}

/// Along the last index of [Rows][N], with vectors along that index: each input is broadcast
/// against a column of the matrix. It takes no addend.
template <Real T, simd::InstructionSet Isa, int Rows, int N>
void sweep_rows_broadcast(const SweepMatrix<T>& a, const T* in, const T*, T* out,
                          Lookahead& ahead) {
  using Row = Cover<T, Isa, N>;
  using V = simd::Pack<T, Row::width, Isa>;
  using Last = simd::Pack<T, Row::last_width, Isa>;
  constexpr int wide = Row::packs - 1;
  constexpr int most = std::clamp((Isa::registers - 1) / Row::packs - 1, 1, 8);
  constexpr int blocks = (Rows + most - 1) / most;
  constexpr int height = (Rows + blocks - 1) / blocks;

  struct Line {
    V head[wide + 1];
    Last last;
  };
  const T* const matrix = a.plain;
  Lookahead::Cursor cursor(ahead, ahead.in_sweeps);
  for (int top = 0; top < Rows; top += height) {
    cursor.step<Lookahead::lines(N * height * sizeof(T))>();
    const std::ptrdiff_t at = std::min(top, Rows - height) * N;
    Line sum[height];
    HEDDLE_UNROLL
    for (int l = 0; l < N; ++l) {
      Line column;
      HEDDLE_UNROLL
      for (int p = 0; p < wide; ++p)
        simd::detail::keep(column.head[p] = V::load(matrix + l * N + p * V::size));
      simd::detail::keep(column.last = Last::load(matrix + l * N + N - Last::size));
      const auto accumulate = [l](auto& to, const auto& x, const auto& y) HEDDLE_LAMBDA_INLINE {
        simd::detail::keep(to = l == 0 ? x * y : mul_add(x, y, to));
      };
      HEDDLE_UNROLL
      for (int r = 0; r < height; ++r) {
        const V u(in[at + r * N + l]);
        HEDDLE_UNROLL
        for (int p = 0; p < wide; ++p) accumulate(sum[r].head[p], column.head[p], u);
        accumulate(sum[r].last, column.last, simd::detail::part<Last::size>(u));
      }
    }
    HEDDLE_UNROLL
    for (int r = 0; r < height; ++r) {
      HEDDLE_UNROLL
      for (int p = 0; p < wide; ++p) sum[r].head[p].store(out + at + r * N + p * V::size);
      sum[r].last.store(out + at + r * N + N - Last::size);
    }
  }
}

}  // namespace heddle::sem::detail
