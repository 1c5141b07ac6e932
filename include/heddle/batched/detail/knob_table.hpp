// Where each knob applies, how its values are spelt, and how a profile holds them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/settings.hpp>
#include <heddle/core/log.hpp>
#include <heddle/tune/profile.hpp>

namespace heddle::batched::detail {

enum class ScalarType { f32, f64, c64, c128 };
inline constexpr std::array<std::string_view, 4> scalar_names{"f32", "f64", "c64", "c128"};

constexpr ScalarType scalar_type(int real_bytes, bool complex) {
  return static_cast<ScalarType>(2 * complex + (real_bytes == 8));
}

/// Without the alias, nvcc hands such a member on with parentheses that g++ warns of.
using KnobMember = int Knobs::*;

struct KnobInfo {
  enum class On { host, gpu, both };
  enum class Kind { route, bucketed };  ///< a route's size is the same in all buckets

  Setting setting;
  KnobMember member;
  On on;
  Kind kind = Kind::bucketed;

  constexpr bool applies(bool gpu) const { return on == On::both || (on == On::gpu) == gpu; }

  /// The member's name.
  std::string name() const {
    return heddle::detail::lower_case(setting.name.substr(std::string_view("HEDDLE_TUNE_").size()));
  }

  /// In a profile, as in "batched/f64/ormqr_block_size/n128".
  std::string key(ScalarType type, int bucket) const {
    using heddle::detail::concat;
    std::string start = concat("batched/", scalar_names[static_cast<int>(type)], '/', name());
    if (kind == Kind::route) return start;
    return bucket + 1 < buckets ? concat(start, "/n", bucket_ends[bucket]) : start + "/larger";
  }

  /// Stands for AUTO, which leaves the value to the next source.
  static constexpr int unset = -1;

  /// Of a value that has been checked.
  int number(const std::string& text) const {
    if (text == "AUTO") return unset;
    if (member != &Knobs::stedc_merge_variant) return std::stoi(text);
    return text == "FUSED" ? merge_fused : merge_fused_cta;
  }

  std::string text(int value) const {
    if (member != &Knobs::stedc_merge_variant) return std::to_string(value);
    return value == merge_fused ? "FUSED" : "FUSED_CTA";
  }
};

inline constexpr auto knob_table = [] {
  namespace s = settings;
  using enum KnobInfo::On;
  constexpr auto route = KnobInfo::Kind::route;
  return std::to_array<KnobInfo>({
      {s::tune_eigh_lanes_up_to, &Knobs::eigh_lanes_up_to, host, route},
      {s::tune_svd_lanes_up_to, &Knobs::svd_lanes_up_to, host, route},
      {s::tune_eigh_values_lanes_up_to, &Knobs::eigh_values_lanes_up_to, host, route},
      {s::tune_svd_values_lanes_up_to, &Knobs::svd_values_lanes_up_to, host, route},
      {s::tune_thread_up_to, &Knobs::thread_up_to, gpu, route},
      {s::tune_eigh_warp_up_to, &Knobs::eigh_warp_up_to, gpu, route},
      {s::tune_svd_warp_up_to, &Knobs::svd_warp_up_to, gpu, route},
      {s::tune_two_stage_from, &Knobs::two_stage_from, both, route},
      {s::tune_two_stage_values_from, &Knobs::two_stage_values_from, both, route},
      {s::tune_ormqr_block_size, &Knobs::ormqr_block_size, both},
      {s::tune_gebrd_block_size, &Knobs::gebrd_block_size, both},
      {s::tune_sytrd_block_size, &Knobs::sytrd_block_size, both},
      {s::tune_sytrd_fuse_panel_update, &Knobs::sytrd_fuse_panel_update, both},
      {s::tune_latrd_wg_hint, &Knobs::latrd_wg_hint, gpu},
      {s::tune_sy2sb_bandwidth, &Knobs::sy2sb_bandwidth, both},
      {s::tune_sy2sb_ormqr_nb, &Knobs::sy2sb_ormqr_nb, both},
      {s::tune_sb2st_back_tile, &Knobs::sb2st_back_tile, both},
      {s::tune_sb2st_back_subs, &Knobs::sb2st_back_subs, gpu},
      {s::tune_stedc_recursion_threshold, &Knobs::stedc_recursion_threshold, both},
      {s::tune_stedc_merge_variant, &Knobs::stedc_merge_variant, gpu},
      {s::tune_stedc_threads_per_root, &Knobs::stedc_threads_per_root, gpu},
      {s::tune_stedc_wg_multiplier, &Knobs::stedc_wg_multiplier, gpu},
  });
}();
static_assert(offsetof(Knobs, shared_bytes) == knob_table.size() * sizeof(int),
              "each member of Knobs needs its line in knob_table");

inline const KnobInfo& knob_of(KnobMember member) {
  return *std::ranges::find(knob_table, member, &KnobInfo::member);
}

/// One knob of one type, in each bucket. Any of the values may be unset.
struct KnobRow {
  ScalarType type;
  KnobMember member;
  std::array<int, buckets> values;
};

/// Stands for every CPU, instruction set or GPU in a shipped table.
inline constexpr std::string_view any_hardware = "any";

struct ShippedTable {
  std::string_view cpu, isa, gpu;  ///< as in tune::Hardware
  std::span<const KnobRow> rows;
};

/// A wrong value is an Error, which starts with `source`. A later release may know more keys, so
/// an unknown one gives only a warning.
inline std::vector<KnobRow> knob_rows(const tune::Profile::Table& table,
                                      const std::string& source) {
  std::vector<KnobRow> rows;
  auto unknown = table.entries;
  for (std::size_t type = 0; type < scalar_names.size(); ++type) {
    for (const KnobInfo& knob : knob_table) {
      if (!knob.applies(!table.hardware.gpu.empty())) continue;
      KnobRow row{static_cast<ScalarType>(type), knob.member, {}};
      for (int bucket = 0; bucket < buckets; ++bucket) {
        const std::string key = knob.key(row.type, bucket);
        const auto entry = table.entries.find(key);
        row.values[bucket] = KnobInfo::unset;
        if (entry == table.entries.end()) continue;
        unknown.erase(key);
        const std::string place = heddle::detail::concat(key, " in ", source);
        Setting setting = knob.setting;
        setting.name = place;
        const SettingValue given{entry->second.value, 0, "profile"};
        row.values[bucket] = knob.number(heddle::detail::checked(setting, given).text);
      }
      if (std::ranges::max(row.values) != KnobInfo::unset) rows.push_back(row);
    }
  }
  for (const auto& [key, entry] : unknown) {
    logging::warn(key, " in ", source, " is not a knob of its hardware, and is ignored");
  }
  return rows;
}

}  // namespace heddle::batched::detail
