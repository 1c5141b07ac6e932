#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>
#include <cstdlib>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  // The developer's own settings must not decide a test.
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text(*entry);
    if (text.starts_with("HEDDLE_")) names.push_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) {
    if (name != "HEDDLE_TEST_DATA") unsetenv(name.c_str());
  }

  const Kokkos::ScopeGuard kokkos(argc, argv);
  return Catch::Session().run(argc, argv);
}
