#pragma once

#include <array>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {

inline constexpr std::array<std::string_view, 1> only_auto{"AUTO"};
inline constexpr std::array<std::string_view, 5> back_tiles{"AUTO", "1", "2", "4", "8"};

/// AUTO takes the shipped table's value for the scalar type and the size.
constexpr Setting knob(std::string_view name, int min, int max, std::string_view help) {
  return {name, Setting::Type::integer, min, max, only_auto, "AUTO", help};
}

}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting tune_eigh_lanes_up_to =
    detail::knob("HEDDLE_TUNE_EIGH_LANES_UP_TO", 0, 256,
                 "The largest eigenproblem that is solved in a SIMD lane");
inline constexpr Setting tune_svd_lanes_up_to =
    detail::knob("HEDDLE_TUNE_SVD_LANES_UP_TO", 0, 256,
                 "The same for an SVD, as the side of a square of equal area");
inline constexpr Setting tune_eigh_values_lanes_up_to =
    detail::knob("HEDDLE_TUNE_EIGH_VALUES_LANES_UP_TO", 0, 256,
                 "The largest eigenproblem in a lane, when no vectors are wanted");
inline constexpr Setting tune_svd_values_lanes_up_to =
    detail::knob("HEDDLE_TUNE_SVD_VALUES_LANES_UP_TO", 0, 256, "The same for an SVD");
inline constexpr Setting tune_two_stage_from = detail::knob(
    "HEDDLE_TUNE_TWO_STAGE_FROM", 0, 1 << 30, "The order from which sy2sb and sb2st replace sytrd");
inline constexpr Setting tune_two_stage_values_from = detail::knob(
    "HEDDLE_TUNE_TWO_STAGE_VALUES_FROM", 0, 1 << 30, "The same, when no vectors are wanted");
inline constexpr Setting tune_ormqr_block_size = detail::knob(
    "HEDDLE_TUNE_ORMQR_BLOCK_SIZE", 1, 256, "Reflectors in a block of ormqr, orgqr and geqrf");
inline constexpr Setting tune_gebrd_block_size =
    detail::knob("HEDDLE_TUNE_GEBRD_BLOCK_SIZE", 1, 256, "Columns in a panel of gebrd");
inline constexpr Setting tune_sytrd_block_size =
    detail::knob("HEDDLE_TUNE_SYTRD_BLOCK_SIZE", 1, 256, "Columns in a panel of sytrd");
inline constexpr Setting tune_sytrd_fuse_panel_update =
    detail::knob("HEDDLE_TUNE_SYTRD_FUSE_PANEL_UPDATE", 0, 1,
                 "1 applies both halves of a panel's update in one pass");
inline constexpr Setting tune_sy2sb_bandwidth = detail::knob(
    "HEDDLE_TUNE_SY2SB_BANDWIDTH", 1, 256, "Subdiagonals that the first of two stages leaves");
inline constexpr Setting tune_sy2sb_ormqr_nb =
    detail::knob("HEDDLE_TUNE_SY2SB_ORMQR_NB", 1, 256,
                 "Reflectors in a block of the first stage's back-transform");
inline constexpr Setting tune_sb2st_back_tile{
    .name = "HEDDLE_TUNE_SB2ST_BACK_TILE",
    .type = Setting::Type::keyword,
    .keywords = detail::back_tiles,
    .fallback = "AUTO",
    .help = "Sweeps in a block of the second stage's back-transform, in eights"};
inline constexpr Setting tune_stedc_recursion_threshold = detail::knob(
    "HEDDLE_TUNE_STEDC_RECURSION_THRESHOLD", 4, 256, "The largest leaf of divide and conquer");

inline constexpr std::array batched_table{
    tune_eigh_lanes_up_to,        tune_svd_lanes_up_to,          tune_eigh_values_lanes_up_to,
    tune_svd_values_lanes_up_to,  tune_two_stage_from,           tune_two_stage_values_from,
    tune_ormqr_block_size,        tune_gebrd_block_size,         tune_sytrd_block_size,
    tune_sytrd_fuse_panel_update, tune_sy2sb_bandwidth,          tune_sy2sb_ormqr_nb,
    tune_sb2st_back_tile,         tune_stedc_recursion_threshold};

}  // namespace heddle::settings
