// The description of a BLIS configuration: a short JSON file, which may have comments.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include <heddle/blas/cpu/blocking.hpp>

#include "ukr/catalogue.hpp"
#include "ukr/process.hpp"

namespace ukr {

/// Its usual kernel comes first.
using Family = std::vector<Kernel>;

/// MC in tiles, KC, and NC in tiles; then the most of each. With zeros they follow from the caches.
using BlockSizes = std::array<int, 6>;

struct Description {
  const Isa* isa = nullptr;
  std::vector<Family> families;  ///< the first of each type has its default
  blas::detail::Caches caches;
  std::array<BlockSizes, 2> block_sizes = {};  ///< for float and for double
  std::vector<std::string> remarks = {};
};

namespace detail {

using Json = nlohmann::json;

/// An object's values by the keys' usual spellings. A null counts as absent.
class Fields {
 public:
  Fields(const Json& object, const char* name, const std::vector<std::string_view>& keys) {
    if (!object.is_object()) fail(name, " must be an object, with keys and their values");
    for (const auto& [key, value] : object.items()) {
      const std::string_view known = keys[index_of(concat("a key of ", name), key, keys)];
      if (!value.is_null()) values_[known] = &value;
    }
  }

  const Json* find(std::string_view key) const {
    return values_.contains(key) ? values_.at(key) : nullptr;
  }

  const Json& at(std::string_view key) const {
    if (!find(key)) fail('"', key, "\" is missing");
    return *find(key);
  }

  std::string text(std::string_view key) const {
    if (!at(key).is_string()) fail('"', key, "\" must be text in quotes");
    return at(key);
  }

  std::string text(std::string_view key, const std::string& usual) const {
    return find(key) ? text(key) : usual;
  }

  int count(std::string_view key, int usual, bool zero_is_usual = false) const {
    if (!find(key) || (zero_is_usual && at(key) == 0)) return usual;
    const double number = at(key).is_number() ? at(key).get<double>() : 0;
    if (number < 1 || number > 1 << 30 || number != static_cast<int>(number)) {
      fail('"', key, "\" must be a positive whole number, without quotes");
    }
    return static_cast<int>(number);
  }

 private:
  std::map<std::string_view, const Json*> values_;
};

inline Json parse(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > 8) fail("it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key &&
        !keys.back().insert(plain(value.get<std::string>())).second) {
      fail(value, " is given twice");
    }
    return true;
  };
  return Json::parse(text, watch, true, true);
}

inline Description describe(const Json& root) {
  const Fields top(root, "the description", {"isa", "families", "caches_kib"});
  Description description;
  description.isa = &isa_named(top.text("isa"));
  const Json& families = top.at("families");
  if (!families.is_array() || families.empty() || families.size() > 16) {
    fail("\"families\" must be a list of 1 to 16 in square brackets");
  }
  for (const Json& item : families) {
    const Fields family(item, "a family",
                        {"type", "operation", "tile", "along", "unroll", "distance"});
    const Kernel usual(
        *description.isa,
        {family.text("type"), family.text("operation", ""), family.text("tile", ""),
         family.text("along", "m"), family.count("unroll", 0), family.count("distance", 0, true)});
    Family& all = description.families.emplace_back(usual.family());
    const auto place = std::ranges::find(all, usual.size, &Kernel::size);
    std::rotate(all.begin(), place, place + 1);
  }
  if (const Json* given = top.find("caches_kib")) {
    const Fields caches(*given, "\"caches_kib\"", {"l1", "l2", "l3"});
    const auto read = [&](const char* key, blas::Index& bytes) {
      bytes = blas::Index{caches.count(key, static_cast<int>(bytes >> 10))} << 10;
    };
    read("l1", description.caches.l1);
    read("l2", description.caches.l2);
    read("l3", description.caches.l3);
  }
  return description;
}

inline std::string read_small_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) fail("it is not a file");
  if (fs::file_size(file) > 1 << 20) fail("it is over the limit of 1 MiB");
  return read_file(file);
}

/// An error in `work` names the file.
template <std::invocable Work>
auto in_file(const fs::path& file, const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    fail(file.string(), ": ", error.what());
  }
}

}  // namespace detail

inline Description read_description(const fs::path& file) {
  return detail::in_file(
      file, [&] { return detail::describe(detail::parse(detail::read_small_file(file))); });
}

}  // namespace ukr
