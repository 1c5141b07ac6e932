#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

#include "support/environment.hpp"

int main(int argc, char** argv) {
  forget_settings();
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return Catch::Session().run(argc, argv);
}
