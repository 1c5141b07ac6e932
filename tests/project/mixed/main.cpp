// Runs the part for any CPU, and with an argument the one for this CPU too.
#include <Kokkos_Core.hpp>

double baseline();
double native();

int main(int argc, char**) {
  const Kokkos::ScopeGuard kokkos;
  return baseline() < 1e-10 && (argc == 1 || native() < 1e-10) ? 0 : 1;
}
