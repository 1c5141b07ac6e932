#pragma once

#include <array>

#include <heddle/core/setting.hpp>

namespace heddle::settings {

inline constexpr Setting tune_rounds{.name = "HEDDLE_TUNE_ROUNDS",
                                     .type = Setting::Type::integer,
                                     .min = 1,
                                     .max = 1000,
                                     .fallback = "3",
                                     .help = "Rounds of a search; each times every candidate once"};

inline constexpr Setting tune_iters{
    .name = "HEDDLE_TUNE_ITERS",
    .type = Setting::Type::integer,
    .max = 1000000,
    .fallback = "0",
    .help = "Calls of a candidate in a round; 0 takes as many as fill 2 ms"};

inline constexpr Setting profile{
    .name = "HEDDLE_PROFILE",
    .type = Setting::Type::text,
    .fallback = "",
    .help = "File from heddle-tune, whose choices replace searches and shipped tables"};

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array tune_table{settings::profile, settings::tune_rounds,
                                       settings::tune_iters};
}  // namespace heddle::detail
