#pragma once

#include <heddle.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <complex>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace from_c {

using Catch::Matchers::ContainsSubstring;
using Extents = std::vector<std::int64_t>;
using Complex = std::complex<double>;

template <class T>
constexpr heddle_type type_of = std::same_as<T, float>                 ? HEDDLE_FLOAT32
                                : std::same_as<T, double>              ? HEDDLE_FLOAT64
                                : std::same_as<T, std::complex<float>> ? HEDDLE_COMPLEX64
                                : std::same_as<T, Complex>             ? HEDDLE_COMPLEX128
                                                                       : HEDDLE_INT32;

/// A C array that is its own descriptor.
template <class T>
struct Owned {
  Owned(std::initializer_list<std::int64_t> sizes)
      : extents(sizes),
        values(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies{})) {}

  operator const heddle_array*() const {
    array = {values.data(), type_of<T>, static_cast<int>(extents.size()), extents.data(), nullptr};
    return &array;
  }

  /// Entry (i, j) of matrix b.
  T& operator()(std::int64_t b, std::int64_t i, std::int64_t j) {
    return values[(b * extents.end()[-2] + i) * extents.back() + j];
  }

  Extents extents;
  std::vector<T> values;
  mutable heddle_array array{};
};

template <class T>
Owned<T> random(std::initializer_list<std::int64_t> sizes, unsigned seed = 1) {
  Owned<T> a(sizes);
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> draw(-1, 1);
  for (T& x : a.values) {
    x = draw(engine);
    if constexpr (!std::floating_point<T>) x.imag(draw(engine));
  }
  return a;
}

/// Hermitian and positive definite.
template <class T>
Owned<T> definite(std::int64_t batch, std::int64_t n) {
  Owned<T> a = random<T>({batch, n, n});
  for (std::int64_t b = 0; b < batch; ++b) {
    for (std::int64_t i = 0; i < n; ++i) {
      a(b, i, i) = std::real(a(b, i, i)) + 2.0F * static_cast<float>(n);
      for (std::int64_t j = 0; j < i; ++j) {
        a(b, j, i) = a(b, i, j);
        if constexpr (!std::floating_point<T>) a(b, j, i) = std::conj(a(b, i, j));
      }
    }
  }
  return a;
}

/// The largest entry of A X - B over the batch, by plain loops.
template <class T>
double residual(Owned<T>& a, Owned<T>& x, Owned<T>& b) {
  double worst = 0;
  for (std::int64_t at = 0; at < b.extents[0]; ++at) {
    for (std::int64_t i = 0; i < b.extents[1]; ++i) {
      for (std::int64_t j = 0; j < b.extents[2]; ++j) {
        T sum = -b(at, i, j);
        for (std::int64_t k = 0; k < a.extents[2]; ++k) sum += a(at, i, k) * x(at, k, j);
        if (!(std::abs(sum) <= worst)) worst = std::isnan(std::abs(sum)) ? 1e300 : std::abs(sum);
      }
    }
  }
  return worst;
}

inline void refused(heddle_error error, const std::string& cause) {
  CHECK(error == HEDDLE_BAD_ARGUMENT);
  CHECK_THAT(heddle_message(), ContainsSubstring(cause));
}

}  // namespace from_c
