#pragma once

#include <array>

#include <heddle/core/setting.hpp>

namespace heddle::settings {

inline constexpr Setting log_level{
    .name = "HEDDLE_LOG_LEVEL",
    .type = Setting::Type::integer,
    .max = 10,
    .fallback = "1",
    .help = "0 quiet, 1 warnings and information, 2 verbose, 10 debug"};

inline constexpr Setting log_file{.name = "HEDDLE_LOG_FILE",
                                  .type = Setting::Type::text,
                                  .fallback = "",
                                  .help = "File that the log is appended to, in place of stderr"};

inline constexpr Setting log_tab_size{.name = "HEDDLE_LOG_TAB_SIZE",
                                      .type = Setting::Type::integer,
                                      .max = 16,
                                      .fallback = "2",
                                      .help = "Spaces for each level of indentation in the log"};

inline constexpr Setting hip_zerocopy{
    .name = "HEDDLE_HIP_ZEROCOPY",
    .type = Setting::Type::integer,
    .max = 1,
    .fallback = "0",
    .help = "1 lets HIP use ordinary host arrays in place, on a device that shares their memory"};

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array core_table{settings::log_level, settings::log_file,
                                       settings::log_tab_size, settings::hip_zerocopy};
}  // namespace heddle::detail
