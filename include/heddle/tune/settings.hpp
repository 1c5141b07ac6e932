#pragma once

#include <array>

#include <heddle/core/setting.hpp>

namespace heddle::settings {

inline constexpr Setting tune_rounds = detail::integer_setting(
    "HEDDLE_TUNE_ROUNDS", 1, 1000, "3", "Rounds of a search; each times every candidate once");

inline constexpr Setting tune_iters =
    detail::integer_setting("HEDDLE_TUNE_ITERS", 0, 1000000, "0",
                            "Calls of a candidate in a round; 0 takes as many as fill 2 ms");

inline constexpr Setting profile = detail::text_setting(
    "HEDDLE_PROFILE", "",
    "File from heddle-tune, whose choices replace searches and shipped tables");

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array tune_table{settings::profile, settings::tune_rounds,
                                       settings::tune_iters};
}  // namespace heddle::detail
