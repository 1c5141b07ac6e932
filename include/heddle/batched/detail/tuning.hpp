// The knobs in force: the shipped table, under whatever is set.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include <heddle/batched/detail/shipped.hpp>
#include <heddle/batched/settings.hpp>

namespace heddle::batched::detail {

class Tuning {
 public:
  Tuning(int real_bytes, bool complex, const Settings& given = {})
      : table_(shipped_table(real_bytes, complex)) {
    const SettingsScope scope(given);
    for (std::size_t k = 0; k < count; ++k) {
      const Setting& setting = settings::batched_table[k];
      origins_[k] = "table";
      if (heddle::detail::look_up(setting).origin == "default") continue;
      const SettingValue value = read(setting);
      if (value.text != "AUTO") table_[k].fill(std::stoi(value.text)), origins_[k] = value.origin;
    }
  }

  /// For a matrix whose shorter side is n.
  Knobs at(std::int64_t n) const {
    std::array<int, count> values{};
    for (std::size_t k = 0; k < count; ++k) values[k] = table_[k][bucket_of(n)];
    return std::bit_cast<Knobs>(values);
  }

  /// A line for each knob, with its value and origin.
  std::string describe(std::int64_t n) const {
    std::string text;
    for (std::size_t k = 0; k < count; ++k) {
      text += heddle::detail::concat("  ", settings::batched_table[k].name, " = ",
                                     table_[k][bucket_of(n)], " (", origins_[k], ")\n");
    }
    return text;
  }

 private:
  static constexpr std::size_t count = settings::batched_table.size();

  KnobTable table_;
  std::array<std::string_view, count> origins_;
};

}  // namespace heddle::batched::detail
