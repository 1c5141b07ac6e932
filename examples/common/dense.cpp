#include "common/dense.hpp"

#include <algorithm>
#include <cmath>

#include <heddle/blas/cpu/threads.hpp>

namespace examples {
namespace {

using Index = Dense::Index;

template <std::invocable<Index, Index> Entry>
Dense tabulate(Index m, Index n, const Entry& entry) {
  Dense x{m, n};
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) x(i, j) = entry(i, j);
  }
  return x;
}

bool is_real(const Dense& x) {
  return std::ranges::all_of(x.entries, [](auto entry) { return entry.imag() == 0; });
}

/// N is double for the real parts alone.
template <heddle::blas::detail::Scalar N>
void multiply(const Dense& a, const Dense& b, Dense& c) {
  constexpr Index step = heddle::Real<N> ? 2 : 1;
  const auto input = [](const Dense& x) {
    return heddle::blas::Strided<const N>{reinterpret_cast<const N*>(x.entries.data()), step,
                                          step * x.m};
  };
  const heddle::blas::detail::Product<N> p{
      c.m,      c.n,      a.n,  N(1),
      input(a), input(b), N(0), {reinterpret_cast<N*>(c.entries.data()), step, step * c.m}};
  run_blocked({}, heddle::blas::detail::Blocked<N>::usual(),
              heddle::blas::detail::Batch<N>{p, 1, 0, 0, 0});
}

/// Of the power of two that brings the largest part near 1, so that no check overflows.
int exponent_for(const Dense& a, Precision precision) {
  double most = precision.least_normal;
  for (const auto x : a.entries) most = std::max({most, std::abs(x.real()), std::abs(x.imag())});
  return std::isfinite(most) ? -std::ilogb(most) : 0;
}

std::vector<double> scaled(std::span<const double> values, int exponent) {
  std::vector<double> result;
  for (const double value : values) result.push_back(std::ldexp(value, exponent));
  return result;
}

double in_roundings(const Dense& error, double size, Index n, Precision precision) {
  return error.entries.empty() ? 0 : error.norm() / (size * static_cast<double>(n) * precision.ulp);
}

}  // namespace

Dense Dense::identity(Index n) {
  return tabulate(n, n, [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
}

Dense Dense::adjoint() const {
  return tabulate(n, m, [&](Index i, Index j) { return std::conj((*this)(j, i)); });
}

Dense Dense::block(Index i, Index j, Index rows, Index columns) const {
  return tabulate(rows, columns,
                  [&](Index down, Index across) { return (*this)(i + down, j + across); });
}

Dense Dense::hermitian() const {
  const Dense& a = *this;
  return tabulate(m, n, [&](Index i, Index j) {
    return i > j ? a(i, j) : i < j ? std::conj(a(j, i)) : a(i, i).real();
  });
}

Dense Dense::scaled(int exponent) const {
  const double first = std::ldexp(1, exponent / 2), second = std::ldexp(1, exponent - exponent / 2);
  return tabulate(m, n, [&](Index i, Index j) { return (*this)(i, j) * first * second; });
}

Dense Dense::times_diagonal(std::span<const double> values) const {
  return tabulate(m, std::ssize(values),
                  [&](Index i, Index j) { return (*this)(i, j) * values[j]; });
}

Dense Dense::operator*(const Dense& other) const {
  Dense product{m, other.n};
  (is_real(*this) && is_real(other)
       ? multiply<double>
       : multiply<heddle::blas::detail::Cx<double>>)(*this, other, product);
  return product;
}

Dense Dense::operator-(const Dense& other) const {
  return tabulate(m, n, [&](Index i, Index j) { return (*this)(i, j) - other(i, j); });
}

double Dense::norm() const {
  double most = 0;
  for (Index j = 0; j < n; ++j) {
    double sum = 0;
    for (Index i = 0; i < m; ++i) sum += std::abs((*this)(i, j));
    if (std::isnan(sum) || sum > most) most = sum;
  }
  return most;
}

Ratios ratios(const Dense& a, const Dense& u, std::span<const double> s, const Dense& vh,
              Precision precision) {
  if (u.entries.empty() && vh.entries.empty() && a.entries.empty()) return {};
  const int exponent = exponent_for(a, precision);
  const Dense x = a.scaled(exponent);
  const Dense error =
      x - u.times_diagonal(scaled(s, exponent)) * vh.block(0, 0, std::ssize(s), vh.n);
  const double left = in_roundings(Dense::identity(u.n) - u.adjoint() * u, 1, u.m, precision);
  const double right = in_roundings(Dense::identity(vh.m) - vh * vh.adjoint(), 1, vh.n, precision);
  return {in_roundings(error, std::max(x.norm(), 1.0), std::max(a.m, a.n), precision),
          std::isnan(right) || right > left ? right : left};
}

Ratios pair_ratios(const Dense& a, const Dense& b, std::span<const double> w, const Dense& v,
                   Precision precision) {
  const int exponent = exponent_for(a, precision), other = exponent_for(b, precision) / 2;
  const Dense x = a.scaled(exponent), z = v.scaled(-other), bz = b.scaled(2 * other) * z;
  const Dense error = x * z - bz.times_diagonal(scaled(w, exponent - 2 * other));
  return {in_roundings(error, std::max(x.norm(), 1.0) * z.norm(), a.n, precision),
          in_roundings(Dense::identity(v.n) - z.adjoint() * bz, 1, a.n, precision)};
}

}  // namespace examples
