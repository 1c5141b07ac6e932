// Microkernels with the signatures that BLIS calls. This needs neither BLIS's header nor the C++
// runtime, so that a generated configuration can use it too.
#pragma once

#include <atomic>
#include <numeric>
#include <span>

#include <heddle/blas/cpu/blocking.hpp>
#include <heddle/blas/microkernel.hpp>

namespace heddle::blis::detail {

using blas::AnyMicrokernel;
using blas::Index;

/// BLIS passes its kernels no data of ours, so the one in use is global, as its context is.
template <Real T>
struct Slot {
  static inline constinit AnyMicrokernel<T> kernel{};
  static inline constinit bool counting = false;
  static inline constinit std::atomic<Index> gemm_calls = 0;
  static inline constinit std::atomic<Index> packm_calls = 0;

  static void count([[maybe_unused]] std::atomic<Index>& calls) {
    if (counting) calls.fetch_add(1, std::memory_order_relaxed);
  }

  static void gemm(Index m, Index n, Index k, const T* alpha, const T* a, const T* b, const T* beta,
                   T* c, Index rs_c, Index cs_c, const void* /*auxinfo*/, const void* /*context*/) {
    count(gemm_calls);
    kernel.gemm(static_cast<int>(m), static_cast<int>(n), k, *alpha, a, b, *beta, {c, rs_c, cs_c});
  }

  /// As BLIS 0.9 calls it. A panel's leading dimension is its width.
  static void packm_0(int /*conj*/, int /*schema*/, Index rows, Index k, Index length,
                      const T* kappa, const T* a, Index inca, Index lda, T* p, Index ldp,
                      const void* /*context*/) {
    count(packm_calls);
    kernel.packm(rows, k, *kappa, {a, inca, lda}, {p, static_cast<int>(ldp), length});
  }

  /// As BLIS 2 calls it, where entries are not repeated.
  static void packm_2(int conj, int schema, Index rows, Index /*width*/, Index /*repeats*/, Index k,
                      Index length, const T* kappa, const T* a, Index inca, Index lda, T* p,
                      Index ldp, const void* /*parameters*/, const void* context) {
    packm_0(conj, schema, rows, k, length, kappa, a, inca, lda, p, ldp, context);
  }
};

/// BLIS's trsm wants mc and nc to be multiples of both sides of the tile.
template <Real T>
blas::detail::Blocking blocking_of(const AnyMicrokernel<T>& kernel,
                                   const blas::detail::Caches& caches) {
  const Index unit = std::lcm(kernel.mr, kernel.nr);
  const auto [mc, kc, nc] = blas::detail::blocking_for(caches, kernel.mr, kernel.nr, sizeof(T));
  return {std::max(unit, mc / unit * unit), kc, blas::detail::round_up(nc, unit)};
}

/// Replaces `chosen` by the kernel with these sides, of which 0 is any. The first kernel is the
/// usual one; otherwise the largest tile wins, and a kernel is turned only if none fits as it is.
template <Real T>
bool find_shape(std::span<const AnyMicrokernel<T>> kernels, Index mr, Index nr,
                AnyMicrokernel<T>& chosen) {
  for (const bool turn : {false, true}) {
    int area = 0;
    for (const AnyMicrokernel<T>& given : kernels) {
      const bool along_m = (given.along == blas::Along::m) != turn;
      const AnyMicrokernel<T> kernel = given.turned(along_m ? blas::Along::m : blas::Along::n);
      if ((mr != 0 && kernel.mr != mr) || (nr != 0 && kernel.nr != nr)) continue;
      if (kernel.mr * kernel.nr > area) chosen = kernel, area = kernel.mr * kernel.nr;
      if (&given == kernels.data()) return true;
    }
    if (area > 0) return true;
  }
  return false;
}

}  // namespace heddle::blis::detail
