#pragma once

#include <array>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::settings {
namespace detail {
inline constexpr std::string_view formulations[] = {"AUTO", "ALONG_I", "ACROSS", "REFERENCE"};
inline constexpr std::string_view row_methods[] = {"AUTO", "BROADCAST", "TRANSPOSE"};
inline constexpr std::string_view prefetch_modes[] = {"AUTO", "0", "1"};
}  // namespace detail

inline constexpr Setting autotune{
    .name = "HEDDLE_AUTOTUNE",
    .type = Setting::Type::keyword,
    .keywords = detail::formulations,
    .fallback = "AUTO",
    .help = "Narrows the operators' search to one formulation, whose shape is still swept"};

inline constexpr Setting simd_rows{.name = "HEDDLE_SIMD_ROWS",
                                   .type = Setting::Type::keyword,
                                   .keywords = detail::row_methods,
                                   .fallback = "AUTO",
                                   .help = "Pins how ALONG_I differentiates along i"};

inline constexpr Setting simd_prefetch{
    .name = "HEDDLE_SIMD_PREFETCH",
    .type = Setting::Type::keyword,
    .keywords = detail::prefetch_modes,
    .fallback = "AUTO",
    .help = "Pins software prefetch in ALONG_I and ACROSS off or on"};

inline constexpr std::array sem_table{autotune, simd_rows, simd_prefetch};

}  // namespace heddle::settings
