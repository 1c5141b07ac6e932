#pragma once

#include <arm_neon.h>

#include <string_view>

namespace heddle::simd {

/// Advanced SIMD of AArch64.
struct Neon {
  static constexpr std::string_view name = "neon";
  static constexpr int vector_bytes = 16;
  static constexpr int registers = 32;
  static constexpr bool fused = true;
  static constexpr bool folds_broadcasts = true;

  static float32x2_t mul_add(float32x2_t a, float32x2_t b, float32x2_t c) {
    return vfma_f32(c, a, b);
  }
  static float32x4_t mul_add(float32x4_t a, float32x4_t b, float32x4_t c) {
    return vfmaq_f32(c, a, b);
  }
  static float64x2_t mul_add(float64x2_t a, float64x2_t b, float64x2_t c) {
    return vfmaq_f64(c, a, b);
  }

  static float32x2_t sqrt(float32x2_t a) { return vsqrt_f32(a); }
  static float32x4_t sqrt(float32x4_t a) { return vsqrtq_f32(a); }
  static float64x2_t sqrt(float64x2_t a) { return vsqrtq_f64(a); }

  template <class Raw>
    requires(sizeof(Raw) == 16)
  static void keep(Raw& value) {
    asm volatile("" : "+w"(value));
  }
};

}  // namespace heddle::simd
