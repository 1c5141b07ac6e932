// The bands of a free particle on a ring of n linear elements: a generalised Hermitian eigenproblem
// K v = w M v for each of many wave numbers, with n from the command line.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <heddle/batched.hpp>

namespace {

using Complex = Kokkos::complex<double>;
constexpr int batch = 200;

/// The phase that a wave gains across one element.
double phase(int b, int band, int n) { return 2 * std::numbers::pi * (band + 1.0 * b / batch) / n; }

double largest_error(int n) {
  const Kokkos::View<Complex***> stiffness("K", batch, n, n), mass("M", batch, n, n);
  const auto k = Kokkos::create_mirror_view(stiffness), m = Kokkos::create_mirror_view(mass);
  for (int b = 0; b < batch; ++b) {
    const Complex turn(std::cos(phase(b, 0, n)), std::sin(phase(b, 0, n)));
    for (int i = 0; i < n; ++i) {
      const int j = (i + 1) % n;
      k(b, i, i) += 2.0, k(b, i, j) -= turn, k(b, j, i) -= Kokkos::conj(turn);
      m(b, i, i) += 4.0 / 6, m(b, i, j) += turn / 6.0, m(b, j, i) += Kokkos::conj(turn) / 6.0;
    }
  }
  Kokkos::deep_copy(stiffness, k), Kokkos::deep_copy(mass, m);

  const auto [values, vectors, status] = heddle::eigh(stiffness, mass);

  const auto w = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
  double error = 0;
  std::vector<double> exact(n);
  for (int b = 0; b < batch; ++b) {
    for (int band = 0; band < n; ++band) exact[band] = 18 / (2 + std::cos(phase(b, band, n))) - 6;
    std::ranges::sort(exact);
    // A matrix that fails has NaN for its values, which this keeps.
    for (int band = 0; band < n; ++band)
      error = std::isnan(error) ? error : std::max(std::abs(w(b, band) - exact[band]), error);
  }
  return error;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const long n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 40;
  if (n < 1 || n > 1000) throw std::invalid_argument("usage: bands [N], with N from 1 to 1000");
  const double error = largest_error(static_cast<int>(n));
  std::cout << batch << " problems of size " << n << ", largest error " << error << '\n';
  return error < 1e-11 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
