#include "eig/solve.hpp"

#include <algorithm>

#include "common/solvers.hpp"

namespace eig {
namespace {

using heddle::blas::Index;
using Space =
    std::conditional_t<heddle::experimental::simt::GpuSpace<Kokkos::DefaultExecutionSpace>,
                       Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

template <std::copyable Data, std::integral... Extents>
auto in_space(const std::string& label, Extents... extents) {
  return Kokkos::View<Data, Kokkos::LayoutRight, Space::memory_space>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
}

/// Itself, where the host has the space's memory.
template <heddle::AnyView View>
auto uploaded(const View& a) {
  return Kokkos::create_mirror_view_and_copy(Space::memory_space(), a);
}

template <heddle::AnyView View>
auto downloaded(const View& x) {
  return heddle::detail::download(Space(), x);
}

/// From "... with HARDWARE: ROUTE; ...".
std::string kernel_in(const std::string& description) {
  const auto from = description.find(" with ") + 6;
  return description.substr(from, description.find(';') - from);
}

}  // namespace

const char* space_name() { return Space::name(); }

template <heddle::RealOrComplex S>
Decomposition<S> eigh(const Batch<S>& a) {
  const Index count = a.extent_int(0), n = a.extent_int(1);
  const heddle::batched::Syev<Space, S> syev(Space(), n, count);
  const auto given = uploaded(a);
  const auto w = in_space<typename Decomposition<S>::T**>("w", count, n);
  const auto v = in_space<S***>("v", count, n, n);
  const auto status = in_space<heddle::Status*>("status", count);
  syev(given, w, v, status);
  return {kernel_in(syev.describe()), downloaded(v), downloaded(w), {}, downloaded(status)};
}

template <heddle::RealOrComplex S>
Decomposition<S> svd(const Batch<S>& a) {
  const Index count = a.extent_int(0), m = a.extent_int(1), n = a.extent_int(2), k = std::min(m, n);
  const heddle::batched::Gesvd<Space, S> gesvd(Space(), m, n, count);
  const auto given = uploaded(a);
  const auto u = in_space<S***>("u", count, m, k), vh = in_space<S***>("vh", count, k, n);
  const auto s = in_space<typename Decomposition<S>::T**>("s", count, k);
  const auto status = in_space<heddle::Status*>("status", count);
  gesvd(given, u, s, vh, status);
  return {kernel_in(gesvd.describe()), downloaded(u), downloaded(s), downloaded(vh),
          downloaded(status)};
}

template Decomposition<float> eigh(const Batch<float>&);
template Decomposition<double> eigh(const Batch<double>&);
template Decomposition<Kokkos::complex<float>> eigh(const Batch<Kokkos::complex<float>>&);
template Decomposition<Kokkos::complex<double>> eigh(const Batch<Kokkos::complex<double>>&);
template Decomposition<float> svd(const Batch<float>&);
template Decomposition<double> svd(const Batch<double>&);
template Decomposition<Kokkos::complex<float>> svd(const Batch<Kokkos::complex<float>>&);
template Decomposition<Kokkos::complex<double>> svd(const Batch<Kokkos::complex<double>>&);

}  // namespace eig
