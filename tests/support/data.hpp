#pragma once

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include <catch2/catch_test_macros.hpp>

/// The path of third-party data, $HEDDLE_TEST_DATA/NAME. Skips the test if the variable is not set.
inline std::filesystem::path test_data(std::string_view name) {
  const char* root = std::getenv("HEDDLE_TEST_DATA");
  if (root == nullptr || *root == '\0') SKIP("HEDDLE_TEST_DATA is not set");
  return std::filesystem::path(root) / name;
}

inline std::filesystem::path test_mesh(std::string_view name) { return test_data("meshes") / name; }
