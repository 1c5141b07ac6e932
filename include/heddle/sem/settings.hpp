#pragma once

#include <array>
#include <span>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {
inline constexpr std::string_view formulations[] = {
    "AUTO", "ALONG_I",  "ACROSS",         "RECTANGULAR", "1D",       "KSTEP",
    "DMMA", "DMMA_TMA", "DMMA_TMA_BATCH", "MFMA",        "REFERENCE"};
inline constexpr std::string_view row_methods[] = {"AUTO", "BROADCAST", "TRANSPOSE"};
inline constexpr std::string_view on_or_off[] = {"AUTO", "0", "1"};
inline constexpr std::string_view thread_counts[] = {"AUTO", "1024", "512", "256", "128"};
inline constexpr std::string_view warp_counts[] = {"AUTO", "2", "4", "8"};
inline constexpr std::string_view wavefront_counts[] = {"AUTO", "1", "2", "4", "8"};
inline constexpr std::string_view tiles[] = {"AUTO", "4x4x4", "16x16x4"};

constexpr Setting pin(std::string_view name, std::span<const std::string_view> keywords,
                      std::string_view help) {
  return keyword_setting(name, keywords, "AUTO", help);
}

constexpr Setting sweep(std::string_view name, std::string_view help) {
  return integer_setting(name, 0, 1, "1", help);
}
}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting autotune =
    detail::pin("HEDDLE_AUTOTUNE", detail::formulations,
                "Narrows the operators' search to one formulation, whose shape is still swept");
inline constexpr Setting simd_rows =
    detail::pin("HEDDLE_SIMD_ROWS", detail::row_methods, "Pins how ALONG_I differentiates along i");
inline constexpr Setting simd_prefetch =
    detail::pin("HEDDLE_SIMD_PREFETCH", detail::on_or_off,
                "Pins software prefetch in ALONG_I and ACROSS off or on");
inline constexpr Setting store_factors =
    detail::pin("HEDDLE_STORE_FACTORS", detail::on_or_off,
                "Pins whether trilinear elements get arrays of factors, or recompute them");
inline constexpr Setting chunks =
    detail::pin("HEDDLE_CHUNKS", detail::thread_counts, "Pins the threads in a block of 1D");
inline constexpr Setting eb = detail::integer_setting(
    "HEDDLE_EB", 0, 256, "0", "Pins the elements in a block of KSTEP; 0 sweeps them");
inline constexpr Setting eb_tune =
    detail::sweep("HEDDLE_EB_TUNE", "0 tries KSTEP only with one element in a block");
inline constexpr Setting dmma_nw =
    detail::pin("HEDDLE_DMMA_NW", detail::warp_counts, "Pins the warps in a block of DMMA");
inline constexpr Setting dmma_tma_nw =
    detail::pin("HEDDLE_DMMA_TMA_NW", detail::warp_counts,
                "Pins the warps in a block of DMMA_TMA and DMMA_TMA_BATCH");
inline constexpr Setting mfma_nwf = detail::pin("HEDDLE_MFMA_NWF", detail::wavefront_counts,
                                                "Pins the wavefronts in a block of MFMA");
inline constexpr Setting mfma_tile =
    detail::pin("HEDDLE_MFMA_TILE", detail::tiles, "Pins MFMA's matrix instruction");
inline constexpr Setting mfma_tune =
    detail::sweep("HEDDLE_MFMA_TUNE", "0 leaves MFMA out of a search, unless it is pinned");

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array sem_table{
    settings::autotune,    settings::simd_rows, settings::simd_prefetch, settings::store_factors,
    settings::chunks,      settings::eb,        settings::eb_tune,       settings::dmma_nw,
    settings::dmma_tma_nw, settings::mfma_nwf,  settings::mfma_tile,     settings::mfma_tune};
}  // namespace heddle::detail
