// What a microkernel knows of an instruction set.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <heddle/simd/scalar.hpp>

namespace heddle::blas {

/// Extents and strides.
using Index = std::int64_t;

/// A tile's size, in registers along one side and in what its operation counts along the other.
struct TileSize {
  int vectors = 0;
  int scalars = 0;
  bool operator==(const TileSize&) const = default;
};

namespace detail {

/// How heddle-ukr and the tests build and run code for an instruction set on any Linux machine.
struct Toolchain {
  std::string_view machine = {};   ///< as `uname -m` prints it; empty for any
  std::string_view flags = {};     ///< for the compiler
  std::string_view cpu_flag = {};  ///< the word in /proc/cpuinfo of a CPU that has it
  bool needs_clang = false;
  std::array<std::string_view, 3> emulators = {};  ///< commands, one for each vector length
  std::string_view stand_in = {};  ///< without an emulator: flags that put SIMDe in its place
  std::string_view multiply = {};  ///< a regular expression for the multiply-adds' mnemonics
};

struct IsaTraits {
  std::string_view name;
  std::string_view spelling;  ///< of the tag, in the namespace isa
  int vector_bytes = 0;       ///< the most, if it is scalable
  bool scalable = false;
  int registers = 0;
  TileSize f32, f64;  ///< the default tiles
  int unroll = 1;
  Toolchain toolchain;
};

/// An instruction set lists itself by specialising this with a member type `Isa`. Of those that a
/// build has, products take the vector instruction set of the highest rank.
template <int Rank>
struct Ranked {};

inline constexpr int ranks = 100;

}  // namespace detail

/// An empty tag, which every build knows. `Operations` is a std::tuple of its tile operations,
/// with the default first.
template <class I>
concept MicrokernelIsa = requires {
  { I::traits } -> std::convertible_to<detail::IsaTraits>;
  typename I::Operations;
};

namespace detail {

/// An instruction set's vectors, specialised only in a build whose flags allow them. V may be
/// sizeless. The static members are
///
///   V, width()                       the type, and its lanes
///   load(p), store(v, p)             with the alignment of T
///   load_first(p, n), store_first(v, p, n)       n <= width() lanes; the others load as zero
///   splat(x), mul(a, b), mul_add(a, b, c)
///
/// and whichever of these it has:
///
///   keep(v)                          holds v in a register at this point
///   gather(p, stride, n)             lane i is p[i * stride]
///   mul_add_scalar(a, x, c)          for VectorScalar
///   load_lanes(p), mul_add_lane<L>(a, b, c)      for ByLane: 16 bytes, and lane L of them
///   enter(f), add_outer<Tile>(a, b), row<Tile>(i)        for OuterProduct, inside f
///   Outside                          the vectors to use outside of f
template <MicrokernelIsa Isa, Real T>
struct Vectors;

template <class O>
concept VectorOperations = Real<typename O::Scalar> && requires(const typename O::Scalar* p) {
  { O::width() } -> std::same_as<int>;
  O::mul_add(O::load(p), O::splat(*p), O::load_first(p, 1));
};

}  // namespace detail

/// Whether this translation unit can compile kernels for the instruction set.
template <class I>
concept Available = MicrokernelIsa<I> && requires { typename detail::Vectors<I, double>::V; };

}  // namespace heddle::blas
