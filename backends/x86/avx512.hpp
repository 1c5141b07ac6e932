#pragma once

#include <immintrin.h>

#include <string_view>

#include <heddle/backends/x86/avx2.hpp>

namespace heddle::simd {

/// AVX-512 F and VL, on vectors of up to 512 bits.
struct Avx512 : Avx2 {
  static constexpr std::string_view name = "avx512";
  static constexpr int vector_bytes = 64;
  static constexpr int registers = 32;
  static constexpr bool folds_broadcasts = true;

  using Avx2::accumulate;
  using Avx2::any;
  using Avx2::convert;
  using Avx2::join;
  using Avx2::keep;
  using Avx2::load_first;
  using Avx2::mul_add;
  using Avx2::split;
  using Avx2::sqrt;
  using Avx2::stream;
  using Avx2::words;

  static __m512 mul_add(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
  static __m512d mul_add(__m512d a, __m512d b, __m512d c) { return _mm512_fmadd_pd(a, b, c); }

  static void join(__m256 low, __m256 high, __m512& to) {
    to = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  }
  static void join(__m256d low, __m256d high, __m512d& to) {
    to = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
  }

  static void split(__m512 from, __m256& low, __m256& high) {
    low = __builtin_shufflevector(from, from, 0, 1, 2, 3, 4, 5, 6, 7);
    high = __builtin_shufflevector(from, from, 8, 9, 10, 11, 12, 13, 14, 15);
  }
  static void split(__m512d from, __m256d& low, __m256d& high) {
    low = __builtin_shufflevector(from, from, 0, 1, 2, 3);
    high = __builtin_shufflevector(from, from, 4, 5, 6, 7);
  }

#ifdef __AVX512F__  // SIMDe lacks these, or touches the lanes that are masked off
  static void convert(__m256 from, __m512d& to) { to = _mm512_maskz_cvtps_pd(0xFF, from); }
  static void convert(__m512d from, __m256& to) { to = _mm512_maskz_cvtpd_ps(0xFF, from); }

  static void load_first(const float* from, int n, __m512& to) {
    to = _mm512_maskz_loadu_ps(first(n), from);
  }
  static void load_first(const double* from, int n, __m512d& to) {
    to = _mm512_maskz_loadu_pd(first(n), from);
  }

  static void store_first(__m512 from, int n, float* to) {
    _mm512_mask_storeu_ps(to, first(n), from);
  }
  static void store_first(__m512d from, int n, double* to) {
    _mm512_mask_storeu_pd(to, first(n), from);
  }

  // With a full mask, because g++ 12 warns of an uninitialised value inside the plain form.
  static __m512 sqrt(__m512 a) { return _mm512_maskz_sqrt_ps(first(16), a); }
  static __m512d sqrt(__m512d a) { return _mm512_maskz_sqrt_pd(first(8), a); }

  /// 1 / sqrt(a), to 14 bits.
  static __m512 estimate_inverse_root(__m512 a) { return _mm512_maskz_rsqrt14_ps(first(16), a); }
  static __m512d estimate_inverse_root(__m512d a) { return _mm512_maskz_rsqrt14_pd(first(8), a); }

  static void stream(__m512 from, float* to) { _mm512_stream_ps(to, from); }
  static void stream(__m512d from, double* to) { _mm512_stream_pd(to, from); }

  template <class Raw>
    requires(sizeof(Raw) == 64)
  static bool any(Raw mask) {
    const auto bits = __builtin_bit_cast(__m512i, mask);
    return _mm512_test_epi32_mask(bits, bits) != 0;
  }

  template <class Raw>
    requires(sizeof(Raw) == 64)
  static unsigned words(Raw mask) {
    const auto bits = __builtin_bit_cast(__m512i, mask);
    return _mm512_test_epi32_mask(bits, bits);
  }

  template <class Raw>
    requires(sizeof(Raw) == 64)
  static void keep(Raw& value) {
    asm volatile("" : "+v"(value));
  }

  template <class Raw>
    requires(sizeof(Raw) == 64)
  static void accumulate(Raw a, Raw b, Raw& sum) {
    fmadd231(a, b, sum);
  }
#endif

 private:
  static __mmask16 first(int n) { return static_cast<__mmask16>((1U << n) - 1); }
};

}  // namespace heddle::simd
