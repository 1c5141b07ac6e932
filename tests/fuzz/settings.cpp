// The first byte picks a setting, and the rest is its value.
#include <heddle/comm/detail/first_fit.hpp>
#include <heddle/comm/detail/transport_filter.hpp>
#include <heddle/info.hpp>

#include "fuzz/fuzz.hpp"

void parse(std::string_view input) {
  static const std::vector<heddle::Setting> all = heddle::all_settings();
  if (input.empty()) return;
  const heddle::Setting& setting = all[static_cast<unsigned char>(input[0]) % all.size()];
  const heddle::SettingsScope scope{{setting, input.substr(1)}};
  heddle::nearest_setting(input.substr(1, 40), all);
  heddle::read(setting);
  heddle::comm::detail::shared_heap_bytes();
  heddle::comm::detail::TransportFilter();
}
