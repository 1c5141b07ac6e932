// The solvers on the GPU, if Kokkos has one, and else on the host's threads.
#pragma once

#include <string>

#include <heddle/batched/kinds.hpp>
#include <heddle/core/complex.hpp>
#include <heddle/core/kokkos.hpp>

namespace eig {

template <std::copyable Entry>
using Batch = Kokkos::View<Entry***, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// A = U diag(s) Vh, on the host. An eigenproblem leaves `vh` empty.
template <heddle::RealOrComplex S>
struct Decomposition {
  using T = decltype(std::abs(heddle::detail::StdScalar<S>()));

  std::string kernel;  ///< the hardware and the route
  Batch<S> u;
  Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace> s;
  Batch<S> vh;
  Kokkos::View<heddle::Status*, Kokkos::LayoutRight, Kokkos::HostSpace> status;
};

const char* space_name();

template <heddle::RealOrComplex S>
Decomposition<S> eigh(const Batch<S>& a);

template <heddle::RealOrComplex S>
Decomposition<S> svd(const Batch<S>& a);

}  // namespace eig
