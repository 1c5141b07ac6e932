#pragma once

#include <tuple>

#include <heddle/backends/arm/microkernels/sve.hpp>

namespace heddle::blas::isa {

/// SME with double-precision outer products, on a CPU that has SVE as well.
struct Sme {
  using Operations = std::tuple<OuterProduct, Split<2>, Split<4>, Split<8>>;
  static constexpr detail::IsaTraits traits{
      .name = "sme",
      .spelling = "Sme",
      .vector_bytes = 256,
      .scalable = true,
      .registers = 32,
      .f32 = {2, 2},
      .f64 = {2, 4},
      .unroll = 1,
      .toolchain = {.machine = "aarch64",
                    .flags = "-march=armv9-a+sme+sme-f64f64",
                    .cpu_flag = "smef64f64",
                    .needs_clang = true,
                    .emulators = {"qemu-aarch64 -cpu max,sme_fa64=off,sme-default-vector-length=16,"
                                  "sve-default-vector-length=32",
                                  "qemu-aarch64 -cpu max,sme_fa64=off,sme-default-vector-length=32,"
                                  "sve-default-vector-length=32",
                                  "qemu-aarch64 -cpu max,sme_fa64=off,sme-default-vector-length=64,"
                                  "sve-default-vector-length=16"},
                    .multiply = "fmopa|fmla|fmad"}};
};

}  // namespace heddle::blas::isa

template <>
struct heddle::blas::detail::Ranked<50> {
  using Isa = isa::Sme;
};

#if defined(HEDDLE_DETAIL_SME) && !defined(__CUDACC__)
#include <arm_sme.h>

#include <concepts>

namespace heddle::blas::detail {

/// The matrix tiles are reached by assembly. Intrinsics would need their state declared on each
/// function of the shared kernel body.
template <Real T>
struct Vectors<isa::Sme, T> : SveVectors<T> {
  using V = typename SveVectors<T>::V;
  using Outside = Vectors<isa::Sve, T>;

  /// That of streaming mode, from either mode.
  HEDDLE_CPU_INLINE static int width() HEDDLE_STREAMABLE {
    return static_cast<int>(svcntsb() / sizeof(T));
  }

  /// Runs `work` in streaming mode, with the matrix tiles zeroed.
  template <std::invocable Work>
  __arm_new("za") __arm_locally_streaming static void enter(const Work& work) {
    work();
  }

  /// tile(i, j) += a[i] b[j]
  template <int Tile>
  HEDDLE_CPU_INLINE static void add_outer(V a, V b) HEDDLE_STREAMABLE {
    if constexpr (sizeof(T) == 4) {  // NOLINT(bugprone-branch-clone): the instructions differ
      asm volatile("fmopa za%0.s, %1/m, %1/m, %2.s, %3.s" ::"i"(Tile), "Upl"(svptrue_b8()), "w"(a),
                   "w"(b));
    } else {
      asm volatile("fmopa za%0.d, %1/m, %1/m, %2.d, %3.d" ::"i"(Tile), "Upl"(svptrue_b8()), "w"(a),
                   "w"(b));
    }
  }

  template <int Tile>
  HEDDLE_CPU_INLINE static V row(int i) HEDDLE_STREAMABLE {
    V v;
    if constexpr (sizeof(T) == 4) {  // NOLINT(bugprone-branch-clone): the instructions differ
      asm volatile("mova %0.s, %1/m, za%2h.s[%w3, 0]"
                   : "=w"(v)
                   : "Upl"(svptrue_b8()), "i"(Tile), "Ucj"(i));
    } else {
      asm volatile("mova %0.d, %1/m, za%2h.d[%w3, 0]"
                   : "=w"(v)
                   : "Upl"(svptrue_b8()), "i"(Tile), "Ucj"(i));
    }
    return v;
  }
};

}  // namespace heddle::blas::detail
#endif
