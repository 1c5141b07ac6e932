// Moving numbers between lanes.
#pragma once

#include <cstddef>
#include <utility>

#include <heddle/simd/pack.hpp>

namespace heddle::simd::detail {

/// The lanes of `low`, then those of `high`.
template <Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, 2 * N, Isa> join(const Pack<T, N, Isa>& low, const Pack<T, N, Isa>& high) {
  Pack<T, 2 * N, Isa> whole(T(0));
  if constexpr (requires { Isa::join(low.raw, high.raw, whole.raw); }) {
    Isa::join(low.raw, high.raw, whole.raw);
  } else {
    HEDDLE_UNROLL
    for (int i = 0; i < 2 * N; ++i) whole.raw[i] = i < N ? low[i % N] : high[i % N];
  }
  return whole;
}

/// Lanes M * Index to M * Index + M - 1.
template <int M, int Index = 0, Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, M, Isa> part(const Pack<T, N, Isa>& whole) {
  if constexpr (M == N) {
    return whole;
  } else {
    Pack<T, N / 2, Isa> half[2] = {T(0), T(0)};
    if constexpr (requires { Isa::split(whole.raw, half[0].raw, half[1].raw); }) {
      Isa::split(whole.raw, half[0].raw, half[1].raw);
    } else {
      HEDDLE_UNROLL
      for (int i = 0; i < N; ++i) half[2 * i / N].raw[i % (N / 2)] = whole[i];
    }
    constexpr int per_half = N / 2 / M;
    return part<M, Index % per_half>(half[Index / per_half]);
  }
}

/// Lanes that one cheap instruction can shuffle freely: 128 bits.
template <Real T>
inline constexpr int granule = 16 / static_cast<int>(sizeof(T));

/// Within each granule of G lanes, alternates a and b: their first halves, or their second.
template <int G>
struct Zip {
  HEDDLE_INLINE static constexpr int source(int lane, int lanes, int second) {
    return lane / G * G + second * G / 2 + lane % G / 2 + lane % 2 * lanes;
  }
};

/// Swaps the odd blocks of B lanes in a with the even blocks in b.
template <int B>
struct SwapBlocks {
  HEDDLE_INLINE static constexpr int source(int lane, int lanes, int second) {
    return (lane & B ? lanes + lane - B : lane) + second * B;
  }
};

struct SwapPairs {
  HEDDLE_INLINE static constexpr int source(int lane, int, int) { return lane ^ 1; }
};

/// Picks lanes of a and b, which are numbered through, as Pattern::source says.
template <class Pattern, int Second, Real T, int N, InstructionSet Isa, int... Lane>
HEDDLE_INLINE Pack<T, N, Isa> shuffle(const Pack<T, N, Isa>& a, const Pack<T, N, Isa>& b,
                                      std::integer_sequence<int, Lane...>) {
  Pack<T, N, Isa> result;
  if constexpr (is_vector<N>) {
    using Indices [[maybe_unused]] = typename Storage<MaskLane<T>, N>::Type;
    result.raw = HEDDLE_DETAIL_SHUFFLE(Indices, a.raw, b.raw, Pattern::source(Lane, N, Second)...);
  } else {
    for (int i = 0; i < N; ++i) {
      const int from = Pattern::source(i, N, Second);
      result.raw[i] = from < N ? a[from] : b[from - N];
    }
  }
  return result;
}

/// Transposes each square block of C rows by C lanes, one bit of the lane number at a time.
template <int Bit, int C, Real T, int N, InstructionSet Isa>
HEDDLE_INLINE void transpose_from(Pack<T, N, Isa> (&rows)[C]) {
  if constexpr (Bit < C) {
    constexpr int g = C < granule<T> ? C : granule<T>;
    constexpr std::make_integer_sequence<int, N> lanes{};
    Pack<T, N, Isa> next[C];
    HEDDLE_UNROLL
    for (int pair = 0; pair < C / 2; ++pair) {
      if constexpr (Bit < g) {
        const int a = pair / (g / 2) * g + pair % (g / 2);
        next[2 * pair] = shuffle<Zip<g>, 0>(rows[a], rows[a + g / 2], lanes);
        next[2 * pair + 1] = shuffle<Zip<g>, 1>(rows[a], rows[a + g / 2], lanes);
      } else {
        const int a = pair / Bit * 2 * Bit + pair % Bit;
        next[a] = shuffle<SwapBlocks<Bit>, 0>(rows[a], rows[a + Bit], lanes);
        next[a + Bit] = shuffle<SwapBlocks<Bit>, 1>(rows[a], rows[a + Bit], lanes);
      }
    }
    HEDDLE_UNROLL
    for (int row = 0; row < C; ++row) rows[row] = next[row];
    transpose_from<2 * Bit>(rows);
  }
}

/// C numbers from each of the rows first, first + C, ..., until N lanes are full.
template <int C, Real T, int N, InstructionSet Isa, class Rows>
HEDDLE_INLINE Pack<T, N, Isa> load_pieces(const Rows& rows, int first, int column) {
  if constexpr (N == C) {
    return Pack<T, N, Isa>::load(rows[first] + column);
  } else {
    return join(load_pieces<C, T, N / 2, Isa>(rows, first, column),
                load_pieces<C, T, N / 2, Isa>(rows, first + N / 2, column));
  }
}

template <int C, Real T, int N, InstructionSet Isa, class Rows>
HEDDLE_INLINE void store_pieces(const Pack<T, N, Isa>& pack, const Rows& rows, int first,
                                int column) {
  if constexpr (N == C) {
    pack.store(rows[first] + column);
  } else {
    store_pieces<C>(part<N / 2, 0>(pack), rows, first, column);
    store_pieces<C>(part<N / 2, 1>(pack), rows, first + N / 2, column);
  }
}

/// Something whose [row] points to that row's numbers.
template <class Rows, class T>
concept RowPointers = requires(const Rows& rows) {
  { rows[0] } -> std::convertible_to<T*>;
};

/// Exchanges lanes 2i and 2i + 1: the parts of complex numbers.
template <Real T, int N, InstructionSet Isa>
  requires(N > 1)
HEDDLE_INLINE Pack<T, N, Isa> swap_pairs(const Pack<T, N, Isa>& a) {
  return shuffle<SwapPairs, 0>(a, a, std::make_integer_sequence<int, N>{});
}

/// Replaces those lanes of pack `Out` of `deal` that come from its pack `second`.
template <bool Splits, int K, int Out>
struct Deal {
  HEDDLE_INLINE static constexpr int source(int lane, int lanes, int second) {
    const int place = Out * lanes + lane;
    const int from = Splits ? lane * K + Out : place % K * lanes + place / K;
    return from / lanes == second        ? lanes + from % lanes
           : second == 1 && from < lanes ? from
                                         : lane;
  }
};

/// With `Splits`, x[k] gets numbers k, k + K, k + 2 K and so on of them all. Else it undoes that.
template <bool Splits, int K, Real T, int N, InstructionSet Isa>
HEDDLE_CPU_INLINE void deal(Pack<T, N, Isa> (&x)[K]) {
  [&]<int... Out>(std::integer_sequence<int, Out...>) HEDDLE_LAMBDA_INLINE {
    const auto one = [&]<class Pattern, int... In>(
                         Pattern, std::integer_sequence<int, In...>) HEDDLE_LAMBDA_INLINE {
      Pack<T, N, Isa> y = x[0];
      ((y = shuffle<Pattern, In + 1>(y, x[In + 1], std::make_integer_sequence<int, N>{})), ...);
      return y;
    };
    const Pack<T, N, Isa> all[] = {
        one(Deal<Splits, K, Out>{}, std::make_integer_sequence<int, K - 1>{})...};
    ((x[Out] = all[Out]), ...);
  }(std::make_integer_sequence<int, K>{});
}

/// Lane k * N / K of the result is the sum of the lanes of x[k], added by halves. It changes x.
template <int K, int Block = 0, Real T, int N, InstructionSet Isa>
HEDDLE_INLINE Pack<T, N, Isa> sum_each(Pack<T, N, Isa>* x) {
  constexpr int half = Block == 0 ? N / 2 : Block;
  constexpr std::make_integer_sequence<int, N> lanes{};
  HEDDLE_UNROLL
  for (int k = 0; k < (K + 1) / 2; ++k) {
    x[k] = shuffle<SwapBlocks<half>, 0>(x[k], x[k + K / 2], lanes) +
           shuffle<SwapBlocks<half>, 1>(x[k], x[k + K / 2], lanes);
  }
  if constexpr (half == 1) {
    return x[0];
  } else {
    return sum_each<(K + 1) / 2, half / 2>(x);
  }
}

/// `even` and `odd` in turn.
template <Lanes V>
HEDDLE_INLINE V pairs(typename V::value_type even, typename V::value_type odd) {
  return shuffle<SwapBlocks<1>, 0>(V(even), V(odd), std::make_integer_sequence<int, V::size>{});
}

/// columns[c][lane] = rows[lane][column + c], for a power of two C <= N.
template <int C, Real T, int N, InstructionSet Isa, RowPointers<const T> Rows>
HEDDLE_INLINE void load_columns(const Rows& rows, int column, Pack<T, N, Isa>* columns) {
  Pack<T, N, Isa> block[C];
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) block[c] = load_pieces<C, T, N, Isa>(rows, c, column);
  transpose_from<1>(block);
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) columns[c] = block[c];
}

/// rows[lane][column + c] = columns[c][lane], for a power of two C <= N.
template <int C, Real T, int N, InstructionSet Isa, RowPointers<T> Rows>
HEDDLE_INLINE void store_columns(const Pack<T, N, Isa>* columns, const Rows& rows, int column) {
  Pack<T, N, Isa> block[C];
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) block[c] = columns[c];
  transpose_from<1>(block);
  HEDDLE_UNROLL
  for (int c = 0; c < C; ++c) store_pieces<C>(block[c], rows, c, column);
}

}  // namespace heddle::simd::detail
