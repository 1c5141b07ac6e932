// From a profile to a JSON file.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>
#include <vector>

#include <heddle/backends/json/read.hpp>
#include <heddle/backends/posix/draft.hpp>

namespace heddle::json {
namespace detail {

inline std::string dump(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// An entry takes one line, so that two profiles compare well as text.
inline std::string text_of(const tune::Profile::Table& table) {
  std::vector<std::string> lines;
  for (const auto& [key, entry] : table.entries) {
    nlohmann::ordered_json object{{"value", entry.value}};
    for (const auto& [name, seconds] : entry.seconds) object["seconds"][name] = seconds;
    lines.push_back(concat("\n        ", dump(key), ": ", dump(object)));
  }
  const auto field = [](const char* name, const std::string& value) {
    return concat("\n      \"", name, "\": ", dump(value), ',');
  };
  return concat("\n    {", field("family", table.family), field("cpu", table.hardware.cpu),
                field("isa", table.hardware.isa), field("gpu", table.hardware.gpu),
                field("compiler", table.compiler),
                table.note.empty() ? "" : field("note", table.note), "\n      \"entries\": {",
                heddle::detail::join(lines, ","), "\n      }\n    }");
}

inline std::string text_of(const tune::Profile& profile) {
  std::vector<std::string> tables;
  tables.reserve(profile.tables.size());
  for (const auto& table : profile.tables) tables.push_back(text_of(table));
  return concat("{\n  \"format\": \"", format_name, "\",\n  \"version\": ", tune::Profile::version,
                ",\n  \"tables\": [", heddle::detail::join(tables, ","), "\n  ]\n}\n");
}

}  // namespace detail

/// Replaces the file in one step: a reader, or a crash, finds all of the old one or all of the new.
/// A link is followed, and the old file's permissions stay.
inline void write_profile(const tune::Profile& profile, const std::filesystem::path& file) {
  const std::string name = detail::concat("the profile \"", file.string(), '"');
  std::error_code absent;
  const auto old = std::filesystem::status(file, absent);
  if (exists(old) && !is_regular_file(old))
    detail::fail(name, " cannot be written: it is not a plain file");
  heddle::detail::replace_file(file, detail::text_of(profile), name);
}

}  // namespace heddle::json
