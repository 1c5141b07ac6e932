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

TEST_CASE("a file that the manual shows whole is the example's") {
  std::vector<std::filesystem::path> pages{HEDDLE_SOURCE_DIR "/README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(HEDDLE_SOURCE_DIR "/docs"))
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  int shown = 0;
  for (const auto& page : pages) {
    const std::string text = contents(page), mark = " title=\"examples/";
    for (auto at = text.find(mark); at != text.npos; at = text.find(mark, at + 1), ++shown) {
      const auto name = text.find('"', at) + 1, block = text.find('\n', at) + 1;
      const std::string file = text.substr(name, block - name - 2);
      INFO(page << " shows " << file);
      CHECK(text.substr(block, text.find("```", block) - block) == source(file.c_str()));
    }
  }
  CHECK(shown >= 10);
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
