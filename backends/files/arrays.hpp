// Matrices from a file, and views into one.
#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include <heddle/backends/files/matrix_market.hpp>
#include <heddle/backends/files/npy.hpp>
#include <heddle/backends/posix/draft.hpp>
#include <heddle/core/complex.hpp>

namespace heddle::files {

/// Reads a NumPy .npy file or a Matrix Market file, whatever its name. An Error starts with the
/// path, and says what is wrong.
inline Matrices read_matrices(const std::filesystem::path& path,
                              const CheckExtents& check = {}) try {
  using detail::fail;
  if (!std::filesystem::exists(path)) fail("it does not exist");
  if (std::filesystem::is_directory(path)) fail("it is a directory");
  const std::ifstream in(path, std::ios::binary);
  if (!in) fail("it cannot be read");
  const std::string bytes = (std::ostringstream() << in.rdbuf()).str();
  if (bytes.empty()) fail("it is empty");
  return bytes.starts_with(detail::npy_magic) ? detail::parse_npy(bytes, check)
                                              : detail::parse_matrix_market(bytes, check);
} catch (const Error& error) {
  detail::fail(path.string(), ": ", error.what());
}

/// The matrices as a batch a(b, i, j), in the memory of a space. Complex ones need a complex S.
template <RealOrComplex S, ExecutionSpace Space = Kokkos::DefaultExecutionSpace>
auto to_view(const Matrices& x) {
  using T = decltype(std::real(heddle::detail::StdScalar<S>{}));
  if (x.complex && !Complex<S>)
    detail::fail("the matrices are complex, but the view's type is real");
  Kokkos::View<S***, heddle::detail::DeviceOf<Space>> a("matrices", x.count, x.m, x.n);
  const auto host = Kokkos::create_mirror_view(a);
  const auto narrow = [](double part) {
    if (std::isfinite(part) && std::abs(part) > std::numeric_limits<T>::max())
      detail::fail("the matrices hold ", part, ", which is too large for the view's type");
    return static_cast<T>(part);
  };
  for (Index at = 0; at < std::ssize(x.entries); ++at) {
    S& to = host(at / x.m / x.n, at % x.m, at / x.m % x.n);
    to = narrow(x.entries[at].real());
    if constexpr (Complex<S>) to.imag() = narrow(x.entries[at].imag());
  }
  Kokkos::deep_copy(a, host);
  return a;
}

namespace detail {

/// Of a view on the host, whose first index stands for the extents `leading`.
template <AnyView View>
void print_npy(std::ostream& out, const View& view, std::vector<Index> leading) {
  using S = heddle::detail::KokkosScalar<typename View::value_type>;
  static_assert(RealOrComplex<S>,
                "Heddle: the view must hold float, double or their complex numbers");
  constexpr int rank = heddle::detail::rank_of<View>;
  for (int r = 1; r < rank; ++r) leading.push_back(static_cast<Index>(view.extent(r)));
  print_npy_header(out, heddle::detail::concat(Complex<S> ? 'c' : 'f', sizeof(S)), leading);
  const std::size_t run = view.stride(rank - 1) == 1 ? view.extent(rank - 1) : 1;
  for (std::size_t at = 0; at < view.size() && out; at += run) {
    std::size_t offset = 0, rest = at;
    for (int r = rank - 1; r >= 0; rest /= view.extent(r--))
      offset += rest % view.extent(r) * view.stride(r);
    out.write(reinterpret_cast<const char*>(view.data() + offset),
              static_cast<std::streamsize>(run * sizeof(S)));
  }
}

}  // namespace detail

/// Writes a view of rank 1 or more, in any layout, as a NumPy .npy file. It waits for all kernels.
/// An earlier file is replaced only once the new one is whole.
template <AnyView View>
void write_npy(const std::filesystem::path& path, const View& view) {
  static_assert(heddle::detail::rank_of<View> > 0,
                "Heddle: the view must have a rank of 1 or more");
  Kokkos::fence();
  heddle::detail::Draft out(path);
  detail::print_npy(out, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view),
                    {static_cast<Index>(view.extent(0))});
  out.commit();
}

}  // namespace heddle::files
