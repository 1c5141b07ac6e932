// The bookkeeping of a symmetric heap: equal calls give equal places on all ranks.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <heddle/comm/settings.hpp>

namespace heddle::comm::detail {

inline std::int64_t shared_heap_bytes() {
  const Setting& setting = settings::shared_heap_size;
  const std::string given = read(setting).text,
                    text = heddle::detail::upper_case(heddle::detail::trim(given));
  double count = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  std::string_view suffix = heddle::detail::trim(std::string_view(stop));
  if (suffix.ends_with('B')) suffix.remove_suffix(suffix.size() == 3 && suffix[1] == 'I' ? 2 : 1);
  const auto power = suffix.empty()       ? 0
                     : suffix.size() == 1 ? std::string_view("KMGT").find(suffix) + 1
                                          : 0;
  const double bytes = count * static_cast<double>(std::int64_t{1} << 10 * power);
  if (error != std::errc{} || (power == 0 && !suffix.empty()) || !(bytes >= 1 && bytes <= 0x1p46)) {
    heddle::detail::fail(
        setting.name, " is \"", given,
        "\", but must be a size from 1 to 64T, in bytes or with a suffix K, M, G or T");
  }
  return static_cast<std::int64_t>(bytes);
}

class FirstFit {
 public:
  static constexpr std::int64_t alignment = 128;

  explicit FirstFit(std::int64_t bytes) : bytes_(bytes) {}

  std::int64_t bytes() const { return bytes_; }

  /// The first gap that fits, or an Error that names the setting.
  std::int64_t take(std::int64_t bytes) {
    std::int64_t at = 0, used = 0;
    bytes = std::max<std::int64_t>(bytes, 1);
    for (const auto& [first, size] : taken_) {
      if (first - at >= bytes) break;
      at = (first + size + alignment - 1) / alignment * alignment, used += size;
    }
    if (bytes > bytes_ - at) {
      heddle::detail::fail("the symmetric heap has no room for ", bytes, " bytes, with ", used,
                           " of ", bytes_, " in use, so raise ", settings::shared_heap_size.name);
    }
    taken_[at] = bytes;
    return at;
  }

  bool starts_at(std::int64_t at) const { return taken_.contains(at); }
  void give_back(std::int64_t at) { taken_.erase(at); }

  /// Whether these bytes lie in one piece that was taken.
  bool holds(std::int64_t at, std::int64_t bytes) const {
    auto piece = taken_.upper_bound(at);
    if (piece == taken_.begin()) return false;
    --piece;
    return at + bytes <= piece->first + piece->second;
  }

 private:
  std::int64_t bytes_;
  std::map<std::int64_t, std::int64_t> taken_;
};

}  // namespace heddle::comm::detail
