#pragma once

#include <tuple>

#include <heddle/blas/cpu/pack_vectors.hpp>
#include <heddle/blas/operations.hpp>

namespace heddle::blas {
namespace isa {

/// The compiler's own vectors of 16 bytes. `Build` keeps differently built code apart.
template <simd::InstructionSet Build>
struct PortableOn {
  using Operations = std::tuple<Broadcast>;
  static constexpr detail::IsaTraits traits{
      .name = "portable",
      .spelling = "Portable",
      .vector_bytes = 16,
      .registers = 16,
      .f32 = {2, 4},
      .f64 = {2, 4},
      .unroll = 1,
      .toolchain = {.multiply = "v?mulp[sd]|v?fmadd\\S*|fmla"}};
};

using Portable = PortableOn<simd::Native>;

}  // namespace isa

namespace detail {

template <>
struct Ranked<0> {
  using Isa = isa::Portable;
};

template <simd::InstructionSet Build, Real T>
struct Vectors<isa::PortableOn<Build>, T> : PackVectors<T, Build, 16 / sizeof(T)> {};

}  // namespace detail
}  // namespace heddle::blas
