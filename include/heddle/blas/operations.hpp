// The tile operations: how one step along k multiplies a few vectors by a row of scalars.
#pragma once

#include <string_view>
#include <utility>

#include <heddle/blas/isa.hpp>

HEDDLE_BEGIN_SHARED
namespace heddle::blas {

namespace detail {

struct OperationTraits {
  std::string_view name;
  std::string_view spelling;  ///< of the tag
  std::string_view load;      ///< how it brings the scalars in
  std::string_view multiply;
  int spare_registers = 0;   ///< that hold scalars
  bool whole_lanes = false;  ///< takes its scalars 16 bytes at a time
  bool outer = false;        ///< a tile's `scalars` counts vectors, whose sums are in matrix tiles
  int split = 0;             ///< further scalars, whose sums are in vector registers

  /// How many scalars have their sums in vector registers.
  constexpr int in_registers(TileSize tile) const { return outer ? split : tile.scalars; }

  constexpr int registers(TileSize tile) const {
    return tile.vectors * (in_registers(tile) + 1) + spare_registers;
  }

  /// How many scalars one load brings.
  constexpr int group(int scalar_bytes) const { return whole_lanes ? 16 / scalar_bytes : 1; }

  /// The most multiply-adds that a load may be ahead of its first use.
  constexpr int longest_distance(TileSize tile) const { return outer ? 0 : multiplies(tile); }

  /// Multiply-add instructions in one step.
  constexpr int multiplies(TileSize tile) const { return tile.vectors * (tile.scalars + split); }
};

/// Why a tile does not fit an instruction set, or null if it does.
constexpr const char* unsupported_reason(const IsaTraits& isa, const OperationTraits& operation,
                                         int scalar_bytes, TileSize tile) {
  if (tile.vectors < 1 || tile.scalars < 1) return "it is empty";
  if (operation.whole_lanes && tile.scalars * scalar_bytes % 16 != 0) {
    return "its scalars do not fill groups of 16 bytes";
  }
  // There are as many matrix tiles as a scalar has bytes.
  if (operation.outer && tile.vectors * tile.scalars > scalar_bytes) {
    return "it needs more matrix tiles than there are";
  }
  return operation.registers(tile) > isa.registers ? "it needs more registers than there are"
                                                   : nullptr;
}

template <VectorOperations Ops>
HEDDLE_CPU_INLINE void keep([[maybe_unused]] typename Ops::V& v) HEDDLE_STREAMABLE {
  if constexpr (requires { Ops::keep(v); }) Ops::keep(v);
}

template <class R>
concept Registers = requires(R& r) { r[0]; };

template <class S>
concept TileSource = requires(const S& source) { *source.scalar(0); };

}  // namespace detail

/// A tag with `step<Ops, NV, NS>(r, source)`. Registers r[v] hold the NV vectors, and
/// r[NV (1 + j) + v] their sums with scalar j, which is at source.scalar(j). For a pipelined loop,
/// `load<Ops>` brings a group of scalars, and `multiply<Ops, Lane>` takes one of them.
template <class O>
concept TileOperation = requires {
  { O::traits } -> std::convertible_to<detail::OperationTraits>;
};

struct Broadcast {
  static constexpr detail::OperationTraits traits{.name = "broadcast",
                                                  .spelling = "Broadcast",
                                                  .load = "each into all lanes of a register",
                                                  .multiply = "vector by vector",
                                                  .spare_registers = 1};

  template <detail::VectorOperations Ops>
  HEDDLE_CPU_INLINE static auto load(const typename Ops::Scalar* from) HEDDLE_STREAMABLE {
    return Ops::splat(*from);
  }

  template <detail::VectorOperations Ops, int>
  HEDDLE_CPU_INLINE static auto multiply(typename Ops::V a, typename Ops::V x,
                                         typename Ops::V sum) HEDDLE_STREAMABLE {
    return Ops::mul_add(a, x, sum);
  }

  template <detail::VectorOperations Ops, int NV, int NS, detail::Registers R, detail::TileSource S>
  HEDDLE_CPU_INLINE static void step(R& r, const S& source, int first = 0) HEDDLE_STREAMABLE {
    HEDDLE_UNROLL
    for (int j = 0; j < NS; ++j) {
      auto x = Ops::splat(*source.scalar(first + j));
      detail::keep<Ops>(x);
      HEDDLE_UNROLL
      for (int v = 0; v < NV; ++v) {
        r[NV * (1 + j) + v] = Ops::mul_add(r[v], x, r[NV * (1 + j) + v]);
      }
    }
  }
};

struct VectorScalar {
  static constexpr detail::OperationTraits traits{.name = "vector-scalar",
                                                  .spelling = "VectorScalar",
                                                  .load = "each as an operand of the multiply-add",
                                                  .multiply = "vector by scalar"};

