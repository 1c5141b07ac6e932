// The knobs in force: the shipped table, under whatever is set.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include <heddle/batched/detail/shipped.hpp>
#include <heddle/batched/settings.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

class Tuning {
 public:
  /// `gpu` names a GPU's architecture, and is empty for the host.
  Tuning(int real_bytes, bool complex, const Settings& given = {}, std::string_view gpu = {}) {
    for (int bucket = 0; bucket < buckets; ++bucket) {
      table_[bucket] =
          std::bit_cast<Values>(shipped_knobs(real_bytes, complex, bucket, !gpu.empty()));
    }
    const SettingsScope scope(given);
    for (std::size_t k = 0; k < count; ++k) {
      const Setting& setting = settings::batched_table[k];
      origins_[k] = "table";
      if (heddle::detail::look_up(setting).origin == "default") continue;
      const SettingValue value = read(setting);
      if (value.text == "AUTO") continue;
      for (Values& values : table_) {
        values[k] = value.text == "FUSED"       ? merge_fused
                    : value.text == "FUSED_CTA" ? merge_fused_cta
                                                : std::stoi(value.text);
      }
      origins_[k] = value.origin;
    }
  }

  /// For a matrix whose shorter side is n.
  Knobs at(std::int64_t n) const { return std::bit_cast<Knobs>(table_[bucket_of(n)]); }

  /// A line for each knob, with its value and origin.
  std::string describe(std::int64_t n) const {
    std::string text;
    for (std::size_t k = 0; k < count; ++k) {
      text += heddle::detail::concat("  ", settings::batched_table[k].name, " = ",
                                     table_[bucket_of(n)][k], " (", origins_[k], ")\n");
    }
    return text;
  }

 private:
  static constexpr std::size_t count = settings::batched_table.size();
  using Values = std::array<int, count>;

  std::array<Values, buckets> table_;
  std::array<std::string_view, count> origins_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
