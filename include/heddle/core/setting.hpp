#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/core/error.hpp>

extern "C" char** environ;  // POSIX leaves this declaration to the program

namespace heddle {

/// One HEDDLE_* variable: a row of its family's table.
struct Setting {
  enum class Type { integer, keyword, text };

  std::string_view name;
  Type type;
  int min = 0;  ///< of an integer
  int max = 0;
  std::span<const std::string_view> keywords = {};  ///< an integer may have some too
  std::string_view fallback;                        ///< the default
  std::string_view help;

  /// What the variable accepts, in words.
  std::string accepted() const {
    if (type == Type::text) return "any text";
    if (type == Type::keyword) return "one of " + detail::join(keywords);
    return detail::concat("an integer from ", min, " to ", max, keywords.empty() ? "" : ", or ",
                          detail::join(keywords));
  }
};

namespace detail {

constexpr Setting integer_setting(std::string_view name, int min, int max,
                                  std::string_view fallback, std::string_view help) {
  return {name, Setting::Type::integer, min, max, {}, fallback, help};
}

constexpr Setting keyword_setting(std::string_view name, std::span<const std::string_view> keywords,
                                  std::string_view fallback, std::string_view help) {
  return {name, Setting::Type::keyword, 0, 0, keywords, fallback, help};
}

constexpr Setting text_setting(std::string_view name, std::string_view fallback,
                               std::string_view help) {
  return {name, Setting::Type::text, 0, 0, {}, fallback, help};
}

}  // namespace detail

/// Values given from code, to a plan or a SettingsScope. They win over the environment.
class Settings {
 public:
  struct Entry {
    template <detail::Printable Value>
    Entry(const Setting& setting, const Value& given)
        : name(setting.name), value(detail::concat(given)) {}
    std::string name;
    std::string value;
  };

  Settings() = default;
  Settings(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) set(entry);
  }

  bool empty() const { return values_.empty(); }
  const auto& values() const { return values_; }
  void set(const Entry& entry) { values_[entry.name] = entry.value; }

  std::optional<std::string> find(const Setting& setting) const {
    const auto entry = values_.find(setting.name);
    return entry == values_.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  friend class SettingsScope;

  std::map<std::string, std::string, std::less<>> values_;
};

namespace detail {
inline std::optional<std::string> in_scope(const Setting& setting);
}

/// While it lives, its values hold on the thread that made it. An inner scope wins.
class SettingsScope {
 public:
  explicit SettingsScope(Settings settings)
      : settings_(std::move(settings)), outer_(std::exchange(innermost(), this)) {}
  SettingsScope(std::initializer_list<Settings::Entry> entries)
      : SettingsScope(Settings(entries)) {}
  SettingsScope(const SettingsScope&) = delete;
  SettingsScope& operator=(const SettingsScope&) = delete;
  ~SettingsScope() { innermost() = outer_; }

  /// Whether this thread has one.
  static bool exists() { return innermost() != nullptr; }

  /// These values, and beneath them those of this thread's scopes.
  static Settings under(Settings all) {
    for (const SettingsScope* scope = innermost(); scope; scope = scope->outer_)
      all.values_.insert(scope->settings_.values_.begin(), scope->settings_.values_.end());
    return all;
  }

 private:
  friend std::optional<std::string> detail::in_scope(const Setting& setting);

  static const SettingsScope*& innermost() {
    thread_local const SettingsScope* scope = nullptr;
    return scope;
  }

  Settings settings_;
  const SettingsScope* outer_;
};

/// A setting's value, checked and in its canonical spelling.
struct SettingValue {
  std::string text;
  int integer = 0;
  std::string_view origin;  ///< "code", "environment" or "default"
};

namespace detail {

/// The value of the innermost scope on this thread that has one.
inline std::optional<std::string> in_scope(const Setting& setting) {
  for (const SettingsScope* scope = SettingsScope::innermost(); scope; scope = scope->outer_) {
    if (auto value = scope->settings_.find(setting)) return value;
  }
  return std::nullopt;
}

/// A blank variable counts as unset.
inline SettingValue look_up(const Setting& setting) {
  if (auto given = in_scope(setting)) return {*given, 0, "code"};
  const char* variable = std::getenv(std::string(setting.name).c_str());
  if (variable && !trim(variable).empty()) return {variable, 0, "environment"};
  return {std::string(setting.fallback), 0, "default"};
}

/// A hash of where the environment's entries lie, which setenv, putenv and unsetenv change. It
/// takes far less time than one getenv.
inline std::uint64_t environment_stamp() {
  std::uint64_t stamp = 0;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::uint64_t spread = reinterpret_cast<std::uintptr_t>(*entry) * 0x9E3779B97F4A7C15ULL;
    stamp += spread ^ spread >> 29;
  }
  return stamp;
}

/// A given value in its canonical spelling, or an Error.
inline SettingValue checked(const Setting& setting, SettingValue value,
                            std::span<const std::string> more_keywords = {}) {
  std::string_view word = trim(value.text);
  if (setting.type == Setting::Type::text) return value;

  if (setting.type == Setting::Type::integer) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [stop, error] =
        std::from_chars(word.data(), word.data() + word.size(), value.integer);
    if (error == std::errc{} && stop == word.data() + word.size() && value.integer >= setting.min &&
        value.integer <= setting.max) {
      return {concat(value.integer), value.integer, value.origin};
    }
  }
  for (const std::string_view keyword : setting.keywords) {
    if (same_letters(keyword, word)) return {std::string(keyword), 0, value.origin};
  }
  for (const std::string& keyword : more_keywords) {
    if (same_letters(keyword, word)) return {keyword, 0, value.origin};
  }
  fail(setting.name, " is \"", value.text, "\", but must be ", setting.accepted());
}

}  // namespace detail

/// The value in force, or an Error that names the variable and what it accepts.
/// `more_keywords` extends the table's, for choices that users plug in.
inline SettingValue read(const Setting& setting, std::span<const std::string> more_keywords = {}) {
  return detail::checked(setting, detail::look_up(setting), more_keywords);
}

}  // namespace heddle
