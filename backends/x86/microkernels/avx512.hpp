#pragma once

#include <tuple>

#include <heddle/blas/cpu/pack_vectors.hpp>
#include <heddle/blas/operations.hpp>

namespace heddle::blas::isa {

struct Avx512 {
  using Operations = std::tuple<Broadcast, VectorScalar>;
  static constexpr detail::IsaTraits traits{
      .name = "avx512",
      .spelling = "Avx512",
      .vector_bytes = 64,
      .registers = 32,
      .f32 = {4, 6},
      .f64 = {4, 6},
      .unroll = 2,
      .toolchain = {
          .machine = "x86_64",
          .flags = "-march=skylake-avx512",
          .cpu_flag = "avx512vl",
          .stand_in =
              "-march=haswell -Wno-psabi -DSIMDE_ENABLE_NATIVE_ALIASES -include simde/x86/avx512.h",
          .multiply = "vfmadd\\w*"}};
};

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<20> {
  using Isa = isa::Avx512;
};

#ifdef HEDDLE_DETAIL_AVX512
template <heddle::Real T>
struct heddle::blas::detail::Vectors<heddle::blas::isa::Avx512, T> : PackVectors<T, simd::Avx512> {
};
#endif
