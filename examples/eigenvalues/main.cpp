#include <heddle/batched.hpp>
#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double***, Kokkos::HostSpace> a("a", 1000, 2, 2);  // 1000 matrices
  for (int b = 0; b < 1000; ++b) a(b, 0, 0) = a(b, 1, 1) = b, a(b, 0, 1) = a(b, 1, 0) = 1;

  const auto [w, v, status] = heddle::eigh(a);     // values, vectors, and a status for each
  std::cout << w(7, 0) << ' ' << w(7, 1) << '\n';  // 6 8
}
