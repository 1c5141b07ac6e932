// From a profile to a JSON file.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <system_error>
#include <vector>

#include <heddle/backends/json/read.hpp>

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

/// Writes a new file, and returns once it is on the disk.
inline std::error_code write_new(const std::filesystem::path& file, const std::string& text) {
  std::FILE* const out = std::fopen(file.c_str(), "wx");
  const bool done = out && std::fwrite(text.data(), 1, text.size(), out) == text.size() &&
                    std::fflush(out) == 0 && fsync(fileno(out)) == 0;
  const std::error_code error(done ? 0 : errno, std::generic_category());
  if (out) std::fclose(out);
  return error;
}

}  // namespace detail

/// Replaces the file in one step: a reader, or a crash, finds all of the old one or all of the new.
/// A link is followed, and the old file's permissions stay.
inline void write_profile(const tune::Profile& profile, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  const auto refuse = [&](const std::string& cause) {
    detail::fail("the profile \"", file.string(), "\" cannot be written: ", cause);
  };
  std::error_code error, ignored;
  fs::path target = fs::weakly_canonical(file, error);
  if (fs::is_symlink(target, ignored))
    target = target.parent_path() / fs::read_symlink(target, error);
  const fs::file_status old = fs::status(target, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) refuse("it is not a plain file");
  const fs::path draft = target.parent_path() / detail::concat(".heddle-", std::random_device()());
  if (!error) error = detail::write_new(draft, detail::text_of(profile));
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (!error) fs::rename(draft, target, error);
  if (!error) return;
  fs::remove(draft, ignored);
  refuse(error.message());
}

}  // namespace heddle::json
