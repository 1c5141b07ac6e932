// From a JSON file to a profile.
#pragma once

#include <cerrno>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/tune/profile.hpp>

namespace heddle::json {
namespace detail {

using heddle::detail::concat;
using heddle::detail::fail;
using Json = nlohmann::json;

inline constexpr const char* format_name = "heddle-profile";
inline constexpr std::uintmax_t most_bytes = 16 << 20;
inline constexpr std::size_t most_tables = 1000;
inline constexpr int most_depth = 32;

/// An object's member, which must be of the kind that `is` tests for and `kind` names.
inline const Json& member(const Json& object, const std::string& owner, const char* name,
                          bool (Json::*is)() const, const char* kind) {
  const auto found = object.find(name);
  if (found == object.end()) fail(owner, " has no \"", name, '"');
  if (!(*found.*is)()) fail('"', name, "\" of ", owner, " must be ", kind);
  return *found;
}

inline std::string text(const Json& object, const std::string& owner, const char* name) {
  const Json& value = member(object, owner, name, &Json::is_string, "text");
  return std::string(heddle::detail::trim(value.get_ref<const std::string&>()));
}

/// Some tools write 1 as 1.0.
inline std::optional<int> whole_number(const Json& object, const char* name) {
  if (!object.contains(name) || !object[name].is_number()) return std::nullopt;
  const auto number = object[name].get<double>();
  const bool whole =
      std::abs(number) <= std::numeric_limits<int>::max() && std::trunc(number) == number;
  return whole ? std::optional(static_cast<int>(number)) : std::nullopt;
}

inline tune::Profile::Entry entry_of(const Json& object, const std::string& key) {
  const std::optional<int> number = whole_number(object, "value");
  tune::Profile::Entry entry{number ? std::to_string(*number) : text(object, key, "value")};
  if (!object.contains("seconds")) return entry;
  for (const auto& [name, time] :
       member(object, key, "seconds", &Json::is_object, "an object").items()) {
    if (!time.is_null() && !(time.is_number() && time.get<double>() >= 0)) {
      fail("the seconds of ", name, " in ", key, " must be a number from 0 up, or null");
    }
    entry.seconds[name] =
        time.is_null() ? std::numeric_limits<double>::infinity() : time.get<double>();
  }
  return entry;
}

inline tune::Profile::Table table_of(const Json& object, const std::string& owner) {
  using heddle::detail::lower_case;
  const auto optional = [&](const char* name) {
    return object.contains(name) ? text(object, owner, name) : "";
  };
  tune::Profile::Table table{lower_case(text(object, owner, "family")),
                             {text(object, owner, "cpu"), lower_case(text(object, owner, "isa")),
                              lower_case(text(object, owner, "gpu"))},
                             optional("compiler"),
                             optional("note")};
  for (const auto& [given, entry] :
       member(object, owner, "entries", &Json::is_object, "an object").items()) {
    const std::string key(heddle::detail::trim(given));
    if (lower_case(tune::detail::family_of(key)) != table.family) {
      fail('"', key, "\" of ", owner, " must start with its family, ", table.family, '/');
    }
    if (!table.entries.emplace(key, entry_of(entry, key)).second) fail(key, " is given twice");
  }
  return table;
}

inline tune::Profile profile_of(const Json& root) {
  if (!root.contains("format") || root["format"] != format_name) {
    fail("its \"format\" is not \"", format_name, '"');
  }
  const int version = whole_number(root, "version").value_or(0);
  if (version < 1) fail("its \"version\" must be a whole number from 1 up");
  if (version > tune::Profile::version) {
    fail("it has version ", version, ", which is newer than this Heddle's ",
         tune::Profile::version);
  }
  const Json& tables = member(root, "it", "tables", &Json::is_array, "a list");
  if (tables.size() > most_tables) fail("it has more than ", most_tables, " tables");
  tune::Profile profile;
  for (const Json& object : tables) {
    const std::size_t before = profile.tables.size();
    const auto table = table_of(object, concat("table ", before + 1));
    profile.table(table.family, table.hardware) = table;
    if (profile.tables.size() == before) {
      fail("table ", before + 1, " repeats the family and the hardware of an earlier one");
    }
  }
  return profile;
}

/// JSON would let the last of two members with one name win in silence.
inline Json parse(std::istream& in) {
  std::vector<std::set<std::string>> names(most_depth + 2);
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > most_depth) fail("it is nested more than ", most_depth, " deep");
    if (event == Json::parse_event_t::object_start) names[depth + 1].clear();
    if (event == Json::parse_event_t::key &&
        !names[depth].insert(parsed.get<std::string>()).second) {
      fail(parsed.get<std::string>(), " is given twice");
    }
    return true;
  };
  try {
    return Json::parse(in, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    fail("it is not JSON in UTF-8; ", cause.substr(cause.find(' ') + 1, 200));
  }
}

}  // namespace detail

/// A file that is missing, damaged or of a newer version is an Error that names it.
inline tune::Profile read_profile(const std::filesystem::path& file) {
  try {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(file, error);
    if (error == std::errc::not_supported) detail::fail("it is not a plain file");
    if (error) detail::fail(error.message());
    if (bytes > detail::most_bytes) detail::fail("it is over ", detail::most_bytes >> 20, " MiB");
    std::ifstream in(file, std::ios::binary);
    if (!in) detail::fail(std::generic_category().message(errno));
    return detail::profile_of(detail::parse(in));
  } catch (const Error& error) {
    detail::fail("the profile \"", file.string(), "\" cannot be read: ", error.what());
  }
}

}  // namespace heddle::json
