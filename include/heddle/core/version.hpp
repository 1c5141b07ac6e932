#pragma once

#include <string_view>

#define HEDDLE_VERSION_MAJOR 0
#define HEDDLE_VERSION_MINOR 2
#define HEDDLE_VERSION_PATCH 0
/// 10203 for 1.2.3.
#define HEDDLE_VERSION \
  (HEDDLE_VERSION_MAJOR * 10000 + HEDDLE_VERSION_MINOR * 100 + HEDDLE_VERSION_PATCH)

namespace heddle {

inline constexpr std::string_view version = "0.2.0";

}  // namespace heddle
