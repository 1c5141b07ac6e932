#pragma once

#include <tuple>

#include <heddle/blas/operations.hpp>
#include <heddle/blas/pack_vectors.hpp>

namespace heddle::blas::isa {

struct Avx2 {
  using Operations = std::tuple<Broadcast>;
  static constexpr Traits traits{.name = "avx2",
                                 .spelling = "Avx2",
                                 .vector_bytes = 32,
                                 .registers = 16,
                                 .f32 = {2, 6},
                                 .f64 = {2, 6},
                                 .unroll = 4,
                                 .toolchain = {.machine = "x86_64",
                                               .flags = "-march=haswell",
                                               .cpu_flag = "avx2",
                                               .emulators = {"qemu-x86_64 -cpu max"},
                                               .multiply = "vfmadd\\w*"}};
};

template <>
struct Ranked<10> {
  using Isa = Avx2;
};

}  // namespace heddle::blas::isa

#if defined(__AVX2__) && defined(__FMA__)
template <heddle::Real T>
struct heddle::blas::Vectors<heddle::blas::isa::Avx2, T> : PackVectors<T, simd::Avx2> {};
#endif
