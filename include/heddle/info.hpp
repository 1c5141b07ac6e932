// The settings of all families, for a program that lists or checks them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/batched/detail/knob_table.hpp>
#include <heddle/comm/runtime_settings.hpp>
#include <heddle/comm/settings.hpp>
#include <heddle/core/settings.hpp>
#include <heddle/sem/settings.hpp>
#include <heddle/tune/settings.hpp>

namespace heddle {

inline std::vector<Setting> all_settings() {
  std::vector<Setting> all;
  const auto add = [&](std::span<const Setting> table) {
    all.insert(all.end(), table.begin(), table.end());
  };
  add(detail::core_table);
  add(detail::tune_table);
  for (const auto& knob : batched::detail::knob_table) all.push_back(knob.setting);
  all.push_back(settings::gpu_workspace_mib);
  add(detail::sem_table);
  add(detail::comm_table);
  add(detail::runtime_table);
  return all;
}

/// The setting whose name is most like this one, in any letter case.
inline Setting nearest_setting(std::string_view name, std::span<const Setting> known) {
  const std::string wanted = detail::upper_case(name);
  if (known.empty()) detail::fail("known must hold at least one setting");
  return *std::ranges::min_element(known, {}, [&](const Setting& setting) {
    return detail::edit_distance(wanted, setting.name);
  });
}

}  // namespace heddle
