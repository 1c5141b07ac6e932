#pragma once

#include <immintrin.h>

#include <string_view>

namespace heddle::simd {

/// AVX2 with FMA, on vectors of 128 and 256 bits.
struct Avx2 {
  static constexpr std::string_view name = "avx2";
  static constexpr int vector_bytes = 32;
  static constexpr int registers = 16;
  static constexpr bool fused = true;
  static constexpr bool folds_broadcasts = false;

  static __m128 mul_add(__m128 a, __m128 b, __m128 c) { return _mm_fmadd_ps(a, b, c); }
  static __m256 mul_add(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
  static __m128d mul_add(__m128d a, __m128d b, __m128d c) { return _mm_fmadd_pd(a, b, c); }
  static __m256d mul_add(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }

  static __m128 sqrt(__m128 a) { return _mm_sqrt_ps(a); }
  static __m256 sqrt(__m256 a) { return _mm256_sqrt_ps(a); }
  static __m128d sqrt(__m128d a) { return _mm_sqrt_pd(a); }
  static __m256d sqrt(__m256d a) { return _mm256_sqrt_pd(a); }

  static void load_first(const float* from, int n, __m256& to) {
    to = _mm256_maskload_ps(from, first_words(n));
  }
  static void load_first(const double* from, int n, __m256d& to) {
    to = _mm256_maskload_pd(from, first_words(2 * n));
  }

  static void stream(__m256 from, float* to) { _mm256_stream_ps(to, from); }
  static void stream(__m256d from, double* to) { _mm256_stream_pd(to, from); }
  static void stream_fence() { _mm_sfence(); }

  static void forget(const float*& pointer) { asm volatile("" : "+r"(pointer)); }

  static void convert(__m128 from, __m256d& to) { to = _mm256_cvtps_pd(from); }
  static void convert(__m256d from, __m128& to) { to = _mm256_cvtpd_ps(from); }

  static void join(__m128 low, __m128 high, __m256& to) { to = _mm256_set_m128(high, low); }
  static void join(__m128d low, __m128d high, __m256d& to) { to = _mm256_set_m128d(high, low); }

  static void split(__m256 from, __m128& low, __m128& high) {
    low = _mm256_castps256_ps128(from);
    high = _mm256_extractf128_ps(from, 1);
  }
  static void split(__m256d from, __m128d& low, __m128d& high) {
    low = _mm256_castpd256_pd128(from);
    high = _mm256_extractf128_pd(from, 1);
  }

  template <class Raw>
    requires(sizeof(Raw) == 32)
  static bool any(Raw mask) {
    return _mm256_movemask_epi8(__builtin_bit_cast(__m256i, mask)) != 0;
  }

  /// A bit for each 32 of a mask.
  template <class Raw>
    requires(sizeof(Raw) == 32)
  static unsigned words(Raw mask) {
    return static_cast<unsigned>(_mm256_movemask_ps(__builtin_bit_cast(__m256, mask)));
  }

  template <class Raw>
    requires(sizeof(Raw) == 16 || sizeof(Raw) == 32)
  static void keep(Raw& value) {
    asm volatile("" : "+v"(value));
  }

  template <class Raw>
    requires(sizeof(Raw) == 16 || sizeof(Raw) == 32)
  static void accumulate(Raw a, Raw b, Raw& sum) {
    fmadd231(a, b, sum);
  }

  // No store_first: AMD's cores run the masked store as microcode, slower than lane by lane.

 protected:
  template <class Raw>
    requires(sizeof(Raw) >= 16)
  static void fmadd231(Raw a, Raw b, Raw& sum) {
    if constexpr (sizeof(a[0]) == 4) {  // NOLINT(bugprone-branch-clone): the instructions differ
      asm("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
    } else {
      asm("vfmadd231pd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
    }
  }

 private:
  static __m256i first_words(int n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
};

}  // namespace heddle::simd
