#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include <heddle/sem/basis.hpp>

#include "support/errors.hpp"

using heddle::sem::Basis;
using heddle::sem::Nodes;

TEST_CASE("nodes and weights match their closed forms") {
  const Basis lobatto(5);
  CHECK(lobatto.nodes()[0] == -1);
  CHECK(lobatto.nodes()[2] == 0);
  CHECK(std::abs(lobatto.nodes()[3] - std::sqrt(3.0 / 7)) < 2e-16);
  CHECK(std::abs(lobatto.weights()[1] - 49.0 / 90) < 2e-16);
  CHECK(std::abs(lobatto.derivative()[0] + 5) < 1e-15);
  const Basis gauss(3, Nodes::gauss);
  CHECK(std::abs(gauss.nodes()[2] - std::sqrt(0.6)) < 2e-16);
  CHECK(std::abs(gauss.weights()[1] - 8.0 / 9) < 2e-16);
}

TEST_CASE("a basis integrates, differentiates and interpolates polynomials exactly") {
  const int n = GENERATE(2, 3, 4, 7, 16, 25, 128);
  const Nodes kind = GENERATE(Nodes::gauss_lobatto, Nodes::gauss);
  const Basis basis(n, kind);
  const auto z = basis.nodes();
  const auto apply = [&](const auto& row, std::size_t stride, int power) {
    double sum = 0;
    for (int l = 0; l < n; ++l) sum += row[l * stride] * std::pow(z[l], power);
    return sum;
  };

  for (int power = 0; power < 2 * n - (kind == Nodes::gauss ? 0 : 2); ++power) {
    CHECK(std::abs(apply(basis.weights(), 1, power) - (power % 2 ? 0 : 2.0 / (power + 1))) < 4e-15);
  }
  for (int i = 0; i < n; ++i) {
    CHECK(z[i] == -z[n - 1 - i]);
    const double slope = apply(basis.derivative().subspan(i), n, n - 1);
    CHECK(std::abs(slope - (n - 1) * std::pow(z[i], n - 2)) < 1e-15 * n * n);
  }
  CHECK(std::abs(apply(basis.interpolation(std::array{0.97}), 1, n - 1) - std::pow(0.97, n - 1)) <
        1e-14);
}

TEST_CASE("an order outside the limits is refused") {
  CHECK_ERROR(Basis(1), "lx must be from 2 to 128, but is 1");
  CHECK_ERROR(Basis(1000000), "but is 1000000");
}
