// What a measurement was made on.
#pragma once

#include <algorithm>
#include <array>
#include <fstream>
#include <istream>
#include <string>
#include <string_view>

#include <heddle/core/text.hpp>

namespace heddle::tune {

struct Hardware {
  std::string cpu = {};  ///< the model
  std::string isa = {};  ///< the build's instruction set, as in "avx512"
  std::string gpu = {};  ///< as in "sm_90"; empty for kernels that run on the host

  /// What the kernels are compiled for.
  const std::string& architecture() const { return gpu.empty() ? isa : gpu; }

  std::string describe() const { return gpu.empty() ? cpu + " with " + isa : gpu; }

  bool operator==(const Hardware&) const = default;
};

namespace detail {

/// The model of the first CPU in a text like Linux's /proc/cpuinfo.
inline std::string read_cpu(std::istream& text) {
  using heddle::detail::trim;
  constexpr std::array<std::string_view, 6> fields{"cpu",      "cpu family",      "model",
                                                   "CPU part", "CPU implementer", "uarch"};
  std::string trade_name, numbers;
  for (std::string line; std::getline(text, line) && !trim(line).empty();) {
    const std::string_view whole = line;
    const auto colon = whole.find(':');
    const auto name = trim(whole.substr(0, colon)), value = trim(whole.substr(colon + 1));
    if (name == "model name") trade_name = heddle::detail::concat(", ", value);
    if (std::ranges::count(fields, name) > 0)
      numbers += heddle::detail::concat(", ", name, ' ', value);
  }
  trade_name += numbers;
  return trade_name.empty() ? "an unknown CPU" : trade_name.substr(2);
}

/// Without its trade name, which varies among the chips of one design and among hypervisors.
inline std::string_view kind_of(std::string_view cpu) {
  const auto numbers = cpu.find("cpu family");
  return numbers == std::string_view::npos ? cpu : cpu.substr(numbers);
}

inline const std::string& this_cpu() {
  static const std::string cpu = [] {
    std::ifstream text("/proc/cpuinfo");
    return read_cpu(text);
  }();
  return cpu;
}

/// GCC alone leaves its name out.
inline std::string this_compiler() {
  const std::string version = __VERSION__;
  return version[0] >= '0' && version[0] <= '9' ? "GCC " + version : version;
}

}  // namespace detail
}  // namespace heddle::tune
