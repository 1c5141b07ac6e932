#include "common/program.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>

#include <heddle/core/log.hpp>
#include <heddle/core/version.hpp>
#include <heddle/info.hpp>
#include <heddle/tune/profile_scope.hpp>

namespace examples {

void check_environment() {
  const auto known = heddle::all_settings();
  for (const heddle::Setting& setting : known) heddle::read(setting);
  heddle::tune::detail::profile_in_force();

  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::string_view name = text.substr(0, text.find('='));
    if (!heddle::detail::upper_case(name).starts_with("HEDDLE_")) continue;
    if (name == "HEDDLE_TEST_DATA") continue;  // read by the tests alone
    const std::string_view nearest = heddle::nearest_setting(name, known).name;
    if (nearest != name) heddle::logging::warn(name, " is not a setting; the nearest is ", nearest);
  }
}

void quieten_kokkos() { setenv("KOKKOS_DISABLE_WARNINGS", "1", 0); }

void check_output_stream() {
  if (!std::cout.flush()) heddle::detail::fail("the standard output cannot be written");
}

int run_program(CLI::App& app, int argc, char** argv, const std::function<void()>& body) {
  app.set_version_flag("--version", std::string(heddle::version));
  CLI11_PARSE(app, argc, argv);
  try {
    check_environment();
    quieten_kokkos();
    int program_name_only = 1;
    const Kokkos::ScopeGuard kokkos(program_name_only, argv);
    body();
    check_output_stream();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << app.get_name() << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace examples
