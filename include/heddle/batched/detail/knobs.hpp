// The values that pick a route and its block widths, and the table of them that is shipped.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::batched::detail {

struct Knobs {
  int eigh_lanes_up_to, svd_lanes_up_to, two_stage_from, two_stage_values_from;
  int ormqr_block_size, gebrd_block_size, sytrd_block_size, sytrd_fuse_panel_update;
  int sy2sb_bandwidth, sy2sb_ormqr_nb, sb2st_back_tile, stedc_recursion_threshold;
  bool operator==(const Knobs&) const = default;
};

/// The last order of each bucket but the last.
inline constexpr std::array bucket_ends{64, 128, 256, 512};

constexpr int bucket_of(std::int64_t n) {
  int bucket = 0;
  for (const int end : bucket_ends) bucket += n > end;
  return bucket;
}

using KnobTable = std::array<Knobs, bucket_ends.size() + 1>;

constexpr KnobTable shipped_table(int real_bytes, int parts) {
  KnobTable table;
  for (auto& k : table) k = {48, 48, 100000, 1500, 32, 16, 16, 1, 32, 32, 4, 16};
  (void)real_bytes, (void)parts;
  return table;
}

}  // namespace heddle::batched::detail
