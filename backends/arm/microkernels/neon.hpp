#pragma once

#include <tuple>

#include <heddle/blas/cpu/pack_vectors.hpp>
#include <heddle/blas/operations.hpp>

namespace heddle::blas::isa {

struct Neon {
  using Operations = std::tuple<ByLane, Broadcast>;
  static constexpr detail::IsaTraits traits{.name = "neon",
                                            .spelling = "Neon",
                                            .vector_bytes = 16,
                                            .registers = 32,
                                            .f32 = {3, 8},
                                            .f64 = {3, 8},
                                            .unroll = 2,
                                            .toolchain = {.machine = "aarch64",
                                                          .flags = "-march=armv8-a",
                                                          .cpu_flag = "asimd",
                                                          .emulators = {"qemu-aarch64"},
                                                          .multiply = "fmla"}};
};

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<30> {
  using Isa = isa::Neon;
};

#if defined(__aarch64__) && defined(__ARM_NEON)
namespace heddle::blas::detail {

template <Real T>
struct Vectors<isa::Neon, T> : PackVectors<T, simd::Neon> {
  using V = simd::Pack<T, 16 / sizeof(T), simd::Neon>;

  HEDDLE_CPU_INLINE static V load_lanes(const T* from) { return V::load(from); }

  template <int Lane>
  HEDDLE_CPU_INLINE static V mul_add_lane(V a, V b, V c) {
    if constexpr (sizeof(T) == 4) {
      c.raw = vfmaq_laneq_f32(c.raw, a.raw, b.raw, Lane);
    } else {
      c.raw = vfmaq_laneq_f64(c.raw, a.raw, b.raw, Lane);
    }
    return c;
  }
};

}  // namespace heddle::blas::detail
#endif
