#pragma once

#include <tuple>

#include <heddle/blas/operations.hpp>

namespace heddle::blas::isa {

/// RISC-V's vector extension 1.0, in groups of Lmul registers. Of a register that is longer than
/// 2048 bits, that many are used.
template <int Lmul>
  requires(Lmul == 1 || Lmul == 2)
struct Rvv {
  using Operations = std::tuple<VectorScalar>;
  static constexpr detail::IsaTraits traits{
      .name = Lmul == 1 ? "rvv-m1" : "rvv-m2",
      .spelling = Lmul == 1 ? "Rvv<1>" : "Rvv<2>",
      .vector_bytes = 256 * Lmul,
      .scalable = true,
      .registers = 32 / Lmul,
      .f32 = Lmul == 1 ? TileSize{3, 8} : TileSize{2, 6},
      .f64 = Lmul == 1 ? TileSize{3, 8} : TileSize{2, 6},
      .unroll = 2,
      .toolchain = {.machine = "riscv64",
                    .flags = "-march=rv64gcv",
                    .cpu_flag = "zve64d",
                    .needs_clang = true,
                    .emulators = {"qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=128",
                                  "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=256,"
                                  "rvv_ta_all_1s=true,rvv_ma_all_1s=true",
                                  "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=1024,"
                                  "rvv_ta_all_1s=true,rvv_ma_all_1s=true"},
                    .multiply = "vfm(acc|add)\\.v[vf]"}};
};

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<60> {
  using Isa = isa::Rvv<1>;
};

template <>
struct heddle::blas::detail::Ranked<61> {
  using Isa = isa::Rvv<2>;
};

#if defined(__riscv_v) && defined(__riscv_v_intrinsic) && __riscv_v_intrinsic >= 11000
#include <riscv_vector.h>

#include <cstddef>

namespace heddle::blas::detail {

// clang declares each intrinsic where it is first used.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
template <int Lmul, Real T>
struct Vectors<isa::Rvv<Lmul>, T> {
  using Scalar = T;

  /// Of a longer register, 256 bytes are used. vsetvl gives the smaller of two powers of 2.
  HEDDLE_CPU_INLINE static int width() {
    constexpr std::size_t most = Lmul * 256 / sizeof(T);
    if constexpr (sizeof(T) == 4) {
      return static_cast<int>(Lmul == 1 ? __riscv_vsetvl_e32m1(most) : __riscv_vsetvl_e32m2(most));
    } else {
      return static_cast<int>(Lmul == 1 ? __riscv_vsetvl_e64m1(most) : __riscv_vsetvl_e64m2(most));
    }
  }

  /// Intrinsics that keep this as their tail take their type from it.
  HEDDLE_CPU_INLINE static auto undefined() {
    if constexpr (sizeof(T) == 4 && Lmul == 1) {
      return __riscv_vundefined_f32m1();
    } else if constexpr (sizeof(T) == 4) {
      return __riscv_vundefined_f32m2();
    } else if constexpr (Lmul == 1) {
      return __riscv_vundefined_f64m1();
    } else {
      return __riscv_vundefined_f64m2();
    }
  }
  using V = decltype(undefined());

  HEDDLE_CPU_INLINE static V splat(T x) { return __riscv_vfmv_v_tu(undefined(), x, width()); }
  HEDDLE_CPU_INLINE static V load(const T* from) { return load_over(undefined(), from, width()); }
  HEDDLE_CPU_INLINE static V load_first(const T* from, int n) {
    return load_over(splat(0), from, n);
  }
  HEDDLE_CPU_INLINE static V gather(const T* from, Index stride, int n) {
    if constexpr (sizeof(T) == 4) {
      return __riscv_vlse32_tu(splat(0), from, 4 * stride, n);
    } else {
      return __riscv_vlse64_tu(splat(0), from, 8 * stride, n);
    }
  }
  HEDDLE_CPU_INLINE static void store(V v, T* to) { store_first(v, to, width()); }
  HEDDLE_CPU_INLINE static void store_first(V v, T* to, int n) {
    if constexpr (sizeof(T) == 4) {
      __riscv_vse32(to, v, n);
    } else {
      __riscv_vse64(to, v, n);
    }
  }
  HEDDLE_CPU_INLINE static V mul(V a, V b) { return __riscv_vfmul(a, b, width()); }
  HEDDLE_CPU_INLINE static V mul_add(V a, V b, V c) { return __riscv_vfmacc(c, a, b, width()); }
  HEDDLE_CPU_INLINE static V mul_add_scalar(V a, T x, V c) {
    return __riscv_vfmacc(c, x, a, width());
  }

 private:
  HEDDLE_CPU_INLINE static V load_over(V tail, const T* from, int n) {
    if constexpr (sizeof(T) == 4) {
      return __riscv_vle32_tu(tail, from, n);
    } else {
      return __riscv_vle64_tu(tail, from, n);
    }
  }
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace heddle::blas::detail
#endif
