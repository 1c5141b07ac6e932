// YAML as the tree that descriptions are read from, and the forms of ukrgen's values.
#pragma once

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "ukr/description.hpp"

namespace ukr::detail {

/// Scalars stay text. `budget` counts the nodes, since aliases can repeat them without end.
inline Json to_json(const YAML::Node& node, int& budget, int depth = 0) {
  if (--budget < 0 || depth > 16) fail("it is too large, or nested too deeply");
  if (node.IsScalar()) return node.Scalar();
  Json result;
  if (node.IsSequence()) {
    result = Json::array();
    for (const auto& item : node) result.push_back(to_json(item, budget, depth + 1));
  } else if (node.IsMap()) {
    result = Json::object();
    std::set<std::string> keys;
    for (const auto& item : node) {
      const std::string key = item.first.Scalar();
      if (!keys.insert(plain(key)).second) fail('"', key, "\" is given twice");
      result[key] = to_json(item.second, budget, depth + 1);
    }
    if (result.contains("<<")) {  // YAML's merge, in which a mapping's own keys win
      const Json merged = result["<<"];
      result.erase("<<");
      for (const Json& from : merged.is_array() ? merged : Json::array({merged})) {
        if (!from.is_object()) fail("\"<<\" must name a mapping");
        result.insert(from.begin(), from.end());
      }
    }
  }
  return result;
}

/// The numbers that the groups of a pattern match. One that matches nothing gives 0.
inline std::vector<int> numbers_in(const Json& value, const char* pattern, std::string_view key,
                                   const char* form) {
  std::string text = value.is_string() ? heddle::detail::lower_case(value.get<std::string>()) : "";
  std::erase(text, ' ');
  std::smatch parts;
  if (text.size() > 64 || !std::regex_match(text, parts, std::regex(pattern)))
    fail('"', key, "\" is ",
         value.dump(-1, ' ', false, Json::error_handler_t::replace).substr(0, 64), ", but must be ",
         form);
  std::vector<int> numbers;
  for (std::size_t n = 1; n < parts.size(); ++n)
    numbers.push_back(parts[n].matched ? std::stoi(parts[n]) : 0);
  return numbers;
}

inline int number_in(const Json& value, std::string_view key) {
  return numbers_in(value, R"(([1-9]\d{0,4}))", key, "a whole number from 1 to 99999")[0];
}

inline Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

/// A number, a range such as 1..4, or a list of those.
inline std::set<int> sizes_in(const Json* value, std::string_view key) {
  if (!value) return {1};
  std::set<int> sizes;
  for (const Json& item : as_list(*value)) {
    const auto ends = numbers_in(item, R"(([1-9]\d?)(?:\.\.([1-9]\d?))?)", key,
                                 "a size up to 99, a range such as 1..4, or a list");
    if (ends[1] != 0 && ends[1] < ends[0])
      fail('"', key, "\" has a range that ends before it starts");
    for (int size = ends[0]; size <= std::max(ends[0], ends[1]); ++size) sizes.insert(size);
  }
  return sizes;
}

/// A mapping's value under any spelling of the key, or null.
inline const Json* value_of(const Json* mapping, std::string_view key) {
  if (!mapping) return nullptr;
  if (!mapping->is_object()) fail("a mapping is needed where \"", key, "\" may stand");
  for (const auto& [name, value] : mapping->items()) {
    if (plain(name) == plain(key) && !value.is_null()) return &value;
  }
  return nullptr;
}

inline std::string word_in(const Json& value, std::string_view key) {
  if (!value.is_string()) fail('"', key, "\" must be one word");
  return value;
}

}  // namespace ukr::detail
