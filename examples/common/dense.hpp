// A plain matrix in complex double, and the ratios by which LAPACK's tests judge a solver.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <heddle/core/complex.hpp>

namespace examples {

struct Dense {
  using Index = std::int64_t;

  Index m = 0, n = 0;
  std::vector<std::complex<double>> entries =
      std::vector<std::complex<double>>(m * n);  ///< by columns

  std::complex<double>& operator()(Index i, Index j) { return entries[i + j * m]; }
  std::complex<double> operator()(Index i, Index j) const { return entries[i + j * m]; }

  static Dense identity(Index n);

  /// Matrix b of a view on the host.
  template <heddle::AnyView View>
  static Dense of(const View& view, Index b) {
    Dense x{static_cast<Index>(view.extent(1)), static_cast<Index>(view.extent(2))};
    for (Index at = 0; at < x.m * x.n; ++at) {
      const Kokkos::complex<double> entry = view(b, at % x.m, at / x.m);
      x.entries[at] = {entry.real(), entry.imag()};
    }
    return x;
  }

  /// A real view gets the real parts.
  template <heddle::AnyView View>
  void copy_to(const View& view, Index b) const {
    using S = typename View::value_type;
    for (Index at = 0; at < m * n; ++at) {
      if constexpr (heddle::Complex<S>) {
        using T = typename S::value_type;
        view(b, at % m, at / m) =
            S(static_cast<T>(entries[at].real()), static_cast<T>(entries[at].imag()));
      } else {
        view(b, at % m, at / m) = static_cast<S>(entries[at].real());
      }
    }
  }

  Dense adjoint() const;
  Dense block(Index i, Index j, Index rows, Index columns) const;
  Dense hermitian() const;  ///< from the lower triangle
  Dense scaled(int exponent) const;
  Dense times_diagonal(std::span<const double> values) const;
  Dense operator*(const Dense& other) const;
  Dense operator-(const Dense& other) const;

  /// The largest sum of a column's magnitudes. A NaN is kept.
  double norm() const;
};

/// Vector b of a view on the host.
template <heddle::AnyView View>
std::vector<double> values_of(const View& view, Dense::Index b) {
  std::vector<double> values(view.extent(1));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = view(b, k);
  return values;
}

struct Precision {
  double ulp, least_normal;
};

template <heddle::RealOrComplex S>
constexpr Precision precision_of() {
  using Limits = std::numeric_limits<decltype(std::real(heddle::detail::StdScalar<S>{}))>;
  return {Limits::epsilon(), Limits::min()};
}

/// Errors in units of n roundings.
struct Ratios {
  double residual = 0, orthogonality = 0;

  static constexpr double limit = 50;
  bool pass() const { return residual < limit && orthogonality < limit; }
};

/// |A - U diag(s) Vh| / (|A| max(m, n) ulp), and the worse |I - Q^H Q| / (rows ulp) of U and V.
/// With Vh = U^H it judges eigenpairs.
Ratios ratios(const Dense& a, const Dense& u, std::span<const double> s, const Dense& vh,
              Precision precision);

/// For any number of pairs of A v = w B v: |A V - B V diag(w)| / (|A| |V| n ulp), and
/// |I - V^H B V| / (n ulp).
Ratios pair_ratios(const Dense& a, const Dense& b, std::span<const double> w, const Dense& v,
                   Precision precision);

}  // namespace examples
