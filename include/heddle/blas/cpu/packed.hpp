// The tile loop on packed panels. Here a tile's vectors always run along its columns.
#pragma once

#include <algorithm>
#include <tuple>

#include <heddle/blas/cpu/body.hpp>
#include <heddle/blas/cpu/merge.hpp>

namespace heddle::blas::detail {

template <TileOperation Operation, class List>
inline constexpr bool has_operation = false;

template <TileOperation Operation, TileOperation... All>
inline constexpr bool has_operation<Operation, std::tuple<All...>> =
    (std::same_as<Operation, All> || ...);

template <VectorOperations Ops>
constexpr auto outside_of() {
  if constexpr (requires { typename Ops::Outside; }) {
    return typename Ops::Outside{};
  } else {
    return Ops{};
  }
}

template <VectorOperations Ops>
using Outside = decltype(outside_of<Ops>());

template <Real T>
struct TileFunctions {
  int length;  ///< along the vectors
  int count;   ///< across them
  bool outer;
  /// A whole tile of C, whose columns are contiguous and `ld` apart.
  void (*whole)(Index k, T alpha, const T* a, const T* b, T beta, T* c, Index ld);
  void (*any)(const TileFunctions& self, int m, int n, Index k, T alpha, const T* a, const T* b,
              T beta, Strided<T> c);
};

/// The entries of the largest tile.
template <MicrokernelIsa Isa, Real T>
inline constexpr int most_entries = [] {
  constexpr int lanes = Isa::traits.vector_bytes / sizeof(T);
  constexpr bool outer = std::tuple_element_t<0, typename Isa::Operations>::traits.outer;
  return lanes * (Isa::traits.registers + (outer ? Isa::traits.vector_bytes : 0));
}();

template <Available Isa, Real T>
[[gnu::noinline]] void buffered_tile(const TileFunctions<T>& tile, int m, int n, Index k, T alpha,
                                     const T* a, const T* b, T beta, Strided<T> c) {
  alignas(64) T sums[most_entries<Isa, T>];
  tile.whole(k, 1, a, b, 0, sums, tile.length);
  merge<simd::Native>(m, n, alpha, sums, tile.length, beta, c);
}

template <Available Isa, Real T>
void any_tile(const TileFunctions<T>& tile, int m, int n, Index k, T alpha, const T* a, const T* b,
              T beta, Strided<T> c) {
  if (alpha == 0 || k == 0) {
    k = 0;
    alpha = 0;
  }
  if (m == tile.length && n == tile.count && c.row_stride == 1) {
    tile.whole(k, alpha, a, b, beta, c.data, c.column_stride);
  } else {
    buffered_tile<Isa>(tile, m, n, k, alpha, a, b, beta, c);
  }
}

template <Available Isa, Real T, TileOperation Operation, int NV, int NS, int Unroll, int Distance>
class PackedTile {
  using Ops = Vectors<Isa, T>;
  using V = typename Ops::V;

 public:
  HEDDLE_CPU_INLINE static int length() HEDDLE_STREAMABLE { return NV * Ops::width(); }
  HEDDLE_CPU_INLINE static int count() HEDDLE_STREAMABLE {
    return Operation::traits.outer ? NS * Ops::width() + Operation::traits.split : NS;
  }

  [[gnu::noinline]] static void whole(Index k, T alpha, const T* a, const T* b, T beta, T* c,
                                      Index ld) {
    const auto work = [=]() HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
      TileLoop<Ops, Operation, NV, NS, Unroll, false, Distance>::run(k, alpha, Source{a, b, c, ld},
                                                                     beta, Sink{c, ld});
    };
    if constexpr (Operation::traits.outer) {
      Ops::enter(work);
    } else {
      work();
    }
  }

 private:
  static constexpr int line = 64 / sizeof(T);
  /// How far B is fetched before its use. On Xeons the first use comes from a slow third level.
  static constexpr int ahead = (HasWideVectors<Ops> ? 32 : 6) * line;
  /// That a column of C may touch.
  static constexpr int lines = (NV * std::min(64, Isa::traits.vector_bytes) + 63) / 64 + 1;

  struct Source {
    const T *a, *b, *c;
    Index ld;

    HEDDLE_CPU_INLINE V vector(int v) const HEDDLE_STREAMABLE {
      return Ops::load(a + v * Ops::width());
    }
    HEDDLE_CPU_INLINE const T* scalar(int j) const HEDDLE_STREAMABLE { return b + j; }
    HEDDLE_CPU_INLINE void advance() HEDDLE_STREAMABLE { a += length(), b += count(); }

    /// C is fetched a cache line at each step: all at once would stall the loop.
    HEDDLE_CPU_INLINE static int lead() HEDDLE_STREAMABLE { return lines * count(); }
    HEDDLE_CPU_INLINE void on_lead(unsigned n) const HEDDLE_STREAMABLE {
      const int row = static_cast<int>(n % lines) * length() / (lines - 1);
      __builtin_prefetch(c + n / lines * ld + row - (row > 0));
    }

    /// A's panel pushes B's out of the first-level cache, and the hardware follows only A.
    HEDDLE_CPU_INLINE void look_ahead() const HEDDLE_STREAMABLE {
      HEDDLE_UNROLL
      for (int at = 0; at < Unroll * NS; at += line) __builtin_prefetch(b + ahead + at);
    }
  };

  struct Sink {
    T* c;
    Index ld;

    HEDDLE_CPU_INLINE static bool has(int) HEDDLE_STREAMABLE { return true; }
    HEDDLE_CPU_INLINE V load(int j, int v) const HEDDLE_STREAMABLE {
      return Ops::load(c + j * ld + v * Ops::width());
    }
    HEDDLE_CPU_INLINE void store(int j, int v, V x) const HEDDLE_STREAMABLE {
      Ops::store(x, c + j * ld + v * Ops::width());
    }
  };
};

}  // namespace heddle::blas::detail
