// The knobs' values for each scalar type and vector length. docs/eigen.md says how they were found.
#pragma once

#include <array>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/simd/target.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

constexpr Knobs shipped_knobs(int real_bytes, bool complex, int bucket, bool gpu = false) {
  const auto by_type = [&](int f32, int f64, int c64, int c128) {
    return real_bytes == 4 ? (complex ? c64 : f32) : (complex ? c128 : f64);
  };
  const auto by_size = [&](const std::array<int, buckets>& values) { return values[bucket]; };
  const int narrow = by_size({16, 16, 16, 32, 48}), wide = by_size({16, 24, 32, 48, 48});
  constexpr int never = 1 << 30;
  constexpr bool many_lanes = simd::Native::vector_bytes == 64;
  return {
      .eigh_lanes_up_to = many_lanes ? by_type(120, 76, 84, 52) : by_type(120, 56, 56, 40),
      .svd_lanes_up_to = many_lanes ? by_type(112, 76, 64, 40) : by_type(112, 56, 44, 28),
      .eigh_values_lanes_up_to = by_type(240, 160, 200, 144),
      .svd_values_lanes_up_to = many_lanes ? by_type(224, 148, 88, 64) : by_type(224, 120, 56, 36),
      .two_stage_from = never,
      .two_stage_values_from = gpu ? 513 : by_type(3500, 2300, 2200, 1600),
      .ormqr_block_size = gpu ? 32 : by_type(narrow, wide, wide, wide),
      .gebrd_block_size = complex ? by_size({16, 16, 16, 16, 32}) : 16,
      .sytrd_block_size = gpu ? by_size({8, 8, 16, 16, 32}) : 16,
      .sytrd_fuse_panel_update = gpu ? by_size({1, 1, 1, 0, 0}) : 1,
      .sy2sb_bandwidth = 32,
      .sy2sb_ormqr_nb = gpu ? 32 : 64,
      .sb2st_back_tile = 4,
      .stedc_recursion_threshold = gpu ? 16 : 24,
      .thread_up_to = 4,
      .eigh_warp_up_to = 32,
      .svd_warp_up_to = 32,
      .latrd_wg_hint = by_size({64, 128, 256, 256, 256}),
      .sb2st_back_subs = 8,
      .stedc_merge_variant = by_size({1, 1, 0, 0, 0}),
      .stedc_threads_per_root = by_size({2, 2, 4, 4, 8}),
      .stedc_wg_multiplier = by_size({1, 2, 4, 4, 4})};
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
