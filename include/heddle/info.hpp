// The settings of all families, for a program that lists or checks them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/batched/gpu/settings.hpp>
#include <heddle/batched/settings.hpp>
#include <heddle/comm/runtime_settings.hpp>
#include <heddle/comm/settings.hpp>
#include <heddle/core/settings.hpp>
#include <heddle/sem/settings.hpp>
#include <heddle/tune/settings.hpp>

namespace heddle {

inline std::vector<Setting> all_settings() {
  const std::span<const Setting> tables[] = {
      detail::core_table, detail::tune_table, detail::batched_table, detail::batched_gpu_table,
      detail::sem_table,  detail::comm_table, detail::runtime_table};
  std::vector<Setting> all;
  for (const auto table : tables) all.insert(all.end(), table.begin(), table.end());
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
