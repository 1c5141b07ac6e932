// The tile loop on operands where they lie: small products, skinny ones, and the edges of packed
// ones. It rounds as the packed kernels do.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include <heddle/blas/cpu/body.hpp>

namespace heddle::blas::detail {

/// A matrix whose columns are contiguous.
template <class T>
  requires Real<std::remove_const_t<T>>
struct Columns {
  T* data;
  Index ld;
};

/// A matrix whose entries are read one by one. Entry (p, j) is at
/// data[p step + j / 2 pair + j % 2 single], so that a complex column can be two real ones.
template <Real T>
struct Scalars {
  const T* data;
  Index step, pair, single;

  HEDDLE_CPU_INLINE Index offset(Index j) const { return (j >> 1) * pair + (j & 1) * single; }
};

/// How many products there are, and how far apart their operands lie.
struct Repeats {
  Index count = 1;
  Index a = 0, b = 0, c = 0;
};

template <Real T>
struct InPlaceProduct {
  Index k;
  T alpha;
  Columns<const T> a;
  Scalars<T> b;
  T beta;
  Columns<T> c;
  Repeats repeats = {};
};

template <class Ops>
concept TakesScalars = requires { Ops::mul_add_scalar(Ops::splat(0), 0, Ops::splat(0)); };

/// NV vectors by `columns` <= NS scalars. If `Masked`, the last vector has only `lanes`.
template <VectorOperations Ops, int NV, int NS, bool Masked>
struct InPlaceTile {
  using T = typename Ops::Scalar;
  using V = typename Ops::V;
  using Operation =
      std::conditional_t<!FixedWidth<Ops> && TakesScalars<Ops>, VectorScalar, Broadcast>;

  HEDDLE_CPU_INLINE static V load(const T* column, int v, int lanes) {
    column += v * Ops::width();
    return Masked && v == NV - 1 ? Ops::load_first(column, lanes) : Ops::load(column);
  }

  struct Source {
    Columns<const T> a;
    int lanes;
    const T* b;
    Index step;
    Index offset[NS];

    HEDDLE_CPU_INLINE V vector(int v) const { return load(a.data, v, lanes); }
    HEDDLE_CPU_INLINE const T* scalar(int j) const { return b + offset[j]; }
    HEDDLE_CPU_INLINE void advance() { a.data += a.ld, b += step; }
  };

  struct Sink {
    static constexpr bool overreaches = Masked && HasWideVectors<Ops>;
    Columns<T> c;
    int lanes, columns;

    HEDDLE_CPU_INLINE bool has(int j) const { return j < columns; }
    HEDDLE_CPU_INLINE V load(int j, int v) const {
      return InPlaceTile::load(c.data + j * c.ld, v, lanes);
    }
    HEDDLE_CPU_INLINE void store(int j, int v, V x) const {
      T* const to = c.data + j * c.ld + v * Ops::width();
      Masked&& v == NV - 1 ? Ops::store_first(x, to, lanes) : Ops::store(x, to);
    }
  };

  /// Tiles side by side, over n columns. The last may lack one, and then reads its neighbour twice.
  static void run(const InPlaceProduct<T>& product, int lanes, Index n) {
    const Scalars<T>& b = product.b;
    Source source{product.a, lanes, b.data, b.step, {}};
    Sink sink{product.c, lanes, NS};
    HEDDLE_UNROLL
    for (int j = 0; j < NS; ++j) source.offset[j] = b.offset(j);
    const Repeats& repeats = product.repeats;
    for (; n > 0; n -= NS, source.b += NS / 2 * b.pair, sink.c.data += NS * sink.c.ld) {
      if (n < NS) source.offset[NS - 1] = source.offset[NS - 2];
      sink.columns = NS - (n < NS);
      Source from = source;
      Sink to = sink;
      for (Index left = repeats.count; left > 0; --left) {
        TileLoop<Ops, Operation, NV, NS, 1>::run(product.k, product.alpha, from, product.beta, to);
        from.a.data += repeats.a;
        from.b += repeats.b;
        to.c.data += repeats.c;
      }
    }
  }
};

/// C = alpha A B + beta C for any m and n.
template <Available Isa, Real T>
class InPlace {
  using Ops = Vectors<Isa, T>;
  using Run = void (*)(const InPlaceProduct<T>&, int, Index);

  static constexpr int most_vectors = Isa::traits.registers >= 32 ? 4 : 2;

  static constexpr int widest(int vectors) {
    return std::min(8, ((Isa::traits.registers - 1) / vectors - 1) / 2 * 2);
  }

  template <int NV, bool Masked>
  static void strip(InPlaceProduct<T> product, int lanes, Index n) {
    const auto take = [&](Run run, Index columns) {
      if (columns == 0) return;
      run(product, lanes, columns);
      product.b.data += product.b.offset(columns);
      product.c.data += columns * product.c.ld;
      n -= columns;
    };
    constexpr int wide = widest(NV);
    // Two tiles of 4 keep more multiply-adds in flight than one of 6 and one of 2.
    const Index rest = n % wide;
    const bool borrow = wide == 6 && n > wide && (rest == 1 || rest == 2);
    take(InPlaceTile<Ops, NV, wide, Masked>::run,
         rest == wide - 1 ? n : n - rest - (borrow ? wide : 0));
    take(InPlaceTile<Ops, NV, 4, Masked>::run, n % 4 == 3 ? n : n - n % 4);
    take(InPlaceTile<Ops, NV, 2, Masked>::run, n);
  }

 public:
  static void run(Index m, Index n, InPlaceProduct<T> product) {
    constexpr auto strips = []<int... N>(std::integer_sequence<int, N...>) {
      return std::array{strip < N / 2 + 1, N % 2 == 1 > ...};
    }(std::make_integer_sequence<int, 2 * most_vectors>{});
    const int width = Ops::width();
    for (Index left = (m + width - 1) / width; left > 0;) {
      const int vectors = left <= most_vectors       ? static_cast<int>(left)
                          : left == most_vectors + 1 ? most_vectors / 2 + 1
                                                     : most_vectors;
      const int rows = static_cast<int>(std::min<Index>(m, vectors * width));
      const int lanes = rows - (vectors - 1) * width;
      strips[2 * (vectors - 1) + (lanes < width)](product, lanes, n);
      product.a.data += rows;
      product.c.data += rows;
      m -= rows;
      left -= vectors;
    }
  }
};

}  // namespace heddle::blas::detail
