#pragma once

#include <array>
#include <span>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {

inline constexpr std::array<std::string_view, 1> only_auto{"AUTO"};
inline constexpr std::array<std::string_view, 5> back_tiles{"AUTO", "1", "2", "4", "8"};
inline constexpr std::array<std::string_view, 4> back_subs{"AUTO", "4", "8", "16"};
inline constexpr std::array<std::string_view, 5> panel_threads{"AUTO", "64", "128", "256", "512"};
inline constexpr std::array<std::string_view, 3> merge_variants{"AUTO", "FUSED", "FUSED_CTA"};
inline constexpr std::array<std::string_view, 7> root_threads{"AUTO", "1",  "2", "4",
                                                              "8",    "16", "32"};

/// AUTO takes the profile's value for the scalar type and the size, or else the shipped table's.
constexpr Setting knob(std::string_view name, int min, int max, std::string_view help) {
  return {name, Setting::Type::integer, min, max, only_auto, "AUTO", help};
}

constexpr Setting knob(std::string_view name, std::span<const std::string_view> keywords,
                       std::string_view help) {
  return keyword_setting(name, keywords, "AUTO", help);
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
                 "1 applies a panel's update in one pass; on GPUs, in the panel's kernel");
inline constexpr Setting tune_sy2sb_bandwidth = detail::knob(
    "HEDDLE_TUNE_SY2SB_BANDWIDTH", 1, 256, "Subdiagonals that the first of two stages leaves");
inline constexpr Setting tune_sy2sb_ormqr_nb =
    detail::knob("HEDDLE_TUNE_SY2SB_ORMQR_NB", 1, 256,
                 "Reflectors in a block of the first stage's back-transform");
inline constexpr Setting tune_sb2st_back_tile =
    detail::knob("HEDDLE_TUNE_SB2ST_BACK_TILE", detail::back_tiles,
                 "Sweeps in a block of the second stage's back-transform, in eights");
inline constexpr Setting tune_stedc_recursion_threshold = detail::knob(
    "HEDDLE_TUNE_STEDC_RECURSION_THRESHOLD", 4, 256, "The largest leaf of divide and conquer");

inline constexpr Setting tune_thread_up_to = detail::knob(
    "HEDDLE_TUNE_THREAD_UP_TO", 0, 4, "GPUs: the largest square matrix that one thread solves");
inline constexpr Setting tune_eigh_warp_up_to =
    detail::knob("HEDDLE_TUNE_EIGH_WARP_UP_TO", 0, 64,
                 "GPUs: the largest eigenproblem that is solved in shared memory");
inline constexpr Setting tune_svd_warp_up_to =
    detail::knob("HEDDLE_TUNE_SVD_WARP_UP_TO", 0, 64,
                 "GPUs: the same for an SVD, as the side of a square of equal area");
inline constexpr Setting tune_latrd_wg_hint =
    detail::knob("HEDDLE_TUNE_LATRD_WG_HINT", detail::panel_threads,
                 "GPUs: threads in a block that reduces a panel");
inline constexpr Setting tune_sb2st_back_subs =
    detail::knob("HEDDLE_TUNE_SB2ST_BACK_SUBS", detail::back_subs,
                 "GPUs: groups of 32 threads in a block of the second stage's back-transform");
inline constexpr Setting tune_stedc_merge_variant =
    detail::knob("HEDDLE_TUNE_STEDC_MERGE_VARIANT", detail::merge_variants,
                 "GPUs: FUSED leaves a merge's products to a second kernel, and FUSED_CTA does all "
                 "in one block");
inline constexpr Setting tune_stedc_threads_per_root =
    detail::knob("HEDDLE_TUNE_STEDC_THREADS_PER_ROOT", detail::root_threads,
                 "GPUs: threads that share a root of the secular equation");
inline constexpr Setting tune_stedc_wg_multiplier =
    detail::knob("HEDDLE_TUNE_STEDC_WG_MULTIPLIER", 1, 8,
                 "GPUs: threads in a block that merges, in units of 64");

inline constexpr Setting gpu_workspace_mib = detail::integer_setting(
    "HEDDLE_GPU_WORKSPACE_MIB", 1, 1 << 14, "2048",
    "The most workspace of a solver on a GPU, in MiB, unless one matrix needs more");

}  // namespace heddle::settings
