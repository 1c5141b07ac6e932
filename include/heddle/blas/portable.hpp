#pragma once

#include <tuple>

#include <heddle/blas/operations.hpp>
#include <heddle/blas/pack_vectors.hpp>

namespace heddle::blas {
namespace isa {

/// The compiler's own vectors of 16 bytes. `Build` keeps differently built code apart.
template <simd::InstructionSet Build>
struct PortableOn {
  using Operations = std::tuple<Broadcast>;
  static constexpr Traits traits{.name = "portable",
                                 .spelling = "Portable",
                                 .vector_bytes = 16,
                                 .registers = 16,
                                 .f32 = {2, 4},
                                 .f64 = {2, 4},
                                 .unroll = 1,
                                 .toolchain = {.multiply = "v?mulp[sd]|v?fmadd\\S*|fmla"}};
};

using Portable = PortableOn<simd::Native>;

template <>
struct Ranked<0> {
  using Isa = Portable;
};

}  // namespace isa

template <simd::InstructionSet Build, Real T>
struct Vectors<isa::PortableOn<Build>, T> : PackVectors<T, Build, 16 / sizeof(T)> {};

}  // namespace heddle::blas
