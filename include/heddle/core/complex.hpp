#pragma once

#include <complex>
#include <concepts>
#include <type_traits>

#include <heddle/core/kokkos.hpp>

namespace heddle {

template <class S>
concept Complex =
    std::same_as<S, Kokkos::complex<float>> || std::same_as<S, Kokkos::complex<double>>;

/// The four scalars of linear algebra.
template <class S>
concept RealOrComplex = std::same_as<S, float> || std::same_as<S, double> || Complex<S>;

namespace detail {

template <std::destructible S>
struct Spellings {
  using InKokkos = S;
  using InStd = S;
};

template <std::floating_point T>
struct Spellings<std::complex<T>> {
  using InKokkos = Kokkos::complex<T>;
  using InStd = std::complex<T>;
};

template <std::floating_point T>
struct Spellings<Kokkos::complex<T>> : Spellings<std::complex<T>> {};

/// A number's type without const, with a complex one spelt in Kokkos's way or the standard's.
template <std::destructible S>
using KokkosScalar = typename Spellings<std::remove_const_t<S>>::InKokkos;

template <std::destructible S>
using StdScalar = typename Spellings<std::remove_const_t<S>>::InStd;

}  // namespace detail
}  // namespace heddle
