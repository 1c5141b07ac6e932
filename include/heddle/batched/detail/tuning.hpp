// The knobs in force: from code, the environment, the profile or the shipped tables, in that order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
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
  Tuning(int real_bytes, bool complex, const Settings& given = {}, std::string_view gpu = {},
         int shared_bytes = 64 << 10)
      : type_(scalar_type(real_bytes, complex)), gpu_(!gpu.empty()) {
    for (const ShippedTable& table : shipped_tables) {
      if (!serves(table, tune::detail::this_cpu(), simd::Native::name, gpu)) continue;
      take(table.rows, table.gpu == any_hardware ? Origin::untuned : Origin::table);
    }
    for (Knobs& knobs : values_) knobs.shared_bytes = shared_bytes;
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

  /// How much of their reach the lanes keep for this batch: all of it if their packs are full, or
  /// if a setting has given it, and none for one matrix.
  float lanes_share(std::int64_t batch, int lanes) const {
    const Knobs& from = origins_[0];
    const int latest = std::max({from.eigh_lanes_up_to, from.eigh_values_lanes_up_to,
                                 from.svd_lanes_up_to, from.svd_values_lanes_up_to});
    if (gpu_ || batch == 0 || latest >= static_cast<int>(Origin::environment)) return 1;
    const std::int64_t packs = (batch + lanes - 1) / lanes;
    return (static_cast<float>(batch) / static_cast<float>(packs) - 1) /
           static_cast<float>(lanes - 1);
  }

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

/// The host's tuning for a call without a plan, unless a scope is in force. Each thread keeps it
/// until the environment changes.
template <int RealBytes, bool Complex>
const Tuning* kept_tuning() {
  if (SettingsScope::exists() || tune::detail::scoped_profile) return nullptr;
  thread_local std::optional<Tuning> kept;
  thread_local std::uint64_t kept_stamp = 0;
  const std::uint64_t stamp =
      heddle::detail::environment_stamp() + tune::detail::clearings.load(std::memory_order_relaxed);
  if (!kept || stamp != kept_stamp) {
    kept = Tuning(RealBytes, Complex);
    kept_stamp = stamp;
  }
  return &*kept;
}

/// Returns use(tuning), for a call on the host without a plan.
template <int RealBytes, bool Complex, std::invocable<Tuning> Use>
auto with_host_tuning(const Settings& settings, const Use& use) {
  const Tuning* const kept = settings.empty() ? kept_tuning<RealBytes, Complex>() : nullptr;
  return kept ? use(*kept) : use(Tuning(RealBytes, Complex, settings));
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
