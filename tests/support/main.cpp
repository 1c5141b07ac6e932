#include <Kokkos_Core.hpp>
#include <algorithm>
#include <catch2/catch_session.hpp>
#include <optional>
#include <string_view>

#include "support/environment.hpp"

int main(int argc, char** argv) {
  forget_settings();
  // A list of the cases needs no device.
  std::optional<Kokkos::ScopeGuard> kokkos;
  if (std::ranges::count(argv, argv + argc, std::string_view("--list-tests")) == 0)
    kokkos.emplace(argc, argv);
  return Catch::Session().run(argc, argv);
}
