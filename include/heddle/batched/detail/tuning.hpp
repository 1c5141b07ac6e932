// The knobs in force: from code, the environment, the profile or the shipped tables, in that order.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/batched/detail/shipped.hpp>
#include <heddle/simd/target.hpp>
#include <heddle/tune/profile_scope.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

inline bool serves(const ShippedTable& table, std::string_view cpu, std::string_view isa,
                   std::string_view gpu) {
  using tune::detail::kind_of;
  if (!gpu.empty()) return table.gpu == any_hardware || table.gpu == gpu;
  return table.gpu.empty() && (table.isa == any_hardware || table.isa == isa) &&
         (table.cpu == any_hardware || kind_of(table.cpu) == kind_of(cpu));
}

/// Every one-line call asks for these, so each thread keeps the last.
inline std::span<const KnobRow> rows_in_profile(std::string_view gpu) {
  const auto table = tune::detail::table_in_force("batched", simd::Native::name, gpu);
  if (!table.part) return {};
  thread_local std::shared_ptr<const tune::Profile::Table> last;
  thread_local std::vector<KnobRow> rows;
  if (table.part != last) {
    rows = knob_rows(*table.part, table.name);
    last = table.part;
  }
  return rows;
}

class Tuning {
 public:
  /// `gpu` names a GPU's architecture, and is empty for the host. The other kind of space's knobs
  /// are 0, unless they are set.
  Tuning(int real_bytes, bool complex, const Settings& given = {}, std::string_view gpu = {})
      : type_(scalar_type(real_bytes, complex)), gpu_(!gpu.empty()) {
    for (const ShippedTable& table : shipped_tables) {
      if (!serves(table, tune::detail::this_cpu(), simd::Native::name, gpu)) continue;
      take(table.rows, table.gpu == any_hardware ? Origin::untuned : Origin::table);
    }
    const SettingsScope scope(given);
    take(rows_in_profile(gpu), Origin::profile);
    for (const KnobInfo& knob : knob_table) {
      if (heddle::detail::look_up(knob.setting).origin == "default") continue;
      const SettingValue value = read(knob.setting);
      KnobRow row{type_, knob.member, {}};
      row.values.fill(knob.number(value.text));
      take({&row, 1}, value.origin == "code" ? Origin::code : Origin::environment);
    }
  }

  /// For a matrix whose shorter side is n.
  Knobs at(std::int64_t n) const { return values_[bucket_of(n)]; }

  /// A line for each knob of this kind of space, with its value and origin.
  std::string describe(std::int64_t n) const {
    constexpr std::array origins{"untuned table", "table", "profile", "environment", "code"};
    std::string text;
    for (const KnobInfo& knob : knob_table) {
      if (!knob.applies(gpu_)) continue;
      text += heddle::detail::concat("  ", knob.setting.name, " = ", knob.text(at(n).*knob.member),
                                     " (", origins[origins_[bucket_of(n)].*knob.member], ")\n");
    }
    return text;
  }

 private:
  enum class Origin { untuned, table, profile, environment, code };

  void take(std::span<const KnobRow> rows, Origin origin) {
    for (const KnobRow& row : rows) {
      if (row.type != type_) continue;
      for (int bucket = 0; bucket < buckets; ++bucket) {
        if (row.values[bucket] == KnobInfo::unset) continue;
        values_[bucket].*row.member = row.values[bucket];
        origins_[bucket].*row.member = static_cast<int>(origin);
      }
    }
  }

  ScalarType type_;
  bool gpu_;
  std::array<Knobs, buckets> values_{};
  std::array<Knobs, buckets> origins_{};  // an Origin in place of each value
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
