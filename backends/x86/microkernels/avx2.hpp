#pragma once

#include <tuple>

#include <heddle/blas/cpu/pack_vectors.hpp>
#include <heddle/blas/operations.hpp>

namespace heddle::blas::isa {

struct Avx2 {
  using Operations = std::tuple<Broadcast>;
  static constexpr detail::IsaTraits traits{.name = "avx2",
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

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<10> {
  using Isa = isa::Avx2;
};

#if defined(__AVX2__) && defined(__FMA__)
template <heddle::Real T>
struct heddle::blas::detail::Vectors<heddle::blas::isa::Avx2, T> : PackVectors<T, simd::Avx2> {};
#endif
