#pragma once

#include <tuple>

#include <heddle/blas/operations.hpp>

namespace heddle::blas::isa {

struct Sve {
  using Operations = std::tuple<Broadcast, ByLane>;
  static constexpr detail::IsaTraits traits{
      .name = "sve",
      .spelling = "Sve",
      .vector_bytes = 256,
      .scalable = true,
      .registers = 32,
      .f32 = {3, 8},
      .f64 = {3, 8},
      .unroll = 2,
      .toolchain = {.machine = "aarch64",
                    .flags = "-march=armv8.2-a+sve",
                    .cpu_flag = "sve",
                    .emulators = {"qemu-aarch64 -cpu max,sve-default-vector-length=16",
                                  "qemu-aarch64 -cpu max,sve-default-vector-length=48",
                                  "qemu-aarch64 -cpu max,sve-default-vector-length=256"},
                    .multiply = "fmla|fmad"}};
};

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<40> {
  using Isa = isa::Sve;
};

#if defined(__ARM_FEATURE_SVE) && !defined(__CUDACC__)
#include <arm_sve.h>

#include <type_traits>

namespace heddle::blas::detail {

/// What SVE can do both in SME's streaming mode and out of it.
template <Real T>
struct SveVectors {
  using Scalar = T;
  using V = std::conditional_t<sizeof(T) == 4, svfloat32_t, svfloat64_t>;

  HEDDLE_CPU_INLINE static int width() HEDDLE_STREAMABLE {
    return static_cast<int>(svcntb() / sizeof(T));
  }
  HEDDLE_CPU_INLINE static svbool_t first(int n) HEDDLE_STREAMABLE {
    return sizeof(T) == 4 ? svwhilelt_b32(0, n) : svwhilelt_b64(0, n);
  }
  HEDDLE_CPU_INLINE static V load(const T* from) HEDDLE_STREAMABLE {
    return svld1(svptrue_b8(), from);
  }
  HEDDLE_CPU_INLINE static V load_first(const T* from, int n) HEDDLE_STREAMABLE {
    return svld1(first(n), from);
  }
  HEDDLE_CPU_INLINE static void store(V v, T* to) HEDDLE_STREAMABLE { svst1(svptrue_b8(), to, v); }
  HEDDLE_CPU_INLINE static void store_first(V v, T* to, int n) HEDDLE_STREAMABLE {
    svst1(first(n), to, v);
  }
  HEDDLE_CPU_INLINE static V splat(T x) HEDDLE_STREAMABLE {
    if constexpr (sizeof(T) == 4) {
      return svdup_f32(x);
    } else {
      return svdup_f64(x);
    }
  }
  HEDDLE_CPU_INLINE static V mul(V a, V b) HEDDLE_STREAMABLE { return svmul_x(svptrue_b8(), a, b); }
  HEDDLE_CPU_INLINE static V mul_add(V a, V b, V c) HEDDLE_STREAMABLE {
    return svmla_m(svptrue_b8(), c, a, b);
  }
  HEDDLE_CPU_INLINE static void keep(V& v) HEDDLE_STREAMABLE { asm volatile("" : "+w"(v)); }
};

template <Real T>
struct Vectors<isa::Sve, T> : SveVectors<T> {
  using Base = SveVectors<T>;
  using V = typename Base::V;

  HEDDLE_CPU_INLINE static V load_lanes(const T* from) { return svld1rq(svptrue_b8(), from); }

  template <int Lane>
  HEDDLE_CPU_INLINE static V mul_add_lane(V a, V b, V c) {
    return svmla_lane(c, a, b, Lane);
  }

  /// With 64-bit indices, so floats take two gathers.
  HEDDLE_CPU_INLINE static V gather(const T* from, Index stride, int n) {
    const svint64_t at = svindex_s64(0, stride);
    if constexpr (sizeof(T) == 8) {
      return svld1_gather_index(Base::first(n), from, at);
    } else {
      const auto* words = reinterpret_cast<const std::uint32_t*>(from);
      const int half = Base::width() / 2;
      const svint64_t rest = svindex_s64(half * stride, stride);
      const svuint64_t low = svld1uw_gather_index_u64(svwhilelt_b64(0, n), words, at);
      const svuint64_t high = svld1uw_gather_index_u64(svwhilelt_b64(half, n), words, rest);
      return svuzp1(svreinterpret_f32(low), svreinterpret_f32(high));
    }
  }
};

}  // namespace heddle::blas::detail
#endif
