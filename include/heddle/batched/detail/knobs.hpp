// The values that pick a route and its block widths.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::batched::detail {

/// batched/settings.hpp says what each means.
struct Knobs {
  int eigh_lanes_up_to, svd_lanes_up_to, eigh_values_lanes_up_to, svd_values_lanes_up_to;
  int two_stage_from, two_stage_values_from;
  int ormqr_block_size, gebrd_block_size, sytrd_block_size, sytrd_fuse_panel_update;
  int sy2sb_bandwidth, sy2sb_ormqr_nb, sb2st_back_tile, stedc_recursion_threshold;
  int thread_up_to, eigh_warp_up_to, svd_warp_up_to, latrd_wg_hint, sb2st_back_subs;
  int stedc_merge_variant, stedc_threads_per_root, stedc_wg_multiplier;
  int shared_bytes;  ///< no knob, but what a GPU has for a block
};

/// The values of `stedc_merge_variant`.
inline constexpr int merge_fused = 0, merge_fused_cta = 1;

/// The last order of each bucket but the last.
inline constexpr std::array bucket_ends{64, 128, 256, 512};
inline constexpr int buckets = bucket_ends.size() + 1;

constexpr int bucket_of(std::int64_t n) {
  int bucket = 0;
  for (const int end : bucket_ends) bucket += n > end;
  return bucket;
}

}  // namespace heddle::batched::detail
