#include "flow/case.hpp"

#include <heddle/core/settings.hpp>

#include "fuzz/fuzz.hpp"

void parse(std::string_view input) {
  const heddle::SettingsScope quiet{{heddle::settings::log_level, 0}};
  solver::parse_case("case.ini", std::string(input));
}
