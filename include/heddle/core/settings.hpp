#pragma once

#include <array>

#include <heddle/core/setting.hpp>

namespace heddle::detail {
inline constexpr std::array<std::string_view, 4> library_sets{"AUTO", "BASELINE", "AVX2", "AVX512"};
}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting log_level = detail::integer_setting(
    "HEDDLE_LOG_LEVEL", 0, 10, "1", "0 quiet, 1 warnings and information, 2 verbose, 10 debug");

inline constexpr Setting log_file = detail::text_setting(
    "HEDDLE_LOG_FILE", "", "File that the log is appended to, in place of stderr");

inline constexpr Setting log_tab_size = detail::integer_setting(
    "HEDDLE_LOG_TAB_SIZE", 0, 16, "2", "Spaces for each level of indentation in the log");

inline constexpr Setting hip_zerocopy = detail::integer_setting(
    "HEDDLE_HIP_ZEROCOPY", 0, 1, "0",
    "1 lets HIP use ordinary host arrays in place, on a device that shares their memory");

inline constexpr Setting max_isa =
    detail::keyword_setting("HEDDLE_MAX_ISA", detail::library_sets, "AUTO",
                            "The highest instruction set that the compiled library may choose");

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array core_table{settings::log_level, settings::log_file,
                                       settings::log_tab_size, settings::hip_zerocopy,
                                       settings::max_isa};
}  // namespace heddle::detail
