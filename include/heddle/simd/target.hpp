// Selection header: the instruction set, and what differs between compilers.
#pragma once

#include <heddle/core/annotations.hpp>
#include <heddle/simd/isa.hpp>
#include <heddle/simd/precise.hpp>

// SIMDe, where it was included first, stands in for AVX-512.
#if (defined(__AVX512F__) && defined(__AVX512VL__) && defined(__FMA__)) || \
    defined(SIMDE_X86_AVX512F_ENABLE_NATIVE_ALIASES)
#define HEDDLE_DETAIL_AVX512
#include <heddle/backends/x86/avx512.hpp>
#define HEDDLE_DETAIL_NATIVE Avx512
#elif defined(__AVX2__) && defined(__FMA__)
#include <heddle/backends/x86/avx2.hpp>
#define HEDDLE_DETAIL_NATIVE Avx2
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include <heddle/backends/arm/neon.hpp>
#define HEDDLE_DETAIL_NATIVE Neon
#elif defined(__AVX__)
#define HEDDLE_DETAIL_NATIVE Portable<32>
#elif defined(__FP_FAST_FMA)
#define HEDDLE_DETAIL_NATIVE Portable<16, true>
#else
#define HEDDLE_DETAIL_NATIVE Portable<>
#endif

// The compiled library chooses its instruction set itself.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(HEDDLE_DETAIL_AVX512) && \
    !defined(HEDDLE_DETAIL_DISPATCHED)
#define HEDDLE_DETAIL_CPU_IS_UNDERUSED __builtin_cpu_supports("avx2")
#else
#define HEDDLE_DETAIL_CPU_IS_UNDERUSED false
#endif

// Heddle's own programs optimise only the files that hold kernels.
#if defined(__OPTIMIZE__) || defined(HEDDLE_DETAIL_OPTIMISED_ELSEWHERE)
#define HEDDLE_DETAIL_IS_OPTIMISED true
#else
#define HEDDLE_DETAIL_IS_OPTIMISED false
#endif

// HEDDLE_BUILD names an inline namespace, for kernels that have no instruction set among their
// template arguments.
#if defined(HEDDLE_DETAIL_AVX512)
#define HEDDLE_BUILD for_avx512
#elif defined(__AVX2__) && defined(__FMA__)
#define HEDDLE_BUILD for_avx2
#elif defined(__AVX__) || defined(__ARM_FEATURE_SVE) || defined(__riscv_v)
#define HEDDLE_BUILD for_long_vectors
#else
#define HEDDLE_BUILD for_baseline
#endif

// HEDDLE_STREAMABLE follows the parameters of a function that SME's streaming mode may call.
// Between HEDDLE_BEGIN_SHARED and HEDDLE_END_SHARED such functions serve other kernels too, and
// then inline what is not streamable.
#if defined(__ARM_FEATURE_SME) && defined(__ARM_FEATURE_SVE) && defined(__clang__)
#define HEDDLE_DETAIL_SME
#define HEDDLE_STREAMABLE __arm_streaming_compatible
#define HEDDLE_DETAIL_QUIET _Pragma("clang diagnostic ignored \"-Waarch64-sme-attributes\"")
#define HEDDLE_BEGIN_SHARED _Pragma("clang diagnostic push") HEDDLE_DETAIL_QUIET
#define HEDDLE_END_SHARED _Pragma("clang diagnostic pop")
#else
#define HEDDLE_STREAMABLE
#define HEDDLE_BEGIN_SHARED
#define HEDDLE_END_SHARED
#endif

// HEDDLE_UNROLL unrolls the next loop fully, which keeps the arrays it indexes in registers.
// Device compilers reject vector types, so Pack holds an array in their pass.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define HEDDLE_DETAIL_DEVICE_PASS true
#define HEDDLE_UNROLL _Pragma("unroll")
#elif defined(__clang__)
#define HEDDLE_DETAIL_DEVICE_PASS false
#define HEDDLE_UNROLL _Pragma("unroll")
#elif defined(__NVCC__)
#define HEDDLE_DETAIL_DEVICE_PASS false
#define HEDDLE_UNROLL _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 64")
#else
#define HEDDLE_DETAIL_DEVICE_PASS false
#define HEDDLE_UNROLL _Pragma("GCC unroll 64")
#endif

#if defined(__clang__) || defined(__CUDA_ARCH__)
#define HEDDLE_NO_UNROLL _Pragma("unroll 1")
#elif defined(__NVCC__)
#define HEDDLE_NO_UNROLL
#else
#define HEDDLE_NO_UNROLL _Pragma("GCC unroll 1")
#endif

// HEDDLE_DEVICE_UNROLL unrolls on a GPU only, which keeps emulated kernels quick to compile.
#if HEDDLE_DETAIL_DEVICE_PASS
#define HEDDLE_DEVICE_UNROLL HEDDLE_UNROLL
#define HEDDLE_DETAIL_PREFETCH(address)
#else
#define HEDDLE_DEVICE_UNROLL
#define HEDDLE_DETAIL_PREFETCH(address) __builtin_prefetch(address)
#endif

// Lanes of two vectors, picked by a pack of indices. nvcc loses the pack in clang's spelling.
#if defined(__clang__)
#define HEDDLE_DETAIL_SHUFFLE(Indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define HEDDLE_DETAIL_SHUFFLE(Indices, a, b, ...) __builtin_shuffle(a, b, Indices{__VA_ARGS__})
#endif

namespace heddle::simd {

/// The best instruction set that this translation unit's flags allow.
using Native = HEDDLE_DETAIL_NATIVE;

namespace detail {
constexpr bool device_pass = HEDDLE_DETAIL_DEVICE_PASS;
}

}  // namespace heddle::simd