  template <detail::VectorOperations Ops>
  HEDDLE_CPU_INLINE static auto load(const typename Ops::Scalar* from) {
    return *from;
  }

  template <detail::VectorOperations Ops, int>
  HEDDLE_CPU_INLINE static auto multiply(typename Ops::V a, typename Ops::Scalar x,
                                         typename Ops::V sum) {
    return Ops::mul_add_scalar(a, x, sum);
  }

  template <detail::VectorOperations Ops, int NV, int NS, detail::Registers R, detail::TileSource S>
  HEDDLE_CPU_INLINE static void step(R& r, const S& source) {
    HEDDLE_UNROLL
    for (int n = 0; n < NV * NS; ++n) {
      r[NV + n] = Ops::mul_add_scalar(r[n % NV], *source.scalar(n / NV), r[NV + n]);
    }
  }
};

struct ByLane {
  static constexpr detail::OperationTraits traits{.name = "by-lane",
                                                  .spelling = "ByLane",
                                                  .load = "16 bytes at a time into a register",
                                                  .multiply = "vector by lane",
                                                  .spare_registers = 1,
                                                  .whole_lanes = true};

  template <detail::VectorOperations Ops>
  HEDDLE_CPU_INLINE static auto load(const typename Ops::Scalar* from) {
    return Ops::load_lanes(from);
  }

  template <detail::VectorOperations Ops, int Lane>
  HEDDLE_CPU_INLINE static auto multiply(typename Ops::V a, typename Ops::V x,
                                         typename Ops::V sum) {
    return Ops::template mul_add_lane<Lane>(a, x, sum);
  }

  template <detail::VectorOperations Ops, int NV, int NS, detail::Registers R, detail::TileSource S>
  HEDDLE_CPU_INLINE static void step(R& r, const S& source) {
    constexpr int lanes = traits.group(sizeof(typename Ops::Scalar));
    HEDDLE_UNROLL
    for (int j = 0; j < NS; j += lanes) {
      auto x = Ops::load_lanes(source.scalar(j));
      detail::keep<Ops>(x);
      add<Ops, NV>(r, NV * (1 + j), x, std::make_integer_sequence<int, lanes * NV>{});
    }
  }

 private:
  template <detail::VectorOperations Ops, int NV, detail::Registers R, int... N>
  HEDDLE_CPU_INLINE static void add(R& r, int sums, typename Ops::V x,
                                    std::integer_sequence<int, N...>) {
    ((r[sums + N] = Ops::template mul_add_lane<N / NV>(r[N % NV], x, r[sums + N])), ...);
  }
};

/// Outer products into matrix tiles, and `Scalars` more columns by broadcasts in streaming mode.
template <int Scalars>
  requires(Scalars == 0 || Scalars == 2 || Scalars == 4 || Scalars == 8)
struct Split {
  static constexpr detail::OperationTraits traits{
      .name = std::array{"outer-product", "split2", "split4", "", "split8"}[Scalars / 2],
      .spelling = std::array{"OuterProduct", "Split<2>", "Split<4>", "", "Split<8>"}[Scalars / 2],
      .load = Scalars > 0 ? "as vectors, and the last few by broadcasts" : "as vectors",
      .multiply = Scalars > 0 ? "outer product, and vector by vector" : "outer product",
      .spare_registers = 1,
      .outer = true,
      .split = Scalars};

  template <detail::VectorOperations Ops, int NV, int NS, detail::Registers R, detail::TileSource S>
  HEDDLE_CPU_INLINE static void step(R& r, const S& source) HEDDLE_STREAMABLE {
    add<Ops, NV>(r, source, std::make_integer_sequence<int, NV * NS>{});
    Broadcast::step<Ops, NV, Scalars>(r, source, NS * Ops::width());
  }

 private:
  template <detail::VectorOperations Ops, int NV, detail::Registers R, detail::TileSource S,
            int... N>
  HEDDLE_CPU_INLINE static void add(R& r, const S& source,
                                    std::integer_sequence<int, N...>) HEDDLE_STREAMABLE {
    const int width = Ops::width();
    decltype(Ops::splat(0)) x = Ops::splat(0);
    ((N % NV == 0 ? void(x = Ops::load(source.scalar(N / NV * width))) : void(),
      Ops::template add_outer<N>(x, r[N % NV])),
     ...);
  }
};

using OuterProduct = Split<0>;

}  // namespace heddle::blas
HEDDLE_END_SHARED
