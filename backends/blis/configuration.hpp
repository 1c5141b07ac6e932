// What a configuration that heddle-ukr writes for BLIS calls from C.
#pragma once

#include <heddle/backends/blis/kernels.hpp>

namespace heddle::blis::detail {

/// The generated C file declares the same.
struct Selection {
  Index mr, nr, mc, kc, nc, prefers_rows;
  void (*gemm)();
  void (*packm)();
};

/// Returns whether there is such a kernel; see `find_shape`.
template <Real T>
bool select(std::span<const AnyMicrokernel<T>> kernels, const blas::detail::Caches& caches,
            Selection& selection) {
  AnyMicrokernel<T>& kernel = Slot<T>::kernel;
  if (!find_shape(kernels, selection.mr, selection.nr, kernel)) return false;
  const auto [mc, kc, nc] = blocking_of(kernel, caches);
  selection = {kernel.mr,
               kernel.nr,
               mc,
               kc,
               nc,
               kernel.along == blas::Along::n,
               reinterpret_cast<void (*)()>(Slot<T>::gemm),
               reinterpret_cast<void (*)()>(Slot<T>::packm_2)};
  return true;
}

}  // namespace heddle::blis::detail
