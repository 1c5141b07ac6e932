#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <heddle/core/version.hpp>
#include <heddle/info.hpp>

#include "support/environment.hpp"

using Catch::Matchers::ContainsSubstring;
using heddle::detail::concat;

namespace {
std::string source(const char* name) {
  return contents(std::filesystem::path(HEDDLE_SOURCE_DIR) / name);
}
}  // namespace

TEST_CASE("the README's example is the program heddle-quickstart") {
  CHECK_THAT(source("README.md"),
             ContainsSubstring("```cpp\n" + source("examples/quickstart/main.cpp") + "```"));
}

TEST_CASE("the manual's C is the example's") {
  CHECK_THAT(source("docs/compiled-library.md"),
             ContainsSubstring("```c\n" + source("examples/c/main.c") + "```"));
}

TEST_CASE("the manual's table of settings is the code's") {
  std::string table = "|---|---|---|---|\n";
  for (const heddle::Setting& setting : heddle::all_settings()) {
    table +=
        concat("| `", setting.name, "` | ", setting.accepted(), " | ",
               setting.fallback.empty() ? "unset" : setting.fallback, " | ", setting.help, " |\n");
  }
  CHECK_THAT(source("docs/tuning.md"), ContainsSubstring(table + '\n'));
}

TEST_CASE("the header and the build agree on the version") {
  CHECK_THAT(source("CMakeLists.txt"),
             ContainsSubstring(concat("Heddle VERSION ", heddle::version, ' ')));
  CHECK(concat(HEDDLE_VERSION_MAJOR, '.', HEDDLE_VERSION_MINOR, '.', HEDDLE_VERSION_PATCH) ==
        heddle::version);
  CHECK_THAT(source("CITATION.cff"),
             ContainsSubstring(concat("\nversion: ", heddle::version, '\n')));
}
