// Heddle's formulas depend on the order of their operations. Clang and the compilers that are built
// on it, such as Intel's, can be told to keep that in a part of a file, whatever the flags allow.
#pragma once

#if defined(__clang__) && !defined(__CUDACC__) && !defined(__HIP__) && \
    !defined(__SYCL_DEVICE_ONLY__) &&                                  \
    (defined(__x86_64__) || (defined(__aarch64__) && __clang_major__ >= 16))
#define HEDDLE_BEGIN_PRECISE _Pragma("float_control(precise, on, push)")
#define HEDDLE_END_PRECISE _Pragma("float_control(pop)")
#else
#define HEDDLE_BEGIN_PRECISE
#define HEDDLE_END_PRECISE
#endif

#if !defined(HEDDLE_ALLOW_FAST_MATH)
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error \
    "Heddle: -ffast-math breaks the checks for NaN and overflow; add -fno-fast-math for this file"
#elif defined(__ASSOCIATIVE_MATH__) && !defined(__clang__)
#error "Heddle: reordered sums give wrong results; add -fno-unsafe-math-optimizations for this file"
#elif defined(__SYCL_DEVICE_ONLY__) && defined(__INTEL_LLVM_COMPILER) && defined(__NO_MATH_ERRNO__)
// A SYCL device ignores the pragma. This macro alone tells icpx's default model from the precise
// one.
#error "Heddle: icpx reorders sums on a device; add -fp-model=precise for this file"
#endif
#endif
