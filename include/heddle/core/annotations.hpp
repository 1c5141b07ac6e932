// Selection header: where a function may be called from. It needs no Kokkos.
#pragma once

#if !__has_include(<heddle/backends/x86/avx2.hpp>)
#error "Heddle: include/heddle/backends is a link to backends/; copy that too, or use cp -rL"
#endif

// HEDDLE_FUNCTION marks a function that both host and device code may call, and HEDDLE_INLINE a
// small one.
// HEDDLE_SIMT marks a part of a GPU kernel. The emulator need not inline it, and compiles faster.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HEDDLE_INLINE __attribute__((host, device, always_inline)) inline
#define HEDDLE_FUNCTION __attribute__((host, device)) inline
#define HEDDLE_SIMT HEDDLE_INLINE
#else
#define HEDDLE_INLINE __attribute__((always_inline)) inline
#define HEDDLE_FUNCTION inline
#if defined(__SYCL_DEVICE_ONLY__)
#define HEDDLE_SIMT HEDDLE_INLINE
#else
#define HEDDLE_SIMT inline
#endif
#endif
#define HEDDLE_LAMBDA_INLINE __attribute__((always_inline))
#define HEDDLE_CPU_INLINE __attribute__((always_inline)) inline

// Between HEDDLE_BEGIN_CALLBACKS and HEDDLE_END_CALLBACKS, such functions may call a lambda that
// host code gave them. nvcc warns of that even where no kernel reaches it.
#if defined(__NVCC__)
#define HEDDLE_BEGIN_CALLBACKS \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20011, 20013, 20015")
#define HEDDLE_END_CALLBACKS _Pragma("nv_diagnostic pop")
#else
#define HEDDLE_BEGIN_CALLBACKS
#define HEDDLE_END_CALLBACKS
#endif
