#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>
#include <string>

#include "support/environment.hpp"

namespace {

namespace fs = std::filesystem;

/// What each layer may include, beside itself.
const std::map<std::string, std::set<std::string>> allowed{
    {"core", {}},
    {"simd", {"core"}},
    {"simt", {"core", "simd"}},
    {"tune", {"core", "simd", "simt"}},
    {"blas", {"core", "simd", "simt", "tune"}},
    {"batched", {"core", "simd", "simt", "tune", "blas"}},
    {"comm", {"core", "simd", "tune"}},
    {"mesh", {"core", "comm"}},
    {"sem", {"core", "simd", "simt", "tune", "batched", "comm", "mesh"}},
    {"flow", {"core", "simd", "simt", "tune", "comm"}},
    {"info", {"core", "tune", "batched", "comm", "sem"}},
    {"backends",
     {"core", "simd", "simt", "tune", "blas", "batched", "comm", "mesh", "sem", "flow"}}};

const std::set<std::string> selection_headers{
    "blas/target.hpp",  "core/annotations.hpp", "core/host_memory.hpp", "core/library.hpp",
    "simd/precise.hpp", "simd/target.hpp",      "simt/target.hpp"};

/// "sem" for both sem.hpp and sem/basis.hpp.
std::string layer_of(const std::string& header) {
  return header.substr(0, header.find_first_of("/."));
}

/// Calls visit(header, line) for each line of each header.
template <class Visit>
int for_each_line(const Visit& visit) {
  const fs::path root = fs::path(HEDDLE_SOURCE_DIR) / "include/heddle";
  int headers = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(root, fs::directory_options::follow_directory_symlink)) {
    if (!entry.is_regular_file() || entry.path().extension() == ".txt") continue;
    ++headers;
    const std::string header = entry.path().lexically_relative(root).generic_string();
    std::istringstream text(contents(entry.path()));
    for (std::string line; std::getline(text, line);) visit(header, line);
  }
  return headers;
}

}  // namespace

TEST_CASE("a layer includes only what it may") {
  const int headers = for_each_line([](const std::string& header, const std::string& line) {
    if (!line.starts_with("#include ")) return;
    INFO(header << ": " << line);
    const std::string layer = layer_of(header), name = line.substr(10, line.find('>') - 10);
    REQUIRE(allowed.contains(layer));
    CHECK(line[9] == '<');
    if (name.starts_with("heddle/")) {
      const std::string target = layer_of(name.substr(7));
      CHECK((target == layer || allowed.at(layer).contains(target) ||
             (target == "backends" && selection_headers.contains(header))));
    } else if (layer != "backends") {
      const bool is_standard = name.find_first_of("./") == std::string::npos;
      CHECK((is_standard || header == "core/kokkos.hpp"));
    }
  });
  CHECK(headers > 50);
}

TEST_CASE("hardware is named only in back ends and selection headers") {
  for_each_line([](const std::string& header, const std::string& line) {
    if (layer_of(header) == "backends" || selection_headers.contains(header)) return;
    for (const char* sign : {"#if", "_mm_", "_mm256", "_mm512", "asm(", "asm volatile"}) {
      if (line.find(sign) != std::string::npos) FAIL_CHECK(header << ": " << line);
    }
  });
  SUCCEED();
}
